// What makes a policy wrong, or doubtful, whoever is placed under it.
import { randomUUID } from 'node:crypto';
import type { Fleet } from '../model/fleet.ts';
import { hostFrom } from '../model/host-spec.ts';
import { LABEL_KEY, labelIn } from '../model/labels.ts';
import { policyFrom, type Policy, type PolicyDocument, type Rule, type RuleDocument } from '../model/policy.ts';
import { badField, inField, type FieldPath } from '../model/refusal.ts';
import { selectsHost } from '../model/selection.ts';
import { parseSelector, type Selector, type Term } from '../model/selector.ts';
import { excerpt } from '../model/text.ts';
import { buildTrees } from '../model/tree.ts';

const GROUP_FIELDS = ['per', 'across'] as const;
const LOCATE_FIELDS = ['tiers', 'overflow'] as const;
const PER_BUILT_INS = ['@project', '@type'];
/** A host may have several of these at once. */
const MANY_VALUED = ['@trait', '@aggregate'];

/** `at` is where the document lies in the request's body. */
export function checkedPolicy(fleet: Fleet, document: PolicyDocument, at: FieldPath = []): Policy {
  for (const name of Object.keys(document.weights ?? {})) {
    if (!fleet.vocabulary.resource_class.has(name))
      throw badField([...at, 'weights', name], 'there is no such resource class.');
  }
  const names = (document.rules ?? []).map(({ name }) => name);
  for (const [index, rule] of (document.rules ?? []).entries()) {
    const path = [...at, 'rules', index];
    if (names.indexOf(rule.name) < index) throw badField([...path, 'name'], `two rules are named ${rule.name}.`);
    checkRule(rule, path);
  }
  const policy = policyFrom(document);
  const strict = policy.rules.filter((rule) => rule.strict);
  for (const [position, later] of strict.entries()) {
    for (const earlier of strict.slice(0, position)) {
      const why = contradiction(earlier, later) ?? contradiction(later, earlier);
      if (!why) continue;
      const problem = `the rules ${earlier.name} and ${later.name} contradict each other: ${why}.`;
      throw badField([...at, 'rules', names.indexOf(later.name)], problem, 'berth.rules_contradict');
    }
  }
  return policy;
}

function checkRule(rule: RuleDocument, path: FieldPath): void {
  const fault = (field: string, problem: string): Error => badField([...path, field], `rule ${rule.name} ${problem}.`);
  const foreign = (rule.kind === 'locate' ? GROUP_FIELDS : LOCATE_FIELDS).find((field) => field in rule);
  if (foreign) throw fault(foreign, `is of the kind ${rule.kind}, which takes no ${foreign}`);
  if (rule.kind === 'locate' && !rule.tiers) throw fault('tiers', 'needs tiers, a list of selectors of hosts');
  const members = inField([...path, 'select'], () => parseSelector(rule.select, 'consumers'));
  if (members.some(({ key }) => key === '@host')) {
    throw fault('select', 'cannot pick its members by @host, which is what it decides');
  }
  rule.tiers?.forEach((tier, index) => inField([...path, 'tiers', index], () => parseSelector(tier, 'hosts')));
  if (rule.per !== undefined && !LABEL_KEY.test(rule.per) && !PER_BUILT_INS.includes(rule.per)) {
    throw fault('per', `needs a label's key, @project or @type, not '${excerpt(rule.per)}'`);
  }
  if (rule.across !== undefined && !LABEL_KEY.test(rule.across)) {
    throw fault('across', `needs the key of a host's label, not '${excerpt(rule.across)}'`);
  }
}

/** Only what is plain from the two rules' own words: no member of one could keep both. */
function contradiction(a: Rule, b: Rule): string | undefined {
  if (a.kind === 'together' && b.kind === 'apart') {
    const sameGroups =
      (implies(a.members, b.members) && isWithin(a.per, b.per)) ||
      (implies(b.members, a.members) && isWithin(b.per, a.per));
    const samePlace = a.across === undefined || a.across === b.across;
    return sameGroups && samePlace ? 'the same consumers must be both together and apart' : undefined;
  }
  if (a.kind !== 'locate' || b.kind !== 'locate' || !implies(a.members, b.members)) return undefined;
  const meet = a.tiers.some((first) => b.tiers.some((second) => !excludes(first.hosts, second.hosts)));
  return meet ? undefined : 'they send the same consumers to hosts that have nothing in common';
}

/** Whether each group by the first label lies inside one group by the second. */
function isWithin(per: string | undefined, otherPer: string | undefined): boolean {
  return otherPer === undefined || per === otherPer;
}

/** Whether whatever the first selector picks, the second picks too. */
function implies(narrow: Selector, wide: Selector): boolean {
  return wide.every((needed) => narrow.some((term) => term.key === needed.key && termImplies(term, needed)));
}

function termImplies(term: Term, needed: Term): boolean {
  if (term.negated !== needed.negated) return false;
  const [fewer, more] = (term.negated ? [needed, term] : [term, needed]).map(spellings);
  return !more || (fewer?.every((value) => more.includes(value)) ?? false);
}

/** Whether no host could be picked by both. */
function excludes(first: Selector, second: Selector): boolean {
  return first.some((a) => second.some((b) => a.key === b.key && (termExcludes(a, b) || termExcludes(b, a))));
}

function termExcludes(a: Term, b: Term): boolean {
  if (a.negated) return false;
  if (b.negated) return termImplies(a, { ...b, negated: false });
  const [ours, theirs] = [spellings(a), spellings(b)];
  if (!ours || !theirs || MANY_VALUED.includes(a.key)) return false;
  return ![...ours, ...theirs].some((value) => value.includes('*')) && !ours.some((value) => theirs.includes(value));
}

function spellings({ patterns }: Term): string[] | undefined {
  return patterns?.map((pieces) => pieces.join('*'));
}

/** Names that no host has. A policy may come before its hosts, but more often this is a slip that weakens a rule. */
export function doubtsAbout({ trees, templates }: Fleet, { rules }: Policy): string[] {
  const hosts = [...trees.values(), ...templates.flatMap((template) => buildTrees(hostFrom(template, randomUUID)))];
  return rules.flatMap(({ name, across, tiers }) => [
    ...(across !== undefined && hosts.every(({ root }) => labelIn(root.labels, across) === undefined)
      ? [`Rule ${name}: no host has the label '${across}', so each host counts by itself.`]
      : []),
    ...tiers
      .filter((tier) => !hosts.some((host) => selectsHost(tier.hosts, host)))
      .map(({ text }) => `Rule ${name}: the tier '${excerpt(text)}' picks no host.`),
  ]);
}
