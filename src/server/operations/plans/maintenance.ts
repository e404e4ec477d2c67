// A roll's maintain_host step: when it may run, and what its end does to its host and its roll. The caller holds lockSteps.
import { Fleet } from '../../../core/fleet/fleet.ts';
import { amendedByPlan } from '../../../core/fleet/host-state.ts';
import { isDown } from '../../../core/fleet/tree.ts';
import { hostServedBy, maintenanceFault, owedStarts } from '../../../core/plans/roll-progress.ts';
import { type Ending, type HostStep, type Step, consumersOf, hasBeenLeased } from '../../../core/plans/step.ts';
import { unique } from '../../../support/collections.ts';
import { excerpt } from '../../../support/text.ts';
import { readHolderUuids } from '../../store/claims/consumers.ts';
import type { Queryable, Transaction } from '../../store/connection/session.ts';
import { type Author, record } from '../../store/journal/journal.ts';
import { readPlanHead, savePause, type PlanHead } from '../../store/plans/plans.ts';
import { readStepsOn, saveMaintenance, saveRoll } from '../../store/plans/rolls.ts';
import { markEnded, markPending, reopenSteps } from '../../store/plans/steps.ts';
import { changeStates } from './change-states.ts';

/** How often a host is emptied again for those who came meanwhile. */
const MAX_REQUEUES = 2;

/** Why the command must not run now. */
export async function checkMaintenance(
  transaction: Transaction,
  fleet: Fleet,
  step: HostStep,
): Promise<Ending | undefined> {
  const { uuid, name } = step.host;
  const host = fleet.trees.get(uuid);
  if (!host) return { state: 'cancelled', note: `${name} is gone.` };
  // A source may well see a host as down while its command reboots it.
  if (isDown(host) && (step.state !== 'running' || !host.root.stateOrigin?.owner))
    return { state: step.state === 'running' ? 'failed' : 'cancelled', note: `${name} is down.` };
  const [plan, holders, own] = await Promise.all([
    readPlanHead(transaction, step.plan),
    readHolderUuids(
      transaction,
      host.providers.map((provider) => provider.uuid),
    ),
    stepsServing(transaction, step.plan, uuid),
  ]);
  const note = plan?.request.drain === false ? undefined : maintenanceFault(host.root, holders, own);
  return note === undefined ? undefined : { state: 'failed', note };
}

/** Whether a host that is not empty goes back into the queue: only if no executor has failed at a step there. */
export async function requeue(transaction: Transaction, fleet: Fleet, step: HostStep): Promise<boolean> {
  const { uuid } = step.host;
  const [plan, own] = await Promise.all([
    readPlanHead(transaction, step.plan),
    stepsServing(transaction, step.plan, uuid),
  ]);
  const roll = plan?.roll;
  if (
    !roll ||
    fleet.trees.get(uuid)?.root.state === 'active' ||
    own.some((each) => each.state === 'failed' && hasBeenLeased(each))
  )
    return false;
  if (roll.requeued.filter((each) => each === uuid).length >= MAX_REQUEUES) return false;
  reopenHost(transaction, own);
  saveRoll(transaction, step.plan, { ...roll, queue: [uuid, ...roll.queue], requeued: [...roll.requeued, uuid] });
  return true;
}

export async function endMaintenance(
  transaction: Transaction,
  author: Author,
  step: HostStep,
  { state, note }: Ending,
): Promise<undefined> {
  const { uuid, name } = step.host;
  const [plan, own] = await Promise.all([
    readPlanHead(transaction, step.plan),
    stepsServing(transaction, step.plan, uuid),
  ]);
  if (!plan) return undefined;
  // A command that has begun and not succeeded may have left the host in any state.
  const isSound = state === 'succeeded' || !hasBeenLeased(step);
  const reason =
    state === 'failed' || !isSound
      ? `Plan ${step.plan} (roll) failed here. ${excerpt(note ?? '')}`.trim().toWellFormed()
      : undefined;
  await changeStates(transaction, author, [uuid], (host) => amendedByPlan(host, step.plan, reason));
  releaseStarts(transaction, own, isSound ? undefined : `It stays stopped, as the maintenance of ${name} has failed.`);
  if (state === 'cancelled') return undefined;

  saveMaintenance(transaction, uuid, {
    by: plan.actor,
    executor: step.executor,
    plan: step.plan,
    step: step.id,
    outcome: state,
    note,
  });
  if (state === 'failed') countFailure(transaction, author, plan, step, note);
  return undefined;
}

/** A consumer that does not start again is its host's failure too. */
export async function endStart(
  transaction: Transaction,
  author: Author,
  step: Step,
  { state, note }: Ending,
): Promise<undefined> {
  const plan = state === 'failed' && (await readPlanHead(transaction, step.plan));
  if (plan) countFailure(transaction, author, plan, step, note);
  return undefined;
}

/** A stop would be in vain once its host cannot be emptied. */
export async function checkRollStop(transaction: Transaction, step: Step): Promise<Ending | undefined> {
  const own = await stepsServing(transaction, step.plan, hostServedBy(step)!);
  const failed = own.find(({ state }) => state === 'failed');
  return failed && { state: 'cancelled', note: `It need not stop, since step ${failed.id} has failed.` };
}

/** Makes a host's steps part of the preview again, but for the moves that were made and the stops that still hold. */
export function reopenHost(transaction: Transaction, own: readonly Step[]): void {
  const stopped = new Set(
    owedStarts(own)
      .flatMap(consumersOf)
      .map(({ uuid }) => uuid),
  );
  const stays = (step: Step): boolean =>
    step.state === 'running' ||
    (step.kind === 'move' && step.state !== 'failed') ||
    (step.kind === 'stop' && step.state === 'succeeded' && stopped.has(step.consumers[0]!.uuid));
  reopenSteps(
    transaction,
    own.flatMap((step) => (stays(step) ? [] : step.id)),
    'proposed',
  );
}

function countFailure(transaction: Transaction, author: Author, plan: PlanHead, step: Step, note: string | null): void {
  if (!plan.roll) return;
  const { uuid, name } = 'host' in step ? step.host : step.consumers[0]!.from;
  const failed = unique([...plan.roll.failed, uuid]);
  saveRoll(transaction, step.plan, { ...plan.roll, failed });
  if (plan.pause || failed.length < (plan.request.max_failures ?? 1)) return;
  const reason = `${name} has failed in step ${step.id} (${step.kind}). ${note ?? ''}`.trim();
  savePause(transaction, step.plan, { reason, isForFailures: true });
  record(transaction, [{ kind: 'plan.paused', author, after: { plan: step.plan, goal: plan.goal } }]);
}

export async function stepsServing(source: Queryable, plan: number, host: string): Promise<Step[]> {
  return (await readStepsOn(source, plan, [host])).filter((step) => hostServedBy(step) === host);
}

/** A start waits for its own host, and not for the rest of the batch. */
function releaseStarts(transaction: Transaction, own: readonly Step[], fault: string | undefined): void {
  const stops = own.filter(({ kind, state }) => kind === 'stop' && (state === 'succeeded' || state === 'running'));
  const stopped = new Set(stops.flatMap(consumersOf).map(({ uuid }) => uuid));
  for (const step of own.filter(({ kind, state }) => kind === 'start' && state === 'waiting')) {
    const note = consumersOf(step).some(({ uuid }) => stopped.has(uuid)) ? fault : 'It was not stopped.';
    if (note === undefined) markPending(transaction, step.id, step, null);
    else markEnded(transaction, step.id, 'cancelled', note, null);
  }
}
