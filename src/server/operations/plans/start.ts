// Starting a plan: one transaction cordons its hosts, and then its moves take their holds (take-holds.ts).
import type { Blocker, Goal } from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { cordonedByPlan, sameStanding } from '../../../core/fleet/host-state.ts';
import { treesUsedBy } from '../../../core/fleet/hosts.ts';
import { isActive } from '../../../core/fleet/tree.ts';
import { isHold } from '../../../core/ledger/holds.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { notFound, Refusal } from '../../../core/ledger/refusal.ts';
import { standsFor } from '../../../core/ledger/stand-ins.ts';
import type { Outline, Plan } from '../../../core/plans/plan.ts';
import { consumersOf, isConsumerStep, isHostStep, type Step } from '../../../core/plans/step.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { scanHolders } from '../../store/claims/consumer-scans.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { lockProviders, lockSteps } from '../../store/locks.ts';
import { markStarted, readPlanHead, type PlanHead, markStepsWaiting } from '../../store/plans/plans.ts';
import { saveRoll } from '../../store/plans/rolls.ts';
import { markPending, readOpenSteps, readStepsOf } from '../../store/plans/steps.ts';
import { sumAllocations } from '../../store/providers/inventories.ts';
import { readProviders } from '../../store/providers/providers.ts';
import { saveHostChanges } from '../fleet/host-changes.ts';
import type { Service } from '../service.ts';
import { advancePlan } from './advance.ts';
import { markOver } from './finish-step.ts';
import { inTurn } from './plan-inputs.ts';
import { getPlan } from './read.ts';
import { checkUnshared } from './roll-turn.ts';
import { chooseAgain, readBatch } from './take-holds.ts';

interface Start {
  readonly transaction: Transaction;
  readonly author: Author;
  readonly fleet: Fleet;
  readonly id: number;
}

interface GoalStart {
  /** Whether those who came to its hosts after the preview become blockers. */
  readonly reportsArrivals: boolean;
  readonly toCordon: (roots: Provider[], start: Start) => Provider[] | Promise<Provider[]>;
}

const ON_START: Record<Goal, GoalStart> = {
  drain: { reportsArrivals: true, toCordon: (roots) => roots },
  recover: { reportsArrivals: true, toCordon: () => [] },
  rebalance: { reportsArrivals: false, toCordon: () => [] },
  'scale-in': { reportsArrivals: false, toCordon: queueStops },
  grow: { reportsArrivals: false, toCordon: () => [] },
  roll: { reportsArrivals: false, toCordon: () => [] },
};

export async function startPlan(service: Service, author: Author, id: number): Promise<Plan> {
  const fleet = await service.mirror.currentWithGroups();
  await service.database.transaction((transaction) => begin(transaction, author, fleet, id));
  await advancePlan(service, author, id);
  return getPlan(service, id);
}

/** The plan in its present state, with the blockers and the steps that starting it now would give it. */
export async function previewStart(service: Service, author: Author, id: number): Promise<Plan> {
  const fleet = await service.mirror.currentWithGroups();
  const begun = await service.database.transaction(
    async (transaction) => {
      const head = await begin(transaction, author, fleet, id);
      return head && { head, steps: await readStepsOf(transaction, id) };
    },
    { dryRun: true },
  );
  const plan = await getPlan(service, id);
  if (!begun) return plan;
  const steps = await inTurn(() => asIfHeld(service, fleet, begun.head, begun.steps));
  const { blockers } = begun.head.outline;
  return { ...plan, blockers, steps, progress: { ...plan.progress, blocked: blockers.length } };
}

/** Gives the plan as it is then, or undefined if it had been started before. */
async function begin(
  transaction: Transaction,
  author: Author,
  fleet: Fleet,
  id: number,
): Promise<PlanHead | undefined> {
  lockSteps(transaction);
  const plan = await readPlanHead(transaction, id);
  if (!plan) throw notFound('plan', id);
  if (plan.isCancelled) throw new Refusal(409, `Plan ${id} was cancelled. Make a new one.`, 'berth.plan_cancelled');
  if (plan.isStarted) return undefined;

  const rootUuids = plan.outline.hosts.map(({ uuid }) => uuid);
  await lockProviders(transaction, providersOf(fleet, rootUuids));
  const roots = await readProviders(transaction, rootUuids);
  const { reportsArrivals, toCordon } = ON_START[plan.goal];
  const arrivals = reportsArrivals ? await lateArrivals(transaction, fleet, id, plan.outline) : [];
  const outline = { ...plan.outline, blockers: [...plan.outline.blockers, ...arrivals] };
  markStarted(transaction, id, outline);
  if (plan.goal === 'roll') {
    await checkUnshared(transaction, id, outline.hosts);
    saveRoll(transaction, id, { queue: rootUuids, failed: [], requeued: [] });
  } else markStepsWaiting(transaction, id);
  record(transaction, [{ kind: 'plan.started', author, providers: rootUuids, after: { plan: id, goal: plan.goal } }]);
  const closing = await toCordon(roots, { transaction, author, fleet, id });
  cordon(transaction, { ...author, cause: `Plan ${id} was started.` }, closing, { id, goal: plan.goal });
  return { ...plan, outline };
}

function providersOf({ trees }: Fleet, rootUuids: readonly string[]): string[] {
  return rootUuids.flatMap((root) => trees.get(root)?.providers.map(({ uuid }) => uuid) ?? root);
}

function cordon(
  transaction: Transaction,
  author: Author,
  roots: readonly Provider[],
  plan: { id: number; goal: Goal },
): void {
  const reason = `Plan ${plan.id} (${plan.goal})`;
  const changes = roots.map((before) => ({
    before,
    after: { ...before, ...cordonedByPlan(before, plan.id, author.actor, reason, plan.goal === 'drain') },
  }));
  saveHostChanges(
    transaction,
    author,
    changes.filter(({ before, after }) => !sameStanding(before, after)),
  );
}

/** Nobody has seen a move for them, so none is made up. They show as blockers. */
async function lateArrivals(
  transaction: Transaction,
  fleet: Fleet,
  id: number,
  { hosts, blockers }: Outline,
): Promise<Blocker[]> {
  const emptied = new Map(hosts.map((host) => [host.uuid, host]));
  const planned = (await readStepsOf(transaction, id)).flatMap(consumersOf);
  const origins = new Set(
    planned.flatMap(({ uuid, fromAllocations: held }) =>
      Object.keys(held).map((each) => `${uuid} ${fleet.providers.get(each)?.tree.root.uuid}`),
    ),
  );
  const blocked = new Set(blockers.map(({ consumer }) => consumer));
  const arrivals: Blocker[] = [];
  for await (const page of scanHolders(transaction, providersOf(fleet, [...emptied.keys()]))) {
    for (const holder of page) {
      const { uuid, labels } = standsFor(holder);
      const host = treesUsedBy(fleet, holder.allocations)
        .flatMap(({ root }) => emptied.get(root.uuid) ?? [])
        .find((each) => !origins.has(`${uuid} ${each.uuid}`));
      const detail = `It ${isHold(holder) ? 'began to move here' : 'came'} after the preview. A new plan will move it.`;
      if (host && !blocked.has(uuid))
        arrivals.push({ consumer: uuid, labels, host, cause: 'arrived', rules: [], detail });
    }
  }
  return arrivals;
}

/** Gives the hosts that are still empty. They are locked, so they stay empty until they are cordoned. */
async function queueStops(roots: readonly Provider[], { transaction, author, fleet, id }: Start): Promise<Provider[]> {
  const byUuid = new Map(roots.map((root) => [root.uuid, root]));
  const [open, sums] = await Promise.all([
    readOpenSteps(transaction),
    sumAllocations(transaction, providersOf(fleet, [...byUuid.keys()])),
  ]);
  const hostSteps = open.filter(isHostStep);
  const claimed = new Set(hostSteps.filter(({ plan }) => plan !== id).map(({ host }) => host.uuid));
  const held = new Set(sums.map(({ provider }) => fleet.providers.get(provider)?.tree.root.uuid ?? provider));
  const stopping: Provider[] = [];
  for (const step of hostSteps.filter(({ plan }) => plan === id)) {
    const { uuid, name } = step.host;
    const root = byUuid.get(uuid);
    if (!root) markOver(transaction, author, step, { state: 'cancelled', note: `${name} is gone already.` });
    else if (claimed.has(uuid))
      markOver(transaction, author, step, { state: 'cancelled', note: `Another plan is stopping ${name}.` });
    else if (held.has(uuid))
      markOver(transaction, author, step, { state: 'failed', note: `${name} is no longer empty, so it stays.` });
    else {
      markPending(transaction, step.id, { ...step, host: { ...step.host, state: root.state } }, null);
      stopping.push(root);
    }
  }
  return stopping;
}

/** What taking their holds would make of the steps of the first wave. */
async function asIfHeld(service: Service, fleet: Fleet, plan: PlanHead, steps: readonly Step[]): Promise<Step[]> {
  const draft = new FleetDraft(fleet);
  for (const { uuid } of plan.goal === 'drain' ? plan.outline.hosts : []) {
    const host = fleet.trees.get(uuid);
    if (host && isActive(host)) draft.setState(host, 'cordoned');
  }
  const due = steps.filter(isConsumerStep).filter(({ state, wave }) => state === 'waiting' && wave === 0);
  const verdicts = await chooseAgain(service, draft, service.database, plan, await readBatch(service.database, due));
  const byId = new Map(due.map(({ id }, index) => [id, verdicts[index]]));
  return steps.map((step) => {
    const verdict = byId.get(step.id);
    if (!verdict || !('action' in verdict)) return { ...step, ...verdict };
    return { ...step, ...verdict.action, note: verdict.note, state: 'pending' };
  });
}
