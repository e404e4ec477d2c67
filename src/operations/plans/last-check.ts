// The look at a step just before it is first leased: the last moment at which stopping it costs nothing.
import type { Consumer } from '../../model/consumer.ts';
import type { Fleet } from '../../model/fleet.ts';
import { holdUuidFor } from '../../model/holds.ts';
import { isInService } from '../../model/provider.ts';
import { consumersAndHolds } from '../../plans/actions.ts';
import { mayNeverMove, MOVE_LABEL } from '../../plans/movers.ts';
import type { Ending, StepConsumer } from '../../plans/plan.ts';
import { isAsPlanned } from '../../plans/swap.ts';
import { Board } from '../../scheduling/board.ts';
import { bondsOf } from '../../scheduling/bonds.ts';
import { readConsumers, readHolderUuids } from '../../store/consumers.ts';
import type { Queryable } from '../../store/session.ts';
import type { StoredStep } from '../../store/steps.ts';

/** Undefined if it may run. */
export async function lastCheck(source: Queryable, fleet: Fleet, step: StoredStep): Promise<Ending | undefined> {
  if (step.host) return checkHost(source, fleet, step);
  const consumers = new Map((await readConsumers(source, consumersAndHolds(step))).map((each) => [each.uuid, each]));
  if (step.consumers.every(({ uuid }) => !consumers.has(uuid)))
    return { state: 'cancelled', note: 'It has been released.' };
  const board = new Board(fleet);
  for (const { uuid } of step.consumers) board.setLeaving(uuid);
  const note = step.consumers.map((each) => faultOf(board, step, each, consumers)).find(Boolean);
  return note === undefined ? undefined : { state: 'failed', note };
}

async function checkHost(source: Queryable, { trees }: Fleet, { kind, host }: StoredStep): Promise<Ending | undefined> {
  const { uuid, name } = host!;
  const tree = trees.get(uuid);
  if (kind === 'start_host')
    return tree && !isInService(tree.root) ? undefined : { state: 'cancelled', note: `${name} needs no start.` };
  // A host whose start failed is gone from the ledger, and its machine is to be stopped all the same.
  if (!tree) return undefined;
  if (tree.root.state === 'active')
    return { state: 'failed', note: `${name} has been made active again, so it stays.` };
  const holders = await readHolderUuids(
    source,
    tree.providers.map((provider) => provider.uuid),
  );
  return holders.length > 0 ? { state: 'failed', note: `${name} is no longer empty, so it stays.` } : undefined;
}

function faultOf(
  board: Board,
  { goal }: StoredStep,
  planned: StepConsumer,
  consumers: ReadonlyMap<string, Consumer>,
): string | undefined {
  const { uuid, from, to } = planned;
  const [consumer, isHeld] = [consumers.get(uuid), consumers.has(holdUuidFor(uuid))];
  if (!consumer || !isAsPlanned(consumer, planned)) return `${uuid} has changed since the plan was started.`;
  if (!to) return isHeld ? `Another plan is moving ${uuid}, so it need not stop.` : undefined;
  if (mayNeverMove(consumer)) return `${uuid} has been labelled ${MOVE_LABEL}=never.`;
  if (!isHeld) return `The hold on ${to.name} has been deleted.`;
  const destination = board.table.find(to.uuid);
  if (destination?.root.state !== 'active')
    return `The destination ${to.name} is ${destination?.root.state ?? 'gone'}.`;
  const broken = bondsOf(board, consumer).find(({ rule, keeps }) => rule.strict && !keeps(destination));
  if (broken) return `On ${to.name} it would now break the rule ${broken.rule.name}.`;
  // Starting a second copy of something that is running again would be worse than doing nothing.
  const isBack = goal === 'recover' && from.state === 'down' && board.table.find(from.uuid)?.root.state !== 'down';
  return isBack ? `${from.name} is no longer marked down.` : undefined;
}
