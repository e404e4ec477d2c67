// A roll's turn: once all its steps so far have ended, the next batch is planned on the fleet as it is then.
import { isDeepStrictEqual } from 'node:util';
import type { Named, PlanSummary } from '../../../api/schemas.ts';
import { type Tree, isActive, isDisabled } from '../../../core/fleet/tree.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { planBatch } from '../../../core/plans/roll-batch.ts';
import { owedStarts } from '../../../core/plans/roll-progress.ts';
import { type Roll, evenOutAfter } from '../../../core/plans/roll.ts';
import { movesOf, isConsumerStep } from '../../../core/plans/step.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { pacer } from '../../../support/pacing.ts';
import { firstFew } from '../../../support/text.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import { lockSteps } from '../../store/locks.ts';
import { readPlanHead } from '../../store/plans/plans.ts';
import { dropSteps, readLastTurn, readRolledHosts, readStepsIn, saveRoll, readStops } from '../../store/plans/rolls.ts';
import { chooserFor } from '../scheduling/chooser-for.ts';
import type { Service } from '../service.ts';
import { type Turn, beginBatch, putInPlace } from './begin-batch.ts';
import { labelKeyIn, readHolders, readPlanInputs } from './plan-inputs.ts';

/** A platform may take this long to show that a host is back in service. The next batch needs it, and its room. */
const RETURN_SECONDS = 60;

export async function dueTurn({ database, mirror }: Service, planId: number): Promise<Turn | undefined> {
  const plan = await readPlanHead(database, planId);
  if (!plan?.roll || plan.pause) return undefined;
  const { isOver, nextWave, justDone } = await readLastTurn(database, planId, RETURN_SECONDS);
  if (!isOver) return undefined;
  const { trees } = await mirror.current();
  const isAway = (host: Tree | undefined): boolean =>
    host !== undefined && (isActive(host) ? isDisabled(host) : host.root.stateOrigin?.owner === 'source');
  return justDone.some((uuid) => isAway(trees.get(uuid))) ? undefined : { plan, roll: plan.roll, firstWave: nextWave };
}

export async function takeTurn(service: Service, author: Author, planId: number): Promise<void> {
  const turn = await dueTurn(service, planId);
  if (!turn) return;
  const { database } = service;
  const { plan, roll } = turn;
  const { inMotion } = await readPlanInputs(service, []);
  const draft = new FleetDraft(await service.mirror.currentWithGroups());
  const chooser = chooserFor(service.scripts, draft, database, { pace: pacer() });
  const terms = {
    ...rollTermsOf(plan.request),
    inMotion,
    readHolders: (hosts: readonly Tree[]) => database.snapshot((snapshot) => readHolders(snapshot, hosts)),
  };
  const queue = new Set(roll.queue.filter((uuid) => draft.table.find(uuid)));
  const unlessOvertaken = (commit: (transaction: Transaction) => Promise<void>): Promise<void> =>
    database.transaction(async (transaction) => {
      lockSteps(transaction);
      const [now, { isOver }] = await Promise.all([
        readPlanHead(transaction, planId),
        readLastTurn(transaction, planId, 0),
      ]);
      if (isOver && !now?.pause && isDeepStrictEqual(now?.roll, roll)) await commit(transaction);
    });
  if (queue.size > 0) {
    const owed = owedStarts(await readStops(database, planId)).filter(isConsumerStep);
    const stopped = owed.flatMap(({ consumers }) => consumers);
    const batch = await planBatch(draft, queue, { ...terms, stopped, isFirst: turn.firstWave === 0 }, chooser);
    return unlessOvertaken((transaction) => beginBatch(transaction, author, planId, turn, batch));
  }
  const moves = (await readStepsIn(database, planId, 'succeeded')).flatMap(movesOf);
  const steps = terms.evensOut ? await evenOutAfter(draft, plan.outline.hosts, moves, terms, chooser) : [];
  return unlessOvertaken(async (transaction) => {
    const previewed = await readStepsIn(transaction, planId, 'proposed');
    dropSteps(transaction, putInPlace(transaction, planId, 'waiting', previewed, steps, turn.firstWave));
    saveRoll(transaction, planId, null);
  });
}

export async function checkUnshared(transaction: Transaction, id: number, hosts: readonly Named[]): Promise<void> {
  const own = new Set(hosts.map(({ uuid }) => uuid));
  for (const { plan, hosts: theirs } of await readRolledHosts(transaction, id)) {
    const shared = theirs.filter(({ uuid }) => own.has(uuid)).map(({ name }) => name);
    if (shared.length === 0) continue;
    throw new Refusal(
      409,
      `Plan ${plan} is rolling ${firstFew(shared)} too. Let it end, or cancel it.`,
      'berth.hosts_in_roll',
    );
  }
}

export function rollTermsOf(request: PlanSummary['request']): Omit<Roll, 'hosts' | 'consumers' | 'inMotion'> {
  const { by, batch = 1, drain: drains = true } = request;
  return {
    across: by === undefined ? null : labelKeyIn(by),
    batch,
    drains,
    stopBlocked: request.stop_blocked ?? false,
    makesRoom: request.make_room ?? true,
    evensOut: drains && (request.rebalance ?? true),
    assumeSameResources: request.assume_same_resources ?? false,
  };
}
