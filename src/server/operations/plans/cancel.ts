import { notFound } from '../../../core/ledger/refusal.ts';
import { consumersAndHolds, heldMoves } from '../../../core/plans/actions.ts';
import type { Plan } from '../../../core/plans/plan.ts';
import { isHostStep } from '../../../core/plans/step.ts';
import { chunksOf } from '../../../support/collections.ts';
import { forEachPaced } from '../../../support/pacing.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record } from '../../store/journal/journal.ts';
import { lockConsumers, lockProviders, lockSteps } from '../../store/locks.ts';
import { markCancelled, readPlanHead } from '../../store/plans/plans.ts';
import { markStepsCancelled, readUnleased, hasOpenUpTo } from '../../store/plans/steps.ts';
import type { Author, Service } from '../service.ts';
import { endStep, releaseHolds } from './finish-step.ts';
import { getPlan, readJudged } from './read.ts';

const STEPS_AT_ONCE = 500;
const CANCELLED = { state: 'cancelled', note: null } as const;

/** A step that has ever been leased may be running, so it keeps its hold until it has a result. */
export async function cancelPlan(service: Service, author: Author, id: number, dryRun: boolean): Promise<Plan> {
  const fleet = await service.mirror.current();
  const preview = await service.database.transaction(
    async (transaction) => {
      await cancel(transaction, author, id);
      return dryRun ? (await readJudged(transaction, fleet, id)).plan : undefined;
    },
    { dryRun },
  );
  return preview ?? getPlan(service, id);
}

async function cancel(transaction: Transaction, author: Author, id: number): Promise<void> {
  lockSteps(transaction);
  const [plan, unleased] = await Promise.all([readPlanHead(transaction, id), readUnleased(transaction, id)]);
  if (!plan) throw notFound('plan', id);
  if (plan.isCancelled || (plan.isStarted && !plan.roll && !(await hasOpenUpTo(transaction, id)))) return;
  markCancelled(transaction, id);
  // What a roll has stopped is still started, once its host's maintenance has ended.
  const steps = unleased.filter(({ kind, state }) => kind !== 'start' || state === 'proposed');
  // All at once, since locks that were taken a part at a time would not be in their order.
  const movers: string[] = [];
  await forEachPaced([steps], (step) => step.state !== 'proposed' && movers.push(...consumersAndHolds(step)));
  const hosts = steps.flatMap((step) =>
    step.kind === 'maintain_host' && step.state !== 'proposed' ? step.host.uuid : [],
  );
  if (movers.length + hosts.length > 0) {
    lockConsumers(transaction, movers);
    await lockProviders(transaction, hosts, movers);
  }
  for (const some of chunksOf(steps, STEPS_AT_ONCE)) {
    await releaseHolds(transaction, { ...author, cause: `Plan ${id} was cancelled.` }, heldMoves(some));
    const begun = some.filter(isHostStep).filter(({ state }) => state !== 'proposed');
    for (const step of begun) await endStep(transaction, author, step, CANCELLED);
  }
  markStepsCancelled(
    transaction,
    steps.map((step) => step.id),
  );
  record(transaction, [{ kind: 'plan.cancelled', author, after: { plan: id, goal: plan.goal } }]);
}
