// The /allocation_candidates query, as a request for the search.
import { MAX_GROUPS, type CandidateRequest, type RequestGroup } from '../../../core/candidates/request.ts';
import { contradictions, type Filter } from '../../../core/fleet/filters.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { unique } from '../../../support/collections.ts';
import { firstFew } from '../../../support/text.ts';
import type { Query } from '../query.ts';
import { parseAggregates, parseInTree, parseResources, parseTraits } from './filters.ts';
import { SINCE } from './microversions.ts';

const GROUP_KEY = /^(?:resources|required|member_of|in_tree)(.*)$/;

const badValue = (detail: string): Refusal => new Refusal(400, detail, 'placement.query.bad_value');
const suffixList = (suffixes: readonly string[]): string => `[${firstFew(suffixes.map((suffix) => `'${suffix}'`))}]`;

/** The checks keep Placement's order, because a query with two faults must get the same error code. */
export function parseCandidateQuery(query: Query, version: number): CandidateRequest {
  const rootTraits = parseRootTraits(query.all('root_required'));
  const sameSubtree = parseSameSubtree(query.all('same_subtree'));
  const groups = parseGroups(query, version);
  if (version >= SINCE.resourcelessGroups) checkResourceless(groups, sameSubtree.flat());
  else checkAllHaveResources(groups);
  checkContradictions(groups);

  const policy = query.first('group_policy');
  if (!policy && groups.filter(({ suffix }) => suffix !== '').length > 1) {
    throw new Refusal(
      400,
      'The "group_policy" parameter is required when specifying more than one "resources{N}" parameter.',
    );
  }
  const limit = query.first('limit');
  return {
    groups,
    rootTraits,
    sameSubtree,
    isolate: policy === 'isolate',
    oneProviderPerTree: version < SINCE.nestedCandidates,
    limit: limit === undefined ? undefined : Number(limit),
  };
}

function parseRootTraits(values: readonly string[]): Filter {
  if (values.length > 1) {
    throw new Refusal(
      400,
      "Query parameter 'root_required' may be specified only once.",
      'placement.query.duplicate_key',
    );
  }
  // No microversion allows "in:" here.
  const filter = parseTraits(values, SINCE.anyTraits - 1);
  const conflicts = contradictions(filter);
  if (conflicts.length > 0)
    throw badValue(`Conflicting required and forbidden traits found in root_required: ${firstFew(conflicts)}`);
  return filter;
}

function parseSameSubtree(values: readonly string[]): string[][] {
  if (values.length > MAX_GROUPS) throw badValue(`A query may have at most ${MAX_GROUPS} same_subtree parameters.`);
  const lists = values.map((value) => value.split(',').map((suffix) => suffix.trim()));
  if (lists.flat().includes(''))
    throw badValue('Empty string (unsuffixed group) can not be specified in `same_subtree`');
  return lists;
}

function parseGroups(query: Query, version: number): RequestGroup[] {
  const suffixes = unique(query.keys().flatMap((key) => GROUP_KEY.exec(key)?.[1] ?? []));
  if (suffixes.length > MAX_GROUPS)
    throw badValue(`A query may have at most ${MAX_GROUPS} request groups. Got: ${suffixes.length}.`);
  return suffixes.map((suffix) => ({
    suffix,
    resources: parseResources(query.last(`resources${suffix}`)),
    traits: parseTraits(query.all(`required${suffix}`), version),
    aggregates: parseAggregates(query.all(`member_of${suffix}`), version),
    inTree: parseInTree(query.last(`in_tree${suffix}`)),
  }));
}

function checkResourceless(groups: readonly RequestGroup[], inSubtrees: readonly string[]): void {
  if (groups.every(({ resources }) => resources.size === 0)) {
    throw new Refusal(
      400,
      'There must be at least one resources or resources[$S] parameter.',
      'placement.query.missing_value',
    );
  }
  const loose = groups.filter(({ resources, suffix }) => resources.size === 0 && !inSubtrees.includes(suffix));
  if (loose.length > 0) {
    throw badValue(
      'Resourceless suffixed group request should be specified in `same_subtree` query param: ' +
        `bad group(s) - ${suffixList(loose.map(({ suffix }) => suffix))}.`,
    );
  }
  const suffixes = groups.map(({ suffix }) => suffix);
  const unknown = inSubtrees.filter((suffix) => !suffixes.includes(suffix));
  if (unknown.length > 0) {
    throw badValue(
      `Real suffixes should be specified in \`same_subtree\`: ${suffixList(unknown)} not found in ${suffixList(suffixes)}.`,
    );
  }
}

function checkAllHaveResources(groups: readonly RequestGroup[]): void {
  const bare = groups.filter(({ resources }) => resources.size === 0);
  for (const [noun, key, part] of [
    ['traits', 'required', 'traits'],
    ['member_of', 'member_of', 'aggregates'],
  ] as const) {
    const orphans = bare.filter((group) => group[part].required.length + group[part].forbidden.length > 0);
    if (orphans.length === 0) continue;
    throw new Refusal(
      400,
      `All ${noun} parameters must be associated with resources. ` +
        `Found the following orphaned ${noun} keys: ${firstFew(orphans.map(({ suffix }) => key + suffix))}`,
    );
  }
  if (bare.length > 0) throw new Refusal(400, 'All request groups must specify resources.');
  if (groups.length === 0)
    throw new Refusal(400, 'At least one request group (`resources` or `resources{$S}`) is required.');
}

function checkContradictions(groups: readonly RequestGroup[]): void {
  const conflicts = groups.flatMap(({ suffix, traits }) => {
    const names = contradictions(traits);
    return names.length > 0 ? [`required${suffix}: (${firstFew(names)})`] : [];
  });
  if (conflicts.length === 0) return;
  throw new Refusal(
    400,
    `Conflicting required and forbidden traits found in the following traits keys: ${firstFew(conflicts)}`,
  );
}
