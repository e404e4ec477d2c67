import { MAX_TREE_DEPTH, type HostFields, type Provider } from '../../../core/ledger/provider.ts';
import type { Blockers } from '../../../core/ledger/refusals.ts';
import { isNonEmpty, lastOf } from '../../../support/collections.ts';
import { interned } from '../../../support/text.ts';
import { blockersFrom } from '../claims/blockers.ts';
import type { Queryable, Transaction } from '../connection/session.ts';
import { internLabels, internSet } from '../journal/interning.ts';
import { lockProviders } from '../locks.ts';
import { INVENTORIES_JSON, inventoriesFrom, type InventoryRow } from './inventories.ts';

export interface ProviderRow extends HostFields, Pick<Provider, 'source'> {
  readonly uuid: string;
  readonly ordinal: number;
  readonly name: string;
  readonly parent_uuid: string | null;
  readonly generation: number;
  readonly updated_at_ms: number;
  readonly inventories: InventoryRow[];
  readonly traits: string[];
  readonly aggregates: string[];
}

export const SELECT_PROVIDERS = `
  SELECT uuid, ordinal, name, parent_uuid, generation, date_part('epoch', updated_at) * 1000 AS updated_at_ms,
    state, state_origin AS "stateOrigin", labels, template, source,
    ${INVENTORIES_JSON} AS inventories,
    to_json(ARRAY(SELECT trait FROM provider_traits WHERE provider_uuid = providers.uuid)) AS traits,
    to_json(ARRAY(SELECT aggregate_uuid FROM provider_aggregates WHERE provider_uuid = providers.uuid)) AS aggregates
  FROM providers`;

export function providerFrom(row: ProviderRow): Provider {
  return {
    uuid: interned(row.uuid),
    name: row.name,
    parentUuid: row.parent_uuid,
    generation: row.generation,
    updatedAtMs: row.updated_at_ms,
    inventories: inventoriesFrom(row.inventories),
    traits: internSet(row.traits),
    aggregates: internSet(row.aggregates),
    state: interned(row.state),
    stateOrigin: row.stateOrigin,
    labels: internLabels(row.labels),
    template: row.template,
    source: row.source,
  };
}

export async function readAllProviders(snapshot: Queryable): Promise<Provider[]> {
  const providers: Provider[] = [];
  for (let after = 0; ;) {
    const rows = await snapshot.query<ProviderRow>(
      `${SELECT_PROVIDERS} WHERE ordinal > $1 ORDER BY ordinal LIMIT 2000`,
      [after],
    );
    if (!isNonEmpty(rows)) return providers;
    providers.push(...rows.map(providerFrom));
    after = lastOf(rows).ordinal;
  }
}

export async function readProviders(source: Queryable, uuids: readonly string[]): Promise<Provider[]> {
  const rows = await source.query<ProviderRow>(`${SELECT_PROVIDERS} WHERE uuid = ANY ($1::uuid[])`, [uuids]);
  return rows.map(providerFrom);
}

export async function lockProvider(transaction: Transaction, uuid: string): Promise<Provider | undefined> {
  const [locked, [provider]] = await Promise.all([
    lockProviders(transaction, [uuid]),
    readProviders(transaction, [uuid]),
  ]);
  // A provider created between the two statements is read but not locked.
  return locked.length > 0 ? provider : undefined;
}

/** The providers that have this UUID or this name. */
export function findNamesakes(
  source: Queryable,
  uuid: string,
  name: string,
): Promise<{ uuid: string; name: string }[]> {
  return source.query('SELECT uuid, name FROM providers WHERE uuid = $1 OR name = $2', [uuid, name]);
}

/** A provider's UUID and then its ancestors', up to the root. Empty if it does not exist. */
export async function readAncestry(source: Queryable, uuid: string): Promise<string[]> {
  const rows = await source.query<{ uuid: string }>(
    `WITH RECURSIVE chain AS (
       SELECT uuid, parent_uuid, 1 AS level FROM providers WHERE uuid = $1
       UNION ALL
       SELECT parent.uuid, parent.parent_uuid, level + 1
       FROM chain JOIN providers AS parent ON parent.uuid = chain.parent_uuid WHERE level < $2
     )
     SELECT uuid FROM chain ORDER BY level`,
    [uuid, MAX_TREE_DEPTH],
  );
  return rows.map((row) => row.uuid);
}

/** A provider, at level 1, and then its descendants level by level. */
export function readSubtree(source: Queryable, uuid: string): Promise<{ uuid: string; level: number }[]> {
  return source.query(
    `WITH RECURSIVE subtree AS (
       SELECT $1::uuid AS uuid, 1 AS level
       UNION ALL
       SELECT child.uuid, level + 1
       FROM subtree JOIN providers AS child ON child.parent_uuid = subtree.uuid WHERE level < $2
     )
     SELECT uuid, level FROM subtree ORDER BY level`,
    [uuid, MAX_TREE_DEPTH],
  );
}

export function readChildren(source: Queryable, uuid: string): Promise<Blockers> {
  return blockersFrom(source, 'SELECT name FROM providers WHERE parent_uuid = $1', [uuid]);
}

type Identity = Pick<Provider, 'uuid' | 'name' | 'parentUuid'>;

export function insertProvider(transaction: Transaction, { uuid, name, parentUuid }: Identity): void {
  transaction.send('INSERT INTO providers (uuid, name, parent_uuid) VALUES ($1, $2, $3)', [uuid, name, parentUuid]);
}

export function updateProvider(transaction: Transaction, { uuid, name, parentUuid }: Identity): void {
  transaction.send('UPDATE providers SET name = $2, parent_uuid = $3, updated_at = now() WHERE uuid = $1', [
    uuid,
    name,
    parentUuid,
  ]);
}

export function deleteProviders(transaction: Transaction, uuids: readonly string[]): void {
  transaction.send('DELETE FROM providers WHERE uuid = ANY ($1::uuid[])', [uuids]);
}

export function saveGenerations(
  transaction: Transaction,
  providers: readonly Pick<Provider, 'uuid' | 'generation'>[],
): void {
  if (providers.length === 0) return;
  transaction.send(
    `UPDATE providers SET generation = changed.generation, updated_at = now()
     FROM unnest($1::uuid[], $2::bigint[]) AS changed (uuid, generation) WHERE providers.uuid = changed.uuid`,
    [providers.map(({ uuid }) => uuid), providers.map(({ generation }) => generation)],
  );
}

export function replaceTraits(transaction: Transaction, uuid: string, traits: readonly string[]): void {
  transaction.send('DELETE FROM provider_traits WHERE provider_uuid = $1 AND trait <> ALL ($2::text[])', [
    uuid,
    traits,
  ]);
  transaction.send('INSERT INTO provider_traits SELECT $1, unnest($2::text[]) ON CONFLICT DO NOTHING', [uuid, traits]);
}

export function replaceAggregates(transaction: Transaction, uuid: string, aggregates: readonly string[]): void {
  transaction.send('DELETE FROM provider_aggregates WHERE provider_uuid = $1', [uuid]);
  transaction.send('INSERT INTO provider_aggregates SELECT $1, unnest($2::uuid[])', [uuid, aggregates]);
}
