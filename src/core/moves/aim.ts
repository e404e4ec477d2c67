// What one search is to achieve, and what a move does to the rules on the way.
import type { NonEmpty } from '../../support/collections.ts';
import type { Tree } from '../fleet/tree.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { type RuleConstraint, breachOn, constraintsOf, preferenceFor } from '../scheduling/rule-constraints.ts';
import type { Gauge, Unit } from './layout.ts';

/** One class of one host. */
export interface Spot {
  readonly position: number;
  readonly gauge: Gauge;
}

export type Aim =
  /** It must leave its host, and rules that are not strict may give way. */
  | { readonly kind: 'evacuate'; readonly unit: Unit }
  /** It is to leave its host at no cost to any rule, and nobody may come to one of `closed`. */
  | { readonly kind: 'vacate'; readonly unit: Unit; readonly closed: ReadonlySet<number> }
  /** It is to go where it strands less, at no cost to any rule, and with no share in use above `limit`. */
  | { readonly kind: 'unstrand'; readonly unit: Unit; readonly limit: number; readonly closed: ReadonlySet<number> }
  /** It is to go where it keeps the rules better. */
  | { readonly kind: 'mend'; readonly unit: Unit }
  /**
   * The highest load among `spots`, which is the first's, is to fall. No other may rise that far, and no share in use above
   * `limit`. Each move must take off `price`, unless its consumer is too small for that.
   */
  | {
      readonly kind: 'relieve';
      readonly spots: Readonly<NonEmpty<Spot>>;
      readonly limit: number;
      readonly price: number;
    };

/** The penalty of one breach, which outweighs any preference. */
export const BREACH = 2 ** 32;

/** How badly a consumer keeps the rules on a host, in one number that can be added up. Zero is the best. */
export function penaltyOn(constraints: readonly RuleConstraint[], host: Tree): number {
  return BREACH * breachOn(constraints, host) + preferenceFor(constraints, host);
}

/** What the rules say to a unit's moving, with everybody else where the draft has them. */
export interface RuleView {
  /** How the penalty changes, or undefined if the host is barred. It is not if only members of an apart group bar it. */
  readonly changeOn: (host: Tree) => number | undefined;
  readonly isCrowded: (host: Tree) => boolean;
}

const UNBOUND: RuleView = { changeOn: () => 0, isCrowded: () => false };

/** `from` is undefined for one that must leave: how it stood there is then no excuse for anything. */
export function rulesFor(draft: FleetDraft, { movers, isBound }: Unit, from: Tree | undefined): RuleView {
  if (!isBound) return UNBOUND;
  const mark = draft.mark();
  for (const { consumer } of movers) {
    draft.setLeaving(consumer.uuid);
    // They are with each other wherever they go, so that must not count against the host that they are on.
    if (movers.length > 1) draft.relocate(consumer, undefined);
  }
  const each = movers.map(({ consumer }) => constraintsOf(draft, consumer));
  draft.rollBack(mark);
  const aparts = each.flat().filter(({ rule }) => rule.kind === 'apart');
  const gates = each.flat().flatMap((constraint) => (aparts.includes(constraint) ? [] : constraint.gates));
  const penalty = (host: Tree): number => each.reduce((sum, constraints) => sum + penaltyOn(constraints, host), 0);
  const before = from ? penalty(from) : 0;
  return {
    changeOn: (host) => (gates.every(({ admits }) => admits(host)) ? penalty(host) - before : undefined),
    isCrowded: (host) => aparts.some(({ roomOn }) => roomOn(host) <= 0),
  };
}
