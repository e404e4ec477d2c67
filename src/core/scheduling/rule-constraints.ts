// What the rules ask of one consumer, given where everybody else is. A rule kind is a function here.
import { addTo, entryOf } from '../../support/collections.ts';
import { labelIn } from '../../support/labels.ts';
import { has, is, type Gate } from '../candidates/stages.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Subject } from '../labels/selection.ts';
import { holdUuidFor } from '../ledger/holds.ts';
import { groupsOf, locateRulesOf, type Group, type GroupRule, type LocateRule, type Rule } from '../policy/policy.ts';
import type { Member } from '../policy/rule-groups.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { firstOpenTier, tierOf } from './tiers.ts';

export interface RuleConstraint {
  readonly rule: Rule;
  /**
   * How many more such consumers the rule lets onto a host: below 0 if too many are there already. Where there is no
   * room and the host is admitted, the rule is relaxed.
   */
  readonly roomOn: (host: Tree) => number;
  /** What no host may fail. */
  readonly gates: readonly Gate[];
  /** The UUIDs of the only hosts that could pass, where that is known without looking at all of them. */
  readonly hosts?: readonly string[] | undefined;
  /** For a locate rule, the last tier that may be used. Its answers depend on nothing else but the host. */
  readonly openTier?: number;
}

const GROUP_CONSTRAINTS: Record<GroupRule['kind'], typeof apart> = { apart, together };
/** What one member too many in a place adds to a preference. All of them together stay below one more relaxed rule. */
const CROWDING = 2 ** -16;

export function constraintsOf(draft: FleetDraft, subject: Subject): RuleConstraint[] {
  return [
    ...locateRulesOf(draft.policy, subject).map((rule) => locate(draft, rule)),
    ...groupsOf(draft.policy, subject).map((group) => GROUP_CONSTRAINTS[group.rule.kind](draft, group, subject)),
  ];
}

/** Hosts with one value of the label count as one. A host without it is a domain of its own. */
export function domainOf({ root }: Tree, across: string | undefined): string {
  const value = across === undefined ? undefined : labelIn(root.labels, across);
  return value === undefined ? root.uuid : `${across}=${value}`;
}

/**
 * Orders hosts by earliest tier, rule by rule, then by fewest relaxed rules, and least crowding. Zero is the best.
 * Given only some of a consumer's constraints, and the count of all, it gives their part of the sum.
 */
export function preferenceFor(constraints: readonly RuleConstraint[], host: Tree, count = constraints.length): number {
  let [tier, relaxed] = [0, 0];
  for (const { rule, roomOn } of constraints) {
    if (rule.kind === 'locate') tier = tier * (rule.tiers.length + 1) + tierOf(rule, host);
    const room = rule.strict ? Infinity : roomOn(host);
    if (room <= 0) relaxed += 1 - room * CROWDING;
  }
  return tier * (count + 1) + relaxed;
}

/** By how much the strict rules are broken on a host. Zero if they are kept. */
export function breachOn(constraints: readonly RuleConstraint[], host: Tree): number {
  let excess = 0;
  for (const { rule, roomOn } of constraints) if (rule.strict) excess += Math.max(0, 1 - roomOn(host));
  return excess;
}

/** On one host, in a budget's steps. */
export function costOfTrying(constraints: readonly RuleConstraint[]): number {
  return constraints.reduce((sum, { rule }) => sum + (rule.kind === 'locate' ? rule.cost : 1), 0);
}

export const gateName = ({ name }: Rule): string => `rule ${name}`;

function locate(draft: FleetDraft, rule: LocateRule): RuleConstraint {
  const keeps = (host: Tree): boolean => tierOf(rule, host) < rule.tiers.length;
  const gates = strictly(rule, keeps, is(`outside the tiers of rule ${rule.name}`));
  const open = rule.overflow ? rule.tiers.length : firstOpenTier(draft.table, rule);
  if (open < rule.tiers.length) {
    gates.push({
      constraint: gateName(rule),
      reason: is(`in a tier that rule ${rule.name} keeps shut while ${rule.tiers[open]?.text} has an active host`),
      admits: (host) => tierOf(rule, host) <= open,
    });
  }
  return { rule, roomOn: allOrNone(keeps), gates, openTier: open };
}

/** A member on the move is in two places, and a strict rule keeps the others from both. Otherwise only the end counts. */
function apart(draft: FleetDraft, { rule, key }: Group, { uuid }: Subject): RuleConstraint {
  const others = new Map<string, Set<string>>();
  const members = draft.membersOf(key);
  for (const { consumer, providers, isHold } of members.values()) {
    if (consumer === uuid || (!rule.strict && !isHold && members.has(holdUuidFor(consumer)))) continue;
    for (const home of draft.homesOf(providers))
      entryOf(others, domainOf(home, rule.across), () => new Set()).add(consumer);
  }
  const roomOn = (host: Tree): number => rule.maxPerPlace - (others.get(domainOf(host, rule.across))?.size ?? 0);
  const other = `${rule.maxPerPlace === 1 ? 'another member' : `${rule.maxPerPlace} other members`} of rule ${rule.name}`;
  const reason = rule.across === undefined ? has(other) : is(`in the same ${rule.across} as ${other}`);
  return { rule, roomOn, gates: strictly(rule, (host) => roomOn(host) > 0, reason) };
}

/**
 * Of a group that is split already, the largest part leads. A member that is moving counts where it is going. But a move
 * may fail, so one that is not moving with it must be with the group either way.
 */
function together(draft: FleetDraft, { rule, key }: Group, { uuid }: Subject): RuleConstraint {
  const members = draft.membersOf(key);
  const others = [...members.values()].filter(({ consumer }) => consumer !== uuid);
  const isMoving = ({ consumer }: Member): boolean => draft.isLeaving(consumer) || members.has(holdUuidFor(consumer));
  const outcomes = [others.filter((member) => member.isHold || !isMoving(member))];
  if (!draft.isLeaving(uuid) && others.some(({ isHold }) => isHold))
    outcomes.push(others.filter(({ isHold }) => !isHold));
  const leads = outcomes.map((present) => leadingDomains(draft, rule, present)).filter(({ size }) => size > 0);
  const keeps = (host: Tree): boolean => leads.every((domains) => domains.has(domainOf(host, rule.across)));
  const where = rule.across === undefined ? 'with' : `in the same ${rule.across} as`;
  const reason = is(
    `not ${where} the other members of rule ${rule.name}${leads.length > 1 ? ' both before and after their move' : ''}`,
  );
  const isPinned = rule.strict && rule.across === undefined;
  return {
    rule,
    roomOn: allOrNone(keeps),
    gates: strictly(rule, keeps, reason),
    hosts: isPinned && leads[0] ? [...leads[0]] : undefined,
  };
}

function leadingDomains(draft: FleetDraft, { across }: GroupRule, members: readonly Member[]): Set<string> {
  const sizes = new Map<string, number>();
  for (const { providers } of members)
    for (const home of draft.homesOf(providers)) addTo(sizes, domainOf(home, across), 1);
  const largest = [...sizes.values()].reduce((most, size) => Math.max(most, size), 0);
  return new Set([...sizes].filter(([, size]) => size === largest).map(([domain]) => domain));
}

function allOrNone(keeps: (host: Tree) => boolean): RuleConstraint['roomOn'] {
  return (host) => (keeps(host) ? Infinity : 0);
}

function strictly(rule: Rule, admits: Gate['admits'], reason: Gate['reason']): Gate[] {
  return rule.strict ? [{ constraint: gateName(rule), reason, admits }] : [];
}
