// Reading and writing many whole providers in a few statements.
import { changedFields, lacking } from '../../../core/ledger/provider-comparison.ts';
import type { NewProvider, Provider } from '../../../core/ledger/provider.ts';
import type { Queryable, Transaction } from '../connection/session.ts';
import { providerFrom, SELECT_PROVIDERS, type ProviderRow } from './providers.ts';

export interface ProviderRewrite {
  readonly before: NewProvider;
  readonly after: NewProvider;
}

const MEMBERSHIPS = [
  { part: 'traits', table: 'provider_traits', column: 'trait' },
  { part: 'aggregates', table: 'provider_aggregates', column: 'aggregate_uuid' },
] as const;

/** The providers that have one of these names or UUIDs, and their descendants. */
export async function readSubtrees(
  source: Queryable,
  names: readonly string[],
  uuids: readonly string[],
): Promise<Provider[]> {
  const rows = await source.query<ProviderRow>(
    `WITH RECURSIVE found AS (
       SELECT uuid FROM providers WHERE name = ANY ($1::text[])
       UNION SELECT uuid FROM providers WHERE uuid = ANY ($2::uuid[])
       UNION SELECT unnest(ARRAY(SELECT uuid FROM providers WHERE parent_uuid = found.uuid)) FROM found
     )
     ${SELECT_PROVIDERS} WHERE uuid = ANY (ARRAY(SELECT uuid FROM found))`,
    [names, uuids],
  );
  return rows.map(providerFrom);
}

/** A provider's parent must be in this batch or an earlier one. */
export async function insertProviders(transaction: Transaction, providers: readonly NewProvider[]): Promise<void> {
  const rowsOf = (make: (provider: NewProvider) => object[]): [string] => [JSON.stringify(providers.flatMap(make))];
  transaction.send(
    `INSERT INTO providers (uuid, name, parent_uuid, generation, state, state_origin, labels, template, source)
     SELECT uuid, name, parent_uuid, generation, state, state_origin, labels, template, source
     FROM json_populate_recordset(NULL::providers, $1)`,
    rowsOf(({ uuid, name, parentUuid, generation, state, stateOrigin, labels, template, source }) => [
      { uuid, name, parent_uuid: parentUuid, generation, state, state_origin: stateOrigin, labels, template, source },
    ]),
  );
  transaction.send(
    'INSERT INTO inventories SELECT * FROM json_populate_recordset(NULL::inventories, $1)',
    rowsOf(({ uuid, inventories }) =>
      [...inventories].map(([name, inventory]) => ({ ...inventory, provider_uuid: uuid, resource_class: name })),
    ),
  );
  transaction.send(
    'INSERT INTO provider_traits SELECT * FROM json_populate_recordset(NULL::provider_traits, $1)',
    rowsOf(({ uuid, traits }) => [...traits].map((trait) => ({ provider_uuid: uuid, trait }))),
  );
  await transaction.query(
    'INSERT INTO provider_aggregates SELECT * FROM json_populate_recordset(NULL::provider_aggregates, $1)',
    rowsOf(({ uuid, aggregates }) => [...aggregates].map((each) => ({ provider_uuid: uuid, aggregate_uuid: each }))),
  );
}

/** Writes only what differs. The caller has locked the providers. Names, parents and usage counters stay. */
export function rewriteProviders(transaction: Transaction, rewrites: readonly ProviderRewrite[]): void {
  const send = (sql: string, make: (rewrite: ProviderRewrite) => object[]): void => {
    const rows = rewrites.flatMap(make);
    if (rows.length > 0) transaction.send(sql, [JSON.stringify(rows)]);
  };
  send(
    `UPDATE providers SET generation = given.generation, state = given.state, state_origin = given.state_origin,
       labels = given.labels, source = given.source, updated_at = now()
     FROM json_populate_recordset(NULL::providers, $1) AS given WHERE providers.uuid = given.uuid`,
    ({ after: { uuid, generation, state, stateOrigin, labels, source } }) => [
      { uuid, generation, state, state_origin: stateOrigin, labels, source },
    ],
  );
  send(
    `INSERT INTO inventories SELECT * FROM json_populate_recordset(NULL::inventories, $1)
     ON CONFLICT (provider_uuid, resource_class) DO UPDATE
     SET total = excluded.total, reserved = excluded.reserved, min_unit = excluded.min_unit,
       max_unit = excluded.max_unit, step_size = excluded.step_size, allocation_ratio = excluded.allocation_ratio`,
    changedInventoryRows,
  );
  send(deletion('inventories', 'resource_class'), ({ before, after }) =>
    keyRows(after, 'resource_class', lacking(after.inventories, before.inventories)),
  );
  for (const { part, table, column } of MEMBERSHIPS) {
    send(`INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1)`, ({ before, after }) =>
      keyRows(after, column, lacking(before[part], after[part])),
    );
    send(deletion(table, column), ({ before, after }) => keyRows(after, column, lacking(after[part], before[part])));
  }
}

function changedInventoryRows({ before, after }: ProviderRewrite): object[] {
  return [...after.inventories].flatMap(([name, inventory]) => {
    const old = before.inventories.get(name);
    const isSame = old && changedFields(old, inventory).length === 0;
    return isSame ? [] : { ...inventory, provider_uuid: after.uuid, resource_class: name };
  });
}

function keyRows({ uuid }: NewProvider, column: string, names: readonly string[]): object[] {
  return names.map((name) => ({ provider_uuid: uuid, [column]: name }));
}

function deletion(table: string, column: string): string {
  return `DELETE FROM ${table} AS own USING json_populate_recordset(NULL::${table}, $1) AS gone
    WHERE own.provider_uuid = gone.provider_uuid AND own.${column} = gone.${column}`;
}
