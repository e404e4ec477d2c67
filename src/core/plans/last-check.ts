// The look at a step just before it is first leased: the last moment at which stopping it costs nothing.
import type { Goal } from '../../api/schemas.ts';
import { MOVE_LABEL, nameOf } from '../../support/labels.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { isDisabled } from '../fleet/tree.ts';
import { holdUuidFor } from '../ledger/holds.ts';
import { isInService } from '../ledger/provider.ts';
import { migrationOf } from '../ledger/stand-ins.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { constraintsOf } from '../scheduling/rule-constraints.ts';
import { isAsPlanned, isStillThere, type Whereabouts } from './arrival.ts';
import { mayNeverMove } from '../moves/movers.ts';
import {
  consumersOf,
  type ConsumerStep,
  type Ending,
  type HostStep,
  keeping,
  type MovedConsumer,
  type Step,
  type StepConsumer,
  type StepHost,
} from './step.ts';

/** Gives the step for those that are still at its source, whatever has become of the others, or else its ending. */
export function checkConsumers(step: ConsumerStep, whereabouts: Whereabouts): Ending | ConsumerStep {
  const left = keeping(step, (each) => isStillThere(whereabouts, each));
  if (left.consumers.length === 0) return { state: 'cancelled', note: 'It has been released or moved.' };
  if (left.kind === 'start') return left;
  const draft = new FleetDraft(whereabouts.fleet);
  for (const { uuid } of left.consumers) draft.setLeaving(uuid);
  // A hold whose consumer is gone is about to go too, and must not count as a member of its group.
  for (const { uuid } of step.consumers) {
    const hold = whereabouts.consumers.get(holdUuidFor(uuid));
    if (hold && !draft.isLeaving(uuid)) draft.remove(hold);
  }
  const faults =
    left.kind === 'move'
      ? left.consumers.map((each) => moveFault(draft, step.goal, each, whereabouts))
      : left.consumers.map((each) => stopFault(each, whereabouts));
  const note = downHostFault(whereabouts.fleet, left) ?? faults.find(Boolean);
  return note === undefined ? left : { state: 'failed', note };
}

/** Undefined if it may run. */
export function checkHost({ trees }: Fleet, { kind, host }: HostStep, isHeld: boolean): Ending | undefined {
  const { uuid, name } = host;
  const tree = trees.get(uuid);
  if (kind === 'start_host')
    return tree && !isInService(tree.root) ? undefined : { state: 'cancelled', note: `${name} needs no start.` };
  // A host whose start failed is gone from the ledger, and its machine is to be stopped all the same.
  if (tree?.root.state === 'active')
    return { state: 'failed', note: `${name} has been made active again, so it stays.` };
  return isHeld ? { state: 'failed', note: `${name} is no longer empty, so it stays.` } : undefined;
}

/** Only a recovery tells its executor that the source is dead. A step that has run before may have had its effect. */
export function downHostFault({ trees }: Fleet, step: Step): string | undefined {
  const isDown = ({ uuid }: StepHost): boolean => trees.get(uuid)?.root.state === 'down';
  // A host that has just rebooted may not have been seen alive yet.
  const consumers: readonly (StepConsumer & { to?: StepHost })[] = step.kind === 'start' ? [] : consumersOf(step);
  for (const { from, to } of consumers) {
    if (step.goal !== 'recover' && isDown(from)) {
      const doubt =
        step.state === 'running' && to ? ` It may have reached ${to.name} first, so check where it runs.` : '';
      return `${from.name} has been marked down, so only a recovery can move what is on it.${doubt}`;
    }
    if (step.state === 'pending' && to && isDown(to)) return `The destination ${to.name} is down.`;
  }
  return undefined;
}

function stopFault(planned: StepConsumer, { consumers }: Whereabouts): string | undefined {
  const { uuid } = planned;
  if (!isAsPlanned(consumers.get(uuid), planned)) return `${nameOf(planned)} has changed since the plan was started.`;
  return consumers.has(holdUuidFor(uuid))
    ? `Another plan is moving ${nameOf(planned)}, so it need not stop.`
    : undefined;
}

function moveFault(
  draft: FleetDraft,
  goal: Goal,
  planned: MovedConsumer,
  { consumers, migrations }: Whereabouts,
): string | undefined {
  const { uuid, from, to } = planned;
  const consumer = consumers.get(uuid);
  if (migrations.some((each) => migrationOf(each) === uuid)) return `Somebody else is migrating ${nameOf(planned)}.`;
  if (!consumer || !isAsPlanned(consumer, planned)) return `${nameOf(planned)} has changed since the plan was started.`;
  if (mayNeverMove(consumer)) return `${nameOf(planned)} has been labelled ${MOVE_LABEL}=never.`;
  if (!consumers.has(holdUuidFor(uuid))) return `The hold on ${to.name} has been deleted.`;
  const destination = draft.table.find(to.uuid);
  if (destination?.root.state !== 'active')
    return `The destination ${to.name} is ${destination?.root.state ?? 'gone'}.`;
  if (isDisabled(destination)) return `The destination ${to.name} is disabled.`;
  const broken = constraintsOf(draft, consumer).find(({ rule, roomOn }) => rule.strict && roomOn(destination) <= 0);
  if (broken) return `On ${to.name} it would now break the rule ${broken.rule.name}.`;
  // Starting a second copy of something that is running again would be worse than doing nothing.
  const isBack = goal === 'recover' && from.state === 'down' && draft.table.find(from.uuid)?.root.state !== 'down';
  return isBack ? `${from.name} is no longer marked down.` : undefined;
}
