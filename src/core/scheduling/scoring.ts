// The strategy's opinion of a host: the weighted mean, over the classes asked for, of the share that would be
// free (spread) or used (pack).
import type { ChoiceExplanation } from '../../api/schemas.ts';
import { figuresOf } from '../fleet/capacity.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Policy } from '../policy/policy.ts';
import type { FleetDraft } from './fleet-draft.ts';
import type { HostRequest } from './host-request.ts';

/** The score of a host that plainly lacks the room. */
export const NO_ROOM = -1;

export function weightOf({ document: { weights } }: Policy, resourceClass: string): number {
  return (Object.hasOwn(weights, resourceClass) ? weights[resourceClass] : undefined) ?? 1;
}

/** Scores the host at a position of the draft's table. A class that it would borrow does not count. */
export function scorerFor(
  { table, policy, fleet }: FleetDraft,
  { amounts, strategy = policy.document.strategy }: HostRequest,
): (position: number) => number {
  const packs = strategy === 'pack';
  const demands = Object.entries(amounts).map(([name, amount]) => {
    const { capacity, free } = table.column(name);
    return { capacity, free, amount, weight: weightOf(policy, name), mayBorrow: fleet.sharers(name).length > 0 };
  });
  // This runs for every host in every placement, so it makes no object.
  return (position) => {
    let sum = 0;
    let weights = 0;
    for (let index = 0; index < demands.length; index++) {
      const { capacity, free, amount, weight, mayBorrow } = demands[index]!;
      const left = free[position]! - amount;
      if (left < 0 && !mayBorrow) return NO_ROOM;
      if (left < 0) continue;
      sum += weight * partOf(packs, left, capacity[position]!);
      weights += weight;
    }
    return weights > 0 ? sum / weights : 0;
  };
}

/** The same score, taken apart for people. */
export function scoreParts(
  policy: Policy,
  { amounts, strategy = policy.document.strategy }: HostRequest,
  host: Tree,
): Pick<ChoiceExplanation, 'score' | 'parts'> {
  const parts = Object.entries(figuresOf(host.providers)).flatMap(([name, { capacity, free }]) => {
    const left = free - (amounts[name] ?? Infinity);
    const part = partOf(strategy === 'pack', left, capacity);
    return left < 0 ? [] : [{ name, part, weight: weightOf(policy, name) }];
  });
  const weights = parts.reduce((sum, { weight }) => sum + weight, 0);
  return {
    score: rounded(weights > 0 ? parts.reduce((sum, { part, weight }) => sum + part * weight, 0) / weights : 0),
    parts: Object.fromEntries(parts.map(({ name, part }) => [name, rounded(part)])),
  };
}

export function rounded(share: number): number {
  return Math.round(share * 10_000) / 10_000;
}

function partOf(packs: boolean, left: number, capacity: number): number {
  return (packs ? capacity - left : left) / capacity;
}
