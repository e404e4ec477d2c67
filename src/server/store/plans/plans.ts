import type { Goal, PlanSummary } from '../../../api/schemas.ts';
import type { Outline, Verdict } from '../../../core/plans/plan.ts';
import type { RollState } from '../../../core/plans/roll.ts';
import type { Step } from '../../../core/plans/step.ts';
import { type Queryable, queryOne, type Transaction } from '../connection/session.ts';
import { IS_OPEN, isoTime, readStepsOf } from './steps.ts';

const RETENTION_DAYS = 90;

const HAS_ENDED = `(started_at IS NOT NULL OR cancelled_at IS NOT NULL) AND roll IS NULL
  AND NOT EXISTS (SELECT FROM steps WHERE plan_id = plans.id AND ${IS_OPEN})`;

/** A plan's progress follows from its steps, so the two cannot disagree. */
const SELECT_SUMMARIES = `
  SELECT id, goal, ${HAS_ENDED} AS "hasEnded", verdict, pause,
    actor, ${isoTime('created_at')} AS created_at, ${isoTime('started_at')} AS started_at,
    ${isoTime('cancelled_at')} AS cancelled_at, request, to_json(tally) AS progress
  FROM plans, LATERAL (
    SELECT count(*) AS steps,
      count(*) FILTER (WHERE state = 'succeeded') AS succeeded,
      coalesce(sum(subjects) FILTER (WHERE state = 'proposed' OR ${IS_OPEN}), 0) AS remaining,
      count(*) FILTER (WHERE state = 'failed') AS failed,
      count(*) FILTER (WHERE state = 'cancelled') AS cancelled,
      coalesce(sum(subjects) FILTER (WHERE state = 'succeeded' AND kind = 'move'), 0) AS moved,
      coalesce(sum(subjects) FILTER (WHERE state = 'succeeded' AND kind = 'stop'), 0) AS stopped,
      json_array_length(outline -> 'blockers') AS blocked
    FROM steps, greatest(1, json_array_length(action -> 'consumers')) AS subjects WHERE plan_id = plans.id
  ) AS tally`;

export interface Pause {
  readonly reason: string;
  /** Whether a roll paused itself. */
  readonly isForFailures: boolean;
}

export interface StoredSummary extends Omit<PlanSummary, 'state'> {
  readonly pause: Pause | null;
  readonly hasEnded: boolean;
  /** Null until it has ended and been judged. */
  readonly verdict: Verdict | null;
}

export interface NewPlan extends Pick<PlanSummary, 'goal' | 'actor' | 'request'> {
  readonly outline: Outline;
  readonly isStarted: boolean;
}

export interface PlanHead {
  readonly actor: string;
  readonly pause: Pause | null;
  /** Set while a roll has turns to come. */
  readonly roll: RollState | null;
  readonly goal: Goal;
  readonly request: PlanSummary['request'];
  readonly outline: Outline;
  readonly isStarted: boolean;
  readonly isCancelled: boolean;
}

export async function insertPlan(
  transaction: Transaction,
  { goal, actor, request, outline, isStarted }: NewPlan,
): Promise<number> {
  const plan = await queryOne<{ id: number }>(
    transaction,
    `INSERT INTO plans (goal, actor, request, outline, started_at)
     VALUES ($1, $2, $3, $4, CASE WHEN $5 THEN now() END) RETURNING id`,
    [goal, actor, JSON.stringify(request), JSON.stringify(outline), isStarted],
  );
  return plan.id;
}

export async function readPlanHead(source: Queryable, id: number): Promise<PlanHead | undefined> {
  const [head] = await source.query<PlanHead>(
    `SELECT goal, actor, request, outline, pause, roll,
       started_at IS NOT NULL AS "isStarted", cancelled_at IS NOT NULL AS "isCancelled"
     FROM plans WHERE id = $1`,
    [id],
  );
  return head;
}

export async function readPlan(
  snapshot: Queryable,
  id: number,
): Promise<{ summary: StoredSummary; outline: Outline; steps: Step[] } | undefined> {
  const [[row], head, steps] = await Promise.all([
    snapshot.query<{ plan: StoredSummary }>(
      `SELECT to_json(summary) AS plan FROM (${SELECT_SUMMARIES} WHERE id = $1) AS summary`,
      [id],
    ),
    readPlanHead(snapshot, id),
    readStepsOf(snapshot, id),
  ]);
  return row && head && { summary: row.plan, outline: head.outline, steps };
}

export async function listPlans(
  source: Queryable,
  before: number | undefined,
  limit: number,
): Promise<StoredSummary[]> {
  const rows = await source.query<{ plan: StoredSummary }>(
    `SELECT to_json(summary) AS plan FROM (${SELECT_SUMMARIES} WHERE id < $1 ORDER BY id DESC LIMIT $2) AS summary`,
    [before ?? Number.MAX_SAFE_INTEGER, limit],
  );
  return rows.map(({ plan }) => plan);
}

export function markStarted(transaction: Transaction, id: number, outline: Outline): void {
  transaction.send('UPDATE plans SET started_at = now(), outline = $2 WHERE id = $1', [id, JSON.stringify(outline)]);
}

export function markStepsWaiting(transaction: Transaction, plan: number): void {
  transaction.send("UPDATE steps SET state = 'waiting', opened_at = now() WHERE plan_id = $1", [plan]);
}

export function savePause(transaction: Transaction, id: number, pause: Pause | null): void {
  transaction.send('UPDATE plans SET pause = $2 WHERE id = $1', [id, pause && JSON.stringify(pause)]);
}

/** For a plan that runs again after it has ended. */
export function forgetVerdict(transaction: Transaction, id: number): void {
  transaction.send('UPDATE plans SET verdict = NULL WHERE id = $1', [id]);
}

export function markCancelled(transaction: Transaction, id: number): void {
  transaction.send('UPDATE plans SET cancelled_at = now(), roll = NULL, pause = NULL WHERE id = $1', [id]);
}

/** Takes or renews the turn, unless another worker has it. */
export async function takeHoldingTurn(
  source: Queryable,
  id: number,
  worker: string,
  seconds: number,
): Promise<boolean> {
  const rows = await source.query(
    `UPDATE plans SET holding_worker = $2, holding_until = now() + $3 * interval '1 second'
     WHERE id = $1 AND (holding_worker = $2 OR holding_until IS NULL OR holding_until <= now()) RETURNING 1`,
    [id, worker, seconds],
  );
  return rows.length > 0;
}

/** The plans that have ended, and have no verdict yet. */
export async function readUnjudged(source: Queryable): Promise<number[]> {
  const rows = await source.query<{ id: number }>(`SELECT id FROM plans WHERE verdict IS NULL AND ${HAS_ENDED}`, []);
  return rows.map(({ id }) => id);
}

/** The first verdict stays. */
export async function saveVerdict(source: Queryable, id: number, verdict: Verdict): Promise<void> {
  await source.query(`UPDATE plans SET verdict = $2 WHERE id = $1 AND verdict IS NULL AND ${HAS_ENDED}`, [
    id,
    JSON.stringify(verdict),
  ]);
}

export async function prunePlans(source: Queryable): Promise<void> {
  await source.query(
    `DELETE FROM plans
     WHERE id = ANY (ARRAY(SELECT id FROM plans ORDER BY id LIMIT 1000)) AND created_at < now() - $1 * interval '24 hours'
       AND roll IS NULL AND NOT EXISTS (SELECT FROM steps WHERE plan_id = plans.id AND (${IS_OPEN} OR finished_at > now() - $1 * interval '24 hours'))`,
    [RETENTION_DAYS],
  );
}
