// Why hosts do not fit. It runs the real search, on a request that gains one constraint at a time.
import type { Explanation, Miss } from '../../api/schemas.ts';
import { entryOf, unique, visiting } from '../../support/collections.ts';
import { firstFew, plural } from '../../support/text.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Tree } from '../fleet/tree.ts';
import { Refusal } from '../ledger/refusal.ts';
import { Budget, MAX_STEPS } from './budget.ts';
import type { Overlay } from './options.ts';
import { SearchPlan } from './plan.ts';
import { namesUsedBy, type CandidateRequest } from './request.ts';
import { describeShortage, distanceOf, shortagesIn } from './shortages.ts';
import { loosest, STATE_GATES, stagesOf, type Constraint, type Gate } from './stages.ts';

const MAX_EXPLAIN_STEPS = 10 * MAX_STEPS;
const MAX_CONSTRAINTS = 1000;
const NEAREST_COUNT = 5;

interface Cut {
  readonly stage: Constraint;
  readonly removed: readonly Tree[];
}

/** The hosts to account for, and what removes some of them before the request is looked at. */
export interface Scene {
  readonly hosts: readonly Tree[];
  readonly gates: readonly Gate[];
  readonly overlay?: Overlay;
}

export function* explain(
  fleet: Fleet,
  request: CandidateRequest,
  { hosts, gates, overlay }: Scene = { hosts: [...fleet.trees.values()], gates: STATE_GATES },
): Generator<void, Explanation> {
  const budget = new Budget(MAX_EXPLAIN_STEPS);
  const whole = new SearchPlan(fleet, request, budget, overlay);
  const stages = stagesOf(fleet, request);
  if (stages.length > MAX_CONSTRAINTS) {
    throw new Refusal(
      400,
      `At most ${MAX_CONSTRAINTS} constraints can be explained; this request has ${stages.length}.`,
    );
  }
  const { cuts, admitted } = yield* passGates(gates, hosts);
  let { failing: unexplained } = yield* sift(whole, admitted);
  const fitting = admitted.length - unexplained.length;

  let current = loosest(request);
  let filtersOnly = whole;
  for (const stage of stages) {
    current = stage.tighten(current);
    const plan = new SearchPlan(fleet, current, budget, overlay);
    if (!stage.aboutRoom) filtersOnly = plan;
    const { passing, failing } = yield* sift(plan, unexplained);
    cuts.push({ stage, removed: failing });
    unexplained = passing;
  }

  let remaining = hosts.length;
  const constraints = cuts.map(({ stage: { constraint, reason }, removed: { length: removed } }) => {
    return { constraint, reason: reason[removed === 1 ? 0 : 1], removed, remaining: (remaining -= removed) };
  });
  const facts = { hosts: hosts.length, fitting, constraints, nearest: yield* nearestMisses(cuts, whole, filtersOnly) };
  return { summary: summarise(facts), ...facts, notes: notesOn(fleet, request) };
}

/** A gate that removes no host is not mentioned. */
function* passGates(
  gates: readonly Gate[],
  hosts: readonly Tree[],
): Generator<void, { cuts: Cut[]; admitted: Tree[] }> {
  const stopped = new Map<Gate | undefined, Tree[]>();
  yield* visiting(hosts, (host) =>
    entryOf(
      stopped,
      gates.find(({ admits }) => !admits(host)),
      () => [],
    ).push(host),
  );
  const cuts = gates.flatMap((stage) => {
    const removed = stopped.get(stage);
    return removed ? { stage, removed } : [];
  });
  return { cuts, admitted: stopped.get(undefined) ?? [] };
}

function* sift(plan: SearchPlan, trees: readonly Tree[]): Generator<void, { passing: Tree[]; failing: Tree[] }> {
  const [passing, failing]: [Tree[], Tree[]] = [[], []];
  yield;
  for (const tree of trees) ((yield* plan.firstIn(tree)) ? passing : failing).push(tree);
  return { passing, failing };
}

/** Hosts that only lack room come first, by how little they lack; then those that passed the most filters. */
function* nearestMisses(cuts: readonly Cut[], whole: SearchPlan, filtersOnly: SearchPlan): Generator<void, Miss[]> {
  const misses: (Miss & { rank: number })[] = [];
  for (const [position, { stage, removed }] of cuts.entries()) {
    for (const tree of stage.aboutRoom ? removed : removed.slice(0, NEAREST_COUNT)) {
      if (whole.budget.pauseIsDue()) yield;
      const options = stage.aboutRoom && filtersOnly.optionsIn(tree);
      const shortages = options ? shortagesIn(whole.slots, options) : [];
      const figures = shortages.map((each) => `${each.resource_class} ${describeShortage(each)}`);
      misses.push({
        host: { uuid: tree.root.uuid, name: tree.root.name },
        constraint: stage.constraint,
        reason: figures.join('; ') || stage.reason[0],
        shortages,
        rank: stage.aboutRoom ? distanceOf(shortages) : 2 * cuts.length - position,
      });
    }
  }
  return misses
    .toSorted((a, b) => a.rank - b.rank)
    .slice(0, NEAREST_COUNT)
    .map(({ rank: _rank, ...miss }) => miss);
}

function summarise({
  hosts,
  fitting,
  constraints,
  nearest: [nearest],
}: Omit<Explanation, 'summary' | 'notes'>): string {
  const causes = constraints.filter(({ removed }) => removed > 0).map(({ removed, reason }) => `${removed} ${reason}`);
  const headline = `${fitting} of ${plural(hosts, 'host')} fit${causes.length > 0 ? `: ${causes.join(', ')}` : ''}`;
  if (fitting > 0 || !nearest) return headline;
  const [only, ...more] = nearest.shortages;
  const classIsPlain = only && more.length === 0 && causes.at(-1)?.endsWith(` ${only.resource_class}`);
  return `${headline}; nearest ${nearest.host.name}, ${classIsPlain ? describeShortage(only) : nearest.reason}`;
}

/** Names in the request that nothing in the fleet has, which usually means a typing or set-up mistake. */
function notesOn(fleet: Fleet, request: CandidateRequest): string[] {
  const { groups, rootTraits } = request;
  const absent = (names: readonly string[], index: Fleet['byClass']): string[] =>
    unique(names).filter((name) => index.rootsWith(name).size === 0);
  const note = (names: readonly string[], words: (list: string) => string): string[] =>
    names.length > 0 ? [words(firstFew(names))] : [];
  const aggregates = absent(
    groups.flatMap((group) => group.aggregates.required.flat()),
    fleet.byAggregate,
  );
  const traits = [rootTraits, ...groups.map((group) => group.traits)].flatMap(({ required }) => required.flat());
  return [
    ...note(aggregates, (list) =>
      aggregates.length > 1 ? `Aggregates ${list} have no members.` : `Aggregate ${list} has no members.`,
    ),
    ...note(absent(traits, fleet.byTrait), (list) => `No provider has the trait ${list}.`),
    ...note(absent(namesUsedBy(request).classes, fleet.byClass), (list) => `No provider has inventory of ${list}.`),
    ...note(
      groups.flatMap(({ inTree }) => (inTree && !fleet.providers.has(inTree) ? [inTree] : [])),
      (list) => `in_tree names ${list}, which is no provider.`,
    ),
  ];
}
