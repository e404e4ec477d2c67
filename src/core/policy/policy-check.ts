// What makes a policy wrong, or doubtful, whoever is placed under it.
import { randomUUID } from 'node:crypto';
import type { FieldPath } from '../../support/field-path.ts';
import { LABEL_KEY } from '../../support/labels.ts';
import { excerpt } from '../../support/text.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { hostFrom } from '../fleet/host-spec.ts';
import { buildTrees, type Tree } from '../fleet/tree.ts';
import { selectsHost } from '../labels/selection.ts';
import { parseSelector, sizeOf, type Selector } from '../labels/selector.ts';
import { badField, inField } from '../ledger/refusal.ts';
import { findContradiction } from './contradictions.ts';
import { ruleFrom, withDefaults, type Policy, type PolicyDocument, type Rule, type RuleDocument } from './policy.ts';

const FOREIGN_FIELDS: Record<Rule['kind'], readonly (keyof RuleDocument)[]> = {
  locate: ['per', 'across', 'max_per_place'],
  apart: ['tiers', 'overflow'],
  together: ['tiers', 'overflow', 'max_per_place'],
};
const PER_BUILT_INS = ['@project', '@type'];
/** Every replica reads all of the selectors when the policy changes, and tries the rules' on each consumer that does. */
const MAX_TERMS = 40_000;
const MAX_SELECTOR_CHARACTERS = 1_000_000;
const HOSTS_BETWEEN_PAUSES = 50;

/** `at` is where the document lies in the request's body. */
export function* checkedPolicy(fleet: Fleet, document: PolicyDocument, at: FieldPath = []): Generator<void, Policy> {
  for (const name of Object.keys(document.weights ?? {})) {
    if (!fleet.vocabulary.resource_class.has(name))
      throw badField([...at, 'weights', name], 'there is no such resource class.');
  }
  const own = yield* checkedRules(document.rules ?? [], at);
  return {
    document: withDefaults(document),
    rules: [...own, ...fleet.latestPolicy.rules.filter(({ source }) => source)],
  };
}

export function* checkedRules(rules: readonly RuleDocument[], at: FieldPath = []): Generator<void, Rule[]> {
  const tooLarge = (limit: number, what: string): Error =>
    badField([...at, 'rules'], `their selectors have more than ${limit} ${what} in all, which is the limit.`);
  const texts = rules.flatMap(({ select, tiers = [] }) => [select, ...tiers]);
  if (texts.reduce((sum, { length }) => sum + length, 0) > MAX_SELECTOR_CHARACTERS)
    throw tooLarge(MAX_SELECTOR_CHARACTERS, 'characters');
  const names = rules.map(({ name }) => name);
  const ready: Rule[] = [];
  let terms = 0;
  for (const [index, rule] of rules.entries()) {
    const path = [...at, 'rules', index];
    if (names.indexOf(rule.name) < index) throw badField([...path, 'name'], `two rules are named ${rule.name}.`);
    for (const selector of checkRule(rule, path)) terms += sizeOf(selector);
    if (terms > MAX_TERMS) throw tooLarge(MAX_TERMS, 'terms and wildcards');
    ready.push(ruleFrom(rule));
    yield;
  }
  const found = yield* findContradiction(ready);
  if (!found) return ready;
  const problem = `the rules ${found.earlier.name} and ${found.later.name} contradict each other: ${found.why}.`;
  throw badField([...at, 'rules', names.indexOf(found.later.name)], problem, 'berth.rules_contradict');
}

/** Gives its selectors. */
function checkRule(rule: RuleDocument, path: FieldPath): Selector[] {
  const fault = (field: string, problem: string): Error => badField([...path, field], `rule ${rule.name} ${problem}.`);
  const foreign = FOREIGN_FIELDS[rule.kind].find((field) => field in rule);
  if (foreign) throw fault(foreign, `is of the kind ${rule.kind}, which takes no ${foreign}`);
  if (rule.kind === 'locate' && !rule.tiers) throw fault('tiers', 'needs tiers, a list of selectors of hosts');
  const members = inField([...path, 'select'], () => parseSelector(rule.select, 'consumers'));
  if (members.some(({ key }) => key === '@host')) {
    throw fault('select', 'cannot pick its members by @host, which is what it decides');
  }
  const tiers = (rule.tiers ?? []).map((tier, index) =>
    inField([...path, 'tiers', index], () => parseSelector(tier, 'hosts')),
  );
  if (rule.per !== undefined && !LABEL_KEY.test(rule.per) && !PER_BUILT_INS.includes(rule.per)) {
    throw fault('per', `needs a label's key, @project or @type, not '${excerpt(rule.per)}'`);
  }
  if (rule.across !== undefined && !LABEL_KEY.test(rule.across)) {
    throw fault('across', `needs the key of a host's label, not '${excerpt(rule.across)}'`);
  }
  return [members, ...tiers];
}

/** Names that no host has. A policy may come before its hosts, but more often this is a slip that weakens a rule. */
export function* doubtsAbout({ trees, templates }: Fleet, { rules }: Policy): Generator<void, string[]> {
  const hosts = [...trees.values(), ...templates.flatMap((template) => buildTrees(hostFrom(template, randomUUID)))];
  const keys = new Set(hosts.flatMap(({ root }) => Object.keys(root.labels)));
  const picksAny = new Map<string, boolean>();
  const doubts: string[] = [];
  for (const rule of rules) {
    const { name } = rule;
    const [across, tiers] = rule.kind === 'locate' ? [undefined, rule.tiers] : [rule.across, []];
    if (across !== undefined && !keys.has(across))
      doubts.push(`Rule ${name}: no host has the label '${across}', so each host counts by itself.`);
    for (const { text, hosts: selector } of tiers) {
      if (!picksAny.has(text)) picksAny.set(text, yield* picksOneOf(selector, hosts));
      if (!picksAny.get(text)) doubts.push(`Rule ${name}: the tier '${excerpt(text)}' picks no host.`);
    }
  }
  return doubts;
}

function* picksOneOf(selector: Selector, hosts: readonly Tree[]): Generator<void, boolean> {
  for (const [index, host] of hosts.entries()) {
    if (selectsHost(selector, host)) return true;
    if (index % HOSTS_BETWEEN_PAUSES === 0) yield;
  }
  return false;
}
