// What the end of a step does to the ledger. The caller holds lockSteps.
import { applyRelease } from '../../../core/ledger/claims.ts';
import { holdUuidFor, isHold } from '../../../core/ledger/holds.ts';
import { heldMoves, hostsTouchedBy } from '../../../core/plans/actions.ts';
import type { Ending, Step, StepConsumer } from '../../../core/plans/step.ts';
import { lockLedger, saveLedger, scopeOfConsumers } from '../../store/claims/ledger.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { deleteReservations } from '../../store/plans/reservations.ts';
import { markEnded } from '../../store/plans/steps.ts';
import { endHostStart, endHostStop } from './finish-host-step.ts';
import { endMaintenance, endStart } from './maintenance.ts';

/** For all but a move that has succeeded (result.ts). `lease` is that of the executor whose result this is. */
export async function endStep(
  transaction: Transaction,
  author: Author,
  step: Step,
  ending: Ending,
  lease?: string,
): Promise<void> {
  const amended = await settleLedger(transaction, becauseOf(author, step, ending), step, ending, lease !== undefined);
  markOver(transaction, author, step, amended ?? ending, lease);
}

/** Gives another ending if the ledger shows that the one reported cannot stand. */
async function settleLedger(
  transaction: Transaction,
  author: Author,
  step: Step,
  ending: Ending,
  isFromHolder: boolean,
): Promise<Ending | undefined> {
  switch (step.kind) {
    case 'start_host':
      return endHostStart(transaction, author, step, ending, isFromHolder);
    case 'stop_host':
      return endHostStop(transaction, author, step, ending);
    case 'maintain_host':
      return endMaintenance(transaction, author, step, ending);
    case 'move':
      await releaseHolds(transaction, author, heldMoves([step]));
      return undefined;
    case 'start':
      return endStart(transaction, author, step, ending);
    case 'stop':
      return undefined;
  }
}

export function becauseOf(author: Author, { id, kind, plan }: Step, { state, note }: Ending): Author {
  const verb = state === 'cancelled' ? 'was cancelled' : state;
  return { ...author, cause: `Step ${id} (${kind}) of plan ${plan} ${verb}${note ? `: ${note}` : '.'}` };
}

/** For a step that has nothing to give back. */
export function markOver(
  transaction: Transaction,
  author: Author,
  step: Step,
  { state, note }: Ending,
  lease?: string,
): void {
  markEnded(transaction, step.id, state, note, lease ?? null);
  if (step.state === 'running') deleteReservations(transaction, step.id);
  if (state === 'cancelled') return;
  const after = { step: step.id, plan: step.plan, kind: step.kind, note };
  record(transaction, [{ kind: `step.${state}`, author, providers: hostsTouchedBy(step), after }]);
}

/** The consumers are locked too, so that no roll-back of theirs brings a hold back before the step has ended. */
export async function releaseHolds(
  transaction: Transaction,
  author: Author,
  moves: readonly StepConsumer[],
): Promise<void> {
  if (moves.length === 0) return;
  const ledger = await lockLedger(transaction, [
    scopeOfConsumers(moves.flatMap(({ uuid }) => [uuid, holdUuidFor(uuid)])),
  ]);
  const changes = [...ledger.consumers.values()].filter(isHold).flatMap(({ uuid }) => applyRelease(ledger, uuid));
  saveLedger(transaction, ledger, [{ author, changes }]);
}
