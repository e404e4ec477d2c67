// How far usage history has followed the journal.
import type { Moves } from '../../../core/usage/charges.ts';
import type { Queryable, Transaction } from '../connection/session.ts';

/** The rows that have been followed: of its epoch, those that the snapshot sees; of any other, those up to the id. */
export interface Mark {
  readonly epoch: string;
  readonly snapshot: string;
  readonly lastId: number;
}

export interface Backfill {
  readonly note: string;
  readonly firstMs: number;
  readonly endedMs: number;
}

export interface Progress extends Mark {
  readonly completeFromMs: number;
  /** The time of the last change. Nothing is ever recorded before it. */
  readonly clockMs: number;
  readonly moves: Moves;
  readonly backfill: Backfill | null;
}

/** The one writer's lock. Unlike a query it takes no snapshot, so what follows sees all that the last writer did. */
export function lockProgress(transaction: Transaction): void {
  transaction.send('LOCK TABLE usage_progress IN EXCLUSIVE MODE');
}

export async function readProgress(source: Queryable): Promise<Progress | undefined> {
  const [progress] = await source.query<Progress>(
    `SELECT epoch::text, snapshot::text, last_id AS "lastId", complete_from_ms AS "completeFromMs", clock_ms AS "clockMs",
       moves, backfill
     FROM usage_progress`,
  );
  return progress;
}

export function saveProgress(transaction: Transaction, progress: Progress): void {
  const { epoch, snapshot, lastId, completeFromMs, clockMs, moves, backfill } = progress;
  transaction.send('DELETE FROM usage_progress');
  transaction.send(
    `INSERT INTO usage_progress (epoch, snapshot, last_id, complete_from_ms, clock_ms, moves, backfill)
     VALUES ($1, $2, $3, $4, $5, $6, $7)`,
    [epoch, snapshot, lastId, completeFromMs, clockMs, JSON.stringify(moves), backfill && JSON.stringify(backfill)],
  );
}
