// The work on plans that no request triggers: time-outs, holds that are due, and verdicts. Every replica does it,
// and lockSteps sees that it is done once.
import { lockSteps } from '../../store/locks.ts';
import { readNeglected, readSteps } from '../../store/plans/steps.ts';
import type { Service } from '../service.ts';
import { tryAdvancing } from './advance.ts';
import { failStepsOnDownHosts } from './down-hosts.ts';
import { endStep } from './finish-step.ts';
import { concludePlans } from './read.ts';

/** The request that started a plan gets this long to take its holds before others help. */
const GRACE_SECONDS = 3;
const BERTH = { actor: 'berth', requestId: null };

/** A failure with one plan is thrown only once the others have had their turn. */
export async function advancePlans(service: Service): Promise<void> {
  const { overdue, plans } = await readNeglected(service.database, GRACE_SECONDS);
  const jobs = [
    ...overdue.map((id) => () => timeOut(service, id)),
    () => failStepsOnDownHosts(service, BERTH, 'running'),
    ...plans.map((id) => () => tryAdvancing(service, BERTH, id)),
    () => concludePlans(service),
  ];
  const errors: unknown[] = [];
  for (const job of jobs) await job().catch((error: unknown) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}

function timeOut({ database }: Service, id: number): Promise<void> {
  return database.transaction(async (transaction) => {
    lockSteps(transaction);
    const [step] = await readSteps(transaction, [id]);
    if (step?.kind !== 'start_host' || step.finishedAt !== null) return;
    await endStep(transaction, BERTH, step, { state: 'failed', note: `${step.host.name} did not start in time.` });
  });
}
