// Finding consumers. The SQL varies with the request, so it runs only in snapshots, which prepare no statements.
import type { Fleet } from '../../../core/fleet/fleet.ts';
import type { Listing, Ordering, Place } from '../../../core/fleet/ordering.ts';
import type { Criteria } from '../../../core/labels/criteria.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { type Queryable, queryOne } from '../connection/session.ts';
import { CONSUMER_COLUMNS, holdsOn, type StoredConsumer } from './consumers.ts';
import { selectorSql, type Bind } from './selector-sql.ts';

export interface ConsumerFilter {
  readonly fleet: Fleet;
  readonly criteria: Criteria;
  /** Only consumers that hold something on one of these. */
  readonly providers?: readonly string[] | undefined;
  readonly projectId?: string | undefined;
  /** "unknown" picks the untyped. */
  readonly type?: string | undefined;
}

interface SortKey {
  readonly column: string;
  /** To a place's value and back, where that is not the column's own. */
  readonly toValue?: string;
  readonly fromValue?: (placeholder: string) => string;
}

const TYPE = "coalesce(consumer_type, 'unknown')";

const SORT_KEYS: Readonly<Record<string, SortKey>> = {
  project_id: { column: 'project_id' },
  consumer_type: { column: TYPE },
  // In microseconds, which a Date would lose.
  created_at: {
    column: 'created_at',
    toValue: '(extract(epoch FROM created_at) * 1000000)::bigint',
    fromValue: (placeholder) => `timestamptz 'epoch' + ${placeholder}::float8 * interval '1 microsecond'`,
  },
};

export async function listConsumers(
  snapshot: Queryable,
  filter: ConsumerFilter,
  { sort, descending, after }: Ordering,
  limit: number,
): Promise<Listing<StoredConsumer>['entries']> {
  const { values, bind, conditions } = conditionsFor(filter);
  const key = SORT_KEYS[sort];
  const columns = key ? [key.column, 'uuid'] : ['uuid'];
  if (after) {
    const start = [
      ...(key ? [(key.fromValue ?? String)(bind(after.value))] : []),
      `${bind(canonicalUuid(after.name))}::uuid`,
    ];
    conditions.push(`(${columns.join()}) ${descending ? '<' : '>'} (${start.join()})`);
  }
  const order = columns.map((column) => (descending ? `${column} DESC` : column)).join();
  const rows = await snapshot.query<StoredConsumer & Pick<Place, 'value'>>(
    `SELECT ${CONSUMER_COLUMNS}, ${key?.toValue ?? key?.column ?? 'NULL'} AS value
     FROM (SELECT * FROM consumers WHERE ${conditions.join(' AND ')} ORDER BY ${order} LIMIT ${bind(limit)}) AS consumers
     ORDER BY ${order}`,
    values,
  );
  return rows.map(({ value, ...item }) => ({ item, place: { value, name: item.uuid } }));
}

export async function countConsumers(snapshot: Queryable, filter: ConsumerFilter): Promise<number> {
  const { values, conditions } = conditionsFor(filter);
  const sql = `SELECT count(*) FROM consumers WHERE ${conditions.join(' AND ')}`;
  return (await queryOne<{ count: number }>(snapshot, sql, values)).count;
}

export async function findConsumerUuids(snapshot: Queryable, filter: ConsumerFilter): Promise<string[]> {
  const { values, conditions } = conditionsFor(filter);
  const sql = `SELECT uuid FROM consumers WHERE ${conditions.join(' AND ')}`;
  return (await snapshot.query<{ uuid: string }>(sql, values)).map(({ uuid }) => uuid);
}

function conditionsFor(filter: ConsumerFilter): { values: unknown[]; bind: Bind; conditions: string[] } {
  const { fleet, criteria, providers, projectId, type } = filter;
  const values: unknown[] = [];
  const bind: Bind = (value) => `$${values.push(value)}`;
  const conditions = ['true'];
  if (providers) conditions.push(holdsOn(bind(providers)));
  if (projectId !== undefined) conditions.push(`project_id = ${bind(projectId)}`);
  if (type !== undefined) conditions.push(`${TYPE} = ${bind(type)}`);
  if (criteria.selector.length > 0) conditions.push(selectorSql(criteria.selector, fleet, bind));
  if (criteria.uuids) conditions.push(`uuid = ANY (${bind([...criteria.uuids])}::uuid[])`);
  if (criteria.search)
    conditions.push(searchSql(`${bind(criteria.search.source)}::text`, `${bind(criteria.uuidSearch?.source)}::text`));
  return { values, bind, conditions };
}

function searchSql(pattern: string, uuidPattern: string): string {
  return `(uuid::text ~ ${uuidPattern} OR project_id ~ ${pattern}
    OR labels <> '{}' AND EXISTS (SELECT FROM jsonb_each_text(labels) AS label WHERE label.value ~ ${pattern}))`;
}
