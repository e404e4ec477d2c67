// Who is where a rule says they should not be. It sees every consumer once.
import type { Breach } from '../../api/schemas.ts';
import { entryOf, groupBy } from '../../support/collections.ts';
import { nameOf } from '../../support/labels.ts';
import { firstFew } from '../../support/text.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { homesOf, named } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import { isHold } from '../ledger/holds.ts';
import { standsFor } from '../ledger/stand-ins.ts';
import { groupsOf, locateRulesOf, type GroupRule, type Policy, type Rule } from '../policy/policy.ts';
import type { Resident } from '../policy/rule-groups.ts';
import { domainOf } from './rule-constraints.ts';
import { tierOf } from './tiers.ts';

interface Presence {
  readonly consumer: string;
  readonly name: string;
  readonly host: Tree;
}

/** `parts` are a group's members, by domain. */
const GROUP_BREACHES: Record<GroupRule['kind'], typeof strays> = {
  apart: (rule, parts) => parts.flatMap((part) => crowded(rule, part)),
  together: strays,
};

export class BreachFinder {
  readonly #fleet: Fleet;
  readonly #policy: Policy;
  readonly #kept: Breach[] = [];
  readonly #report: (breach: Breach) => void;
  readonly #groups = new Map<string, { rule: GroupRule; members: Presence[] }>();

  /** With `onBreach` it keeps none, for a caller that only counts them. */
  constructor(fleet: Fleet, policy: Policy, onBreach?: (breach: Breach) => void) {
    this.#fleet = fleet;
    this.#policy = policy;
    this.#report = onBreach ?? ((found) => this.#kept.push(found));
  }

  /** A hold is where somebody may be later, which breaks nothing yet. */
  see(resident: Resident): void {
    if (this.#policy.rules.length === 0 || isHold(resident)) return;
    const subject = standsFor(resident);
    const [consumer, name] = [subject.uuid, nameOf(subject)];
    const presences = homesOf(this.#fleet, resident.allocations).map((host) => ({ consumer, name, host }));
    for (const rule of locateRulesOf(this.#policy, subject)) {
      const tiers = firstFew(rule.tiers.map(({ text }) => text));
      for (const presence of presences.filter(({ host }) => tierOf(rule, host) === rule.tiers.length)) {
        this.#report(breach(rule, presence, `${presence.host.root.name} is in none of its tiers (${tiers})`));
      }
    }
    for (const { rule, key } of groupsOf(this.#policy, subject)) {
      entryOf(this.#groups, key, () => ({ rule, members: [] })).members.push(...presences);
    }
  }

  /** Strict rules first. */
  *finish(): Generator<void, Breach[]> {
    for (const { rule, members } of this.#groups.values()) {
      const parts = [...groupBy(members, ({ host }) => domainOf(host, rule.across)).values()];
      for (const found of GROUP_BREACHES[rule.kind](rule, parts)) this.#report(found);
      yield;
    }
    return this.#kept.toSorted((a, b) => Number(b.strict) - Number(a.strict));
  }
}

function crowded(rule: GroupRule, part: readonly Presence[]): Breach[] {
  const consumers = [...new Map(part.map(({ consumer, name }) => [consumer, name]))];
  if (consumers.length <= rule.maxPerPlace) return [];
  return part.map((presence) => {
    const others = consumers.slice(0, 6).flatMap(([uuid, name]) => (uuid === presence.consumer ? [] : name));
    return breach(
      rule,
      presence,
      `it shares ${placeOf(rule, presence)} with ${firstFew(others, consumers.length - 1)}`,
    );
  });
}

function strays(rule: GroupRule, parts: readonly (readonly Presence[])[]): Breach[] {
  const [largest, ...others] = parts.toSorted((a, b) => b.length - a.length);
  const home = largest?.[0];
  if (!home) return [];
  return others
    .flat()
    .map((stray) => breach(rule, stray, `it is on ${placeOf(rule, stray)}, and its group on ${placeOf(rule, home)}`));
}

function placeOf({ across }: GroupRule, { host }: Presence): string {
  const domain = domainOf(host, across);
  return domain === host.root.uuid ? host.root.name : domain;
}

function breach({ name: rule, source, kind, strict }: Rule, { consumer, name, host }: Presence, how: string): Breach {
  const detail = `It breaks the ${kind} rule ${rule}: ${how}.`;
  return { rule, source, strict, consumer, consumer_name: name, host: named(host), detail };
}
