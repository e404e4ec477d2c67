// The claim that would give a running owner the allocation that it states, or why that cannot be known.
import { excerpt, firstFew } from '../../support/text.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { hostOf, hostsOf, suppliersOf } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Claim } from '../ledger/claims.ts';
import { type Allocation, amountsOf, type Consumer, NO_OWNER } from '../ledger/consumer.ts';
import { MAY_BE_CUT, type Listed } from './owner-index.ts';
import { statedAmounts } from './stated-resources.ts';

export function claimFor(fleet: Fleet, owner: Listed): Claim | string {
  if (owner.unknown_needs && !owner.resources) return owner.unknown_needs;
  const home = homeAmong(owner, owner.homes);
  if (typeof home === 'string') return home;
  if (!owner.resources) return 'Its resources are not stated.';
  const allocations = allocationsOn(fleet, home, Object.entries(owner.resources));
  if (typeof allocations === 'string') return allocations;
  const { uuid, project_id: projectId = NO_OWNER, user_id: userId = NO_OWNER, consumer_type: type = 'unknown' } = owner;
  return { uuid, projectId, userId, type: type === 'unknown' ? null : type, expectedGeneration: null, allocations };
}

/** Only the classes that the owner lists change. One that lists none is taken to list what it holds. */
export function mendingClaimFor(fleet: Fleet, owner: Listed, consumer: Consumer): Claim | string {
  const hosts = hostsOf(fleet, consumer.allocations);
  if (owner.may_be_cut === 'state') return MAY_BE_CUT;
  if (owner.resourcesDisputed) return 'It is listed twice, with different resources.';
  if (hosts.length > 1) return `It holds ${firstFew(hosts.map(({ root }) => root.name))}, so it may be moving.`;
  const staysPut = owner.homes.length === 0 || hosts.some((host) => owner.homes.includes(host));
  const home = homeAmong(owner, staysPut ? hosts : owner.homes);
  if (typeof home === 'string') return home;

  const held = amountsOf(consumer.allocations);
  const stated = Object.entries(owner.resources ? statedAmounts(owner, held) : held);
  const isInReach = ({ provider, resourceClass }: Allocation): boolean =>
    (hostOf(fleet, provider) ?? home) === home &&
    (staysPut ||
      suppliersOf(fleet, home, resourceClass)
        .flat()
        .some(({ uuid }) => uuid === provider));
  const resized: Allocation[] = [];
  const toPlace: [string, number][] = [];
  for (const [name, amount] of stated) {
    const own = consumer.allocations.filter(({ resourceClass }) => resourceClass === name);
    if (own.length === 0 || !own.every(isInReach)) toPlace.push([name, amount]);
    else if (amount === held[name]) continue;
    else if (own.length === 1) resized.push(...own.map((allocation) => ({ ...allocation, amount })));
    else return `Its ${name} is on several providers, and the owner does not say how much is on each.`;
  }
  const placed = allocationsOn(fleet, home, toPlace);
  if (typeof placed === 'string') return placed;
  const changed = [...resized, ...placed];
  const kept = consumer.allocations.filter((old) => !changed.some((each) => each.resourceClass === old.resourceClass));
  const { uuid, projectId, userId, type, generation: expectedGeneration } = consumer;
  return { uuid, projectId, userId, type, expectedGeneration, allocations: [...kept, ...changed], observed: kept };
}

function homeAmong({ unmatchedHost, may_be_cut: cut }: Listed, homes: readonly Tree[]): Tree | string {
  if (unmatchedHost) return `Its host '${excerpt(unmatchedHost)}' matches no provider.`;
  if (homes.length <= 1) return homes[0] ?? 'Its host is not stated.';
  const ambiguity = `Its host could be any of ${firstFew(homes.map(({ root }) => root.name))}.`;
  return cut === 'host' ? `${ambiguity} ${MAY_BE_CUT}` : ambiguity;
}

function allocationsOn(fleet: Fleet, home: Tree, amounts: readonly [string, number][]): Allocation[] | string {
  const allocations: Allocation[] = [];
  for (const [resourceClass, amount] of amounts) {
    const [provider, ...others] = suppliersOf(fleet, home, resourceClass).find(({ length }) => length > 0) ?? [];
    if (!provider) return `${home.root.name} has no ${resourceClass}.`;
    if (others.length > 0)
      return `Its ${resourceClass} could be on any of ${firstFew([provider, ...others].map(({ name }) => name))}.`;
    allocations.push({ provider: provider.uuid, resourceClass, amount });
  }
  return allocations;
}
