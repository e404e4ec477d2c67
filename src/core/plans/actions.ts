// A step's action, from the choices that led to it.
import type { Goal } from '../../api/schemas.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { firstFew, plural, compareText } from '../../support/text.ts';
import type { Tree } from '../fleet/tree.ts';
import { holdingsOf, type Consumer } from '../ledger/consumer.ts';
import { holdUuidFor } from '../ledger/holds.ts';
import type { Move } from '../moves/move.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { peaksOn, rounded } from '../scheduling/measure.ts';
import type { Outline } from './plan.ts';
import {
  type Action,
  consumersOf,
  type MoveAction,
  type MovedConsumer,
  movesOf,
  type Step,
  type StepConsumer,
  type StepHost,
} from './step.ts';

export interface NewStep {
  readonly action: Action;
  readonly wave: number;
  readonly note: string | null;
  /** In place of its plan's. */
  readonly goal?: Goal;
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

/** Each class's highest share in use on some hosts of the fleet, and on the same hosts of the draft. */
export function peaksAround({ table }: FleetDraft, hosts: readonly Tree[]): NonNullable<Outline['peaks']> {
  const after = peaksOn(hosts.map(({ root }) => table.find(root.uuid)!));
  const before = [...peaksOn(hosts)].toSorted(([a], [b]) => compareText(a, b));
  return Object.fromEntries(
    before.map(([name, share]) => [name, { before: rounded(share), after: rounded(after.get(name) ?? 0) }]),
  );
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

function relaxedBy(move: Move): string[] {
  return unique(move.flatMap(({ choice: { ranking, option } }) => ranking.relaxedOn(option.host)));
}

export function moveAction(move: Move): MoveAction {
  return {
    kind: 'move',
    consumers: move.map(({ consumer, home, choice }) => ({
      ...stepConsumer(consumer, home),
      to: stepHost(choice.option.host),
      toAllocations: holdingsOf(choice.allocations),
    })),
  };
}

export function stepHost({ root: { uuid, name, state, labels, template } }: Tree): StepHost {
  return { uuid, name, state, labels, template };
}

export function stepConsumer(
  { uuid, projectId, userId, type, labels, allocations }: Consumer,
  home: Tree,
): StepConsumer {
  return { uuid, projectId, userId, type, labels, from: stepHost(home), fromAllocations: holdingsOf(allocations) };
}

export function consumersAndHolds(action: Action): string[] {
  return consumersOf(action).flatMap(({ uuid }) => [uuid, holdUuidFor(uuid)]);
}

export function hostsTouchedBy(action: Action): string[] {
  switch (action.kind) {
    case 'move':
      return unique(action.consumers.flatMap(({ from, to }) => [from.uuid, to.uuid]));
    case 'stop':
    case 'start':
      return unique(action.consumers.map(({ from }) => from.uuid));
    case 'start_host':
    case 'stop_host':
    case 'maintain_host':
      return [action.host.uuid];
  }
}

/** The consumers of those steps that have taken their holds. If one of a waiting step has a hold, it is another plan's. */
export function heldMoves(steps: readonly Step[]): MovedConsumer[] {
  return steps.filter(({ state }) => state === 'pending' || state === 'running').flatMap(movesOf);
}
