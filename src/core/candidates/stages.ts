// A request taken apart into its constraints, each with the words for a host that fails it.
import { HOST_STATES } from '../../api/schemas.ts';
import { firstFew } from '../../support/text.ts';
import { allOf, NO_FILTER, type Filter } from '../fleet/filters.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { isDisabled, type Tree } from '../fleet/tree.ts';
import { DISABLED_TRAIT } from '../ledger/provider.ts';
import type { CandidateRequest, RequestGroup } from './request.ts';

export interface Constraint {
  /** As it would be written in the query. */
  readonly constraint: string;
  /** What is wrong, said of one host and of several. */
  readonly reason: readonly [one: string, many: string];
  /** Past the filters: the host is of the right kind, and the question is whether it has room. */
  readonly aboutRoom?: boolean;
}

/** A constraint that comes before the request's own: a host's state, or a rule. */
export interface Gate extends Constraint {
  readonly admits: (host: Tree) => boolean;
}

export interface Stage extends Constraint {
  /** Adds the constraint to a request. */
  readonly tighten: (request: CandidateRequest) => CandidateRequest;
}

export const has = (what: string): Constraint['reason'] => [`has ${what}`, `have ${what}`];
export const is = (what: string): Constraint['reason'] => [`is ${what}`, `are ${what}`];
const lacks = (what: string): Constraint['reason'] => [`lacks ${what}`, `lack ${what}`];
const cannot = (what: string): Constraint['reason'] => [`cannot ${what}`, `cannot ${what}`];
const forGroup = ({ suffix }: RequestGroup): string => (suffix ? ` for group ${suffix}` : '');

export const STATE_GATES = HOST_STATES.filter((state) => state !== 'active').map((state): Gate => ({
  constraint: `@state!=${state}`,
  reason: is(state),
  admits: ({ root }) => root.state !== state,
}));

/** For Berth's own choices. In a candidates query the trait counts only if the caller forbids it. */
export const DISABLED_GATE: Gate = {
  constraint: `@trait!=${DISABLED_TRAIT}`,
  reason: is(`disabled (${DISABLED_TRAIT})`),
  admits: (host) => !isDisabled(host),
};

/** The request with every constraint taken out. Applying all the stages to it gives the request back. */
export function loosest(request: CandidateRequest): CandidateRequest {
  const bare = { resources: new Map(), traits: NO_FILTER, aggregates: NO_FILTER, inTree: undefined };
  const groups = request.groups.map(({ suffix }) => ({ suffix, ...bare }));
  return { ...request, groups, rootTraits: NO_FILTER, isolate: false, sameSubtree: [] };
}

/** What a host of the right kind meets, however full it is. */
export function withoutAmounts(fleet: Fleet, request: CandidateRequest): CandidateRequest {
  const filters = stagesOf(fleet, request).filter(({ aboutRoom }) => !aboutRoom);
  return filters.reduce((current, { tighten }) => tighten(current), loosest(request));
}

/** What a host is comes before how full it is, so that those left at the end are the nearest misses. */
export function stagesOf(fleet: Fleet, request: CandidateRequest): Stage[] {
  const { groups } = request;
  const filters = [
    ...groups.flatMap(classSteps),
    ...groups.flatMap((group) => treeSteps(fleet, group)),
    ...groups.flatMap(aggregateSteps),
    ...traitSteps('root_required', ' on the root', request.rootTraits, (current, added) => ({
      ...current,
      rootTraits: allOf([current.rootTraits, added]),
    })),
    ...groups.flatMap((group) =>
      traitSteps(`required${group.suffix}`, forGroup(group), group.traits, (current, added) =>
        withGroup(current, group, ({ traits }) => ({ traits: allOf([traits, added]) })),
      ),
    ),
  ];
  const room = [...groups.flatMap(amountSteps), ...arrangementSteps(request)];
  return [...filters, ...room.map((step) => ({ ...step, aboutRoom: true }))];
}

function classSteps(group: RequestGroup): Stage[] {
  return [...group.resources.keys()].map((name) => ({
    constraint: `resources${group.suffix}=${name}`,
    reason: has(`no ${name}${forGroup(group)}`),
    tighten: (current) => withAmount(current, group, name, 0),
  }));
}

function amountSteps(group: RequestGroup): Stage[] {
  return [...group.resources].map(([name, amount]) => ({
    constraint: `resources${group.suffix}=${name}:${amount}`,
    reason: has(`too little ${name}${forGroup(group)}`),
    tighten: (current) => withAmount(current, group, name, amount),
  }));
}

function treeSteps(fleet: Fleet, group: RequestGroup): Stage[] {
  const { inTree } = group;
  if (!inTree) return [];
  const reason = is(`outside the tree of ${fleet.providers.get(inTree)?.name ?? inTree}${forGroup(group)}`);
  return [
    {
      constraint: `in_tree${group.suffix}=${inTree}`,
      reason,
      tighten: (current) => withGroup(current, group, () => ({ inTree })),
    },
  ];
}

function aggregateSteps(group: RequestGroup): Stage[] {
  return conditionsOf(group.aggregates).map(({ text, names, forbids, added }) => ({
    constraint: `member_of${group.suffix}=${text}`,
    reason: is(`${forbids ? 'in the forbidden' : 'not in'} aggregate ${names}${forGroup(group)}`),
    tighten: (current) => withGroup(current, group, ({ aggregates }) => ({ aggregates: allOf([aggregates, added]) })),
  }));
}

function traitSteps(
  key: string,
  where: string,
  filter: Filter,
  add: (current: CandidateRequest, added: Filter) => CandidateRequest,
): Stage[] {
  return conditionsOf(filter).map(({ text, names, forbids, added }) => ({
    constraint: `${key}=${text}`,
    reason: forbids ? has(`the forbidden ${names}${where}`) : lacks(names + where),
    tighten: (current) => add(current, added),
  }));
}

function arrangementSteps({ isolate, sameSubtree }: CandidateRequest): Stage[] {
  const isolation: Stage = {
    constraint: 'group_policy=isolate',
    reason: cannot('give each group its own provider'),
    tighten: (current) => ({ ...current, isolate }),
  };
  const subtrees = sameSubtree.map((suffixes): Stage => ({
    constraint: `same_subtree=${suffixes.join()}`,
    reason: cannot(`keep ${firstFew(suffixes)} in one subtree`),
    tighten: (current) => ({ ...current, sameSubtree: [...current.sameSubtree, suffixes] }),
  }));
  return isolate ? [isolation, ...subtrees] : subtrees;
}

function conditionsOf({
  required,
  forbidden,
}: Filter): { text: string; names: string; forbids: boolean; added: Filter }[] {
  return [
    ...required.map((anyOf) => ({
      text: (anyOf.length > 1 ? 'in:' : '') + anyOf.join(),
      names: firstFew(anyOf).replaceAll(', ', ' or '),
      forbids: false,
      added: { ...NO_FILTER, required: [anyOf] },
    })),
    ...forbidden.map((name) => ({
      text: `!${name}`,
      names: name,
      forbids: true,
      added: { ...NO_FILTER, forbidden: [name] },
    })),
  ];
}

function withAmount(request: CandidateRequest, group: RequestGroup, name: string, amount: number): CandidateRequest {
  return withGroup(request, group, ({ resources }) => ({ resources: new Map(resources).set(name, amount) }));
}

function withGroup(
  request: CandidateRequest,
  { suffix }: RequestGroup,
  change: (group: RequestGroup) => Partial<RequestGroup>,
): CandidateRequest {
  return {
    ...request,
    groups: request.groups.map((group) => (group.suffix === suffix ? { ...group, ...change(group) } : group)),
  };
}
