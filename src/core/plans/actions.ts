// A step's action, from the choices that led to it.
import { groupBy, unique } from '../../support/collections.ts';
import { firstFew, plural } from '../../support/text.ts';
import type { Tree } from '../fleet/tree.ts';
import { holdingsOf, type Consumer } from '../ledger/consumer.ts';
import { holdUuidFor } from '../ledger/holds.ts';
import type { Choice } from '../scheduling/solver.ts';
import type { Move } from './evacuate.ts';
import type { Action, Outline, Step, StepConsumer, StepHost } from './plan.ts';

export interface NewStep {
  readonly action: Action;
  readonly wave: number;
  readonly note: string | null;
  /** It fails if it has no result this long after it is queued. */
  readonly timeoutSeconds?: number;
}

export interface Proposal {
  readonly steps: readonly NewStep[];
  readonly outline: Outline;
}

export function moveStep(move: Move, wave: number): NewStep {
  return { action: moveAction(move), wave, note: relaxationIn(move) };
}

/** Null if every rule is kept. */
export function relaxationIn(move: Move): string | null {
  const names = relaxedBy(move);
  return names.length > 0 ? `It relaxes the ${names.length === 1 ? 'rule' : 'rules'} ${firstFew(names)}.` : null;
}

/** A line for each rule that is not strict and that some of the moves do not keep. */
export function relaxationNotes(moves: readonly Move[]): string[] {
  return [...groupBy(moves.flatMap(relaxedBy), (name) => name)].map(
    ([name, { length }]) => `The rule ${name} is relaxed in ${plural(length, 'step')}.`,
  );
}

function relaxedBy({ choices }: Move): string[] {
  return unique(choices.flatMap(({ ranking, option }) => ranking.relaxedOn(option.host)));
}

export function moveAction({ unit, choices }: Move): Action {
  return {
    kind: 'move',
    host: null,
    consumers: unit.map(({ consumer, home }, index) => stepConsumer(consumer, home, choices[index])),
  };
}

export function stepHost({ root: { uuid, name, state, labels, template } }: Tree): StepHost {
  return { uuid, name, state, labels, template };
}

/** Without a choice, it is to be stopped. */
export function stepConsumer(consumer: Consumer, home: Tree, choice: Choice | undefined): StepConsumer {
  return {
    uuid: consumer.uuid,
    project_id: consumer.projectId,
    user_id: consumer.userId,
    consumer_type: consumer.type,
    labels: consumer.labels,
    from: stepHost(home),
    from_allocations: holdingsOf(consumer.allocations),
    to: choice ? stepHost(choice.option.host) : null,
    to_allocations: choice ? holdingsOf(choice.allocations) : null,
    hold: choice ? holdUuidFor(consumer.uuid) : null,
  };
}

export function consumersAndHolds({ consumers }: Action): string[] {
  return consumers.flatMap(({ uuid }) => [uuid, holdUuidFor(uuid)]);
}

export function hostsTouchedBy({ host, consumers }: Action): string[] {
  return unique([host, ...consumers.flatMap(({ from, to }) => [from, to])].flatMap((each) => each?.uuid ?? []));
}

/** The consumers of those steps that have taken their holds. If one of a waiting step has a hold, it is another plan's. */
export function heldMoves(steps: readonly Step[]): StepConsumer[] {
  const holding = steps.filter(({ kind, state }) => kind === 'move' && (state === 'pending' || state === 'running'));
  return holding.flatMap(({ consumers }) => consumers);
}
