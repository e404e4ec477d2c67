// Why a declared provider cannot be as the file says.
import type { FieldPath } from '../../support/field-path.ts';
import type { Provider } from '../ledger/provider.ts';
import { badField, Refusal } from '../ledger/refusal.ts';
import type { Declared } from './declare.ts';
import type { ProviderChange } from './merge.ts';

/** A part of the document that is well formed, but clashes with the ledger. */
export function conflictIn(field: FieldPath, problem: string, code: string): Refusal {
  return new Refusal(409, badField(field, problem).message, code, { field });
}

/** Renaming and moving are refused: an entry copied from another host would do either without a word. */
export function checkIdentity(
  { declared, before, after }: ProviderChange,
  byUuid: ReadonlyMap<string, Provider>,
): void {
  const { name, uuid, field } = declared;
  const clash = (key: string, problem: string): Refusal =>
    conflictIn([...field, key], problem, 'berth.provider_conflict');
  if (before && uuid !== undefined && before.uuid !== uuid) {
    throw clash('uuid', `${name} exists, with the UUID ${before.uuid}. Give that one, or none.`);
  }
  const holder = before ? undefined : byUuid.get(after.uuid);
  if (holder) throw clash('uuid', `it belongs to ${holder.name}, and applying a file never renames a provider.`);
  if (before && before.parentUuid !== after.parentUuid) {
    const place = before.parentUuid
      ? `a child of ${byUuid.get(before.parentUuid)?.name ?? before.parentUuid}`
      : 'a host';
    throw clash('name', `${name} exists as ${place}, and applying a file never moves a provider.`);
  }
}

export function checkInventories({ declared, after }: ProviderChange): void {
  const { name, layers, field } = declared;
  for (const [resourceClass, given] of Object.entries(layers.at(-1)!.entry.inventories ?? {})) {
    if (given !== null && field[0] !== 'defaults' && !after.inventories.has(resourceClass)) {
      throw badField(inventoryField(declared, resourceClass), `${name} has none yet, so it needs a total.`);
    }
  }
  for (const [resourceClass, { total, reserved }] of after.inventories) {
    if (reserved > total && layers.some(({ entry }) => entry.inventories?.[resourceClass])) {
      throw badField(
        inventoryField(declared, resourceClass),
        `${name} would reserve ${reserved} of a total of ${total}.`,
      );
    }
  }
}

/** The last place where the file speaks of this inventory. */
export function inventoryField({ layers }: Declared, resourceClass: string): FieldPath {
  const { field } = layers.findLast(({ entry }) => entry.inventories?.[resourceClass] !== undefined)!;
  return [...field, 'inventories', resourceClass];
}
