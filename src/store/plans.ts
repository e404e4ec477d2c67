import type { Goal, Outline, Plan, PlanSummary } from '../plans/plan.ts';
import type { Queryable, Transaction } from './session.ts';
import { IS_OPEN, isoTime, readStepsOf } from './steps.ts';

const RETENTION_DAYS = 90;

/** A plan's state follows from its steps, so the two cannot disagree. */
const SELECT_SUMMARIES = `
  SELECT id, goal,
    CASE WHEN started_at IS NOT NULL AND tally.remaining > 0 THEN 'running'
      WHEN cancelled_at IS NOT NULL THEN 'cancelled'
      WHEN started_at IS NULL THEN 'proposed'
      WHEN tally.failed + tally.blocked > 0 THEN 'incomplete' ELSE 'done' END AS state,
    actor, ${isoTime('created_at')} AS created_at, ${isoTime('started_at')} AS started_at,
    ${isoTime('cancelled_at')} AS cancelled_at, request, to_json(tally) AS progress
  FROM plans, LATERAL (
    SELECT count(*) AS steps,
      count(*) FILTER (WHERE state = 'succeeded') AS succeeded,
      coalesce(sum(subjects) FILTER (WHERE state = 'proposed' OR ${IS_OPEN}), 0) AS remaining,
      count(*) FILTER (WHERE state = 'failed') AS failed,
      count(*) FILTER (WHERE state = 'cancelled') AS cancelled,
      coalesce(sum(subjects) FILTER (WHERE state = 'succeeded' AND action ->> 'kind' = 'move'), 0) AS moved,
      coalesce(sum(subjects) FILTER (WHERE state = 'succeeded' AND action ->> 'kind' = 'stop'), 0) AS stopped,
      json_array_length(outline -> 'blockers') AS blocked
    FROM steps, greatest(1, json_array_length(action -> 'consumers')) AS subjects WHERE plan_id = plans.id
  ) AS tally`;

export interface NewPlan extends Pick<PlanSummary, 'goal' | 'actor' | 'request'> {
  readonly outline: Outline;
  readonly isStarted: boolean;
}

export interface PlanHead {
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
  const [plan] = await transaction.query<{ id: number }>(
    `INSERT INTO plans (goal, actor, request, outline, started_at)
     VALUES ($1, $2, $3, $4, CASE WHEN $5 THEN now() END) RETURNING id`,
    [goal, actor, JSON.stringify(request), JSON.stringify(outline), isStarted],
  );
  return plan!.id;
}

export async function readPlanHead(source: Queryable, id: number): Promise<PlanHead | undefined> {
  const [head] = await source.query<PlanHead>(
    `SELECT goal, request, outline, started_at IS NOT NULL AS "isStarted", cancelled_at IS NOT NULL AS "isCancelled"
     FROM plans WHERE id = $1`,
    [id],
  );
  return head;
}

export async function readPlan(snapshot: Queryable, id: number): Promise<Plan | undefined> {
  const [[row], head, steps] = await Promise.all([
    snapshot.query<{ plan: PlanSummary }>(
      `SELECT to_json(summary) AS plan FROM (${SELECT_SUMMARIES} WHERE id = $1) AS summary`,
      [id],
    ),
    readPlanHead(snapshot, id),
    readStepsOf(snapshot, id),
  ]);
  return row && { ...row.plan, ...head!.outline, steps };
}

export async function listPlans(source: Queryable, before: number | undefined, limit: number): Promise<PlanSummary[]> {
  const rows = await source.query<{ plan: PlanSummary }>(
    `SELECT to_json(summary) AS plan FROM (${SELECT_SUMMARIES} WHERE id < $1 ORDER BY id DESC LIMIT $2) AS summary`,
    [before ?? Number.MAX_SAFE_INTEGER, limit],
  );
  return rows.map(({ plan }) => plan);
}

export function markStarted(transaction: Transaction, id: number, outline: Outline): void {
  transaction.send('UPDATE plans SET started_at = now(), outline = $2 WHERE id = $1', [id, JSON.stringify(outline)]);
  transaction.send("UPDATE steps SET state = 'waiting' WHERE plan_id = $1", [id]);
}

export function markCancelled(transaction: Transaction, id: number): void {
  transaction.send('UPDATE plans SET cancelled_at = now() WHERE id = $1', [id]);
}

export async function prunePlans(source: Queryable): Promise<void> {
  await source.query(
    `DELETE FROM plans
     WHERE id = ANY (ARRAY(SELECT id FROM plans ORDER BY id LIMIT 1000)) AND created_at < now() - $1 * interval '24 hours'
       AND NOT EXISTS (SELECT FROM steps WHERE plan_id = plans.id AND (${IS_OPEN} OR finished_at > now() - $1 * interval '24 hours'))`,
    [RETENTION_DAYS],
  );
}
