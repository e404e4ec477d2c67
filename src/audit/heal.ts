// The claim that would give a running owner its missing allocation, or why that cannot be known.
import type { Claim } from '../model/claims.ts';
import { NO_OWNER, type Allocation, type Holdings } from '../model/consumer.ts';
import { hasAny } from '../model/filters.ts';
import type { Fleet } from '../model/fleet.ts';
import { excerpt, firstFew } from '../model/text.ts';
import type { Tree, TreeProvider } from '../model/tree.ts';
import type { Listed } from './roster.ts';

export interface Healing {
  readonly consumer: string;
  readonly host: string | null;
  readonly outcome: 'created' | 'would_create' | 'skipped';
  readonly reason: string | null;
  readonly allocations: Holdings | null;
}

export function claimFor(fleet: Fleet, owner: Listed): Claim | string {
  const [home, ...otherHomes] = owner.homes;
  if (owner.unknown_needs && !owner.resources) return owner.unknown_needs;
  if (owner.unmatchedHost) return `Its host '${excerpt(owner.unmatchedHost)}' matches no provider.`;
  if (!home) return 'Its host is not stated.';
  if (otherHomes.length > 0) return `Its host could be any of ${firstFew(owner.homes.map(({ root }) => root.name))}.`;
  if (!owner.resources) return 'Its resources are not stated.';

  const allocations: Allocation[] = [];
  for (const [resourceClass, amount] of Object.entries(owner.resources)) {
    const [provider, ...others] = providersOf(fleet, home, resourceClass);
    if (!provider) return `${home.root.name} has no ${resourceClass}.`;
    if (others.length > 0)
      return `Its ${resourceClass} could be on any of ${firstFew([provider, ...others].map(({ name }) => name))}.`;
    allocations.push({ provider: provider.uuid, resourceClass, amount });
  }
  const { uuid, project_id: projectId = NO_OWNER, user_id: userId = NO_OWNER, consumer_type: type = 'unknown' } = owner;
  return { uuid, projectId, userId, type: type === 'unknown' ? null : type, expectedGeneration: null, allocations };
}

/** The root's own inventory is preferred, then its children's, then that of providers that share with it. */
function providersOf(fleet: Fleet, { root, providers }: Tree, resourceClass: string): readonly TreeProvider[] {
  if (root.inventories.has(resourceClass)) return [root];
  const own = providers.filter(({ inventories }) => inventories.has(resourceClass));
  const aggregates = providers.flatMap((provider) => [...provider.aggregates]);
  return own.length > 0 ? own : fleet.sharers(resourceClass).filter((sharer) => hasAny(sharer.aggregates, aggregates));
}
