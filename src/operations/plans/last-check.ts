// The look at a step just before it is first leased: the last moment at which stopping it costs nothing.
import { mayNeverMove, MOVE_LABEL } from '../../plans/movers.ts';
import type { Ending, StepConsumer } from '../../plans/plan.ts';
import { isAsPlanned } from '../../plans/swap.ts';
import type { Consumer } from '../../model/consumer.ts';
import type { Provider } from '../../model/provider.ts';
import { hostsTouchedBy } from '../../plans/actions.ts';
import { readConsumers, readHolderUuids } from '../../store/consumers.ts';
import { readProviders, readSubtree } from '../../store/providers.ts';
import type { Queryable } from '../../store/session.ts';
import type { StoredStep } from '../../store/steps.ts';
import { consumersAndHolds } from './hold.ts';

interface Facts {
  readonly consumers: ReadonlyMap<string, Consumer>;
  readonly roots: ReadonlyMap<string, Provider>;
}

const byUuid = <Item extends { uuid: string }>(items: readonly Item[]): Map<string, Item> =>
  new Map(items.map((item) => [item.uuid, item]));

/** Undefined if it may run. */
export async function lastCheck(source: Queryable, step: StoredStep): Promise<Ending | undefined> {
  const [consumers, roots] = await Promise.all([
    readConsumers(source, consumersAndHolds(step)),
    readProviders(source, hostsTouchedBy(step)),
  ]);
  const facts = { consumers: byUuid(consumers), roots: byUuid(roots) };
  if (step.host) return checkHost(source, step, roots[0]);
  if (step.consumers.every(({ uuid }) => !facts.consumers.has(uuid)))
    return { state: 'cancelled', note: 'It has been released.' };
  const note = step.consumers.map((each) => faultOf(step, each, facts)).find(Boolean);
  return note === undefined ? undefined : { state: 'failed', note };
}

async function checkHost(
  source: Queryable,
  { kind, host }: StoredStep,
  root: Provider | undefined,
): Promise<Ending | undefined> {
  const { name } = host!;
  // A host whose start failed is gone from the ledger, and its machine is to be stopped all the same.
  if (!root) return kind === 'start_host' ? { state: 'cancelled', note: `${name} has been removed.` } : undefined;
  if (kind === 'start_host') return undefined;
  if (root.state === 'active') return { state: 'failed', note: `${name} has been made active again, so it stays.` };
  const holders = await readHolderUuids(
    source,
    (await readSubtree(source, root.uuid)).map(({ uuid }) => uuid),
  );
  return holders.length > 0 ? { state: 'failed', note: `${name} is no longer empty, so it stays.` } : undefined;
}

function faultOf({ goal }: StoredStep, planned: StepConsumer, { consumers, roots }: Facts): string | undefined {
  const { uuid, from, to, hold } = planned;
  const consumer = consumers.get(uuid);
  if (!consumer || !isAsPlanned(consumer, planned)) return `${uuid} has changed since the plan was started.`;
  if (!to) return undefined;
  if (mayNeverMove(consumer)) return `${uuid} has been labelled ${MOVE_LABEL}=never.`;
  if (!consumers.has(hold!)) return `The hold on ${to.name} has been deleted.`;
  const state = roots.get(to.uuid)?.state ?? 'gone';
  if (state !== 'active') return `The destination ${to.name} is ${state}.`;
  // Starting a second copy of something that is running again would be worse than doing nothing.
  const isBack = goal === 'recover' && from.state === 'down' && roots.get(from.uuid)?.state !== 'down';
  return isBack ? `${from.name} is no longer marked down.` : undefined;
}
