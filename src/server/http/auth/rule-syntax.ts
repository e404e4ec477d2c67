// The part of oslo.policy's language that Placement's files use.
import type { NonEmpty } from '../../../support/collections.ts';
import { Failure } from '../../../support/failure.ts';
import { excerpt } from '../../../support/text.ts';

/** Keeps nesting far from the stack's limit. */
const MAX_WORDS = 1000;
const REQUESTED_PROJECT = '%(project_id)s';

/** A rule once its references have been replaced by what they refer to. */
export type Check<Extra = never> =
  | { readonly kind: 'always' | 'never' | 'system_scope' | 'own_project' }
  | { readonly kind: 'role' | 'project'; readonly value: string }
  | { readonly kind: 'not'; readonly operand: Check<Extra> }
  | { readonly kind: 'and' | 'or'; readonly operands: readonly Check<Extra>[] }
  | Extra;

export type ParsedRule = Check<{ readonly kind: 'rule'; readonly name: string }>;

/** `not` binds tightest, then `and`, then `or`. As in oslo.policy, an empty rule allows everyone. */
export function parseRule(text: string): ParsedRule {
  if (text === '') return { kind: 'always' };
  const words: string[] = text.match(/[()]|(?:%\(\w*\)|[^\s()])+/g) ?? [];
  if (words.length > MAX_WORDS) throw new Failure(`it has more than ${MAX_WORDS} words`);
  let position = 0;
  const take = (word: string): boolean => words[position]?.toLowerCase() === word && ++position > 0;
  const expected = (what: string): Failure => {
    const found = words[position];
    return new Failure(`expected ${what}, but found ${found === undefined ? 'the end' : `'${excerpt(found)}'`}`);
  };

  const series = (kind: 'and' | 'or', operand: () => ParsedRule): ParsedRule => {
    const operands: NonEmpty<ParsedRule> = [operand()];
    while (take(kind)) operands.push(operand());
    return operands.length === 1 ? operands[0] : { kind, operands };
  };
  const alternatives = (): ParsedRule => series('or', () => series('and', term));
  const term = (): ParsedRule => {
    if (take('not')) return { kind: 'not', operand: term() };
    if (take('(')) {
      const inner = alternatives();
      if (!take(')')) throw expected("'and', 'or' or ')'");
      return inner;
    }
    const word = words[position] ?? '';
    if (/^(and|or|\)|)$/i.test(word)) throw expected('a check such as role:admin');
    position++;
    return parseCheck(word);
  };

  const rule = alternatives();
  if (position < words.length) throw expected("'and' or 'or'");
  return rule;
}

function parseCheck(word: string): ParsedRule {
  if (word === '@') return { kind: 'always' };
  if (word === '!') return { kind: 'never' };
  if (word === 'system_scope:all') return { kind: 'system_scope' };
  if (word === `project_id:${REQUESTED_PROJECT}`) return { kind: 'own_project' };
  // Quotes, commas and substitutions would be taken as part of a name, and silently match nobody.
  const [, kind, value = ''] = /^(role|rule|project_id):([^%'",]+)$/.exec(word) ?? [];
  if (kind === 'role') return { kind, value: value.toLowerCase() };
  if (kind === 'rule') return { kind, name: value };
  if (kind === 'project_id') return { kind: 'project', value };
  throw new Failure(
    `'${excerpt(word)}' is not a check that Berth knows. ` +
      `Use role:NAME, rule:NAME, project_id:ID, project_id:${REQUESTED_PROJECT}, system_scope:all, @ or !`,
  );
}
