// How an executor takes a step and keeps it.
import { randomUUID } from 'node:crypto';
import type { Attempt, LeaseRequest, Renewal } from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { holdUuidFor } from '../../../core/ledger/holds.ts';
import { notFound, Refusal } from '../../../core/ledger/refusal.ts';
import { consumersAndHolds, heldMoves } from '../../../core/plans/actions.ts';
import { destinationProviders, type Whereabouts } from '../../../core/plans/arrival.ts';
import { checkConsumers, checkHost, downHostFault } from '../../../core/plans/last-check.ts';
import {
  consumersOf,
  type ConsumerStep,
  type Ending,
  type HostStep,
  isHostStep,
  type Step,
} from '../../../core/plans/step.ts';
import { firstFew } from '../../../support/text.ts';
import { readConsumers, readHolderUuids, readMigrationsOf } from '../../store/claims/consumers.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { lockConsumers, lockSteps } from '../../store/locks.ts';
import { countOpen, readLeasable } from '../../store/plans/leasable.ts';
import { readPlanHead } from '../../store/plans/plans.ts';
import { insertReservations } from '../../store/plans/reservations.ts';
import { addAttempt, markPending, readSteps, saveLease } from '../../store/plans/steps.ts';
import type { Author, Service } from '../service.ts';
import { moveOn } from './advance.ts';
import { endStep, releaseHolds } from './finish-step.ts';
import { checkMaintenance, checkRollStop } from './maintenance.ts';

const DEFAULT_LEASE_SECONDS = 60;

export interface Lease {
  /** Absent when no step can run now. */
  readonly step?: Step;
  /** Steps that are open or yet to come, this one included. */
  readonly open: number;
}

export async function leaseStep(service: Service, author: Author, request: LeaseRequest): Promise<Lease> {
  const { database, mirror } = service;
  const { plan, executor, lease_seconds: seconds = DEFAULT_LEASE_SECONDS } = request;
  if (plan !== undefined) checkStarted(plan, await readPlanHead(database, plan));
  // Each turn answers, ends a step that has gone stale, or finds that the fleet or its groups must be loaded again.
  for (;;) {
    const answer = await database.transaction(async (transaction): Promise<Lease | { ended: Step } | 'reload'> => {
      lockSteps(transaction);
      const [step, open] = await Promise.all([readLeasable(transaction, request), countOpen(transaction, request)]);
      if (!step) return { open };
      lockConsumers(transaction, consumersAndHolds(step));
      const fleet = await mirror.currentWithin(transaction);
      if (!fleet || fleet.nextPolicy) return 'reload';
      const ending = await (isHostStep(step)
        ? prepareHost(transaction, fleet, step)
        : prepareMove(transaction, author, fleet, step));
      if (ending) {
        await endStep(transaction, author, step, ending);
        return { ended: step };
      }
      if (step.leaseExpiresAt) addAttempt(transaction, step, lostAttempt(step, step.leaseExpiresAt));
      saveLease(transaction, step.id, randomUUID(), executor, seconds);
      return { step: await readStep(transaction, step.id), open };
    });
    if (answer === 'reload') await mirror.currentWithGroups();
    else if ('ended' in answer) await moveOn(service, author, answer.ended);
    else return answer;
  }
}

async function prepareHost(transaction: Transaction, fleet: Fleet, step: HostStep): Promise<Ending | undefined> {
  if (step.kind === 'maintain_host') return checkMaintenance(transaction, fleet, step);
  // One that has run before may have had its effect, so only its result can end it.
  if (step.state === 'running') return undefined;
  const providers = fleet.trees.get(step.host.uuid)?.providers.map(({ uuid }) => uuid) ?? [];
  return checkHost(fleet, step, (await readHolderUuids(transaction, providers)).length > 0);
}

/** For a move or a stop. It gives an ending if the step must not run. */
async function prepareMove(
  transaction: Transaction,
  author: Author,
  fleet: Fleet,
  step: ConsumerStep,
): Promise<Ending | undefined> {
  const uuids = step.consumers.map(({ uuid }) => uuid);
  const [stored, migrations] = await Promise.all([
    readConsumers(transaction, consumersAndHolds(step)),
    readMigrationsOf(transaction, uuids),
  ]);
  const whereabouts = { fleet, consumers: new Map(stored.map((each) => [each.uuid, each])), migrations };
  if (step.state === 'running') {
    const note = downHostFault(fleet, step);
    if (!note) reserve(transaction, whereabouts, step);
    return note === undefined ? undefined : { state: 'failed', note };
  }
  const isRollStop = step.kind === 'stop' && step.goal === 'roll';
  const left = (isRollStop && (await checkRollStop(transaction, step))) || checkConsumers(step, whereabouts);
  if (!('kind' in left)) return left;
  const gone = consumersOf(step).filter((each) => !consumersOf(left).includes(each));
  if (gone.length > 0) {
    const note = `It goes on without ${firstFew(gone.map(({ uuid }) => uuid))}, released or moved since the start.`;
    const cause = `Step ${step.id} of plan ${step.plan}: ${note}`;
    await releaseHolds(transaction, { ...author, cause }, gone);
    markPending(transaction, step.id, left, [step.note, note].filter(Boolean).join(' '));
  }
  reserve(transaction, whereabouts, left);
  return undefined;
}

/** From now on the step's holds give way to their own consumers. */
function reserve(transaction: Transaction, { fleet, consumers }: Whereabouts, step: Step): void {
  const wanted = heldMoves([step]).map((move) => ({
    consumer: move.uuid,
    host: move.to.uuid,
    destination: destinationProviders(fleet, move),
    allocations: consumers.get(holdUuidFor(move.uuid))?.allocations ?? [],
  }));
  insertReservations(transaction, step.id, wanted);
}

export function renewLease(
  { database }: Service,
  id: number,
  { lease, lease_seconds, attempt }: Renewal,
): Promise<Step> {
  return database.transaction(async (transaction) => {
    const step = await lockStep(transaction, id);
    checkLease(step, lease);
    if (attempt) addAttempt(transaction, step, attempt);
    saveLease(transaction, id, lease, step.executor, lease_seconds ?? DEFAULT_LEASE_SECONDS);
    return readStep(transaction, id);
  });
}

function checkStarted(id: number, plan: { isStarted: boolean; isCancelled: boolean } | undefined): void {
  if (!plan) throw notFound('plan', id);
  if (plan.isStarted || plan.isCancelled) return;
  throw new Refusal(409, `Plan ${id} has not been started.`, 'berth.plan_not_started');
}

export function lockStep(transaction: Transaction, id: number): Promise<Step> {
  lockSteps(transaction);
  return readStep(transaction, id);
}

export async function readStep(transaction: Transaction, id: number): Promise<Step> {
  const [step] = await readSteps(transaction, [id]);
  if (!step) throw notFound('step', id);
  return step;
}

export function checkLease(step: Step, lease: string): void {
  if (step.isLeaseLive && step.lease === lease) return;
  const why =
    step.state !== 'running'
      ? `the step is ${step.state}${step.note ? ` (${step.note})` : ''}`
      : step.lease === lease
        ? 'it has expired, and the step will be offered again'
        : `the step is now leased to ${step.executor}`;
  throw new Refusal(409, `This lease on step ${step.id} is not valid: ${why}.`, 'berth.lease_lost');
}

function lostAttempt({ executor }: Step, expiry: string): Attempt {
  return {
    started_at: expiry,
    duration_ms: 0,
    exit_status: null,
    error: `The lease of ${executor} expired.`,
    output: '',
  };
}
