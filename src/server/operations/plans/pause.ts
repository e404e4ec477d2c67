// Pausing and resuming a plan, and trying a failed step again.
import { Refusal, notFound } from '../../../core/ledger/refusal.ts';
import type { Plan } from '../../../core/plans/plan.ts';
import { hostServedBy } from '../../../core/plans/roll-progress.ts';
import type { RollState } from '../../../core/plans/roll.ts';
import type { Step } from '../../../core/plans/step.ts';
import { unique } from '../../../support/collections.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { type Author, record } from '../../store/journal/journal.ts';
import { lockSteps } from '../../store/locks.ts';
import { type PlanHead, forgetVerdict, readPlanHead, savePause } from '../../store/plans/plans.ts';
import { saveRoll } from '../../store/plans/rolls.ts';
import { hasOpenUpTo, reopenSteps } from '../../store/plans/steps.ts';
import type { Service } from '../service.ts';
import { advancePlan } from './advance.ts';
import { readStep } from './leases.ts';
import { stepsServing, reopenHost } from './maintenance.ts';
import { getPlan } from './read.ts';
import { checkUnshared } from './roll-turn.ts';

export function pausePlan(service: Service, author: Author, id: number): Promise<Plan> {
  return changePlan(service, author, id, async (transaction, plan) => {
    await checkRunning(transaction, id, plan);
    // A person's pause outlasts a retry.
    savePause(transaction, id, { reason: plan.pause?.reason ?? `${author.actor} paused it.`, isForFailures: false });
    if (!plan.pause) record(transaction, [{ kind: 'plan.paused', author, after: { plan: id, goal: plan.goal } }]);
  });
}

export function resumePlan(service: Service, author: Author, id: number, skips: boolean): Promise<Plan> {
  return changePlan(service, author, id, async (transaction, plan) => {
    if (!plan.pause) return checkStarted(id, plan);
    const { roll } = plan;
    if (roll) await takeAgain(transaction, id, { ...roll, failed: [] }, skips ? [] : roll.failed);
    lift(transaction, author, id, plan);
  });
}

export async function retryStep(service: Service, author: Author, stepId: number): Promise<Plan> {
  const { plan: id } = await service.database.transaction((transaction) => readStep(transaction, stepId));
  return changePlan(service, author, id, async (transaction, plan) => {
    checkStarted(id, plan);
    const step = await readStep(transaction, stepId);
    const host = plan.goal === 'roll' ? hostServedBy(step) : undefined;
    const own = host === undefined ? [] : await stepsServing(transaction, id, host);
    const fault = retryFault(
      step,
      own.find(({ kind }) => kind === 'maintain_host'),
    );
    if (fault) throw new Refusal(409, `Step ${stepId} ${fault}`, 'berth.step_not_failed');
    forgetVerdict(transaction, id);
    if (host === undefined) return reopenSteps(transaction, [stepId], 'waiting');
    await checkUnshared(transaction, id, plan.outline.hosts);
    const roll = plan.roll ?? { queue: [], failed: [], requeued: [] };
    const failed = roll.failed.filter((each) => each !== host);
    await takeAgain(transaction, id, { ...roll, failed }, [host]);
    if (plan.pause?.isForFailures && failed.length < (plan.request.max_failures ?? 1))
      lift(transaction, author, id, plan);
  });
}

/** `maintenance` is that of the host which a step of a roll serves. */
function retryFault({ kind, state }: Step, maintenance: Step | undefined): string | undefined {
  const isSkipped = kind === 'maintain_host' && state === 'cancelled';
  if (state !== 'failed' && !isSkipped) return `is ${state}. Only one that has failed can be tried again.`;
  if (kind === 'start_host' || kind === 'stop_host')
    return 'starts or stops a host, which takes a new placement or plan.';
  const isOver =
    kind === 'start' || !maintenance || maintenance.state === 'failed' || maintenance.state === 'cancelled';
  return isOver
    ? undefined
    : `serves step ${maintenance.id}, which is ${maintenance.state}. Try it again once that has failed.`;
}

/** The hosts come next. Where the maintenance has succeeded, only the starts are left to try. */
async function takeAgain(
  transaction: Transaction,
  id: number,
  roll: RollState,
  hosts: readonly string[],
): Promise<void> {
  const next: string[] = [];
  for (const host of hosts) {
    const own = await stepsServing(transaction, id, host);
    const isMaintained = own.some(({ kind, state }) => kind === 'maintain_host' && state === 'succeeded');
    if (isMaintained)
      reopenSteps(
        transaction,
        own.flatMap((step) => (step.kind === 'start' && step.state === 'failed' ? step.id : [])),
        'pending',
      );
    else {
      reopenHost(transaction, own);
      next.push(host);
    }
  }
  saveRoll(transaction, id, { ...roll, queue: unique([...next, ...roll.queue]) });
}

function lift(transaction: Transaction, author: Author, id: number, { goal }: PlanHead): void {
  savePause(transaction, id, null);
  record(transaction, [{ kind: 'plan.resumed', author, after: { plan: id, goal } }]);
}

async function changePlan(
  service: Service,
  author: Author,
  id: number,
  change: (transaction: Transaction, plan: PlanHead) => Promise<void>,
): Promise<Plan> {
  await service.database.transaction(async (transaction) => {
    lockSteps(transaction);
    const plan = await readPlanHead(transaction, id);
    if (!plan) throw notFound('plan', id);
    await change(transaction, plan);
  });
  await advancePlan(service, author, id);
  return getPlan(service, id);
}

function checkStarted(id: number, { isStarted, isCancelled }: PlanHead): void {
  if (isCancelled) throw new Refusal(409, `Plan ${id} was cancelled. Make a new one.`, 'berth.plan_cancelled');
  if (!isStarted) throw new Refusal(409, `Plan ${id} has not been started.`, 'berth.plan_not_started');
}

async function checkRunning(transaction: Transaction, id: number, plan: PlanHead): Promise<void> {
  checkStarted(id, plan);
  if (!plan.roll && !(await hasOpenUpTo(transaction, id)))
    throw new Refusal(409, `Plan ${id} has ended.`, 'berth.plan_ended');
}
