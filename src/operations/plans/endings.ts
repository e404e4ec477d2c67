// What the end of a step does to the ledger. The caller holds lockSteps.
import { applyRelease } from '../../model/claims.ts';
import { allocationsOf } from '../../model/consumer.ts';
import { isHold } from '../../model/holds.ts';
import { heldMoves, hostsTouchedBy } from '../../plans/actions.ts';
import type { Ending } from '../../plans/plan.ts';
import { swap } from '../../plans/swap.ts';
import { record, type Author } from '../../store/journal.ts';
import { lockLedger, saveLedger, scopeOf } from '../../store/ledger.ts';
import type { Transaction } from '../../store/session.ts';
import { markEnded, type StoredStep } from '../../store/steps.ts';
import { endHostStart, endHostStop } from './host-endings.ts';

/** `lease` is that of the executor whose result this is. */
export async function endStep(
  transaction: Transaction,
  author: Author,
  step: StoredStep,
  ending: Ending,
  lease?: string,
): Promise<void> {
  const cause = `Step ${step.id} (${step.kind}) of plan ${step.plan} ${ending.state === 'cancelled' ? 'was ' : ''}${ending.state}${ending.note ? `: ${ending.note}` : '.'}`;
  const acting = { ...author, cause };
  let amended: Ending | undefined;
  if (step.kind === 'start_host') amended = await endHostStart(transaction, acting, step, ending, lease !== undefined);
  else if (step.kind === 'stop_host') amended = await endHostStop(transaction, acting, step, ending);
  else if (step.kind === 'move' && ending.state === 'succeeded')
    amended = await completeMove(transaction, acting, step);
  else await releaseHolds(transaction, acting, [step]);
  markOver(transaction, author, step, amended ?? ending, lease);
}

/** For a step that has nothing to give back. */
export function markOver(
  transaction: Transaction,
  author: Author,
  step: StoredStep,
  { state, note }: Ending,
  lease?: string,
): void {
  markEnded(transaction, step.id, state, note, lease ?? null);
  if (state === 'cancelled') return;
  const after = { step: step.id, plan: step.plan, kind: step.kind, note };
  record(transaction, [{ kind: `step.${state}`, author, providers: hostsTouchedBy(step), after }]);
}

/** A step that is still waiting has no hold. If there is one, it is another plan's. */
export async function releaseHolds(
  transaction: Transaction,
  author: Author,
  steps: readonly StoredStep[],
): Promise<void> {
  const uuids = heldMoves(steps).map(({ hold }) => hold!);
  if (uuids.length === 0) return;
  const ledger = await lockLedger(transaction, [{ consumers: uuids, providers: [], resourceClasses: [] }]);
  const changes = [...ledger.consumers.values()].filter(isHold).flatMap(({ uuid }) => applyRelease(ledger, uuid));
  saveLedger(transaction, ledger, [{ author, changes }]);
}

async function completeMove(transaction: Transaction, author: Author, step: StoredStep): Promise<Ending | undefined> {
  const destinations = step.consumers.map(({ uuid, to_allocations }) => ({
    uuid,
    allocations: allocationsOf(to_allocations!),
  }));
  const holds = { consumers: step.consumers.map(({ hold }) => hold!), providers: [], resourceClasses: [] };
  const ledger = await lockLedger(transaction, [scopeOf(destinations), holds]);
  const { changes, ending } = swap(ledger, step.consumers);
  saveLedger(transaction, ledger, [{ author, changes }]);
  return ending;
}
