// The policy as operators write it, and its rules made ready to apply.
import type * as api from '../../api/schemas.ts';
import { selectsConsumer, valuesOf, type Subject } from '../labels/selection.ts';
import { parseSelector, sizeOf, type Selector } from '../labels/selector.ts';

export type Strategy = api.PolicyAnswer['strategy'];

export type RuleDocument = api.Rule;

/** One that a source brought. It binds as the policy's own do, and is no part of its document. */
export interface SourceRule extends RuleDocument {
  readonly source: string;
}

export type PolicyDocument = api.Policy & { readonly generation: number };

interface CommonRule extends Pick<RuleDocument, 'name' | 'select'> {
  readonly source?: string;
  readonly strict: boolean;
  readonly members: Selector;
}

export interface LocateRule extends CommonRule {
  readonly kind: 'locate';
  readonly tiers: readonly { readonly text: string; readonly hosts: Selector }[];
  readonly overflow: boolean;
  /** About what it costs to try on one host. */
  readonly cost: number;
}

/** One that depends on where its other members are. */
export interface GroupRule extends CommonRule, Pick<RuleDocument, 'per' | 'across'> {
  readonly kind: 'apart' | 'together';
  /** For apart: how many members one domain may have. */
  readonly maxPerPlace: number;
}

export type Rule = LocateRule | GroupRule;

export interface Policy {
  readonly document: Required<PolicyDocument>;
  readonly rules: readonly Rule[];
}

/** The members of an apart or together rule that have one value of its `per` label. */
export interface Group {
  readonly rule: GroupRule;
  readonly value: string | undefined;
  readonly key: string;
}

export function policyFrom(given?: PolicyDocument, sourceRules: readonly SourceRule[] = []): Policy {
  const document = withDefaults(given);
  return { document, rules: [...document.rules, ...sourceRules].map(ruleFrom) };
}

export function withDefaults(given: PolicyDocument = { generation: 0 }): Required<PolicyDocument> {
  const { generation, strategy = 'spread', weights = {}, rules = [], script } = given;
  return { generation, strategy, weights, rules, script: script?.trim() ? script : null };
}

export function ruleFrom(rule: RuleDocument): Rule {
  const { kind, strict = true, overflow = true } = rule;
  const common = { ...rule, strict, members: parseSelector(rule.select, 'consumers') };
  if (kind !== 'locate') return { ...common, kind, maxPerPlace: rule.max_per_place ?? 1 };
  const tiers = (rule.tiers ?? []).map((text) => ({ text, hosts: parseSelector(text, 'hosts') }));
  return { ...common, kind, overflow, tiers, cost: tiers.reduce((sum, { hosts }) => sum + sizeOf(hosts), 1) };
}

export function locateRulesOf({ rules }: Policy, subject: Subject): LocateRule[] {
  return rules.filter((rule): rule is LocateRule => rule.kind === 'locate' && selectsConsumer(rule.members, subject));
}

/** A member without the `per` label is in no group of that rule. */
export function groupsOf({ rules }: Policy, subject: Subject): Group[] {
  return rules.flatMap((rule) => {
    if (rule.kind === 'locate' || !selectsConsumer(rule.members, subject)) return [];
    const values = rule.per === undefined ? [undefined] : valuesOf(subject, rule.per);
    // Replicas of two releases run side by side in an upgrade, and must derive the same lock from a key.
    const prefix = rule.source ? `source ${rule.source}` : 'group';
    return values.map((value) => ({ rule, value, key: `${prefix} ${rule.name}\n${value ?? ''}` }));
  });
}

/** Whether two policies put every consumer in the same groups. */
export function groupAlike(a: Policy, b: Policy): boolean {
  return groupingOf(a) === groupingOf(b);
}

function groupingOf({ rules }: Policy): string {
  return JSON.stringify(
    rules.flatMap((rule) => (rule.kind === 'locate' ? [] : [[rule.source, rule.name, rule.select, rule.per]])),
  );
}
