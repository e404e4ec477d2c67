// A selector of consumers, as a condition on their table. core/labels/selection.ts says the same in memory.
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { selectsHost } from '../../../core/labels/selection.ts';
import { sortOut, type Pattern, type Selector, type Term } from '../../../core/labels/selector.ts';
import { isSharing } from '../../../core/ledger/provider.ts';
import { canonicalUuid } from '../../../support/uuid.ts';

/** Adds a value to the statement's parameters, and gives its placeholder. */
export type Bind = (value: unknown) => string;

const COLUMNS: Readonly<Record<string, string>> = {
  '@name': 'uuid::text',
  '@project': 'project_id',
  '@type': "coalesce(consumer_type, 'unknown')",
};

export function selectorSql(selector: Selector, fleet: Fleet, bind: Bind): string {
  const conditions = selector.map((term) => {
    // NOT EXISTS, unlike IS NOT TRUE, can be planned as a join.
    if (term.key === '@host') return `${term.negated ? 'NOT ' : ''}${holdsOnHosts(term, fleet, bind)}`;
    return term.negated ? `${hasValue(term, bind)} IS NOT TRUE` : hasValue(term, bind);
  });
  return `(${conditions.join(' AND ')})`;
}

function likePattern(pattern: Pattern): string {
  return pattern.map((piece) => piece.replace(/[\\%_]/g, '\\$&')).join('%');
}

function hasValue({ key, patterns }: Term, bind: Bind): string {
  const value = key.startsWith('@') ? COLUMNS[key]! : `(labels ->> ${bind(key)}::text)`;
  if (!patterns) return `(${value} IS NOT NULL)`;
  const { plain, wild } = sortOut(patterns);
  // Comparing UUIDs as such lets the primary key find them.
  const isPlain =
    key === '@name'
      ? `uuid = ANY (${bind([...plain].filter((text) => canonicalUuid(text) === text))}::uuid[])`
      : `${value} = ANY (${bind([...plain])}::text[])`;
  return wild.length > 0
    ? `(${isPlain} OR ${value} LIKE ANY (${bind(wild.map(likePattern))}::text[]))`
    : `(${isPlain})`;
}

function holdsOnHosts(term: Term, fleet: Fleet, bind: Bind): string {
  const providers = [...fleet.trees.values()]
    .filter((tree) => selectsHost([{ ...term, negated: false }], tree))
    .flatMap((tree) => tree.providers.filter((provider) => !isSharing(provider)).map(({ uuid }) => uuid));
  return `EXISTS (
    SELECT FROM allocations WHERE consumer_uuid = consumers.uuid AND provider_uuid = ANY (${bind(providers)}::uuid[]))`;
}
