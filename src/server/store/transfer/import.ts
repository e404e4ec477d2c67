// Filling an empty ledger with rows that keep their generations and times.
import type { ImportedConsumer } from '../../../core/import/imported-ledger.ts';
import { type Queryable, queryOne, type Transaction } from '../connection/session.ts';

export interface LedgerContents {
  readonly providers: number;
  readonly customNames: number;
}

/** Consumers need no count, since they cannot exist without providers. */
export async function countContents(source: Queryable): Promise<LedgerContents> {
  return queryOne<LedgerContents>(
    source,
    `SELECT (SELECT count(*) FROM providers) AS providers,
       (SELECT count(*) FROM (SELECT name FROM traits UNION ALL SELECT name FROM resource_classes) AS names
        WHERE name ^@ 'CUSTOM_') AS "customNames"`,
  );
}

/** Placement does not tell when a consumer was made, so its last change stands for that too. */
export async function importConsumers(transaction: Transaction, consumers: readonly ImportedConsumer[]): Promise<void> {
  transaction.send(
    `INSERT INTO consumers (uuid, project_id, user_id, consumer_type, generation, created_at, updated_at)
     SELECT uuid, "projectId", "userId", type, generation, coalesce(modified, now()), coalesce(modified, now())
     FROM json_to_recordset($1)
       AS given (uuid uuid, "projectId" text, "userId" text, type text, generation bigint, modified timestamptz)`,
    [JSON.stringify(consumers.map((consumer) => ({ ...consumer, allocations: undefined })))],
  );
  await transaction.query(
    `INSERT INTO allocations (consumer_uuid, provider_uuid, resource_class, amount)
     SELECT * FROM json_to_recordset($1) AS given (uuid uuid, provider uuid, "resourceClass" text, amount integer)`,
    [JSON.stringify(consumers.flatMap(({ uuid, allocations }) => allocations.map((each) => ({ ...each, uuid }))))],
  );
}

/** Without statistics, the first reports would be planned for empty tables. */
export function analyzeLedger(transaction: Transaction): void {
  transaction.send('ANALYZE providers, inventories, provider_traits, provider_aggregates, consumers, allocations');
}
