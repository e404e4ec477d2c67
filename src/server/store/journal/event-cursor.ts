// Where a reader of the event feed stands, and whether that still means anything.
import { Refusal } from '../../../core/ledger/refusal.ts';
import { type Queryable, queryOne } from '../connection/session.ts';

/** Far more than are written at once, so that the last transaction to commit is among them. */
const WITNESS_ROWS = 256;

export interface Cursor {
  readonly epoch: string;
  /** The last pruned id when the cursor was made. */
  readonly horizon: number;
  /** Everything that this snapshot sees has been delivered. Empty at the start of the journal. */
  readonly delivered: string;
  /** The end of a window that is being paged through, or empty. */
  readonly windowEnd: string;
  readonly lastId: number;
  /** Of the later of its two snapshots. A cursor from format version 1 has none. */
  readonly witness?: Witness | undefined;
}

/**
 * The newest transactions that a snapshot sees in the journal. A physical restore or a standby that was behind keeps the
 * epoch, but has lost some of them, or hands out their ids again. Either way the same snapshot then sees other rows.
 */
export interface Witness {
  readonly oldestXid: string;
  readonly newestXid: string;
  readonly digest: string;
}

export interface Present {
  readonly epoch: string;
  readonly snapshot: string;
  readonly horizon: number;
  readonly prunedXid: string;
}

export async function readPresent(snapshot: Queryable): Promise<Present> {
  return queryOne<Present>(
    snapshot,
    `SELECT journal_epoch()::text AS epoch, pg_current_snapshot()::text AS snapshot,
       (SELECT coalesce(max(last_id), 0) FROM journal_horizons) AS horizon,
       coalesce((SELECT last_xid::text FROM journal_horizons WHERE epoch = journal_epoch()), '0') AS "prunedXid"`,
  );
}

export async function checkCursor(source: Queryable, cursor: Cursor, present: Present): Promise<void> {
  if (!hasExpired(cursor, present) && !(await hasDiverged(source, cursor, present))) return;
  throw new Refusal(
    410,
    'Events after this cursor have been pruned, or the database was restored. Start again without "after".',
    'berth.cursor_expired',
  );
}

/** Errs towards expiry: it asks whether a row pruned since the cursor was made could still be undelivered. */
function hasExpired(cursor: Cursor, present: Present): boolean {
  const bound = (snapshot: string, position: 0 | 1): bigint => BigInt(snapshot.split(':')[position] || 0);
  const mightMiss = (snapshot: string): boolean => BigInt(present.prunedXid) >= bound(snapshot, 0);
  if (cursor.epoch !== present.epoch || bound(latestOf(cursor), 1) > bound(present.snapshot, 1)) return true;
  if (cursor.horizon === present.horizon || !mightMiss(cursor.delivered)) return false;
  return mightMiss(cursor.windowEnd) || present.horizon > cursor.lastId;
}

async function hasDiverged(source: Queryable, cursor: Cursor, { prunedXid }: Present): Promise<boolean> {
  const { witness } = cursor;
  if (!witness) return false;
  const now = await readWitness(source, cursor);
  // Pruning takes rows away too, but never adds a newer one.
  const mayBePruned = BigInt(prunedXid) >= BigInt(witness.oldestXid);
  return mayBePruned ? BigInt(now.newestXid) > BigInt(witness.newestXid) : now.digest !== witness.digest;
}

function latestOf({ windowEnd, delivered }: Cursor): string {
  return windowEnd || delivered;
}

async function readWitness(source: Queryable, cursor: Cursor): Promise<Witness> {
  return queryOne<Witness>(
    source,
    `SELECT coalesce(min(xid), '0')::text AS "oldestXid", coalesce(max(xid), '0')::text AS "newestXid",
       to_hex(coalesce(bit_xor(DISTINCT hashtextextended(xid || ' ' || extract(epoch FROM at), 0)), 0)) AS digest
     FROM (
       SELECT xid, at FROM journal
       WHERE epoch = $1 AND xid < pg_snapshot_xmax($2::pg_snapshot) AND pg_visible_in_snapshot(xid, $2::pg_snapshot)
       ORDER BY xid DESC LIMIT $3) AS newest`,
    [cursor.epoch, latestOf(cursor) || null, WITNESS_ROWS],
  );
}

export async function encodeCursor(source: Queryable, cursor: Cursor): Promise<string> {
  const { epoch, horizon, delivered, windowEnd, lastId } = cursor;
  const { oldestXid, newestXid, digest } = await readWitness(source, cursor);
  const fields = [epoch, horizon, delivered, windowEnd, lastId, oldestXid, newestXid, digest];
  return Buffer.from(fields.join(' ')).toString('base64url');
}

const FIELDS = /^(-?\d{1,19}) (\d{1,15}) (\S*) (\S*) (\d{1,15})(?: (\d{1,19}) (\d{1,19}) ([0-9a-f]{1,16}))?$/;

export function decodeCursor(text: string): Cursor {
  const fields = FIELDS.exec(Buffer.from(text, 'base64url').toString());
  const [, epoch, horizon, delivered = '', windowEnd = '', lastId, oldestXid = '', newestXid = '', digest] =
    fields ?? [];
  if (!epoch || ![delivered, windowEnd].every((snapshot) => snapshot === '' || isSnapshot(snapshot))) {
    throw new Refusal(
      400,
      'Invalid query string parameters: "after" must be the "next" of an earlier page.',
      'berth.bad_cursor',
    );
  }
  const witness = digest === undefined ? undefined : { oldestXid, newestXid, digest };
  return { epoch, horizon: Number(horizon), delivered, windowEnd, lastId: Number(lastId), witness };
}

/** "xmin:xmax:ids", with the ids rising from xmin and below xmax. */
function isSnapshot(text: string): boolean {
  if (!/^[1-9]\d{0,14}:\d{1,15}:(\d{1,15}(,\d{1,15})*)?$/.test(text)) return false;
  const [xmin = 0, xmax = 0, ...running] = text.split(/[:,]/).filter(Boolean).map(Number);
  const rising = [xmin, ...running].every((id, index, ids) => id >= (ids[index - 1] ?? id));
  return xmin <= xmax && rising && running.every((id) => id < xmax) && [xmin, xmax].every((id) => id % 2 ** 32 !== 0);
}
