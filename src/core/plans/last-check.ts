// The look at a step just before it is first leased: the last moment at which stopping it costs nothing.
import type { Fleet } from '../fleet/fleet.ts';
import { isDisabled } from '../fleet/tree.ts';
import { holdUuidFor } from '../ledger/holds.ts';
import { isInService } from '../ledger/provider.ts';
import { migrationOf } from '../ledger/stand-ins.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { constraintsOf } from '../scheduling/rule-constraints.ts';
import { isAsPlanned, isStillThere, type Whereabouts } from './arrival.ts';
import { mayNeverMove, MOVE_LABEL } from './movers.ts';
import type { Ending, Step, StepConsumer } from './plan.ts';

/** For a move or a stop. It runs for those that are still at its source, whatever has become of the others. */
export function checkConsumers(step: Step, whereabouts: Whereabouts): Ending | StepConsumer[] {
  const present = step.consumers.filter((each) => isStillThere(whereabouts, each));
  if (present.length === 0) return { state: 'cancelled', note: 'It has been released or moved.' };
  const draft = new FleetDraft(whereabouts.fleet);
  for (const { uuid } of present) draft.setLeaving(uuid);
  // A hold whose consumer is gone is about to go too, and must not count as a member of its group.
  for (const { uuid } of step.consumers.filter((each) => !present.includes(each))) {
    const hold = whereabouts.consumers.get(holdUuidFor(uuid));
    if (hold) draft.remove(hold);
  }
  const note =
    downHostFault(whereabouts.fleet, { ...step, consumers: present }) ??
    present.map((each) => faultOf(draft, step, each, whereabouts)).find(Boolean);
  return note === undefined ? present : { state: 'failed', note };
}

/** For a start_host or a stop_host. Undefined if it may run. */
export function checkHost({ trees }: Fleet, { kind, host }: Step, isHeld: boolean): Ending | undefined {
  const { uuid, name } = host!;
  const tree = trees.get(uuid);
  if (kind === 'start_host')
    return tree && !isInService(tree.root) ? undefined : { state: 'cancelled', note: `${name} needs no start.` };
  // A host whose start failed is gone from the ledger, and its machine is to be stopped all the same.
  if (tree?.root.state === 'active')
    return { state: 'failed', note: `${name} has been made active again, so it stays.` };
  return isHeld ? { state: 'failed', note: `${name} is no longer empty, so it stays.` } : undefined;
}

/** Only a recovery tells its executor that the source is dead. A step that has run before may have had its effect. */
export function downHostFault({ trees }: Fleet, { goal, state, consumers }: Step): string | undefined {
  const isDown = (uuid: string): boolean => trees.get(uuid)?.root.state === 'down';
  for (const { from, to } of consumers) {
    if (goal !== 'recover' && isDown(from.uuid)) {
      const doubt = state === 'running' && to ? ` It may have reached ${to.name} first, so check where it runs.` : '';
      return `${from.name} has been marked down, so only a recovery can move what is on it.${doubt}`;
    }
    if (state === 'pending' && to && isDown(to.uuid)) return `The destination ${to.name} is down.`;
  }
  return undefined;
}

function faultOf(
  draft: FleetDraft,
  { goal }: Step,
  planned: StepConsumer,
  { consumers, migrations }: Whereabouts,
): string | undefined {
  const { uuid, from, to } = planned;
  const [consumer, isHeld] = [consumers.get(uuid), consumers.has(holdUuidFor(uuid))];
  if (migrations.some((each) => migrationOf(each) === uuid) && to) return `Somebody else is migrating ${uuid}.`;
  if (!consumer || !isAsPlanned(consumer, planned)) return `${uuid} has changed since the plan was started.`;
  if (!to) return isHeld ? `Another plan is moving ${uuid}, so it need not stop.` : undefined;
  if (mayNeverMove(consumer)) return `${uuid} has been labelled ${MOVE_LABEL}=never.`;
  if (!isHeld) return `The hold on ${to.name} has been deleted.`;
  const destination = draft.table.find(to.uuid);
  if (destination?.root.state !== 'active')
    return `The destination ${to.name} is ${destination?.root.state ?? 'gone'}.`;
  if (isDisabled(destination)) return `The destination ${to.name} is disabled.`;
  const broken = constraintsOf(draft, consumer).find(({ rule, keeps }) => rule.strict && !keeps(destination));
  if (broken) return `On ${to.name} it would now break the rule ${broken.rule.name}.`;
  // Starting a second copy of something that is running again would be worse than doing nothing.
  const isBack = goal === 'recover' && from.state === 'down' && draft.table.find(from.uuid)?.root.state !== 'down';
  return isBack ? `${from.name} is no longer marked down.` : undefined;
}
