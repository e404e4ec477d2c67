import { applyClaims, type Claim, type LedgerProvider } from '../../../core/ledger/claims.ts';
import { withUsed, type InventorySpecs } from '../../../core/ledger/inventory.ts';
import * as refuse from '../../../core/ledger/refusals.ts';
import { lockLedger, saveLedger, scopeOf, scopeOfConsumers } from '../../store/claims/ledger.ts';
import type { Database } from '../../store/connection/database.ts';
import type { Author } from '../../store/journal/journal.ts';
import { putInventories } from '../../store/providers/inventories.ts';
import { pinNames } from '../../store/providers/names.ts';
import { checkInventories, finishInventoryChange } from '../providers/inventories.ts';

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
    const reshaped = { ...scopeOfConsumers([]), providers: reshapings.map(({ uuid }) => uuid) };
    const ledger = await lockLedger(transaction, [reshaped, scopeOf(claims)]);

    const inventoryChanges = reshapings.map((reshaping) => {
      const { uuid, inventories: after } = reshaping;
      const ledgerProvider = checkedProvider(ledger.providers.get(uuid), reshaping, unknownClasses);
      const before = new Map(ledgerProvider.inventories);
      for (const [name, spec] of after)
        ledgerProvider.inventories.set(name, withUsed(spec, before.get(name)?.used ?? 0));
      // Placement counts the adding and the dropping as a generation each, and clients see the sum.
      ledgerProvider.generation += after.size > 0 ? 2 : 1;
      return { author, uuid, before, after };
    });
    const changes = applyClaims(ledger, claims);

    for (const { uuid, after } of inventoryChanges) putInventories(transaction, uuid, after);
    saveLedger(transaction, ledger, [{ author, changes }]);
    for (const change of inventoryChanges) await finishInventoryChange(transaction, change, refuse.inventoryInUse);
  });
}

function checkedProvider(
  ledgerProvider: LedgerProvider | undefined,
  reshaping: Reshaping,
  unknownClasses: readonly string[],
): LedgerProvider {
  const { uuid, generation, inventories } = reshaping;
  if (!ledgerProvider) throw refuse.reshapedProviderNotFound(uuid);
  if (ledgerProvider.generation !== generation)
    throw refuse.providerGenerationConflict(uuid, ledgerProvider.generation, generation);
  const unknownClass = unknownClasses.find((name) => inventories.has(name));
  checkInventories('update', { uuid, zeroCapacityAllowed: true }, inventories, unknownClass);
  return ledgerProvider;
}
