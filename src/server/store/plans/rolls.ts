// What a roll keeps beside its steps, and the replacing of its previewed steps. Every change is made under lockSteps.
import type { Maintenance, Named, StepState } from '../../../api/schemas.ts';
import type { NewStep } from '../../../core/plans/actions.ts';
import type { Outline } from '../../../core/plans/plan.ts';
import type { RollState } from '../../../core/plans/roll.ts';
import type { Step } from '../../../core/plans/step.ts';
import { hasBeenLeased } from '../../../core/plans/step.ts';
import { type Queryable, type Transaction, queryOne } from '../connection/session.ts';
import { IS_OPEN, isoTime, markStepsCancelled, selectSteps, stepRecords } from './steps.ts';

export function saveRoll(transaction: Transaction, plan: number, roll: RollState | null): void {
  transaction.send('UPDATE plans SET roll = $2 WHERE id = $1', [plan, roll && JSON.stringify(roll)]);
}

export function saveOutline(transaction: Transaction, plan: number, outline: Outline): void {
  transaction.send('UPDATE plans SET outline = $2 WHERE id = $1', [plan, JSON.stringify(outline)]);
}

/** The hosts of the other rolls that have not ended. */
export function readRolledHosts(source: Queryable, except: number): Promise<{ plan: number; hosts: Named[] }[]> {
  return source.query(
    `SELECT id AS plan, outline -> 'hosts' AS hosts FROM plans
     WHERE goal = 'roll' AND id <> $1 AND started_at IS NOT NULL AND verdict IS NULL
       AND (roll IS NOT NULL OR EXISTS (SELECT FROM steps WHERE plan_id = plans.id AND ${IS_OPEN}))`,
    [except],
  );
}

export function readStepsOn(source: Queryable, plan: number, hosts: readonly string[]): Promise<Step[]> {
  return selectSteps(source, 'WHERE plan_id = $1 AND host_uuids && $2::uuid[] ORDER BY id', [plan, hosts]);
}

export function readStepsIn(source: Queryable, plan: number, state: StepState): Promise<Step[]> {
  return selectSteps(source, 'WHERE plan_id = $1 AND state = $2 ORDER BY id', [plan, state]);
}

/** With their starts. */
export function readStops(source: Queryable, plan: number): Promise<Step[]> {
  return selectSteps(source, "WHERE plan_id = $1 AND kind IN ('stop', 'start') ORDER BY id", [plan]);
}

export interface LastTurn {
  readonly isOver: boolean;
  readonly nextWave: number;
  /** The hosts whose maintenance succeeded a moment ago. */
  readonly justDone: readonly string[];
}

export function readLastTurn(source: Queryable, plan: number, recentSeconds: number): Promise<LastTurn> {
  return queryOne<LastTurn>(
    source,
    `SELECT count(*) FILTER (WHERE ${IS_OPEN}) = 0 AS "isOver", coalesce(max(wave) + 1, 0) AS "nextWave",
       coalesce(json_agg(host_uuids[1]) FILTER (WHERE state = 'succeeded' AND finished_at > now() - $2 * interval '1 second'
         AND kind = 'maintain_host'), '[]') AS "justDone"
     FROM steps WHERE plan_id = $1 AND state <> 'proposed'`,
    [plan, recentSeconds],
  );
}

/** Each keeps its id and its attempts. */
export function replaceSteps(
  transaction: Transaction,
  state: StepState,
  steps: readonly (NewStep & { id: number })[],
): void {
  transaction.send(
    `UPDATE steps SET state = $1, goal = step.goal, wave = step.wave, host_uuids = hosts, action = step.action, note = step.note,
       opened_at = CASE WHEN ${IS_OPEN} THEN opened_at ELSE now() END
     FROM json_to_recordset($2) AS step (id bigint, goal text, wave integer, hosts uuid[], action json, note text)
     WHERE steps.id = step.id`,
    [state, stepRecords(steps)],
  );
}

/** For previewed steps that are no longer needed. One that has run before stays, for its attempts. */
export function dropSteps(transaction: Transaction, steps: readonly Step[]): void {
  const idsOf = (hasRun: boolean): number[] => steps.flatMap((step) => (hasBeenLeased(step) === hasRun ? step.id : []));
  transaction.send('DELETE FROM steps WHERE id = ANY ($1::bigint[])', [idsOf(false)]);
  markStepsCancelled(transaction, idsOf(true));
}

export function saveMaintenance(transaction: Transaction, host: string, account: Omit<Maintenance, 'at'>): void {
  transaction.send(
    `INSERT INTO maintenances (host_uuid, at, account) SELECT uuid, now(), $2 FROM providers WHERE uuid = $1
     ON CONFLICT (host_uuid) DO UPDATE SET at = excluded.at, account = excluded.account`,
    [host, JSON.stringify(account)],
  );
}

export async function readMaintenance(source: Queryable, host: string): Promise<Maintenance | undefined> {
  const [row] = await source.query<{ at: string; account: Omit<Maintenance, 'at'> }>(
    `SELECT ${isoTime('at')} AS at, account FROM maintenances WHERE host_uuid = $1`,
    [host],
  );
  return row && { at: row.at, ...row.account };
}
