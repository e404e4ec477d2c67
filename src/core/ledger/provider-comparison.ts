// What one state of a provider has that another lacks.
import type { InventorySpec } from './inventory.ts';

const INVENTORY_FIELDS = ['total', 'reserved', 'min_unit', 'max_unit', 'step_size', 'allocation_ratio'] as const;

export function changedFields(from: InventorySpec, to: InventorySpec): (keyof InventorySpec)[] {
  return INVENTORY_FIELDS.filter((key) => from[key] !== to[key]);
}

type Named = ReadonlySet<string> | ReadonlyMap<string, unknown>;

/** The names in `other` that `own` lacks. */
export function lacking(own: Named, other: Named): string[] {
  return [...other.keys()].filter((name) => !own.has(name));
}
