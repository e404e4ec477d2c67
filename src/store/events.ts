// The journal as a feed that skips nothing.
//
// Row ids commit out of order, so a cursor is not an id. It is a window between two snapshots: the rows that
// the later one sees and the earlier one does not. That set never changes, so within it ids are safe to page by.
import { Refusal } from '../model/refusal.ts';
import type { EventKind } from './journal.ts';
import type { Queryable } from './session.ts';

export interface Event {
  readonly id: number;
  readonly at: string;
  readonly kind: EventKind;
  readonly actor: string;
  readonly request_id: string | null;
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly string[];
  readonly before: unknown;
  readonly after: unknown;
}

export interface EventFilter {
  readonly consumer: string | undefined;
  readonly providers: readonly string[] | undefined;
}

export interface EventPage {
  readonly events: readonly Event[];
  readonly next: string;
  /** Whether the page was cut short by the limit. */
  readonly more: boolean;
}

interface Cursor {
  readonly epoch: string;
  /** The last pruned id when the cursor was made. */
  readonly horizon: number;
  /** Everything that this snapshot sees has been delivered. Empty at the start of the journal. */
  readonly delivered: string;
  /** The end of a window that is being paged through, or empty. */
  readonly windowEnd: string;
  readonly lastId: number;
}

interface Present {
  readonly epoch: string;
  readonly snapshot: string;
  readonly horizon: number;
  readonly prunedXid: string;
}

const SELECT_EVENTS = `
  SELECT id, at, kind, actor, request_id, cause, consumer_uuid AS consumer, provider_uuids::text[] AS providers, before, after
  FROM journal WHERE ($1::uuid IS NULL OR consumer_uuid = $1) AND ($2::uuid[] IS NULL OR provider_uuids && $2)`;

export async function readEventsAfter(
  snapshot: Queryable,
  filter: EventFilter,
  after: string | undefined,
  limit: number,
): Promise<EventPage> {
  const present = await readPresent(snapshot);
  const cursor = after === undefined ? { ...present, delivered: '', windowEnd: '', lastId: 0 } : decode(after);
  if (hasExpired(cursor, present)) {
    throw new Refusal(
      410,
      'Events after this cursor have been pruned, or the database was restored. Start again without "after".',
      'berth.cursor_expired',
    );
  }
  const windowEnd = cursor.windowEnd || present.snapshot;
  const rows = await snapshot.query<Event>(
    `${SELECT_EVENTS} AND id > $3
       AND (epoch <> $4 OR pg_visible_in_snapshot(xid, $5::pg_snapshot))
       AND ($6::pg_snapshot IS NULL OR (epoch = $4 AND xid >= pg_snapshot_xmin($6) AND NOT pg_visible_in_snapshot(xid, $6)))
     ORDER BY id LIMIT $7`,
    [filter.consumer, filter.providers, cursor.lastId, present.epoch, windowEnd, cursor.delivered || null, limit + 1],
  );
  const events = rows.slice(0, limit);
  if (rows.length > limit) {
    return {
      events,
      more: true,
      next: encode({ ...present, delivered: cursor.delivered, windowEnd, lastId: events.at(-1)!.id }),
    };
  }
  const next = encode({ ...present, delivered: windowEnd, windowEnd: '', lastId: 0 });
  if (windowEnd === present.snapshot) return { events, more: false, next };
  // That window is finished, and the page has room for what has happened since.
  if (events.length === limit) return { events, more: true, next };
  const rest = await readEventsAfter(snapshot, filter, next, limit - events.length);
  return { ...rest, events: [...events, ...rest.events] };
}

/** The newest events, oldest first, with a cursor for what comes after them. */
export async function readLatestEvents(snapshot: Queryable, filter: EventFilter, count: number): Promise<EventPage> {
  const present = await readPresent(snapshot);
  const rows = await snapshot.query<Event>(`${SELECT_EVENTS} ORDER BY id DESC LIMIT $3`, [
    filter.consumer,
    filter.providers,
    count,
  ]);
  return {
    events: rows.toReversed(),
    more: false,
    next: encode({ ...present, delivered: present.snapshot, windowEnd: '', lastId: 0 }),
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

async function readPresent(snapshot: Queryable): Promise<Present> {
  const [present] = await snapshot.query<Present>(
    `SELECT journal_epoch()::text AS epoch, pg_current_snapshot()::text AS snapshot,
       (SELECT coalesce(max(last_id), 0) FROM journal_horizons) AS horizon,
       coalesce((SELECT last_xid::text FROM journal_horizons WHERE epoch = journal_epoch()), '0') AS "prunedXid"`,
  );
  return present!;
}

/** Errs towards expiry: it asks whether a row pruned since the cursor was made could still be undelivered. */
function hasExpired(cursor: Cursor, present: Present): boolean {
  const bound = (snapshot: string, position: 0 | 1): bigint => BigInt(snapshot.split(':')[position] || 0);
  const mightMiss = (snapshot: string): boolean => BigInt(present.prunedXid) >= bound(snapshot, 0);
  const latest = cursor.windowEnd || cursor.delivered;
  if (cursor.epoch !== present.epoch || bound(latest, 1) > bound(present.snapshot, 1)) return true;
  if (cursor.horizon === present.horizon || !mightMiss(cursor.delivered)) return false;
  return mightMiss(cursor.windowEnd) || present.horizon > cursor.lastId;
}

function encode({ epoch, horizon, delivered, windowEnd, lastId }: Cursor): string {
  return Buffer.from([epoch, horizon, delivered, windowEnd, lastId].join(' ')).toString('base64url');
}

function decode(text: string): Cursor {
  const fields = /^(-?\d{1,19}) (\d{1,15}) (\S*) (\S*) (\d{1,15})$/.exec(Buffer.from(text, 'base64url').toString());
  const [, epoch, horizon, delivered = '', windowEnd = '', lastId] = fields ?? [];
  if (!epoch || ![delivered, windowEnd].every((snapshot) => snapshot === '' || isSnapshot(snapshot))) {
    throw new Refusal(
      400,
      'Invalid query string parameters: "after" must be the "next" of an earlier page.',
      'berth.bad_cursor',
    );
  }
  return { epoch, horizon: Number(horizon), delivered, windowEnd, lastId: Number(lastId) };
}

/** "xmin:xmax:ids", with the ids rising from xmin and below xmax. */
function isSnapshot(text: string): boolean {
  if (!/^[1-9]\d{0,14}:\d{1,15}:(\d{1,15}(,\d{1,15})*)?$/.test(text)) return false;
  const [xmin = 0, xmax = 0, ...running] = text.split(/[:,]/).filter(Boolean).map(Number);
  const rising = [xmin, ...running].every((id, index, ids) => id >= (ids[index - 1] ?? id));
  return xmin <= xmax && rising && running.every((id) => id < xmax) && [xmin, xmax].every((id) => id % 2 ** 32 !== 0);
}
