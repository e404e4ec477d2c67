// A roll's turn: once all its steps so far have ended, the next batch is planned on the fleet as it is then, and takes
// the place of the steps that the preview had for it.
import { isDeepStrictEqual } from 'node:util';
import type { Goal, Named, PlanSummary, StepState } from '../../../api/schemas.ts';
import { amendedByPlan, cordonedByPlan } from '../../../core/fleet/host-state.ts';
import { type Tree, isActive, isDisabled } from '../../../core/fleet/tree.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import type { NewStep } from '../../../core/plans/actions.ts';
import { maintainStep, planBatch, type Batch } from '../../../core/plans/roll-batch.ts';
import { hostServedBy, owedStarts } from '../../../core/plans/roll-progress.ts';
import { type Roll, type RollState, evenOutAfter } from '../../../core/plans/roll.ts';
import { type Action, type Step, movesOf, isConsumerStep } from '../../../core/plans/step.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { groupBy } from '../../../support/collections.ts';
import { pacer } from '../../../support/pacing.ts';
import { firstFew } from '../../../support/text.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import { lockSteps } from '../../store/locks.ts';
import { type PlanHead, readPlanHead } from '../../store/plans/plans.ts';
import {
  dropSteps,
  readLastTurn,
  readRolledHosts,
  readStepsIn,
  readStepsOn,
  replaceSteps,
  saveOutline,
  saveRoll,
  readStops,
} from '../../store/plans/rolls.ts';
import { insertSteps, reopenSteps } from '../../store/plans/steps.ts';
import { chooserFor } from '../scheduling/chooser-for.ts';
import type { Service } from '../service.ts';
import { changeStates } from './change-states.ts';
import { labelKeyIn, readHolders, readPlanInputs } from './plan-inputs.ts';

/** A platform may take this long to show that a host is back in service. The next batch needs it, and its room. */
const RETURN_SECONDS = 60;

interface Turn {
  readonly plan: PlanHead;
  readonly roll: RollState;
  readonly firstWave: number;
}

export async function dueTurn({ database, mirror }: Service, planId: number): Promise<Turn | undefined> {
  const plan = await readPlanHead(database, planId);
  if (!plan?.roll || plan.pause) return undefined;
  const { isOver, nextWave, justDone } = await readLastTurn(database, planId, RETURN_SECONDS);
  if (!isOver) return undefined;
  const { trees } = await mirror.current();
  const isAway = (host: Tree | undefined): boolean =>
    host !== undefined && (isActive(host) ? isDisabled(host) : host.root.stateOrigin?.owner === 'source');
  return justDone.some((uuid) => isAway(trees.get(uuid))) ? undefined : { plan, roll: plan.roll, firstWave: nextWave };
}

export async function takeTurn(service: Service, author: Author, planId: number): Promise<void> {
  const turn = await dueTurn(service, planId);
  if (!turn) return;
  const { database } = service;
  const { plan, roll } = turn;
  const { inMotion } = await readPlanInputs(service, []);
  const draft = new FleetDraft(await service.mirror.current());
  const chooser = chooserFor(service.scripts, draft, database, { pace: pacer() });
  const terms = {
    ...rollTermsOf(plan.request),
    inMotion,
    readHolders: (hosts: readonly Tree[]) => database.snapshot((snapshot) => readHolders(snapshot, hosts)),
  };
  const queue = new Set(roll.queue.filter((uuid) => draft.table.find(uuid)));
  const unlessOvertaken = (commit: (transaction: Transaction) => Promise<void>): Promise<void> =>
    database.transaction(async (transaction) => {
      lockSteps(transaction);
      const [now, { isOver }] = await Promise.all([
        readPlanHead(transaction, planId),
        readLastTurn(transaction, planId, 0),
      ]);
      if (isOver && !now?.pause && isDeepStrictEqual(now?.roll, roll)) await commit(transaction);
    });
  if (queue.size > 0) {
    const owed = owedStarts(await readStops(database, planId)).filter(isConsumerStep);
    const stopped = owed.flatMap(({ consumers }) => consumers);
    const batch = await planBatch(draft, queue, { ...terms, stopped, isFirst: turn.firstWave === 0 }, chooser);
    return unlessOvertaken((transaction) => beginBatch(transaction, author, planId, turn, batch));
  }
  const moves = (await readStepsIn(database, planId, 'succeeded')).flatMap(movesOf);
  const steps = terms.evensOut ? await evenOutAfter(draft, plan.outline.hosts, moves, terms, chooser) : [];
  return unlessOvertaken(async (transaction) => {
    const previewed = await readStepsIn(transaction, planId, 'proposed');
    dropSteps(transaction, putInPlace(transaction, planId, 'waiting', previewed, steps, turn.firstWave));
    saveRoll(transaction, planId, null);
  });
}

export async function checkUnshared(transaction: Transaction, id: number, hosts: readonly Named[]): Promise<void> {
  const own = new Set(hosts.map(({ uuid }) => uuid));
  for (const { plan, hosts: theirs } of await readRolledHosts(transaction, id)) {
    const shared = theirs.filter(({ uuid }) => own.has(uuid)).map(({ name }) => name);
    if (shared.length === 0) continue;
    throw new Refusal(
      409,
      `Plan ${plan} is rolling ${firstFew(shared)} too. Let it end, or cancel it.`,
      'berth.hosts_in_roll',
    );
  }
}

export function rollTermsOf(request: PlanSummary['request']): Omit<Roll, 'hosts' | 'consumers' | 'inMotion'> {
  const { by, batch = 1, drain: drains = true } = request;
  return {
    across: by === undefined ? null : labelKeyIn(by),
    batch,
    drains,
    stopBlocked: request.stop_blocked ?? false,
    makesRoom: request.make_room ?? true,
    evensOut: drains && (request.rebalance ?? true),
    assumeSameResources: request.assume_same_resources ?? false,
  };
}

async function beginBatch(
  transaction: Transaction,
  author: Author,
  id: number,
  { plan, roll, firstWave }: Turn,
  batch: Batch,
): Promise<void> {
  const [taken, skipped] = [batch.hosts, batch.skipped.map(({ host }) => host)].map((hosts) =>
    hosts.map(({ root }) => root.uuid),
  ) as [string[], string[]];
  const leaving = new Set([...taken, ...skipped]);
  const touched = batch.steps.flatMap(({ action }) =>
    action.kind === 'move' ? action.consumers.map(({ from }) => from.uuid) : [],
  );
  const own = await readStepsOn(transaction, id, [...leaving, ...touched]);
  const previewed = own.filter(({ state }) => state === 'proposed');
  const notes = batch.skipped.map(({ host, note }) => ({ ...maintainStep(host, 0), note }));
  // Only a move that makes room may take the place of one that served no host.
  const replaceable = previewed.filter(
    (step) =>
      leaving.has(hostServedBy(step) ?? '') ||
      (step.goal === 'rebalance' && step.wave <= firstWave + batch.steps.length),
  );
  const unused = putInPlace(
    transaction,
    id,
    notes.length > 0 ? 'cancelled' : 'waiting',
    replaceable,
    [...batch.steps, ...notes],
    firstWave,
  );
  // A host that is skipped after all gives back what an earlier attempt has stopped.
  const owed = new Set(owedStarts(own).map((step) => step.id));
  reopenSteps(
    transaction,
    unused.flatMap((step) => (owed.has(step.id) ? step.id : [])),
    'pending',
  );
  dropSteps(
    transaction,
    unused.filter((step) => hostServedBy(step) !== undefined && !owed.has(step.id)),
  );
  saveRoll(transaction, id, { ...roll, queue: roll.queue.filter((uuid) => !leaving.has(uuid)) });
  const { outline } = plan;
  const others = outline.blockers.filter(({ host }) => !leaving.has(host.uuid));
  if (others.length < outline.blockers.length || batch.blockers.length > 0)
    saveOutline(transaction, id, { ...outline, blockers: [...batch.blockers, ...others] });

  if (plan.request.drain === false) return;
  const cause = { ...author, cause: `Plan ${id} has come to it.` };
  const untouched = new Set(
    previewed.flatMap((step) => (step.kind === 'maintain_host' && step.attempts.length === 0 ? step.host.uuid : [])),
  );
  await changeStates(transaction, cause, [...leaving], (host) =>
    taken.includes(host.uuid)
      ? cordonedByPlan(host, id, plan.actor, `Plan ${id} (roll)`)
      : untouched.has(host.uuid)
        ? amendedByPlan(host, id, undefined)
        : host,
  );
}

/** A step that the preview had for the same consumers or host keeps its id. Gives the previewed ones that are left over. */
function putInPlace(
  transaction: Transaction,
  plan: number,
  state: StepState,
  previewed: readonly Step[],
  steps: readonly NewStep[],
  firstWave: number,
): Step[] {
  const keyOf = (action: Action, goal: Goal = 'roll'): string =>
    JSON.stringify([
      goal,
      action.kind,
      'host' in action ? action.host.uuid : action.consumers.map(({ uuid, from }) => [uuid, from.uuid]),
    ]);
  const unused = groupBy(previewed, (step) => keyOf(step, step.goal));
  const placed = steps.map((step) => ({
    ...step,
    wave: firstWave + step.wave,
    id: unused.get(keyOf(step.action, step.goal))?.shift()?.id,
  }));
  replaceSteps(
    transaction,
    state,
    placed.flatMap(({ id, ...step }) => (id === undefined ? [] : { ...step, id })),
  );
  insertSteps(
    transaction,
    plan,
    state,
    placed.filter(({ id }) => id === undefined),
  );
  return [...unused.values()].flat();
}
