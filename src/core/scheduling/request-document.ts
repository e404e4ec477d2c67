// A candidates request in the one spelling in which it is stored and compared.
import { unique } from '../../support/collections.ts';
import type { CandidateRequest, RequestGroup } from '../candidates/request.ts';
import type { Filter } from '../fleet/filters.ts';
import type { RequestDocument } from '../ledger/consumer.ts';

/** A name, a name after "!", or a list of which any one will do. */
type Terms = readonly (string | readonly string[])[];

const GROUP_KEY = /^(?:resources|required|member_of|in_tree)(.*)$/;

export function documentOf({ groups, rootTraits, sameSubtree, isolate }: CandidateRequest): RequestDocument {
  const suffixed = groups.filter(({ suffix }) => suffix !== '');
  const entries: [string, unknown][] = [
    ...groups.flatMap(({ suffix, resources, traits, aggregates, inTree }): [string, unknown][] => [
      [`resources${suffix}`, resources.size > 0 ? Object.fromEntries(resources) : undefined],
      [`required${suffix}`, termsOf(traits)],
      [`member_of${suffix}`, termsOf(aggregates)],
      [`in_tree${suffix}`, inTree],
    ]),
    ['root_required', termsOf(rootTraits)],
    ['same_subtree', sameSubtree.length > 0 ? sameSubtree : undefined],
    ['group_policy', suffixed.length > 1 ? (isolate ? 'isolate' : 'none') : undefined],
  ];
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Reads only what documentOf writes. */
export function requestFrom(document: RequestDocument): CandidateRequest {
  const suffixes = unique(Object.keys(document).flatMap((key) => GROUP_KEY.exec(key)?.[1] ?? []));
  const groupOf = (suffix: string): RequestGroup => ({
    suffix,
    resources: new Map(Object.entries((document[`resources${suffix}`] ?? {}) as Record<string, number>)),
    traits: filterFrom(document[`required${suffix}`] as Terms | undefined),
    aggregates: filterFrom(document[`member_of${suffix}`] as Terms | undefined),
    inTree: document[`in_tree${suffix}`] as string | undefined,
  });
  return {
    groups: suffixes.map(groupOf),
    rootTraits: filterFrom(document.root_required as Terms | undefined),
    sameSubtree: (document.same_subtree ?? []) as string[][],
    isolate: document.group_policy === 'isolate',
    oneProviderPerTree: false,
    limit: undefined,
  };
}

function termsOf({ required, forbidden }: Filter): Terms | undefined {
  const terms = [
    ...unique(required.map((anyOf) => unique(anyOf).toSorted().join())),
    ...unique(forbidden.map((name) => `!${name}`)),
  ];
  return terms.length > 0 ? terms.toSorted().map((term) => (term.includes(',') ? term.split(',') : term)) : undefined;
}

function filterFrom(terms: Terms = []): Filter {
  const lists = terms.map((term) => (typeof term === 'string' ? [term] : term));
  return {
    required: lists.filter(([name = '']) => !name.startsWith('!')),
    forbidden: lists.flatMap(([name = '']) => (name.startsWith('!') ? [name.slice(1)] : [])),
  };
}
