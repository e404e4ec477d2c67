// Puts a batch that has just been planned in the place of its previewed steps, and cordons its hosts.
import type { Goal, StepState } from '../../../api/schemas.ts';
import { amendedByPlan, cordonedByPlan } from '../../../core/fleet/host-state.ts';
import type { NewStep } from '../../../core/plans/actions.ts';
import { maintainStep, type Batch } from '../../../core/plans/roll-batch.ts';
import { hostServedBy, owedStarts } from '../../../core/plans/roll-progress.ts';
import type { RollState } from '../../../core/plans/roll.ts';
import { type Action, type Step, hasBeenLeased } from '../../../core/plans/step.ts';
import { groupBy } from '../../../support/collections.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import type { PlanHead } from '../../store/plans/plans.ts';
import { dropSteps, readStepsOn, replaceSteps, saveOutline, saveRoll } from '../../store/plans/rolls.ts';
import { insertSteps, reopenSteps } from '../../store/plans/steps.ts';
import { changeStates } from './change-states.ts';

export interface Turn {
  readonly plan: PlanHead;
  readonly roll: RollState;
  readonly firstWave: number;
}

export async function beginBatch(
  transaction: Transaction,
  author: Author,
  id: number,
  turn: Turn,
  batch: Batch,
): Promise<void> {
  const { plan, roll } = turn;
  const taken = new Set(batch.hosts.map(({ root }) => root.uuid));
  const leaving = new Set([...taken, ...batch.skipped.map(({ host }) => host.root.uuid)]);
  const sources = batch.moves.flat().map(({ home }) => home.root.uuid);
  const known = await readStepsOn(transaction, id, [...leaving, ...sources]);
  // A host whose command has failed before may be in any state, so skipping it undoes nothing.
  const unsound = new Set(
    known.flatMap((step) => (step.kind === 'maintain_host' && hasBeenLeased(step) ? step.host.uuid : [])),
  );
  const unused = replacePreviewed(transaction, id, turn, batch, known, leaving);
  const owed = new Set(owedStarts(known).filter((step) => unused.includes(step) && !unsound.has(hostServedBy(step)!)));
  reopenSteps(
    transaction,
    [...owed].map((step) => step.id),
    'pending',
  );
  dropSteps(
    transaction,
    unused.filter((step) => !owed.has(step)),
  );

  saveRoll(transaction, id, { ...roll, queue: roll.queue.filter((uuid) => !leaving.has(uuid)) });
  const { outline } = plan;
  const others = outline.blockers.filter(({ host }) => !leaving.has(host.uuid));
  if (others.length < outline.blockers.length || batch.blockers.length > 0)
    saveOutline(transaction, id, { ...outline, blockers: [...batch.blockers, ...others] });
  if (plan.request.drain === false) return;
  await changeStates(transaction, { ...author, cause: `Plan ${id} has come to it.` }, [...leaving], (host) => {
    if (taken.has(host.uuid)) return cordonedByPlan(host, id, plan.actor, `Plan ${id} (roll)`);
    return unsound.has(host.uuid) ? host : amendedByPlan(host, id, undefined);
  });
}

/** A host that is skipped gets a cancelled step, which says why. Gives the steps previewed for those hosts that are left over. */
function replacePreviewed(
  transaction: Transaction,
  id: number,
  { firstWave }: Turn,
  batch: Batch,
  known: readonly Step[],
  hosts: ReadonlySet<string>,
): Step[] {
  // A move that makes room serves no host, like those of the evening out, which come much later.
  const isOfBatch = (step: Step): boolean =>
    step.goal === 'rebalance' ? step.wave <= firstWave + batch.steps.length : hosts.has(hostServedBy(step)!);
  const previewed = known.filter((step) => step.state === 'proposed' && isOfBatch(step));
  const skips = batch.skipped.map(({ host, note }) => ({ ...maintainStep(host, 0), note }));
  const unused =
    skips.length > 0
      ? putInPlace(transaction, id, 'cancelled', previewed, skips, firstWave)
      : putInPlace(transaction, id, 'waiting', previewed, batch.steps, firstWave);
  return unused.filter(({ goal }) => goal !== 'rebalance');
}

/** A step that the preview had for the same consumers or host keeps its id. Gives the previewed ones that are left over. */
export function putInPlace(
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
