// A host that is marked down ends the steps that needed it alive. Their holds would otherwise block its recovery.
import { isDown } from '../../../core/fleet/tree.ts';
import { downHostFault } from '../../../core/plans/last-check.ts';
import { lockSteps } from '../../store/locks.ts';
import { readIdleOn, readSteps } from '../../store/plans/steps.ts';
import type { Author, Service } from '../service.ts';
import { endStep } from './finish-step.ts';

export async function endStepsOnDownHosts(service: Service, author: Author): Promise<void> {
  for (const state of ['pending', 'running'] as const) await failStepsOnDownHosts(service, author, state);
}

/** `state` is `running` for the steps whose lease has expired. A step under a live lease waits for its result. */
export async function failStepsOnDownHosts(
  { database, mirror }: Service,
  author: Author,
  state: 'pending' | 'running',
): Promise<void> {
  const fleet = await mirror.current();
  const down = [...fleet.trees.values()].filter(isDown).map(({ root }) => root.uuid);
  const affected = down.length > 0 ? await readIdleOn(database, state, down) : [];
  for (const { id } of affected.filter((step) => downHostFault(fleet, step))) {
    await database.transaction(async (transaction) => {
      lockSteps(transaction);
      const [step] = await readSteps(transaction, [id]);
      const note = step?.state === state && !step.isLeaseLive && downHostFault(fleet, step);
      if (note) await endStep(transaction, author, step, { state: 'failed', note });
    });
  }
}
