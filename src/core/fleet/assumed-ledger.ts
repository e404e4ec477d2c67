// Most claims are a new consumer's first, and fit with room to spare. Those are decided on the fleet in memory, and
// PostgreSQL then checks under the locks that what was assumed is so (server/store/claims/assumed-claims.ts).
import { entryOf } from '../../support/collections.ts';
import type { Claim, Ledger, LedgerProvider } from '../ledger/claims.ts';
import { freeIn, type Inventory } from '../ledger/inventory.ts';
import type { Fleet } from './fleet.ts';

/** What the claims take of one inventory. They fit if its settings are these, and others use no more than `mostUsed`. */
export interface Draw {
  readonly provider: LedgerProvider;
  readonly resourceClass: string;
  readonly inventory: Inventory;
  readonly amount: number;
  readonly mostUsed: number;
}

export function isFirstClaim({ limited }: Fleet, { expectedGeneration, allocations, projectId }: Claim): boolean {
  return expectedGeneration === null && allocations.length > 0 && !limited.has(projectId);
}

/** It has only the inventories that are claimed. Its generations start at 0, so they count the claims. */
export function assumedLedger(fleet: Fleet, claims: readonly Claim[]): Ledger {
  const providers = new Map<string, LedgerProvider>();
  const resourceClasses = new Set<string>();
  for (const { allocations } of claims) {
    for (const { provider: uuid, resourceClass } of allocations) {
      const known = fleet.providers.get(uuid);
      const inventory = known?.inventories.get(resourceClass);
      // A counter is below zero only after an edit by hand. That takes the locked path, which puts it right.
      if (!known || !inventory || inventory.used < 0) continue;
      const provider = entryOf(providers, uuid, () => ({
        uuid,
        name: known.name,
        generation: 0,
        inventories: new Map(),
      }));
      provider.inventories.set(resourceClass, inventory);
      resourceClasses.add(resourceClass);
    }
  }
  return {
    providers,
    resourceClasses,
    consumers: new Map(),
    formerConsumers: new Map(),
    reservations: new Map(),
    quotas: [],
  };
}

/** For an assumed ledger on which all of its claims have been applied. The fleet must not have moved on. */
export function drawsIn({ providers }: Ledger, fleet: Fleet): Draw[] {
  const draws: Draw[] = [];
  for (const provider of providers.values()) {
    const before = fleet.providers.get(provider.uuid)!.inventories;
    for (const [resourceClass, inventory] of provider.inventories) {
      const { used } = before.get(resourceClass)!;
      draws.push({
        provider,
        resourceClass,
        inventory,
        amount: inventory.used - used,
        mostUsed: used + freeIn(inventory),
      });
    }
  }
  return draws;
}
