// Lays an operator's rules over the defaults, and follows the references between them.
import { closest } from 'fastest-levenshtein';
import { RULE_NAMES } from '../../../core/access/default-rules.ts';
import { entryOf } from '../../../support/collections.ts';
import { Failure } from '../../../support/failure.ts';
import { excerpt } from '../../../support/text.ts';
import type { Overrides } from './rule-file.ts';
import { parseRule, type Check, type ParsedRule } from './rule-syntax.ts';

export interface ResolvedRules {
  readonly checks: ReadonlyMap<string, Check>;
  /** Overrides that no route's rule leads to. */
  readonly unused: readonly string[];
}

export function resolveRules(defaults: Readonly<Record<string, string>>, overrides: Overrides): ResolvedRules {
  const texts = new Map(Object.entries(defaults));
  for (const [name, { text }] of overrides) texts.set(name, text);
  const checks = new Map<string, Check>();
  const referred = new Set<string>();
  const fault = (name: string, problem: string): Failure =>
    new Failure(`line ${overrides.get(name)?.line}, rule "${excerpt(name)}": ${problem}.`);

  const parse = (name: string): ParsedRule => {
    try {
      return parseRule(texts.get(name)!);
    } catch (error) {
      throw error instanceof Failure ? fault(name, error.message) : error;
    }
  };
  /** `path` is the chain of rules that led here. */
  const resolve = (name: string, path: readonly string[]): Check => {
    if (path.includes(name)) {
      const cycle = path.slice(path.indexOf(name));
      const culprit = cycle.find((member) => overrides.has(member)) ?? name;
      throw fault(culprit, `it refers to itself: ${[...cycle, name].join(' -> ')}`);
    }
    return entryOf(checks, name, () => follow(parse(name), [...path, name]));
  };
  const follow = (rule: ParsedRule, path: readonly string[]): Check => {
    if ('operand' in rule) return { ...rule, operand: follow(rule.operand, path) };
    if ('operands' in rule) return { ...rule, operands: rule.operands.map((operand) => follow(operand, path)) };
    if (rule.kind !== 'rule') return rule;
    if (!texts.has(rule.name)) {
      const nearest = closest(rule.name, [...texts.keys()]);
      throw fault(path.at(-1)!, `there is no rule "${excerpt(rule.name)}". The nearest is "${nearest}"`);
    }
    referred.add(rule.name);
    return resolve(rule.name, path);
  };

  for (const name of RULE_NAMES) resolve(name, []);
  const unused = [...overrides.keys()].filter((name) => !checks.has(name));
  for (const name of unused) resolve(name, []);
  // An operator's own rule is there to be referred to. One that is not is a misspelling, and would do nothing.
  const stray = unused.find((name) => !Object.hasOwn(defaults, name) && !referred.has(name));
  if (stray === undefined) return { checks, unused };
  const nearest = closest(stray, Object.keys(defaults));
  throw fault(stray, `Berth has no such rule, and no other rule refers to it. The nearest is "${nearest}"`);
}
