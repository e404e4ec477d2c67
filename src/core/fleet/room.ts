// Which free room new work can take, and which is out of service. Reports use this; choosing hosts does not.
import type { Figures } from '../../api/schemas.ts';
import { entryOf } from '../../support/collections.ts';
import { capacityOf, freeIn, type Inventory } from '../ledger/inventory.ts';
import { isSharing } from '../ledger/provider.ts';
import type { Fleet } from './fleet.ts';
import { isActive, isPool, takesWork, type TreeProvider } from './tree.ts';

/** Whether new work can take a provider's free room. */
export type IsOffered = (provider: TreeProvider) => boolean;

/** For one report: it remembers what it has found out about each aggregate. */
export function offeredIn(fleet: Fleet): IsOffered {
  const known = new Map<string, Borrowers>();
  return (provider) => {
    const { tree, aggregates } = provider;
    if (!isSharing(provider)) return takesWork(tree);
    // A host that is only disabled still lends, as it does in a candidate search.
    if (!isActive(tree)) return false;
    const borrowers = [...aggregates].map((uuid) => entryOf(known, uuid, () => borrowersIn(fleet, uuid)));
    if (borrowers.includes('open')) return true;
    // Shared storage is of no use while all its hosts are closed. A pool that has no hosts is claimed by itself.
    return takesWork(tree) && !(isPool(tree) && borrowers.includes('closed'));
  };
}

/** Of the hosts in an aggregate: one takes work, none of them does, or there are none. */
type Borrowers = 'open' | 'closed' | 'none';

function borrowersIn(fleet: Fleet, aggregate: string): Borrowers {
  let found: Borrowers = 'none';
  for (const uuid of fleet.byAggregate.rootsWith(aggregate)) {
    const host = fleet.trees.get(uuid);
    if (!host || isPool(host)) continue;
    if (takesWork(host)) return 'open';
    found = 'closed';
  }
  return found;
}

/** By class. It adds to `byClass`, so that a long sum can be made in parts. */
export function roomOf(
  providers: Iterable<TreeProvider>,
  isOffered: IsOffered,
  byClass: Record<string, Figures> = {},
): Record<string, Figures> {
  for (const provider of providers) {
    const offered = isOffered(provider);
    for (const [name, inventory] of provider.inventories) byClass[name] = withRoom(inventory, offered, byClass[name]);
  }
  return byClass;
}

const NOTHING: Figures = { capacity: 0, used: 0, free: 0, available: 0, out_of_service: 0 };

/** One inventory's figures, added to a sum if there is one. */
export function withRoom(inventory: Inventory, offered: boolean, sum = NOTHING): Figures {
  const free = freeIn(inventory);
  return {
    capacity: sum.capacity + capacityOf(inventory),
    used: sum.used + inventory.used,
    free: sum.free + free,
    available: sum.available + (offered ? free : 0),
    out_of_service: sum.out_of_service + (offered ? 0 : free),
  };
}
