// Which consumers may be moved, as what, and with whom.
import { namesUsedBy } from '../candidates/request.ts';
import { entryOf, groupBy } from '../model/collections.ts';
import { amountsOf, holdingsOf, type Consumer, type RequestDocument } from '../model/consumer.ts';
import { isHold, standsFor } from '../model/holds.ts';
import { named } from '../model/hosts.ts';
import { labelIn } from '../model/labels.ts';
import { groupsOf, type Policy } from '../model/policy.ts';
import { isSharing } from '../model/provider.ts';
import { isActive, type Tree } from '../model/tree.ts';
import type { Board } from '../scheduling/board.ts';
import { requestFrom } from '../scheduling/request-document.ts';
import { wishFor, type Wish } from '../scheduling/wish.ts';
import type { Blocker } from './plan.ts';

export const MOVE_LABEL = 'berth/move';

export interface Mover {
  readonly consumer: Consumer;
  readonly home: Tree;
  readonly wish: Wish;
}

export interface MoveTerms {
  readonly assumeSameResources: boolean;
  /** The consumers that have a hold. */
  readonly inMotion: ReadonlySet<string>;
}

export function homeOf(board: Board, { allocations }: Consumer): Tree | undefined {
  return board.homesOf(allocations.map(({ provider }) => provider))[0];
}

export function mayNeverMove({ labels }: Pick<Consumer, 'labels'>): boolean {
  return labelIn(labels, MOVE_LABEL)?.toLowerCase() === 'never';
}

export function blockerFor(
  consumer: Consumer,
  home: Tree,
  why: Pick<Blocker, 'cause' | 'detail'> & Partial<Pick<Blocker, 'rules'>>,
): Blocker {
  const { uuid, labels } = standsFor(consumer);
  return { consumer: uuid, labels, host: named(home), rules: [], ...why };
}

/** Neither, for a consumer whose host has gone since it was read. */
export function* sortOut(
  board: Board,
  consumers: Iterable<Consumer>,
  terms: MoveTerms,
): Generator<void, { movers: Mover[]; blockers: Blocker[] }> {
  const [movers, blockers]: [Mover[], Blocker[]] = [[], []];
  for (const consumer of consumers) {
    yield;
    const homes = board.homesOf(consumer.allocations.map(({ provider }) => provider));
    const [home] = homes;
    if (!home) continue;
    const obstacle = obstacleFor(board, consumer, homes, terms);
    if (obstacle) blockers.push(blockerFor(consumer, home, obstacle));
    else movers.push({ consumer, home, wish: wishToMove(board, consumer) });
  }
  return { movers, blockers };
}

/** Those that strict together rules bind, directly or through others, form one unit. */
export function* unitsOf(policy: Policy, movers: readonly Mover[]): Generator<void, Mover[][]> {
  const keys = new Map<Mover, string[]>();
  const unvisited = new Map<string, Mover[]>();
  for (const mover of movers) {
    yield;
    const groups = groupsOf(policy, mover.consumer).filter(({ rule }) => rule.kind === 'together' && rule.strict);
    keys.set(
      mover,
      groups.map(({ key }) => key),
    );
    for (const { key } of groups) entryOf(unvisited, key, () => []).push(mover);
  }
  const units: Mover[][] = [];
  for (const first of keys.keys()) {
    const unit = new Set([first]);
    for (const mover of unit) {
      for (const key of keys.get(mover)!) {
        for (const mate of unvisited.get(key) ?? []) unit.add(mate);
        unvisited.delete(key);
      }
      keys.delete(mover);
    }
    units.push([...unit]);
  }
  return units;
}

function obstacleFor(
  { fleet }: Board,
  consumer: Consumer,
  homes: readonly Tree[],
  { assumeSameResources, inMotion }: MoveTerms,
): Pick<Blocker, 'cause' | 'detail'> | undefined {
  if (isHold(consumer))
    return { cause: 'in_motion', detail: 'Another plan is moving it here. Let that end, or cancel it.' };
  if (inMotion.has(consumer.uuid)) return { cause: 'in_motion', detail: 'Another plan is moving it already.' };
  if (homes.length > 1) {
    const detail = `It holds resources on ${homes.map(({ root }) => root.name).join(' and ')}, as if it were being moved.`;
    return { cause: 'in_motion', detail };
  }
  if (mayNeverMove(consumer)) return { cause: 'never_move', detail: `It has the label ${MOVE_LABEL}=never.` };
  if (!consumer.placement && !assumeSameResources) {
    const detail =
      "It was claimed through Placement's routes, so it has no stored request. See --assume-same-resources.";
    return { cause: 'no_request', detail };
  }
  const { classes = [], traits = [] } = consumer.placement ? namesUsedBy(requestFrom(consumer.placement.request)) : {};
  const { resource_class: knownClasses, trait: knownTraits } = fleet.vocabulary;
  const unknown = classes.find((name) => !knownClasses.has(name)) ?? traits.find((name) => !knownTraits.has(name));
  return unknown ? { cause: 'no_request', detail: `Its request names ${unknown}, which no longer exists.` } : undefined;
}

function wishToMove(board: Board, consumer: Consumer): Wish {
  const shares = consumer.allocations.filter(({ provider: uuid }) => {
    const provider = board.provider(uuid);
    return provider && isSharing(provider) && isActive(provider.tree);
  });
  return { ...wishFor(consumer, consumer.placement?.request ?? sameResources(consumer)), shares };
}

/** A class that it holds on several providers, such as two GPUs, is asked for in as many groups. */
function sameResources({ allocations }: Consumer): RequestDocument {
  const byClass = [...groupBy(allocations, ({ resourceClass }) => resourceClass).values()];
  const spread = byClass.filter((own) => own.length === 1).flat();
  const groups = Object.values(holdingsOf(byClass.filter((own) => own.length > 1).flat()));
  return {
    ...(spread.length > 0 && { resources: amountsOf(spread) }),
    ...Object.fromEntries(groups.map((amounts, index) => [`resources${index + 1}`, amounts])),
  };
}
