// Starting a plan: one transaction cordons its hosts, and then its moves take their holds (hold.ts).
import { isHold, standsFor } from '../../model/holds.ts';
import type { Provider } from '../../model/provider.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Blocker, Outline, Plan } from '../../plans/plan.ts';
import { readBlockingHolders, readConsumers, readHolderUuids } from '../../store/consumers.ts';
import { record, type Author } from '../../store/journal.ts';
import { lockProviders, lockSteps } from '../../store/locks.ts';
import { markStarted, readPlanHead } from '../../store/plans.ts';
import { readProviders } from '../../store/providers.ts';
import type { Transaction } from '../../store/session.ts';
import { markPending, readOpenSteps, readStepsOf } from '../../store/steps.ts';
import { saveHostChanges } from '../host-changes.ts';
import type { Service } from '../service.ts';
import { markOver } from './endings.ts';
import { holdDueSteps } from './hold.ts';
import { getPlan, planNotFound } from './read.ts';

/** The UUIDs of a host's providers. */
type Members = (rootUuid: string) => string[];

export async function startPlan(service: Service, author: Author, id: number): Promise<Plan> {
  const { trees } = await service.mirror.current();
  const members: Members = (rootUuid) => trees.get(rootUuid)?.providers.map(({ uuid }) => uuid) ?? [rootUuid];
  await service.database.transaction(async (transaction) => {
    lockSteps(transaction);
    const plan = await readPlanHead(transaction, id);
    if (!plan) throw planNotFound(id);
    if (plan.isCancelled) throw new Refusal(409, `Plan ${id} was cancelled. Make a new one.`, 'berth.plan_cancelled');
    if (plan.isStarted) return;

    const rootUuids = plan.outline.hosts.map(({ uuid }) => uuid);
    await lockProviders(transaction, rootUuids.flatMap(members));
    const roots = await readProviders(transaction, rootUuids);
    const cordoning = { ...author, cause: `Plan ${id} was started.` };
    const arrivals = plan.goal === 'scale-in' ? [] : await lateArrivals(transaction, id, plan.outline, members);
    markStarted(transaction, id, { ...plan.outline, blockers: [...plan.outline.blockers, ...arrivals] });
    record(transaction, [{ kind: 'plan.started', author, providers: rootUuids, after: { plan: id, goal: plan.goal } }]);
    if (plan.goal === 'drain') cordon(transaction, cordoning, roots);
    if (plan.goal === 'scale-in')
      cordon(transaction, cordoning, await queueStops(transaction, author, id, roots, members));
  });
  await holdDueSteps(service, author, id);
  return getPlan(service, id);
}

function cordon(transaction: Transaction, author: Author, roots: readonly Provider[]): void {
  const active = roots.filter(({ state }) => state === 'active');
  saveHostChanges(
    transaction,
    author,
    active.map((before) => ({ before, after: { ...before, state: 'cordoned' } })),
  );
}

/** Nobody has seen a move for them, so none is made up. They show as blockers, and the plan cannot end as done. */
async function lateArrivals(
  transaction: Transaction,
  id: number,
  { hosts, blockers }: Outline,
  members: Members,
): Promise<Blocker[]> {
  const hostOf = new Map(hosts.flatMap((host) => members(host.uuid).map((uuid) => [uuid, host] as const)));
  const planned = (await readStepsOf(transaction, id)).flatMap(({ consumers }) => consumers);
  const origins = new Set(
    planned.flatMap(({ uuid, from_allocations: held }) =>
      Object.keys(held).map((each) => `${uuid} ${hostOf.get(each)?.uuid}`),
    ),
  );
  const blocked = new Set(blockers.map(({ consumer }) => consumer));
  const holders = await readConsumers(transaction, await readHolderUuids(transaction, [...hostOf.keys()]));
  return holders.flatMap((consumer): Blocker[] => {
    const { uuid, labels } = standsFor(consumer);
    const host = consumer.allocations
      .flatMap(({ provider }) => hostOf.get(provider) ?? [])
      .find((each) => !origins.has(`${uuid} ${each.uuid}`));
    const detail = `It ${isHold(consumer) ? 'began to move here' : 'came'} after the preview. A new plan will move it.`;
    return host && !blocked.has(uuid) ? [{ consumer: uuid, labels, host, cause: 'arrived', rules: [], detail }] : [];
  });
}

/** Gives the hosts that are still empty. They are locked, so they stay empty until they are cordoned. */
async function queueStops(
  transaction: Transaction,
  author: Author,
  id: number,
  roots: readonly Provider[],
  members: Members,
): Promise<Provider[]> {
  const open = await readOpenSteps(transaction);
  const claimed = new Set(open.filter(({ plan }) => plan !== id).map(({ host }) => host?.uuid));
  const stopping: Provider[] = [];
  for (const step of open.filter(({ plan }) => plan === id)) {
    const { uuid, name } = step.host!;
    const root = roots.find((each) => each.uuid === uuid);
    const { count } = await readBlockingHolders(transaction, members(uuid));
    if (!root) markOver(transaction, author, step, { state: 'cancelled', note: `${name} is gone already.` });
    else if (claimed.has(uuid))
      markOver(transaction, author, step, { state: 'cancelled', note: `Another plan is stopping ${name}.` });
    else if (count > 0)
      markOver(transaction, author, step, { state: 'failed', note: `${name} is no longer empty, so it stays.` });
    else {
      markPending(transaction, step.id, { ...step, host: { ...step.host!, state: root.state } }, null);
      stopping.push(root);
    }
  }
  return stopping;
}
