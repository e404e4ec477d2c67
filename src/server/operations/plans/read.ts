// Reading plans. One that has ended is held against the ledger, and the first such verdict is kept as its state.
import type { PlanSummary } from '../../../api/schemas.ts';
import type { Maintenance } from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { notFound } from '../../../core/ledger/refusal.ts';
import type { Proposal } from '../../../core/plans/actions.ts';
import { GoalJudge } from '../../../core/plans/goal.ts';
import type { GoalCheck, Plan, Verdict } from '../../../core/plans/plan.ts';
import { consumersOf } from '../../../core/plans/step.ts';
import { sumOf } from '../../../support/collections.ts';
import { forEachPaced } from '../../../support/pacing.ts';
import { scanHolders } from '../../store/claims/consumer-scans.ts';
import type { Queryable } from '../../store/connection/session.ts';
import * as plans from '../../store/plans/plans.ts';
import { readMaintenance } from '../../store/plans/rolls.ts';
import type { Service } from '../service.ts';

const NOT_ENDED: GoalCheck = { goal_holds: false, unmet: null, left: [], left_count: 0 };

export async function getPlan({ database, mirror }: Service, id: number): Promise<Plan> {
  const fleet = await mirror.current();
  const { plan, newVerdict } = await database.snapshot((snapshot) => readJudged(snapshot, fleet, id));
  if (newVerdict) await plans.saveVerdict(database, id, newVerdict);
  return plan;
}

export async function listPlans(service: Service, before: number | undefined, limit: number): Promise<PlanSummary[]> {
  await concludePlans(service);
  return (await plans.listPlans(service.database, before, limit)).map(summaryOf);
}

/** Judges the plans that have ended since the last look. */
export async function concludePlans(service: Service): Promise<void> {
  for (const id of await plans.readUnjudged(service.database)) await getPlan(service, id);
}

/** There is a new verdict if the plan has ended and has none yet. */
export async function readJudged(
  source: Queryable,
  fleet: Fleet,
  id: number,
): Promise<{ plan: Plan; newVerdict?: Verdict | undefined }> {
  const stored = await plans.readPlan(source, id);
  if (!stored) throw notFound('plan', id);
  const { summary, outline, steps } = stored;
  if (!summary.hasEnded) return { plan: { ...summaryOf(summary), ...outline, ...NOT_ENDED, steps } };
  const judge = new GoalJudge(fleet, { goal: summary.goal, ...outline, steps });
  const providers = judge.hosts.flatMap((host) => host.providers.map(({ uuid }) => uuid));
  await forEachPaced(scanHolders(source, providers), (holder) => judge.see(holder));
  const verdict = summary.verdict ?? judge.verdict();
  return {
    plan: { ...summaryOf({ ...summary, verdict }), ...outline, ...judge.check(verdict), steps },
    newVerdict: summary.verdict ? undefined : verdict,
  };
}

/** A cancelled plan is `running` while a step is. */
function summaryOf({ id, goal, hasEnded, verdict, pause, progress, ...rest }: plans.StoredSummary): PlanSummary {
  const remaining = progress.remaining + (verdict?.remaining ?? 0);
  const stateOf = (): PlanSummary['state'] => {
    if (hasEnded && rest.cancelled_at) return 'cancelled';
    if (verdict) return verdict.is_met ? 'done' : 'incomplete';
    if (pause) return 'paused';
    return rest.started_at ? 'running' : 'proposed';
  };
  const state = stateOf();
  return {
    id,
    goal,
    state,
    ...(state === 'paused' && { pause_reason: pause?.reason }),
    ...rest,
    progress: { ...progress, remaining },
  };
}

export function lastMaintenanceOf({ database }: Service, rootUuid: string): Promise<Maintenance | undefined> {
  return readMaintenance(database, rootUuid);
}

/** As getPlan would give it just after it was stored, but with 0 for every id. */
export function unstoredPlan(
  head: Pick<PlanSummary, 'goal' | 'actor' | 'request'>,
  { steps, outline }: Proposal,
): Plan {
  const remaining = sumOf(steps.map(({ action }) => Math.max(1, consumersOf(action).length)));
  const progress = {
    steps: steps.length,
    succeeded: 0,
    remaining,
    failed: 0,
    cancelled: 0,
    moved: 0,
    stopped: 0,
    blocked: outline.blockers.length,
  };
  const unleased = {
    executor: null,
    lease: null,
    leaseExpiresAt: null,
    isLeaseLive: false,
    finishedAt: null,
    attempts: [],
  };
  return {
    ...head,
    id: 0,
    state: 'proposed',
    created_at: new Date().toISOString(),
    started_at: null,
    cancelled_at: null,
    progress,
    ...outline,
    ...NOT_ENDED,
    steps: steps.map(({ action, goal = head.goal, wave, note }) => ({
      ...action,
      ...unleased,
      id: 0,
      plan: 0,
      goal,
      state: 'proposed',
      wave,
      note,
    })),
  };
}
