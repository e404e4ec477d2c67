// Every change to a step is made under lockSteps.
import type { Attempt, StepState } from '../../../api/schemas.ts';
import type { StepKind } from '../../../api/schemas.ts';
import { hostsTouchedBy, type NewStep } from '../../../core/plans/actions.ts';
import { type Action, type Step, type StepStatus } from '../../../core/plans/step.ts';
import { type Queryable, queryOne, type Transaction } from '../connection/session.ts';
import { actionFrom, actionJson, type ActionJson } from './step-rows.ts';

const ATTEMPTS_KEPT = 50;

export const IS_OPEN = "state IN ('waiting', 'pending', 'running')";

/** As JavaScript writes it, since PostgreSQL's JSON would follow the server's time zone. */
export const isoTime = (column: string): string =>
  `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

interface StepRow extends StepStatus {
  readonly action: ActionJson;
}

export async function selectSteps(source: Queryable, rest: string, values: unknown[]): Promise<Step[]> {
  const rows = await source.query<{ step: StepRow }>(
    `SELECT to_json(step) AS step FROM (
       SELECT id, plan_id AS plan, coalesce(goal, (SELECT goal FROM plans WHERE plans.id = plan_id)) AS goal,
         state, wave, action, note,
         executor, CASE WHEN state = 'running' THEN ${isoTime('lease_expires_at')} END AS "leaseExpiresAt",
         ${isoTime('finished_at')} AS "finishedAt", attempts,
         lease, state = 'running' AND lease_expires_at > clock_timestamp() AS "isLeaseLive"
       FROM steps ${rest}) AS step`,
    values,
  );
  return rows.map(({ step: { action, ...status } }) => ({ ...status, ...actionFrom(action) }));
}

export function readSteps(source: Queryable, ids: readonly number[]): Promise<Step[]> {
  return selectSteps(source, 'WHERE id = ANY ($1::bigint[]) ORDER BY id', [ids]);
}

export function readStepsOf(source: Queryable, plan: number): Promise<Step[]> {
  return selectSteps(source, "WHERE plan_id = $1 ORDER BY state = 'proposed', wave, id", [plan]);
}

export function readOpenSteps(source: Queryable): Promise<Step[]> {
  return selectSteps(source, `WHERE ${IS_OPEN} ORDER BY id`, []);
}

export function readUnleased(source: Queryable, plan: number): Promise<Step[]> {
  return selectSteps(source, "WHERE plan_id = $1 AND state IN ('proposed', 'waiting', 'pending') ORDER BY id", [plan]);
}

/** The steps of some kinds that wait for no earlier one. */
export function readDue(
  source: Queryable,
  plan: number,
  kinds: readonly StepKind[],
  limit: number | null,
): Promise<Step[]> {
  return selectSteps(
    source,
    `WHERE plan_id = $1 AND state = 'waiting' AND wave = (SELECT min(wave) FROM steps WHERE plan_id = $1 AND ${IS_OPEN})
       AND kind = ANY ($2::text[]) AND (SELECT pause FROM plans WHERE id = $1) IS NULL
     ORDER BY id LIMIT $3`,
    [plan, kinds, limit],
  );
}

/** The steps in a state that touch any of some hosts, and that no executor is running. */
export function readIdleOn(source: Queryable, state: StepState, hosts: readonly string[]): Promise<Step[]> {
  return selectSteps(
    source,
    `WHERE ${IS_OPEN} AND state = $1 AND host_uuids && $2::uuid[]
       AND (state = 'pending' OR lease_expires_at <= clock_timestamp()) ORDER BY id`,
    [state, hosts],
  );
}

/** Whether a step of this wave or an earlier one has yet to end. Without a wave, of any. */
export async function hasOpenUpTo(source: Queryable, plan: number, wave?: number): Promise<boolean> {
  const sql = `SELECT FROM steps WHERE plan_id = $1 AND wave <= coalesce($2, wave) AND ${IS_OPEN} LIMIT 1`;
  return (await source.query(sql, [plan, wave])).length > 0;
}

/** Steps past their time limit, and plans whose start was cut off, or whose next wave or batch may be due. */
export async function readNeglected(
  source: Queryable,
  graceSeconds: number,
): Promise<{ overdue: number[]; plans: number[] }> {
  return queryOne<{ overdue: number[]; plans: number[] }>(
    source,
    `SELECT to_json(ARRAY(SELECT id FROM steps WHERE ${IS_OPEN} AND deadline < now() ORDER BY id)) AS overdue,
       to_json(ARRAY(
         SELECT id FROM plans
         WHERE id = ANY (ARRAY(SELECT plan_id FROM steps WHERE state = 'waiting' UNION SELECT id FROM plans WHERE roll IS NOT NULL))
           AND pause IS NULL AND started_at < now() - $1 * interval '1 second')) AS plans`,
    [graceSeconds],
  );
}

/** They are not offered before `notBefore`. */
export function insertSteps(
  transaction: Transaction,
  plan: number,
  state: StepState,
  steps: readonly NewStep[],
  notBefore: string | null = null,
): void {
  transaction.send(
    `INSERT INTO steps (plan_id, state, goal, wave, host_uuids, action, note, deadline, lease_expires_at)
     SELECT $1, $2, goal, wave, hosts, action, note, now() + "timeoutSeconds" * interval '1 second', $4
     FROM json_to_recordset($3)
       AS step (goal text, wave integer, hosts uuid[], action json, note text, "timeoutSeconds" float8)`,
    [plan, state, stepRecords(steps), notBefore],
  );
}

/** For json_to_recordset. */
export function stepRecords(steps: readonly NewStep[]): string {
  return JSON.stringify(
    steps.map((step) => ({ ...step, action: actionJson(step.action), hosts: hostsTouchedBy(step.action) })),
  );
}

export function markPending(transaction: Transaction, id: number, action: Action, note: string | null): void {
  transaction.send("UPDATE steps SET state = 'pending', action = $2, host_uuids = $3, note = $4 WHERE id = $1", [
    id,
    JSON.stringify(actionJson(action)),
    hostsTouchedBy(action),
    note,
  ]);
}

export function saveLease(
  transaction: Transaction,
  id: number,
  lease: string,
  executor: string | null,
  seconds: number,
): void {
  transaction.send(
    `UPDATE steps SET state = 'running', lease = $2, executor = $3,
       lease_expires_at = clock_timestamp() + $4 * interval '1 second' WHERE id = $1`,
    [id, lease, executor, seconds],
  );
}

export function extendLease(transaction: Transaction, id: number, leastSeconds: number): void {
  transaction.send(
    `UPDATE steps SET lease_expires_at = greatest(lease_expires_at, clock_timestamp() + $2 * interval '1 second')
     WHERE id = $1`,
    [id, leastSeconds],
  );
}

/** An attempt that is reported twice is kept once. */
export function addAttempt(transaction: Transaction, { id, attempts }: Step, attempt: Attempt): void {
  const kept = [...attempts.filter(({ started_at }) => started_at !== attempt.started_at), attempt].slice(
    -ATTEMPTS_KEPT,
  );
  transaction.send('UPDATE steps SET attempts = $2 WHERE id = $1', [id, JSON.stringify(kept)]);
}

/** `lease` is that of the executor whose result this is, so that it may say so again. */
export function markEnded(
  transaction: Transaction,
  id: number,
  state: StepState,
  note: string | null,
  lease: string | null,
): void {
  transaction.send(
    `UPDATE steps SET state = $2, note = coalesce($3, CASE WHEN $2 <> 'failed' THEN note END), lease = $4, finished_at = now()
     WHERE id = $1`,
    [id, state, note, lease],
  );
}

/** For steps that are to run again. Their attempts stay. */
export function reopenSteps(
  transaction: Transaction,
  ids: readonly number[],
  state: 'proposed' | 'waiting' | 'pending',
): void {
  transaction.send(
    `UPDATE steps SET state = $2, note = NULL, lease = NULL, lease_expires_at = NULL, finished_at = NULL,
       opened_at = CASE WHEN ${IS_OPEN} THEN opened_at ELSE now() END
     WHERE id = ANY ($1::bigint[])`,
    [ids, state],
  );
}

/** For many steps that have given back whatever they held. */
export function markStepsCancelled(transaction: Transaction, ids: readonly number[]): void {
  transaction.send("UPDATE steps SET state = 'cancelled', finished_at = now() WHERE id = ANY ($1::bigint[])", [ids]);
}
