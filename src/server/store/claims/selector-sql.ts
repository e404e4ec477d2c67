// A selector of consumers, as a condition on their table. core/labels/selection.ts says the same in memory.
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { selectsHost } from '../../../core/labels/selection.ts';
import { sortOut, type Pattern, type Selector, type Term } from '../../../core/labels/selector.ts';
import { isSharing } from '../../../core/ledger/provider.ts';
import { NAME_LABEL } from '../../../support/labels.ts';
import { canonicalUuid } from '../../../support/uuid.ts';

/** Adds a value to the statement's parameters, and gives its placeholder. */
export type Bind = (value: unknown) => string;

export const NAME = `labels ->> '${NAME_LABEL}'`;
const COLUMNS: Readonly<Record<string, string>> = {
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
  if (key === '@name') return patterns ? hasName(patterns, bind) : '(true)';
  const value = COLUMNS[key.startsWith('@') ? key : ''] ?? `(labels ->> ${bind(key)}::text)`;
  if (!patterns) return `(${value} IS NOT NULL)`;
  const { plain, wild } = sortOut(patterns);
  const isPlain = `${value} = ANY (${bind([...plain])}::text[])`;
  return wild.length > 0
    ? `(${isPlain} OR ${value} LIKE ANY (${bind(wild.map(likePattern))}::text[]))`
    : `(${isPlain})`;
}

/** UUIDs and names are compared apart, so that an index finds each. */
function hasName(patterns: readonly Pattern[], bind: Bind): string {
  const { plain, wild } = sortOut(patterns);
  const isUuid = (text: string): boolean => canonicalUuid(text) === text;
  const conditions = [
    `uuid = ANY (${bind([...plain].filter(isUuid))}::uuid[])`,
    `${NAME} = ANY (${bind([...plain].filter((text) => !isUuid(text)))}::text[])`,
  ];
  if (wild.length > 0) {
    const like = `LIKE ANY (${bind(wild.map(likePattern))}::text[])`;
    conditions.push(
      `uuid::text ${like}`,
      `${NAME} ${like} AND ${NAME} !~ '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'`,
    );
  }
  return `(${conditions.join(' OR ')})`;
}

function holdsOnHosts(term: Term, fleet: Fleet, bind: Bind): string {
  const providers = [...fleet.trees.values()]
    .filter((tree) => selectsHost([{ ...term, negated: false }], tree))
    .flatMap((tree) => tree.providers.filter((provider) => !isSharing(provider)).map(({ uuid }) => uuid));
  return `EXISTS (
    SELECT FROM allocations WHERE consumer_uuid = consumers.uuid AND provider_uuid = ANY (${bind(providers)}::uuid[]))`;
}
