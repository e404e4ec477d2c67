// What one state of a provider has that another lacks.
import type { Keyed } from '../../support/collections.ts';
import type { InventorySpec } from './inventory.ts';

export const INVENTORY_FIELDS = ['total', 'reserved', 'min_unit', 'max_unit', 'step_size', 'allocation_ratio'] as const;

export function changedFields(from: InventorySpec, to: InventorySpec): (keyof InventorySpec)[] {
  return INVENTORY_FIELDS.filter((key) => from[key] !== to[key]);
}

/** The names in `other` that `own` lacks. */
export function lacking(own: Keyed<string>, other: Keyed<string>): string[] {
  return [...other.keys()].filter((name) => !own.has(name));
}
