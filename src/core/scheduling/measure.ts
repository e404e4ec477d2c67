// What makes a fleet good. Placements, drains, rebalances and growth all judge by these parts, each outweighing the next:
//
//   1. No strict rule is broken.               breachOn, in rule-constraints.ts
//   2. New hosts cost little.                  cheapest-hosts.ts
//   3. Early tiers, and little relaxing.       preferenceFor, in rule-constraints.ts
//   4. Scarce classes stay usable.             strandedOn
//   5. Load is low (spread), or high (pack).   loadOf
//   6. Few consumers move, and small ones.     sizeOn
import type { ChoiceExplanation } from '../../api/schemas.ts';
import { entryOf, highest, lowest, sumOf, zip } from '../../support/collections.ts';
import { type Figures, figuresOf } from '../fleet/capacity.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Amounts } from '../ledger/consumer.ts';
import type { Policy } from '../policy/policy.ts';
import { FleetDraft } from './fleet-draft.ts';
import type { HostRequest } from './host-request.ts';
import { classesOf } from './host-table.ts';

/** The score of a host that plainly lacks the room. */
export const NO_ROOM = -Infinity;
/** Of a host's load, this much is the mean of its classes, which only tells apart hosts whose fullest are alike. */
const MEAN_PART = 0.01;

/** Trees are immutable. */
const figures = new WeakMap<Tree, Record<string, Figures>>();

function weightOf({ document: { weights } }: Policy, resourceClass: string): number {
  return (Object.hasOwn(weights, resourceClass) ? weights[resourceClass] : undefined) ?? 1;
}

/** What each class's share in use is multiplied by: 1 for the heaviest of them. */
function weightsAmong(policy: Policy, classes: readonly string[]): number[] {
  const weights = classes.map((name) => weightOf(policy, name));
  const heaviest = highest(weights);
  return weights.map((weight) => (weight > 0 ? weight / heaviest : 0));
}

/** The classes that count in the load of some hosts, with their weights. An idle GPU makes no host look empty. */
export function loadWeightsOn(draft: FleetDraft, hosts: readonly Tree[]): Map<string, number> {
  const present = new Set<string>();
  for (const host of hosts) for (const name of classesOf(host).keys()) present.add(name);
  const classes = [...present].filter((name) => !isScarce(draft, name));
  return new Map(zip(classes, weightsAmong(draft.policy, classes)).filter(([, weight]) => weight > 0));
}

/** From the highest of a host's weighted shares in use, and their mean. */
export function loadOf(peak: number, mean: number): number {
  return peak + MEAN_PART * (mean - peak);
}

/**
 * Scores the host at a position of the draft's table by its load. A class that it would borrow does not count.
 * It may give NO_ROOM for any host that scores below `floor`.
 */
export function scorerFor(
  { table, policy, fleet }: FleetDraft,
  { amounts, strategy = policy.document.strategy }: HostRequest,
): (position: number, floor: number) => number {
  const packs = strategy === 'pack';
  const weights = weightsAmong(policy, Object.keys(amounts));
  const demands = zip(Object.entries(amounts), weights).map(([[name, amount], weight]) => {
    const { capacity, free } = table.column(name);
    return { capacity, free, amount, weight, mayBorrow: fleet.sharers(name).length > 0 };
  });
  // A scan runs this for every host, so it makes no object.
  return (position, floor) => {
    const most = packs ? Infinity : (1 - floor) / (1 - MEAN_PART);
    let peak = 0;
    let sum = 0;
    let count = 0;
    for (let index = 0; index < demands.length; index++) {
      const { capacity, free, amount, weight, mayBorrow } = demands[index]!;
      const left = free[position]! - amount;
      if (left < 0 && !mayBorrow) return NO_ROOM;
      if (left < 0) continue;
      const share = weight * (1 - left / capacity[position]!);
      if (share > most) return NO_ROOM;
      if (share > peak) peak = share;
      sum += share;
      count++;
    }
    return count > 0 ? scoreFor(packs, loadOf(peak, sum / count)) : 0;
  };
}

/** The score of a host, less 1 for each class that it strands, and taken apart for people. */
export function scoreParts(
  draft: FleetDraft,
  { amounts, strategy = draft.policy.document.strategy }: HostRequest,
  host: Tree,
): Pick<ChoiceExplanation, 'score' | 'parts' | 'strands'> {
  const packs = strategy === 'pack';
  const [classes, own] = [Object.keys(amounts), figuresOn(host)];
  const weights = weightsAmong(draft.policy, classes);
  const parts: Record<string, number> = {};
  const shares: number[] = [];
  classes.forEach((name, index) => {
    const left = (own[name]?.free ?? 0) - amounts[name]!;
    if (left < 0) return;
    const share = 1 - left / (own[name]?.capacity ?? 0);
    parts[name] = rounded(scoreFor(packs, share));
    shares.push(share * weights[index]!);
  });
  const score = shares.length > 0 ? scoreFor(packs, loadOf(highest(shares), sumOf(shares) / shares.length)) : 0;
  const strands = strandedOn(draft, host, amounts);
  return {
    score: rounded(score - strands.length),
    parts,
    ...(strands.length > 0 && { strands }),
  };
}

/** Classes such as GPUs, which many hosts lack and cannot borrow. */
function isScarce({ table, policy, fleet }: FleetDraft, resourceClass: string): boolean {
  return (
    table.rareClasses.has(resourceClass) &&
    weightOf(policy, resourceClass) > 0 &&
    fleet.sharers(resourceClass).length === 0
  );
}

/** A scan asks this of every host, so it makes no list of the classes for `hasAny`. */
function hasRareClass({ table: { rareClasses } }: FleetDraft, host: Tree): boolean {
  if (rareClasses.size > 0) for (const name of classesOf(host).keys()) if (rareClasses.has(name)) return true;
  return false;
}

/**
 * The scarce classes that a consumer does not ask for, and would leave short of company: with half of a host's GPUs
 * free, half of its VCPU should be free too. `isThere` says that the host counts the consumer already.
 */
export function strandedOn(draft: FleetDraft, host: Tree, amounts: Amounts, isThere = false): string[] {
  if (!hasRareClass(draft, host)) return [];
  const own = Object.entries(figuresOn(host)).filter(([, { capacity }]) => capacity > 0);
  const sharesLeft = own.flatMap(([name, { capacity, free }]) => {
    const left = free - (isThere ? 0 : (amounts[name] ?? 0));
    return name in amounts && left >= 0 && !isScarce(draft, name) ? left / capacity : [];
  });
  return own.flatMap(([name, { capacity, free }]) =>
    !(name in amounts) && isScarce(draft, name) && free / capacity > lowest(sharesLeft) ? name : [],
  );
}

/** What a move costs in proportion to: the mean share of its host that the consumer holds. */
export function sizeOn(host: Tree, amounts: Amounts): number {
  const shares = Object.entries(figuresOn(host)).map(([name, { capacity }]) => (amounts[name] ?? 0) / (capacity || 1));
  return sumOf(shares) / (shares.length || 1);
}

/** By class, the highest share in use on any of some hosts. */
export function peaksOn(hosts: Iterable<Tree>): Map<string, number> {
  const peaks = new Map<string, number>();
  for (const host of hosts) {
    for (const [name, { capacity, used }] of Object.entries(figuresOn(host)))
      if (capacity > 0) peaks.set(name, Math.max(peaks.get(name) ?? 0, used / capacity));
  }
  return peaks;
}

export function rounded(share: number): number {
  return Math.round(share * 10_000) / 10_000;
}

function scoreFor(packs: boolean, load: number): number {
  return packs ? load : 1 - load;
}

function figuresOn(host: Tree): Record<string, Figures> {
  return entryOf(figures, host, () => figuresOf(host.providers));
}
