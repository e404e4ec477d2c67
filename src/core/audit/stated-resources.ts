// An owner's resources, set against what its consumer holds. A class that the owner does not list says nothing: a flavor
// does not show a port's bandwidth, or a device.
import { describeAmounts } from '../../support/text.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { hostOf, hostsOf } from '../fleet/hosts.ts';
import { amountsOf, type Allocation, type Amounts } from '../ledger/consumer.ts';
import { about, type Finding } from './findings.ts';
import type { Listed } from './owner-index.ts';

/** An image can pin a server whose flavor does not, and then it holds the other of these. */
const CPU_CLASSES = ['VCPU', 'PCPU'];

/** What the owner says, read in the light of what it holds. */
export function statedAmounts({ resources = {}, may_be_cut: cut }: Listed, held: Amounts): Amounts {
  const listed = Object.entries(resources);
  const [cpu, secondCpu] = CPU_CLASSES.filter((name) => name in held);
  const unlistedCpu = cpu && !secondCpu && !(cpu in resources) ? cpu : undefined;
  return Object.fromEntries(
    listed.map(([given, amount], index) => {
      const name = CPU_CLASSES.includes(given) ? (unlistedCpu ?? given) : given;
      const isCut = cut === 'resources' && index === listed.length - 1 && `${held[name]}`.startsWith(`${amount}`);
      return [name, isCut ? (held[name] ?? amount) : amount];
    }),
  );
}

export function wrongResources(fleet: Fleet, owner: Listed, allocations: readonly Allocation[]): Finding[] {
  if (!owner.resources) return [];
  const hosts = hostsOf(fleet, allocations);
  const [home, ...others] = hosts.length > 1 ? hosts.filter((tree) => owner.homes.includes(tree)) : hosts;
  if (hosts.length > 1 && (!home || others.length > 0)) return [];
  // A second share of a class on another host is a leftover, and no part of the owner's size.
  const atHome = allocations.filter(({ provider }) => (hostOf(fleet, provider) ?? home) === home);
  const held = { ...amountsOf(allocations), ...amountsOf(atHome) };
  const differing = Object.entries(statedAmounts(owner, held)).filter(([name, amount]) => amount !== held[name]);
  if (differing.length === 0) return [];
  const holds = Object.fromEntries(differing.map(([name]) => [name, held[name] ?? 0]));
  return [
    {
      kind: 'wrong_resources',
      ...about(owner.uuid, home?.root),
      action: 'none',
      detail: `Its owner is said to use ${describeAmounts(Object.fromEntries(differing))}, but it holds ${describeAmounts(holds)}.`,
      next_step: 'If the owners are right, a mend corrects the amounts.',
    },
  ];
}
