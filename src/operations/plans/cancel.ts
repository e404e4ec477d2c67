import type { Plan } from '../../plans/plan.ts';
import { record } from '../../store/journal.ts';
import { lockSteps } from '../../store/locks.ts';
import { markCancelled, readPlanHead } from '../../store/plans.ts';
import { countOpen, readUnleased } from '../../store/steps.ts';
import type { Author, Service } from '../service.ts';
import { endStep, markOver, releaseHolds } from './endings.ts';
import { getPlan, planNotFound } from './read.ts';

const CANCELLED = { state: 'cancelled', note: null } as const;

/** A step that has ever been leased may be running, so it keeps its hold until it has a result. */
export async function cancelPlan(service: Service, author: Author, id: number): Promise<Plan> {
  await service.database.transaction(async (transaction) => {
    lockSteps(transaction);
    const [plan, steps] = await Promise.all([readPlanHead(transaction, id), readUnleased(transaction, id)]);
    if (!plan) throw planNotFound(id);
    if (plan.isCancelled || (plan.isStarted && (await countOpen(transaction, id)) === 0)) return;
    markCancelled(transaction, id);
    await releaseHolds(transaction, { ...author, cause: `Plan ${id} was cancelled.` }, steps);
    for (const step of steps) {
      if (step.host) await endStep(transaction, author, step, CANCELLED);
      else markOver(transaction, author, step, CANCELLED);
    }
    record(transaction, [{ kind: 'plan.cancelled', author, after: { plan: id, goal: plan.goal } }]);
  });
  return getPlan(service, id);
}
