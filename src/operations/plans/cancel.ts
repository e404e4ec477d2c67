import { heldMoves } from '../../plans/actions.ts';
import type { Plan } from '../../plans/plan.ts';
import { record } from '../../store/journal.ts';
import { lockSteps } from '../../store/locks.ts';
import { markCancelled, readPlanHead } from '../../store/plans.ts';
import type { Transaction } from '../../store/session.ts';
import { countOpen, readUnleased } from '../../store/steps.ts';
import type { Author, Service } from '../service.ts';
import { endStep, markOver, releaseHolds } from './endings.ts';
import { getPlan, planNotFound, readJudged } from './read.ts';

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
  const [plan, steps] = await Promise.all([readPlanHead(transaction, id), readUnleased(transaction, id)]);
  if (!plan) throw planNotFound(id);
  if (plan.isCancelled || (plan.isStarted && (await countOpen(transaction, id)) === 0)) return;
  markCancelled(transaction, id);
  await releaseHolds(transaction, { ...author, cause: `Plan ${id} was cancelled.` }, heldMoves(steps));
  for (const step of steps) {
    if (step.host) await endStep(transaction, author, step, CANCELLED);
    else markOver(transaction, author, step, CANCELLED);
  }
  record(transaction, [{ kind: 'plan.cancelled', author, after: { plan: id, goal: plan.goal } }]);
}
