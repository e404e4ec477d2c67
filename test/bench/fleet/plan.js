// What a fleet holds. Every UUID comes from a name, so a later run finds the fleet without asking.
import { createHash } from 'node:crypto';

export const ZONES = 20;
export const PROJECTS = 100;
export const CONSUMERS_PER_HOST = 10;
export const MOST_CONSUMERS_PER_HOST = 40;
export const CONSUMER_RESOURCES = { VCPU: 2, MEMORY_MB: 4096, DISK_GB: 20 };
export const NUMA_NODES = 2;
const GPU_HOSTS_OF_EACH_SIZE = 3;
const HUGE = 1_000_000_000;

export const FLAT_TRAITS = ['HW_CPU_X86_AVX2', 'HW_CPU_X86_SSE42', 'COMPUTE_VOLUME_MULTI_ATTACH'];
export const FLAT_INVENTORIES = {
  VCPU: { total: 128, allocation_ratio: 16 },
  MEMORY_MB: { total: 262_144, allocation_ratio: 1 },
  DISK_GB: { total: 4000, allocation_ratio: 1 },
};

/** What workloads claim, and how many of them a flat host takes beside its own consumers. */
export const SMALL_CLAIM = { VCPU: 1, MEMORY_MB: 32, DISK_GB: 1 };
export const SMALL_CLAIMS_PER_HOST = 1900;

/** Equal to PostgreSQL's `md5(name)::uuid`. */
export function uuidOf(name) {
  const digest = createHash('md5').update(name).digest('hex');
  return digest.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Each kind of host has an aggregate, which keeps a query's answer the same whatever else the server holds. */
export function describeFleet(hosts, consumers = hosts * CONSUMERS_PER_HOST) {
  const prefix = `bench-${hosts}-`;
  const uuid = (name) => uuidOf(prefix + name);
  return {
    prefix,
    hosts,
    consumers,
    numaTrees: Math.floor(hosts / 4),
    uuid,
    flatHost: (turn) => uuid(`flat-${turn % hosts}`),
    zone: (turn) => uuid(`zone-${turn % ZONES}`),
    project: (turn) => `${prefix}project-${turn % PROJECTS}`,
    consumersInProject: (turn) => Math.ceil((consumers - (turn % PROJECTS)) / PROJECTS),
  };
}

export const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Providers as trees. Names of providers and aggregates are given without the fleet's prefix. */
export function planTrees({ hosts, numaTrees }) {
  return [
    ...numbered(hosts, flatHost),
    ...numbered(numaTrees, numaHost),
    ...[8, 16].flatMap((gpus) => numbered(GPU_HOSTS_OF_EACH_SIZE, (index) => gpuHost(gpus, index))),
    { name: 'pool', inventories: { VCPU: { total: HUGE }, MEMORY_MB: { total: HUGE }, DISK_GB: { total: HUGE } } },
  ];
}

function flatHost(index) {
  const aggregates = ['flat', `zone-${index % ZONES}`];
  return { name: `flat-${index}`, inventories: FLAT_INVENTORIES, traits: FLAT_TRAITS, aggregates };
}

function numaHost(index) {
  const name = `numa-${index}`;
  const children = numbered(NUMA_NODES, (node) => ({
    name: `${name}-node-${node}`,
    inventories: { VCPU: { total: 32 }, MEMORY_MB: { total: 131_072 } },
    traits: ['HW_NUMA_ROOT'],
    children: [{ name: `${name}-nic-${node}`, inventories: { SRIOV_NET_VF: { total: 16 } } }],
  }));
  return { name, inventories: { DISK_GB: { total: 4000 } }, aggregates: ['numa'], children };
}

function gpuHost(gpus, index) {
  const name = `gpu${gpus}-${index}`;
  const children = numbered(gpus, (gpu) => ({ name: `${name}-card-${gpu}`, inventories: { PGPU: { total: 1 } } }));
  return { name, inventories: { VCPU: { total: 64 } }, aggregates: [`gpu${gpus}`], children };
}
