import type { Allocation, Consumer } from '../../../core/ledger/consumer.ts';
import type { Blockers } from '../../../core/ledger/refusals.ts';
import { MIGRATION_LABEL, migrationOf } from '../../../core/ledger/stand-ins.ts';
import type { Queryable, Transaction } from '../connection/session.ts';
import { blockersFrom } from './blockers.ts';

export interface StoredConsumer extends Consumer {
  /** Changes with every write, and never repeats. */
  readonly revision: number;
  readonly createdAt: Date;
  readonly updatedAt: Date;
}

/** The allocations of the row `consumers`, as a JSON list. */
export const ALLOCATIONS_JSON = `to_json(ARRAY(
    SELECT json_build_object('provider', provider_uuid, 'resourceClass', resource_class, 'amount', amount)
    FROM allocations WHERE consumer_uuid = consumers.uuid))`;

export const CONSUMER_COLUMNS = `
  uuid, project_id AS "projectId", user_id AS "userId", consumer_type AS type, generation, revision, labels, placement,
  source, created_at AS "createdAt", updated_at AS "updatedAt",
  ${ALLOCATIONS_JSON} AS allocations`;

/**
 * Whether the row `consumers` holds anything on the providers in a parameter. Given a join in place of the array, the
 * planner may read every consumer, even for one host.
 */
export const holdsOn = (providers: string): string =>
  `uuid = ANY (ARRAY(SELECT consumer_uuid FROM allocations WHERE provider_uuid = ANY (${providers}::uuid[])))`;

export function readConsumers(source: Queryable, uuids: readonly string[]): Promise<StoredConsumer[]> {
  return source.query(`SELECT ${CONSUMER_COLUMNS} FROM consumers WHERE uuid = ANY ($1::uuid[])`, [uuids]);
}

export function readMigrationsOf(source: Queryable, consumers: readonly string[]): Promise<StoredConsumer[]> {
  return source.query(
    `SELECT ${CONSUMER_COLUMNS} FROM consumers WHERE labels ->> '${MIGRATION_LABEL}' = ANY ($1::text[])`,
    [consumers],
  );
}

/** The consumers whose migrations are among these. */
export async function readMigratingUuids(source: Queryable, migrations: readonly string[]): Promise<string[]> {
  const rows = await source.query<Pick<StoredConsumer, 'labels'>>(
    `SELECT labels FROM consumers WHERE uuid = ANY ($1::uuid[]) AND labels ->> '${MIGRATION_LABEL}' IS NOT NULL`,
    [migrations],
  );
  return rows.flatMap((each) => migrationOf(each) ?? []);
}

/** Those that were placed all or none with any of these, and whose allocations are still as Berth wrote them. */
export async function readPlacedWith(source: Queryable, consumers: readonly string[]): Promise<string[]> {
  const rows = await source.query<{ uuid: string }>(
    `SELECT uuid FROM consumers WHERE placement ->> 'claimedDirectly' IS NULL
       AND placement ->> 'group' = ANY (ARRAY(SELECT placement ->> 'group' FROM consumers WHERE uuid = ANY ($1::uuid[])))`,
    [consumers],
  );
  return rows.map(({ uuid }) => uuid);
}

/** Those of these UUIDs that no consumer has. */
export async function readAbsent(source: Queryable, uuids: readonly string[]): Promise<string[]> {
  const rows = await source.query<{ uuid: string }>(
    'SELECT uuid FROM unnest($1::uuid[]) AS given (uuid) WHERE NOT EXISTS (SELECT FROM consumers WHERE uuid = given.uuid)',
    [uuids],
  );
  return rows.map(({ uuid }) => uuid);
}

export type ConsumerWithGenerations = StoredConsumer & { readonly providerGenerations: Record<string, number> | null };

export async function readConsumer(source: Queryable, uuid: string): Promise<ConsumerWithGenerations | undefined> {
  const rows = await source.query<ConsumerWithGenerations>(
    `SELECT ${CONSUMER_COLUMNS},
       (SELECT json_object_agg(providers.uuid, providers.generation) FROM providers
        WHERE providers.uuid = ANY (ARRAY(SELECT provider_uuid FROM allocations WHERE consumer_uuid = $1))
       ) AS "providerGenerations"
     FROM consumers WHERE uuid = $1`,
    [uuid],
  );
  return rows[0];
}

export interface ProviderHolders {
  readonly generation: number;
  readonly holders: { uuid: string; generation: number; updatedAt: string; resources: Record<string, number> }[];
}

export async function readHolders(source: Queryable, provider: string): Promise<ProviderHolders | undefined> {
  const rows = await source.query<ProviderHolders>(
    `SELECT generation, to_json(ARRAY(
       SELECT json_build_object('uuid', consumers.uuid, 'generation', consumers.generation,
         'updatedAt', consumers.updated_at, 'resources', json_object_agg(resource_class, amount))
       FROM allocations JOIN consumers ON consumers.uuid = consumer_uuid
       WHERE provider_uuid = $1 GROUP BY consumers.uuid)) AS holders
     FROM providers WHERE uuid = $1`,
    [provider],
  );
  return rows[0];
}

/** Who holds anything, or any of some classes. It asks the allocations, which are right even if a counter is not. */
export function readBlockingHolders(
  source: Queryable,
  providers: readonly string[],
  classes?: readonly string[],
): Promise<Blockers> {
  return blockersFrom(
    source,
    `SELECT DISTINCT consumer_uuid FROM allocations
     WHERE provider_uuid = ANY ($1::uuid[]) AND ($2::text[] IS NULL OR resource_class = ANY ($2))`,
    [providers, classes],
  );
}

export async function readHolderUuids(source: Queryable, providers: readonly string[]): Promise<string[]> {
  const rows = await source.query<{ uuid: string }>(
    'SELECT DISTINCT consumer_uuid AS uuid FROM allocations WHERE provider_uuid = ANY ($1::uuid[])',
    [providers],
  );
  return rows.map(({ uuid }) => uuid);
}

export async function readHeldClasses(
  source: Queryable,
  provider: string,
  classes: readonly string[],
): Promise<string[]> {
  const rows = await source.query<{ name: string }>(
    `SELECT name FROM resource_classes
     WHERE name = ANY ($2::text[]) AND EXISTS (SELECT FROM allocations WHERE provider_uuid = $1 AND resource_class = name)
     ORDER BY ordinal`,
    [provider, classes],
  );
  return rows.map(({ name }) => name);
}

export function deleteConsumers(transaction: Transaction, uuids: readonly string[]): void {
  if (uuids.length > 0) transaction.send('DELETE FROM consumers WHERE uuid = ANY ($1::uuid[])', [uuids]);
}

/** These two take the JSON of consumerRows and allocationRows. */
export const insertConsumersSql = (rows: string): string => `
  INSERT INTO consumers (uuid, project_id, user_id, consumer_type, generation, labels, placement, source)
  SELECT uuid, project_id, user_id, consumer_type, generation, labels, placement, source
  FROM json_populate_recordset(NULL::consumers, ${rows})`;
export const insertAllocationsSql = (rows: string): string =>
  `INSERT INTO allocations SELECT * FROM json_populate_recordset(NULL::allocations, ${rows})`;

export function insertConsumers(transaction: Transaction, consumers: readonly Consumer[]): void {
  if (consumers.length === 0) return;
  transaction.send(insertConsumersSql('$1'), [consumerRows(consumers)]);
  transaction.send(insertAllocationsSql('$1'), [allocationRows(consumers)]);
}

export function updateConsumers(transaction: Transaction, consumers: readonly Consumer[]): void {
  if (consumers.length === 0) return;
  transaction.send(
    `UPDATE consumers
     SET project_id = changed.project_id, user_id = changed.user_id, consumer_type = changed.consumer_type,
       generation = changed.generation, labels = changed.labels, placement = changed.placement,
       source = changed.source, revision = DEFAULT, updated_at = now()
     FROM json_populate_recordset(NULL::consumers, $1) AS changed WHERE consumers.uuid = changed.uuid`,
    [consumerRows(consumers)],
  );
  transaction.send('DELETE FROM allocations WHERE consumer_uuid = ANY ($1::uuid[])', [
    consumers.map(({ uuid }) => uuid),
  ]);
  transaction.send(insertAllocationsSql('$1'), [allocationRows(consumers)]);
}

export function restoreCreationTimes(
  transaction: Transaction,
  times: readonly { uuid: string; created_at: string }[],
): void {
  transaction.send(
    `UPDATE consumers SET created_at = original.created_at
     FROM json_populate_recordset(NULL::consumers, $1) AS original WHERE consumers.uuid = original.uuid`,
    [JSON.stringify(times)],
  );
}

export function consumerRows(consumers: readonly Consumer[]): string {
  return JSON.stringify(
    consumers.map(({ uuid, projectId, userId, type, generation, labels, placement, source }) => {
      return {
        uuid,
        project_id: projectId,
        user_id: userId,
        consumer_type: type,
        generation,
        labels,
        placement,
        source,
      };
    }),
  );
}

export function allocationRows(consumers: readonly Consumer[]): string {
  const rows = consumers.flatMap(({ uuid, allocations }) =>
    allocations.map(({ provider, resourceClass, amount }: Allocation) => {
      return { consumer_uuid: uuid, provider_uuid: provider, resource_class: resourceClass, amount };
    }),
  );
  return JSON.stringify(rows);
}
