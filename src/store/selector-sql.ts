// A selector of consumers, as a condition on their table. model/selection.ts says the same in memory.
import type { Fleet } from '../model/fleet.ts';
import { isSharing } from '../model/provider.ts';
import { selectsHost } from '../model/selection.ts';
import type { Pattern, Selector, Term } from '../model/selector.ts';

/** Adds a value to the statement's parameters, and gives its placeholder. */
export type Bind = (value: unknown) => string;

const COLUMNS: Readonly<Record<string, string>> = {
  '@name': 'uuid::text',
  '@project': 'project_id',
  '@type': "coalesce(consumer_type, 'unknown')",
};

export function selectorSql(selector: Selector, fleet: Fleet, bind: Bind): string {
  const conditions = selector.map((term) => {
    const found = term.key === '@host' ? holdsOnHosts(term, fleet, bind) : hasValue(term, bind);
    return term.negated ? `(${found}) IS NOT TRUE` : found;
  });
  return `(${conditions.join(' AND ')})`;
}

export function likePattern(pattern: Pattern): string {
  return pattern.map((piece) => piece.replace(/[\\%_]/g, '\\$&')).join('%');
}

function hasValue({ key, patterns }: Term, bind: Bind): string {
  const value = key.startsWith('@') ? COLUMNS[key]! : `(labels ->> ${bind(key)}::text)`;
  if (!patterns) return `${value} IS NOT NULL`;
  return patterns.every((pieces) => pieces.length === 1)
    ? `${value} = ANY (${bind(patterns.flat())}::text[])`
    : `${value} LIKE ANY (${bind(patterns.map(likePattern))}::text[])`;
}

function holdsOnHosts(term: Term, fleet: Fleet, bind: Bind): string {
  const providers = [...fleet.trees.values()]
    .filter((tree) => selectsHost([{ ...term, negated: false }], tree))
    .flatMap((tree) => tree.providers.filter((provider) => !isSharing(provider)).map(({ uuid }) => uuid));
  return `uuid IN (SELECT consumer_uuid FROM allocations WHERE provider_uuid = ANY (${bind(providers)}::uuid[]))`;
}
