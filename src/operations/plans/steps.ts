// How an executor takes a step, keeps it, and reports.
import { randomUUID } from 'node:crypto';
import { Refusal } from '../../model/refusal.ts';
import type { Attempt, Lease, LeaseRequest, Renewal, Step, StepResult } from '../../plans/plan.ts';
import { lockSteps } from '../../store/locks.ts';
import { readPlanHead } from '../../store/plans.ts';
import type { Transaction } from '../../store/session.ts';
import {
  addAttempt,
  countOpen,
  publicStep,
  readLeasable,
  readSteps,
  saveLease,
  type StoredStep,
} from '../../store/steps.ts';
import type { Author, Service } from '../service.ts';
import { endStep } from './endings.ts';
import { holdDueSteps } from './hold.ts';
import { lastCheck } from './last-check.ts';
import { planNotFound } from './read.ts';

const DEFAULT_LEASE_SECONDS = 60;

export const stepNotFound = (id: string | number): Refusal =>
  new Refusal(404, `There is no step ${id}.`, 'berth.step_not_found');

export async function leaseStep({ database, mirror }: Service, author: Author, request: LeaseRequest): Promise<Lease> {
  const { plan, executor, lease_seconds: seconds = DEFAULT_LEASE_SECONDS } = request;
  if (plan !== undefined) checkStarted(plan, await readPlanHead(database, plan));
  // Each turn answers, ends a step that has gone stale, or finds that the fleet must be loaded again.
  for (;;) {
    await mirror.current();
    const answer = await database.transaction(async (transaction): Promise<Lease | undefined> => {
      lockSteps(transaction);
      const [step, open] = await Promise.all([readLeasable(transaction, plan), countOpen(transaction, plan)]);
      if (!step) return { step: null, lease: null, open };
      const fleet = await mirror.currentWithin(transaction);
      if (!fleet) return undefined;
      // One that has run before may have had its effect, so only its result can end it.
      const ending = step.state === 'pending' && (await lastCheck(transaction, fleet, step));
      if (ending) {
        await endStep(transaction, author, step, ending);
        return undefined;
      }
      if (step.state === 'running') addAttempt(transaction, step, lostAttempt(step));
      const lease = randomUUID();
      saveLease(transaction, step.id, lease, executor, seconds);
      return { step: await stepNow(transaction, step.id), lease, open };
    });
    if (answer) return answer;
  }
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
    saveLease(transaction, id, lease, step.executor!, lease_seconds ?? DEFAULT_LEASE_SECONDS);
    return stepNow(transaction, id);
  });
}

/** Without a lease it is an admin's word, which ends any step that is held. */
export async function reportResult(service: Service, author: Author, id: number, result: StepResult): Promise<Step> {
  const { outcome: state, lease, attempt, note = null } = result;
  const ended = await service.database.transaction(async (transaction) => {
    const step = await lockStep(transaction, id);
    // The answer to the first report was lost.
    if (step.finished_at !== null && step.lease === lease) return publicStep(step);
    if (lease !== undefined) checkLease(step, lease);
    else if (step.state !== 'pending' && step.state !== 'running') {
      throw new Refusal(
        409,
        `Step ${id} is ${step.state}. Only one that is pending or running can be given a result.`,
        'berth.step_not_open',
      );
    }
    if (attempt) addAttempt(transaction, step, attempt);
    await endStep(
      transaction,
      author,
      step,
      { state, note: note ?? (lease === undefined ? `${author.actor} said so.` : null) },
      lease,
    );
    return stepNow(transaction, id);
  });
  await holdDueSteps(service, author, ended.plan);
  return ended;
}

function checkStarted(id: number, plan: { isStarted: boolean; isCancelled: boolean } | undefined): void {
  if (!plan) throw planNotFound(id);
  if (plan.isStarted || plan.isCancelled) return;
  throw new Refusal(
    409,
    `Plan ${id} has not been started. "berth plan start ${id}" starts it.`,
    'berth.plan_not_started',
  );
}

async function lockStep(transaction: Transaction, id: number): Promise<StoredStep> {
  lockSteps(transaction);
  const [step] = await readSteps(transaction, [id]);
  if (!step) throw stepNotFound(id);
  return step;
}

async function stepNow(transaction: Transaction, id: number): Promise<Step> {
  return publicStep((await readSteps(transaction, [id]))[0]!);
}

function checkLease(step: StoredStep, lease: string): void {
  if (step.isLeaseLive && step.lease === lease) return;
  const why =
    step.state !== 'running'
      ? `the step is ${step.state}${step.note ? ` (${step.note})` : ''}`
      : step.lease === lease
        ? 'it has expired, and the step will be offered again'
        : `the step is now leased to ${step.executor}`;
  throw new Refusal(409, `This lease on step ${step.id} is not valid: ${why}.`, 'berth.lease_lost');
}

function lostAttempt({ executor, lease_expires_at: expiry }: StoredStep): Attempt {
  return {
    started_at: expiry!,
    duration_ms: 0,
    exit_status: null,
    error: `The lease of ${executor} expired.`,
    output: '',
  };
}
