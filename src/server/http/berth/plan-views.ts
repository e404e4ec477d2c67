// Plans and steps as the API shows them.
import type * as api from '../../../api/schemas.ts';
import { holdUuidFor } from '../../../core/ledger/holds.ts';
import type { Plan } from '../../../core/plans/plan.ts';
import { rollProgress } from '../../../core/plans/roll-progress.ts';
import type { MovedConsumer, Step, StepConsumer } from '../../../core/plans/step.ts';
import { forEachPaced } from '../../../support/pacing.ts';

export async function planView(plan: Plan): Promise<api.Plan> {
  const steps: api.Step[] = [];
  await forEachPaced([plan.steps], (step) => steps.push(stepView(step)));
  return { ...plan, domains: plan.domains && rollProgress(plan, plan.steps), steps };
}

/** It leaves out the lease, which only the executor that took it is told. */
export function stepView(step: Step): api.Step {
  const { id, plan, goal, state, wave, note, executor, attempts } = step;
  const times = { lease_expires_at: step.leaseExpiresAt, finished_at: step.finishedAt };
  const isAbandoned = state === 'running' && !step.isLeaseLive;
  const progress = { state, wave, note, executor, ...times, ...(isAbandoned && { lease_expired: true }), attempts };
  switch (step.kind) {
    case 'move':
      return { id, plan, goal, kind: step.kind, host: null, consumers: step.consumers.map(movedView), ...progress };
    case 'stop':
    case 'start':
      return { id, plan, goal, kind: step.kind, host: null, consumers: step.consumers.map(stoppedView), ...progress };
    case 'start_host':
    case 'stop_host':
    case 'maintain_host':
      return { id, plan, goal, kind: step.kind, host: step.host, consumers: [], ...progress };
  }
}

function stoppedView({
  uuid,
  projectId,
  userId,
  type,
  labels,
  from,
  fromAllocations,
}: StepConsumer): api.StoppedConsumer {
  const identity = { uuid, project_id: projectId, user_id: userId, consumer_type: type, labels };
  return { ...identity, from, from_allocations: fromAllocations, to: null, to_allocations: null, hold: null };
}

function movedView(move: MovedConsumer): api.MovedConsumer {
  return { ...stoppedView(move), to: move.to, to_allocations: move.toAllocations, hold: holdUuidFor(move.uuid) };
}
