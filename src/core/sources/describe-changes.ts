// What a sync changes in consumers and rules, for the operator.
import { isDeepStrictEqual } from 'node:util';
import type { Difference } from '../../api/schemas.ts';
import { nameOf } from '../../support/labels.ts';
import { labelLines } from '../fleet-file/differences.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { hostsOf } from '../fleet/hosts.ts';
import { amountsOf, type Consumer } from '../ledger/consumer.ts';
import type { RuleDocument } from '../policy/policy.ts';
import type { GuestChange } from './guests.ts';

export function guestDifference(fleet: Fleet, { before, after, replaces }: GuestChange): Difference {
  const named = { uuid: after.uuid, name: nameOf(after) };
  const takeOver = replaces ? [`takes over the claim ${replaces.uuid}`] : [];
  if (!before) return { ...named, outcome: 'created', changes: takeOver };
  const [from, to] = [factsOf(fleet, before), factsOf(fleet, after)];
  const facts = Object.keys({ ...from, ...to }).flatMap((key) =>
    from[key] === to[key] ? [] : `${key} ${from[key] ?? 'none'} -> ${to[key] ?? 'none'}`,
  );
  const changes = [...takeOver, ...facts, ...labelLines(before.labels, after.labels)];
  if (changes.length === 0) changes.push(`request ${JSON.stringify(after.placement?.request)}`);
  return { ...named, outcome: 'changed', changes };
}

function factsOf(fleet: Fleet, consumer: Consumer): Record<string, string | number | null | undefined> {
  const { projectId: project, userId: user, type, allocations, source } = consumer;
  const host = hostsOf(fleet, allocations)
    .map(({ root }) => root.name)
    .toSorted()
    .join(' and ');
  return { source: source?.name, host, ...amountsOf(allocations), project, user, type };
}

export function removalDifference(consumer: Consumer): Difference {
  return { uuid: consumer.uuid, name: nameOf(consumer), outcome: 'removed', changes: [] };
}

export function ruleLines(before: readonly RuleDocument[], after: readonly RuleDocument[]): string[] {
  const byName = (rules: readonly RuleDocument[]): Map<string, RuleDocument> =>
    new Map(rules.map((rule) => [rule.name, rule]));
  const [from, to] = [byName(before), byName(after)];
  return [...new Map([...from, ...to]).keys()].flatMap((name) => {
    if (isDeepStrictEqual(from.get(name), to.get(name))) return [];
    return from.has(name) ? (to.has(name) ? `rule ${name} changed` : `- rule ${name}`) : `+ rule ${name}`;
  });
}
