// The journal as a feed that skips nothing.
//
// Row ids commit out of order, so a cursor is not an id. It is a window between two snapshots: the rows that
// the later one sees and the earlier one does not. That set never changes, so within it ids are safe to page by.
import type { Queryable } from '../connection/session.ts';
import { queryOne } from '../connection/session.ts';
import { checkCursor, decodeCursor, encodeCursor, readPresent } from './event-cursor.ts';
import type { Payload } from './journal.ts';

export type Event = Payload & {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly string[];
};

export interface EventFilter {
  readonly consumer: string | undefined;
  readonly providers: readonly string[] | undefined;
  readonly kinds: readonly string[] | undefined;
  readonly since: string | undefined;
}

export interface EventPage {
  readonly events: readonly Event[];
  readonly next: string;
  /** Whether the page was cut short by the limit. */
  readonly more: boolean;
}

const SELECT_EVENTS = `
  SELECT id, at, kind, actor, request_id, cause, consumer_uuid AS consumer, provider_uuids::text[] AS providers, before, after
  FROM journal WHERE ($1::uuid IS NULL OR consumer_uuid = $1) AND ($2::uuid[] IS NULL OR provider_uuids && $2)
    AND ($3::text[] IS NULL OR kind = ANY ($3)) AND ($4::timestamptz IS NULL OR at >= $4)`;

const valuesOf = ({ consumer, providers, kinds, since }: EventFilter): unknown[] => [consumer, providers, kinds, since];

export async function readEventsAfter(
  snapshot: Queryable,
  filter: EventFilter,
  after: string | undefined,
  limit: number,
): Promise<EventPage> {
  const present = await readPresent(snapshot);
  const cursor = after === undefined ? { ...present, delivered: '', windowEnd: '', lastId: 0 } : decodeCursor(after);
  await checkCursor(snapshot, cursor, present);
  const windowEnd = cursor.windowEnd || present.snapshot;
  const rows = await snapshot.query<Event>(
    `${SELECT_EVENTS} AND id > $5
       AND (epoch <> $6 OR pg_visible_in_snapshot(xid, $7::pg_snapshot))
       AND ($8::pg_snapshot IS NULL OR (epoch = $6 AND xid >= pg_snapshot_xmin($8) AND NOT pg_visible_in_snapshot(xid, $8)))
     ORDER BY id LIMIT $9`,
    [
      ...valuesOf(filter),
      after === undefined && filter.since ? await lastIdBefore(snapshot, filter.since) : cursor.lastId,
      present.epoch,
      windowEnd,
      cursor.delivered || null,
      limit + 1,
    ],
  );
  const events = rows.slice(0, limit);
  const last = events.at(-1);
  if (last && rows.length > limit) {
    return {
      events,
      more: true,
      next: await encodeCursor(snapshot, {
        ...present,
        delivered: cursor.delivered,
        windowEnd,
        lastId: last.id,
      }),
    };
  }
  const next = await encodeCursor(snapshot, { ...present, delivered: windowEnd, windowEnd: '', lastId: 0 });
  if (windowEnd === present.snapshot) return { events, more: false, next };
  // That window is finished, and the page has room for what has happened since.
  if (events.length === limit) return { events, more: true, next };
  const rest = await readEventsAfter(snapshot, filter, next, limit - events.length);
  return { ...rest, events: [...events, ...rest.events] };
}

/** A bisection, as times have no index. An event's time is that of its transaction's start, so it stops an hour short. */
async function lastIdBefore(snapshot: Queryable, time: string): Promise<number> {
  const { id } = await queryOne<{ id: number }>(
    snapshot,
    `WITH RECURSIVE span (low, high) AS (
       SELECT 0::bigint, (SELECT max(id) FROM journal)
       UNION ALL
       SELECT CASE WHEN is_early THEN middle ELSE low END, CASE WHEN is_early THEN high ELSE middle END
       FROM span, LATERAL (SELECT (low + high) / 2 AS middle) AS half, LATERAL (
         SELECT at < $1::timestamptz - interval '1 hour' AS is_early FROM journal WHERE id >= middle ORDER BY id LIMIT 1) AS probe
       WHERE high - low > 1)
     SELECT max(low) AS id FROM span`,
    [time],
  );
  return id;
}

/** The newest events, oldest first, with a cursor for what comes after them. */
export async function readLatestEvents(
  snapshot: Queryable,
  filter: EventFilter,
  before: number | undefined,
  count: number,
): Promise<EventPage> {
  const present = await readPresent(snapshot);
  const rows = await snapshot.query<Event>(
    `${SELECT_EVENTS} AND ($5::bigint IS NULL OR id < $5) ORDER BY id DESC LIMIT $6`,
    [...valuesOf(filter), before, count],
  );
  return {
    events: rows.toReversed(),
    more: false,
    next: await encodeCursor(snapshot, { ...present, delivered: present.snapshot, windowEnd: '', lastId: 0 }),
  };
}

/** Which of these consumers have been deleted since a time. */
export async function readDeletedSince(
  source: Queryable,
  consumers: readonly string[],
  since: Date,
): Promise<string[]> {
  const rows = await source.query<{ uuid: string }>(
    "SELECT consumer_uuid AS uuid FROM journal WHERE consumer_uuid = ANY ($1::uuid[]) AND kind = 'consumer.deleted' AND at > $2",
    [consumers, since],
  );
  return rows.map(({ uuid }) => uuid);
}

/** By consumer, the providers that were new to it in the last change that gave it any. */
export async function readLastGained(source: Queryable, consumers: readonly string[]): Promise<Map<string, string[]>> {
  const rows = await source.query<{ uuid: string; gained: string[] }>(
    `SELECT DISTINCT ON (consumer_uuid) consumer_uuid AS uuid, gained
     FROM journal, LATERAL (SELECT ARRAY(
       SELECT json_object_keys(after -> 'allocations') EXCEPT SELECT json_object_keys(before -> 'allocations')) AS gained) AS change
     WHERE consumer_uuid = ANY ($1::uuid[]) AND kind LIKE 'consumer.%' AND gained <> '{}' ORDER BY consumer_uuid, id DESC`,
    [consumers],
  );
  return new Map(rows.map(({ uuid, gained }) => [uuid, gained]));
}
