// The one definition of "fits". Claims, candidates, reports and the audit all call this module.

/** What an operator sets. The fields keep Placement's names, in the database and on the wire. */
export type InventorySpec = {
  readonly total: number;
  readonly reserved: number;
  readonly min_unit: number;
  readonly max_unit: number;
  readonly step_size: number;
  readonly allocation_ratio: number;
};

export interface Inventory extends InventorySpec {
  readonly used: number;
}

export type InventorySpecs = ReadonlyMap<string, InventorySpec>;

const LARGEST_AMOUNT = 2 ** 31 - 1;

/** Fills in the defaults, and drops every other field. */
export function inventorySpec(given: Partial<InventorySpec> & { total: number }): InventorySpec {
  return {
    total: given.total,
    reserved: given.reserved ?? 0,
    min_unit: given.min_unit ?? 1,
    max_unit: given.max_unit ?? LARGEST_AMOUNT,
    step_size: given.step_size ?? 1,
    allocation_ratio: given.allocation_ratio ?? 1,
  };
}

/** As the journal keeps them. */
export function specsByClass(inventories: InventorySpecs): Record<string, InventorySpec> {
  return Object.fromEntries([...inventories].map(([name, each]) => [name, inventorySpec(each)]));
}

/** Builds every inventory with the same fields in the same order, which keeps the search's property reads fast. */
export function withUsed(spec: InventorySpec, used: number): Inventory {
  const { total, reserved, min_unit, max_unit, step_size, allocation_ratio } = spec;
  return { total, reserved, min_unit, max_unit, step_size, allocation_ratio, used };
}

/** In doubles and truncated, as Placement computes it: 100 at a ratio of 1.15 is 114. */
export function capacityOf(spec: InventorySpec): number {
  return Math.trunc((spec.total - spec.reserved) * spec.allocation_ratio);
}

export function freeIn(inventory: Inventory): number {
  return Math.max(0, capacityOf(inventory) - inventory.used);
}

export function isOverCapacity(inventory: Inventory): boolean {
  return inventory.used > capacityOf(inventory);
}

/** The most that one more consumer could take. */
export function roomIn(inventory: Inventory): number {
  return Math.min(freeIn(inventory), inventory.max_unit);
}

export function obeysUnits(spec: InventorySpec, amount: number): boolean {
  return amount >= spec.min_unit && amount <= spec.max_unit && amount % spec.step_size === 0;
}

export function describeUnits(spec: InventorySpec): string {
  return `min_unit ${spec.min_unit}, max_unit ${spec.max_unit}, step_size ${spec.step_size}`;
}

/** An over-capacity inventory accepts a change that leaves it no worse, so that work can shrink or leave. */
export function allowsChange(inventory: Inventory, change: number): boolean {
  return change <= freeIn(inventory);
}

/** Whether a new consumer could claim this amount. Zero asks only that the inventory exist. */
export function fits(inventory: Inventory | undefined, amount: number): boolean {
  return inventory !== undefined && allowsChange(inventory, amount) && (amount === 0 || obeysUnits(inventory, amount));
}
