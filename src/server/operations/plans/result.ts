// A step's result, from its executor or from an admin.
import { setTimeout as sleep } from 'node:timers/promises';
import type { StepResult } from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { allocationsOf } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { consumersAndHolds } from '../../../core/plans/actions.ts';
import { arrivalOf, isBerthsToMove } from '../../../core/plans/arrival.ts';
import type { Ending, MoveStep, Step } from '../../../core/plans/step.ts';
import { swap } from '../../../core/plans/swap.ts';
import { readMigrationsOf } from '../../store/claims/consumers.ts';
import { lockLedger, saveLedger, scopeOf, scopeOfConsumers } from '../../store/claims/ledger.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { addAttempt, extendLease } from '../../store/plans/steps.ts';
import { passOver } from '../fleet/templates.ts';
import type { Author, Service } from '../service.ts';
import { moveOn } from './advance.ts';
import { becauseOf, endStep, markOver } from './finish-step.ts';
import { checkLease, lockStep, readStep } from './leases.ts';

const LOOK_EVERY_MS = 200;
/** An executor that is waiting for its answer keeps its step at least this long after each look. */
const LEASE_MARGIN_SECONDS = 5;

interface Report extends Ending {
  readonly author: Author;
  readonly lease: string | undefined;
  /** Whether a move that the ledger does not show yet gets more time. */
  readonly mayWait: boolean;
}

/**
 * Without a lease it is an admin's word, which ends any step that is held. Nova frees a move's source a moment after
 * its client returns, so the answer to a success may wait for that. No lock is held between two looks.
 */
export async function reportResult(
  service: Service,
  author: Author,
  id: number,
  result: StepResult,
  dryRun: boolean,
): Promise<Step> {
  const { outcome: state, lease } = result;
  const note = result.note ?? (lease === undefined ? `${author.actor} said so.` : null);
  const endMs = performance.now() + (dryRun ? 0 : service.settings.moveWait * 1000);
  for (; ; await sleep(LOOK_EVERY_MS)) {
    const fleet = await service.mirror.current();
    const report = { author, state, note, lease, mayWait: performance.now() < endMs };
    const step = await service.database.transaction(
      async (transaction) => {
        const stored = await lockStep(transaction, id);
        // The answer to the first report was lost.
        if (stored.finishedAt !== null && stored.lease === lease) return stored;
        checkOpen(stored, lease);
        if (result.attempt) addAttempt(transaction, stored, result.attempt);
        if (stored.kind === 'move' && state === 'succeeded') await completeMove(transaction, fleet, stored, report);
        else await endStep(transaction, author, stored, report, lease);
        if (stored.kind === 'start_host' && stored.host.template && state === 'failed' && result.attempt?.no_capacity)
          await passOver(transaction, author, stored.host.template, note ?? 'It had no capacity.');
        return readStep(transaction, id);
      },
      { dryRun },
    );
    if (step.finishedAt === null) continue;
    // The result has been accepted, so a failure here is not the caller's. Background work does the same, and logs it.
    if (!dryRun) await moveOn(service, author, step).catch(() => {});
    return step;
  }
}

function checkOpen(step: Step, lease: string | undefined): void {
  if (lease !== undefined) checkLease(step, lease);
  else if (step.state !== 'pending' && step.state !== 'running') {
    throw new Refusal(
      409,
      `Step ${step.id} is ${step.state}. Only one that is pending or running can be given a result.`,
      'berth.step_not_open',
    );
  }
}

/** It leaves the step open if it is worth looking again. */
async function completeMove(transaction: Transaction, fleet: Fleet, step: MoveStep, report: Report): Promise<void> {
  const moves = step.consumers;
  const destinations = moves.map(({ uuid, projectId, toAllocations }) => ({
    uuid,
    projectId,
    allocations: allocationsOf(toAllocations),
  }));
  const ledger = await lockLedger(transaction, [scopeOf(destinations), scopeOfConsumers(consumersAndHolds(step))]);
  const migrations = await readMigrationsOf(
    transaction,
    moves.map(({ uuid }) => uuid),
  );
  const whereabouts = { fleet, consumers: ledger.consumers, migrations };
  const own = new Set(moves.filter((move) => isBerthsToMove(whereabouts, move, ledger.reservations.get(move.uuid))));
  const arrivals = moves.filter((move) => !own.has(move)).map((move) => arrivalOf(whereabouts, move, step.goal));
  if (report.mayWait && arrivals.some(({ mayChange }) => mayChange)) {
    if (report.lease !== undefined) extendLease(transaction, step.id, LEASE_MARGIN_SECONDS);
    return;
  }
  const { changes, ending: refused } = swap(ledger, moves, [...own]);
  const ending =
    refused ?? arrivals.find(({ state }) => state === 'failed') ?? arrivals.find(({ note }) => note) ?? report;
  saveLedger(transaction, ledger, [{ author: becauseOf(report.author, step, ending), changes }]);
  markOver(transaction, report.author, step, ending, report.lease);
}
