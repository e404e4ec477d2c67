// The part of the journal that usage history has yet to follow. All of it is read within one snapshot.
import type { ConsumerRecord } from '../../../core/ledger/consumer.ts';
import { MIGRATION_LABEL } from '../../../core/ledger/stand-ins.ts';
import { pagesOf, type Queryable, queryOne } from '../connection/session.ts';
import { readPresent } from '../journal/event-cursor.ts';
import type { Payload } from '../journal/journal.ts';
import type { Mark } from './progress.ts';

/**
 * A transaction's turn is its last id. Whoever writes the same consumer or provider next has waited for its commit, so
 * has a later one. The ids have an upper bound so that a planner with no statistics uses their index.
 */
const UNSEEN = `unseen AS (
  SELECT *, max(id) OVER (PARTITION BY epoch, xid) AS turn FROM journal
  WHERE epoch = $1 AND (xid >= pg_snapshot_xmax($2::pg_snapshot) OR xid = ANY (ARRAY(SELECT pg_snapshot_xip($2::pg_snapshot))))
    OR epoch <> $1 AND id > $3 AND id <= (SELECT max(id) FROM journal))`;

const valuesOf = ({ epoch, snapshot, lastId }: Mark): unknown[] => [epoch, snapshot, lastId];
const inMs = (time: string): string => `floor(extract(epoch FROM ${time}) * 1000)::bigint`;

/** The mark of all that a snapshot sees, and the last id that has been pruned. */
export async function readEnd(snapshot: Queryable): Promise<Mark & { readonly horizon: number }> {
  const [present, { lastId }] = await Promise.all([
    readPresent(snapshot),
    queryOne<{ lastId: number }>(snapshot, 'SELECT coalesce(max(id), 0) AS "lastId" FROM journal'),
  ]);
  return { ...present, lastId: Math.max(lastId, present.horizon) };
}

/** By the clock that events have their times from. */
export async function readNowMs(source: Queryable): Promise<number> {
  return (await queryOne<{ ms: number }>(source, `SELECT ${inMs('clock_timestamp()')} AS ms`)).ms;
}

/** As far back as the journal tells everything: to what has been pruned, or to an import, which has no events. */
export function readBeginning(snapshot: Queryable, horizon: number): Promise<Mark & { readonly atMs: number }> {
  return queryOne(
    snapshot,
    `SELECT '0' AS epoch, '1:1:' AS snapshot, last_id AS "lastId",
       ${inMs('coalesce((SELECT at FROM journal WHERE id > last_id ORDER BY id LIMIT 1), now())')} AS "atMs"
     FROM greatest($1::bigint, (SELECT max(id) - 1 FROM journal WHERE kind = 'fleet.reloaded' AND after IS NOT NULL)) AS last_id`,
    [horizon],
  );
}

export type Event = Payload & {
  readonly turn: number;
  readonly atMs: number;
  /** The consumer, or else the provider. */
  readonly uuid: string;
  /** Null for a change that Berth made for a reason of its own. */
  readonly requestId: string | null;
};

/** The events of each transaction, in turn, some transactions at a time. */
export async function* scanUnseen(snapshot: Queryable, mark: Mark): AsyncGenerator<Event[][]> {
  const pages = pagesOf<Event>(
    snapshot,
    'unseen_events',
    `WITH ${UNSEEN}
     SELECT turn, kind, ${inMs('at')} AS "atMs", coalesce(consumer_uuid, provider_uuids[1]) AS uuid, before, after,
       CASE WHEN cause IS NULL THEN request_id END AS "requestId"
     FROM unseen ORDER BY turn, id`,
    valuesOf(mark),
  );
  let open: Event[] = [];
  for await (const page of pages) {
    const whole: Event[][] = [];
    for (const event of page) {
      if (open[0] && open[0].turn !== event.turn) {
        whole.push(open);
        open = [];
      }
      open.push(event);
    }
    yield whole;
  }
  if (open.length > 0) yield [open];
}

/** The consumers as they were after a turn, migrations first: as the next event found them, or as they still are. */
export function scanConsumersAfter(
  snapshot: Queryable,
  mark: Mark,
  turn: number,
  unmarkedMigrations: readonly string[],
): AsyncGenerator<{ uuid: string; record: ConsumerRecord }[]> {
  return pagesOf(
    snapshot,
    'earlier_consumers',
    `WITH ${UNSEEN},
     changed AS (
       SELECT DISTINCT ON (consumer_uuid) consumer_uuid AS uuid, kind, before FROM unseen
       WHERE turn > $4 AND kind ^@ 'consumer.' ORDER BY consumer_uuid, id),
     holdings AS (
       SELECT consumer_uuid AS uuid, json_object_agg(provider_uuid, amounts) AS allocations
       FROM (SELECT consumer_uuid, provider_uuid, json_object_agg(resource_class, amount) AS amounts
             FROM allocations GROUP BY 1, 2) AS shares
       GROUP BY 1),
     earlier (uuid, record) AS (
       SELECT uuid, before FROM changed WHERE kind <> 'consumer.created'
       UNION ALL
       SELECT uuid, json_build_object('project_id', project_id, 'user_id', user_id, 'consumer_type', consumer_type,
         'generation', generation, 'labels', labels, 'allocations', allocations)
       FROM consumers JOIN holdings USING (uuid) WHERE NOT EXISTS (SELECT FROM changed WHERE uuid = consumers.uuid))
     SELECT * FROM earlier ORDER BY record -> 'labels' -> '${MIGRATION_LABEL}' IS NULL AND uuid <> ALL ($5::uuid[])`,
    [...valuesOf(mark), turn, unmarkedMigrations],
  );
}
