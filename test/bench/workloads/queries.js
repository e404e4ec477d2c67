// The paths of the candidate searches.
import { numbered } from '../fleet/plan.js';

/** What Nova asks for by default. */
export const LIMIT = 1000;

export function candidatesPath(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return `/allocation_candidates?${new URLSearchParams(given)}`;
}

export function flatQuery(resources, aggregate, limit) {
  const amounts = Object.entries(resources).map(([name, amount]) => `${name}:${amount}`);
  // No forbidden trait, on which Placement 8.0 with PostgreSQL answers 500.
  const required = 'HW_CPU_X86_AVX2';
  return { resources: amounts.join(','), required, member_of: aggregate, limit };
}

/** CPUs, memory and a network function from one NUMA node, and disk from its host. */
export function nestedQuery(fleet) {
  return {
    resources: 'DISK_GB:20',
    member_of: fleet.uuid('numa'),
    resources_CPU: 'VCPU:2,MEMORY_MB:4096',
    required_CPU: 'HW_NUMA_ROOT',
    resources_NIC: 'SRIOV_NET_VF:1',
    same_subtree: '_CPU,_NIC',
    group_policy: 'none',
    limit: LIMIT,
  };
}

/** One request group for each GPU, as Nova asks for PCI devices. */
export function gpuQuery(fleet, { wanted, of, policy, limit }) {
  const groups = Object.fromEntries(numbered(wanted, (index) => [`resources_GPU${index}`, 'PGPU:1']));
  return { resources: 'VCPU:1', member_of: fleet.uuid(`gpu${of}`), ...groups, group_policy: policy, limit };
}
