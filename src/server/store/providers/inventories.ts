import { withUsed, type Inventory, type InventorySpecs } from '../../../core/ledger/inventory.ts';
import { interned } from '../../../support/text.ts';
import type { Queryable, Transaction } from '../connection/session.ts';

export type InventoryRow = Inventory & { readonly name: string };

/** The inventories of the row `providers`, as a JSON list. */
export const INVENTORIES_JSON = `to_json(ARRAY(
    SELECT inventory FROM (
      SELECT resource_class AS name, total, reserved, min_unit, max_unit, step_size, allocation_ratio, used
      FROM inventories WHERE provider_uuid = providers.uuid) AS inventory))`;

export function inventoriesFrom(rows: readonly InventoryRow[]): Map<string, Inventory> {
  return new Map(rows.map((row) => [interned(row.name), withUsed(row, row.used)]));
}

export interface Counter {
  readonly provider: string;
  readonly resourceClass: string;
  readonly used: number;
}

/** Adds or changes inventories. Their usage counters stay. */
export function putInventories(transaction: Transaction, provider: string, specs: InventorySpecs): void {
  if (specs.size === 0) return;
  const rows = [...specs].map(([name, spec]) => ({ ...spec, provider_uuid: provider, resource_class: name }));
  transaction.send(
    `INSERT INTO inventories (provider_uuid, resource_class, total, reserved, min_unit, max_unit, step_size, allocation_ratio)
     SELECT provider_uuid, resource_class, total, reserved, min_unit, max_unit, step_size, allocation_ratio
     FROM json_populate_recordset(NULL::inventories, $1)
     ON CONFLICT (provider_uuid, resource_class) DO UPDATE
     SET total = excluded.total, reserved = excluded.reserved, min_unit = excluded.min_unit,
       max_unit = excluded.max_unit, step_size = excluded.step_size, allocation_ratio = excluded.allocation_ratio`,
    [JSON.stringify(rows)],
  );
}

export function deleteInventories(transaction: Transaction, provider: string, classes: readonly string[]): void {
  transaction.send('DELETE FROM inventories WHERE provider_uuid = $1 AND resource_class = ANY ($2::text[])', [
    provider,
    classes,
  ]);
}

export function saveCounters(transaction: Transaction, counters: readonly Counter[]): void {
  if (counters.length === 0) return;
  transaction.send(
    `UPDATE inventories SET used = counter.used
     FROM json_to_recordset($1) AS counter (provider uuid, "resourceClass" text, used bigint)
     WHERE provider_uuid = counter.provider AND resource_class = counter."resourceClass"`,
    [JSON.stringify(counters)],
  );
}

/** The true usage of every inventory of some providers, or of all. */
export function sumAllocations(source: Queryable, providers?: readonly string[]): Promise<Counter[]> {
  return source.query(
    `SELECT provider_uuid AS provider, resource_class AS "resourceClass", sum(amount) AS used FROM allocations
     ${providers ? 'WHERE provider_uuid = ANY ($1::uuid[])' : ''} GROUP BY 1, 2`,
    providers && [providers],
  );
}
