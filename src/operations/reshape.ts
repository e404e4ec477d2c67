import { applyClaims, type Claim, type Stock } from '../model/claims.ts';
import { withUsed, type InventorySpecs } from '../model/inventory.ts';
import * as refuse from '../model/refusals.ts';
import type { Database } from '../store/database.ts';
import { putInventories } from '../store/inventories.ts';
import type { Author } from '../store/journal.ts';
import { lockLedger, saveLedger, scopeOf } from '../store/ledger.ts';
import { pinNames } from '../store/names.ts';
import { checkInventories, finishInventoryChange } from './inventories.ts';

/** All of one provider's inventory after the reshape. */
export interface Reshaping {
  readonly uuid: string;
  readonly generation: number;
  readonly inventories: InventorySpecs;
}

/** Moves inventories and the allocations on them at once: add the new, move the claims, drop the old. */
export function reshape(
  database: Database,
  author: Author,
  reshapings: readonly Reshaping[],
  claims: readonly Claim[],
): Promise<void> {
  return database.transaction(async (transaction) => {
    const classes = reshapings.flatMap(({ inventories }) => [...inventories.keys()]);
    const unknownClasses = await pinNames(transaction, 'resource_class', classes);
    const reshaped = { consumers: [], providers: reshapings.map(({ uuid }) => uuid), resourceClasses: [] };
    const ledger = await lockLedger(transaction, [reshaped, scopeOf(claims)]);

    const inventoryChanges = reshapings.map((reshaping) => {
      const { uuid, inventories: after } = reshaping;
      const stock = checkedStock(ledger.providers.get(uuid), reshaping, unknownClasses);
      const before = new Map(stock.inventories);
      for (const [name, spec] of after) stock.inventories.set(name, withUsed(spec, before.get(name)?.used ?? 0));
      // Placement counts the adding and the dropping as a generation each, and clients see the sum.
      stock.generation += after.size > 0 ? 2 : 1;
      return { author, uuid, before, after };
    });
    const changes = applyClaims(ledger, claims);

    for (const { uuid, after } of inventoryChanges) putInventories(transaction, uuid, after);
    saveLedger(transaction, ledger, [{ author, changes }]);
    for (const change of inventoryChanges) await finishInventoryChange(transaction, change, refuse.inventoryInUse);
  });
}

function checkedStock(stock: Stock | undefined, reshaping: Reshaping, unknownClasses: readonly string[]): Stock {
  const { uuid, generation, inventories } = reshaping;
  if (!stock) throw refuse.reshapedProviderNotFound(uuid);
  if (stock.generation !== generation) throw refuse.providerGenerationConflict(uuid, stock.generation, generation);
  const unknownClass = unknownClasses.find((name) => inventories.has(name));
  checkInventories('update', { uuid, zeroCapacityAllowed: true }, inventories, unknownClass);
  return stock;
}
