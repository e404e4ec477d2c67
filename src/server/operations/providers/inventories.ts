// Each change returns the provider's new generation.
import { capacityOf, specsByClass, type InventorySpec, type InventorySpecs } from '../../../core/ledger/inventory.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import * as refuse from '../../../core/ledger/refusals.ts';
import { readBlockingHolders, readHeldClasses } from '../../store/claims/consumers.ts';
import type { Database } from '../../store/connection/database.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { type Author, record } from '../../store/journal/journal.ts';
import { deleteInventories, putInventories } from '../../store/providers/inventories.ts';
import { pinNames } from '../../store/providers/names.ts';
import { saveGenerations } from '../../store/providers/providers.ts';
import { lockForEdit, type ProviderEdit } from './provider-change.ts';

export interface InventoryEdit extends ProviderEdit {
  readonly zeroCapacityAllowed: boolean;
}

export function replaceInventories(database: Database, edit: InventoryEdit, specs: InventorySpecs): Promise<number> {
  return change(database, edit, specs, (_provider, unknownClass) => {
    checkInventories('update', edit, specs, unknownClass);
    return specs;
  });
}

export function addInventory(
  database: Database,
  edit: InventoryEdit,
  name: string,
  spec: InventorySpec,
): Promise<number> {
  const added = new Map([[name, spec]]);
  return change(database, edit, added, ({ inventories }, unknownClass) => {
    checkInventories('create', edit, added, unknownClass);
    if (inventories.has(name)) throw refuse.inventoryExists(edit.uuid, name);
    return new Map([...inventories, ...added]);
  });
}

export function updateInventory(
  database: Database,
  edit: InventoryEdit,
  name: string,
  spec: InventorySpec,
): Promise<number> {
  const updated = new Map([[name, spec]]);
  return change(database, edit, updated, ({ inventories }, unknownClass) => {
    checkInventories('update', edit, updated, undefined);
    if (unknownClass !== undefined) throw refuse.nameNotFound('resource_class', name);
    if (!inventories.has(name)) throw refuse.inventoryNotFoundForUpdate(edit.uuid, name);
    return new Map([...inventories, ...updated]);
  });
}

export function deleteInventory(database: Database, edit: ProviderEdit, name: string): Promise<number> {
  const without = ({ inventories }: Provider): InventorySpecs => {
    const kept = new Map(inventories);
    if (!kept.delete(name)) throw refuse.inventoryNotFoundForDelete(name);
    return kept;
  };
  return change(database, edit, new Map(), without, refuse.deletedInventoryInUse);
}

function change(
  database: Database,
  edit: ProviderEdit,
  written: InventorySpecs,
  decide: (provider: Provider, unknownClass: string | undefined) => InventorySpecs,
  refuseInUse: typeof refuse.inventoryInUse = refuse.inventoryInUse,
): Promise<number> {
  const { author, uuid } = edit;
  return database.transaction(async (transaction) => {
    const [unknownClass] = await pinNames(transaction, 'resource_class', [...written.keys()]);
    const provider = await lockForEdit(transaction, edit);
    const after = decide(provider, unknownClass);
    const generation = provider.generation + 1;
    putInventories(transaction, uuid, written);
    await finishInventoryChange(transaction, { author, uuid, before: provider.inventories, after }, refuseInUse);
    saveGenerations(transaction, [{ uuid, generation }]);
    return generation;
  });
}

export function checkInventories(
  action: refuse.InventoryAction,
  { uuid, zeroCapacityAllowed }: Pick<InventoryEdit, 'uuid' | 'zeroCapacityAllowed'>,
  specs: InventorySpecs,
  unknownClass: string | undefined,
): void {
  for (const [name, spec] of specs) {
    if (spec.reserved > spec.total || (!zeroCapacityAllowed && capacityOf(spec) === 0)) {
      throw refuse.inventoryWithoutCapacity(action, uuid, name, spec, zeroCapacityAllowed);
    }
  }
  if (unknownClass !== undefined) throw refuse.inventoryOfUnknownClass(action, uuid, unknownClass);
}

interface InventoryChange {
  readonly author: Author;
  readonly uuid: string;
  readonly before: InventorySpecs;
  readonly after: InventorySpecs;
}

/** Removes the classes that the change leaves out, unless someone holds them, and journals the whole change. */
export async function finishInventoryChange(
  transaction: Transaction,
  { author, uuid, before, after }: InventoryChange,
  refuseInUse: typeof refuse.inventoryInUse,
): Promise<void> {
  const removed = [...before.keys()].filter((name) => !after.has(name));
  if (removed.length > 0) {
    const held = await readHeldClasses(transaction, uuid, removed);
    if (held.length > 0) throw refuseInUse(uuid, held, await readBlockingHolders(transaction, [uuid], held));
    deleteInventories(transaction, uuid, removed);
  }
  record(transaction, [
    {
      kind: 'provider.inventories',
      author,
      providers: [uuid],
      before: specsByClass(before),
      after: specsByClass(after),
    },
  ]);
}
