// Takes a started plan as far as it can go without an executor: holds for the moves that are due, and a roll's next turn.
import { setTimeout as sleep } from 'node:timers/promises';
import { isHostStep, type Step } from '../../../core/plans/step.ts';
import type { Author } from '../../store/journal/journal.ts';
import { lockSteps } from '../../store/locks.ts';
import { markPending, readDue, hasOpenUpTo } from '../../store/plans/steps.ts';
import type { Service } from '../service.ts';
import { endStep } from './finish-step.ts';
import { inHoldingTurn } from './holding-turn.ts';
import { checkMaintenance, requeue } from './maintenance.ts';
import { concludePlans } from './read.ts';
import { dueTurn, takeTurn } from './roll-turn.ts';
import { holdInRounds } from './take-holds.ts';

const LOOK_EVERY_MS = 250;

/** Returns once nothing is due, whether this call or another has seen to it. */
export async function advancePlan(service: Service, author: Author, planId: number): Promise<void> {
  while (!(await tryAdvancing(service, author, planId))) await sleep(LOOK_EVERY_MS);
}

/** False if somebody else is at it. */
export async function tryAdvancing(service: Service, author: Author, planId: number): Promise<boolean> {
  const isDue = async (): Promise<boolean> =>
    (await readDue(service.database, planId, ['move', 'stop', 'maintain_host'], 1)).length > 0 ||
    (await dueTurn(service, planId)) !== undefined;
  if (!(await isDue())) return true;
  return inHoldingTurn(service.database, planId, async () => {
    do {
      await takeTurn(service, author, planId);
      await holdInRounds(service, author, planId);
      await offerMaintenance(service, author, planId);
    } while (await isDue());
  });
}

/** A maintenance that is due needs no hold, but its host must be empty. */
async function offerMaintenance({ database, mirror }: Service, author: Author, planId: number): Promise<void> {
  const fleet = await mirror.currentWithGroups();
  await database.transaction(async (transaction) => {
    lockSteps(transaction);
    for (const step of (await readDue(transaction, planId, ['maintain_host'], null)).filter(isHostStep)) {
      const ending = await checkMaintenance(transaction, fleet, step);
      if (!ending) markPending(transaction, step.id, step, null);
      else if (ending.state !== 'failed' || !(await requeue(transaction, fleet, step)))
        await endStep(transaction, author, step, ending);
    }
  });
}

/** Only the step that ends a wave has anything to do: the next wave takes its holds, or the plan is judged. */
export async function moveOn(service: Service, author: Author, { plan, wave }: Step): Promise<void> {
  if (await hasOpenUpTo(service.database, plan, wave)) return;
  await advancePlan(service, author, plan);
  await concludePlans(service);
}
