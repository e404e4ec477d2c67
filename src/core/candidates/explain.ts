// Why hosts do not fit. It runs the real search, on a request that gains one constraint at a time.
import type { Explanation, Miss, Shortage } from '../../api/schemas.ts';
import { unique } from '../../support/collections.ts';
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

/** The first of a request's stages that a host fails. */
interface Failure {
  readonly stage: number;
  /** For a stage that is about room. */
  readonly shortages: Shortage[];
  readonly distance: number;
}

/** What is known of hosts under one request, while its sharing providers stay as they are. Null for a host that fits. */
export type Findings = WeakMap<Tree, Failure | null>;

/** A host that one of the constraints has removed, by its place among them. The lowest rank is the nearest miss. */
interface Removal {
  readonly host: Tree;
  readonly cut: number;
  readonly rank: number;
  readonly shortages: Shortage[];
}

/** The hosts to account for, and what removes some of them before the request is looked at. */
export interface Scene {
  readonly hosts: readonly Tree[];
  readonly gates: readonly Gate[];
  readonly overlay?: Overlay;
  /** For a caller that explains one request many times, so that each host is searched only once. */
  readonly findings?: Findings | undefined;
}

export function* explain(
  fleet: Fleet,
  request: CandidateRequest,
  { hosts, gates, overlay, findings }: Scene = { hosts: [...fleet.trees.values()], gates: STATE_GATES },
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
  let current = loosest(request);
  const plans: SearchPlan[] = [];
  for (const { tighten } of stages) {
    yield;
    plans.push(new SearchPlan(fleet, (current = tighten(current)), budget, overlay));
  }

  const cuts: readonly Constraint[] = [...gates, ...stages];
  const counts = cuts.map(() => 0);
  const nearest: Removal[] = [];
  for (const host of hosts) {
    budget.hastenPause(gates.length + 1);
    if (budget.pauseIsDue()) yield;
    let cut = gates.findIndex(({ admits }) => !admits(host));
    let failure = cut < 0 ? findings?.get(host) : null;
    if (failure === undefined) {
      failure = yield* failureOf(host, whole, stages, plans);
      findings?.set(host, failure);
    }
    if (failure) cut = gates.length + failure.stage;
    if (cut < 0) continue;
    counts[cut]!++;
    // Hosts that only lack room come first, by how little they lack; then those that passed the most filters.
    const rank = failure && cuts[cut]!.aboutRoom ? failure.distance : 2 * cuts.length - cut;
    keepIfNear(nearest, { host, cut, rank, shortages: failure?.shortages ?? [] });
  }

  let remaining = hosts.length;
  const constraints = cuts.flatMap(({ constraint, reason }, cut) => {
    const removed = counts[cut]!;
    // A gate that removes no host is not mentioned.
    if (removed === 0 && cut < gates.length) return [];
    return { constraint, reason: reason[removed === 1 ? 0 : 1], removed, remaining: (remaining -= removed) };
  });
  const misses = nearest.map((removal) => missOf(removal, cuts[removal.cut]!));
  const facts = { hosts: hosts.length, fitting: remaining, constraints, nearest: misses };
  return { summary: summarise(facts), ...facts, notes: notesOn(fleet, request) };
}

/** `plans` are the request as it is after each of its stages. */
function* failureOf(
  host: Tree,
  whole: SearchPlan,
  stages: readonly Constraint[],
  plans: readonly SearchPlan[],
): Generator<void, Failure | null> {
  if (yield* whole.firstIn(host)) return null;
  let stage = 0;
  while (stage < plans.length - 1 && (yield* plans[stage]!.firstIn(host))) stage++;
  const filtersOnly = plans[stages.findLastIndex(({ aboutRoom }) => !aboutRoom)] ?? whole;
  const options = stages[stage]!.aboutRoom && filtersOnly.optionsIn(host);
  const shortages = options ? shortagesIn(whole.slots, options) : [];
  return { stage, shortages, distance: distanceOf(shortages) };
}

function keepIfNear(nearest: Removal[], removal: Removal): void {
  const { rank, cut } = removal;
  const place = nearest.findLastIndex((other) => (other.rank - rank || other.cut - cut) <= 0) + 1;
  if (place === NEAREST_COUNT) return;
  nearest.splice(place, 0, removal);
  nearest.splice(NEAREST_COUNT);
}

function missOf({ host: { root }, shortages }: Removal, { constraint, reason }: Constraint): Miss {
  const figures = shortages.map((each) => `${each.resource_class} ${describeShortage(each)}`);
  return { host: { uuid: root.uuid, name: root.name }, constraint, reason: figures.join('; ') || reason[0], shortages };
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
