// Finds hosts for several consumers at once: the best for each in turn, the hardest first, and backtracking only if that fails.
import { unique } from '../../support/collections.ts';
import { Budget, BudgetSpent } from '../candidates/budget.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Allocation } from '../ledger/consumer.ts';
import { isHopeless } from './counting.ts';
import type { FleetDraft } from './fleet-draft.ts';
import type { Growth } from './growth.ts';
import { kindOf, residentFor, type HostRequest, hardestFirst, largestFirst } from './host-request.ts';
import { LEVEL, Ranking, RANKING_STEPS, type Option } from './ranking.ts';
import { learnTiers } from './tiers.ts';

/** What counting, and then backtracking, may each spend. It is about half a second. */
export const BACKTRACKING_STEPS = 4_000_000;
/** The first pass gets this much for each host and each part of each request, so that size alone never ends it. */
const STEPS_PER_LOOK = 64;

export interface Choice {
  readonly ranking: Ranking;
  readonly option: Option;
  readonly allocations: readonly Allocation[];
  /** The best few, which may include the chosen one. */
  readonly shortlist: readonly Option[];
  readonly byScript?: boolean;
  /** Its host while still empty, if that is started for this request. */
  readonly starts?: Tree | undefined;
}

export interface Stuck {
  readonly outcome: 'impossible' | 'gave_up';
  /** The best choices up to the consumer that then had no host. */
  readonly before: readonly Choice[];
  readonly hostRequest: HostRequest;
}

export interface SolverSettings {
  readonly shortlistSize: number;
  readonly backtrackingSteps: number;
  readonly growth?: Growth | undefined;
}

export function put(draft: FleetDraft, { ranking, starts, allocations }: Choice): void {
  if (starts && !draft.table.find(starts.root.uuid)) draft.putHost(starts.providers);
  draft.add(residentFor(ranking.hostRequest, allocations));
}

export function firstPassBudget(draft: FleetDraft, hostRequests: readonly HostRequest[]): Budget {
  const parts = hostRequests.reduce((sum, { request }) => sum + request.groups.length, 0);
  return new Budget(BACKTRACKING_STEPS + parts * (RANKING_STEPS + STEPS_PER_LOOK * draft.table.hosts.length));
}

/** Gives the choices in the order of the requests. It leaves them on the draft, or else the draft as it was. */
export function* solve(
  draft: FleetDraft,
  hostRequests: readonly HostRequest[],
  settings: SolverSettings,
): Generator<void, Choice[] | Stuck> {
  const mark = draft.mark();
  const queue = hostRequests.length > 1 ? hardestFirst(draft.policy, hostRequests, (each) => [each]) : hostRequests;
  const before: Choice[] = [];
  let outcome: Stuck['outcome'] = 'impossible';
  try {
    const budget = firstPassBudget(draft, queue);
    for (const hostRequest of queue) {
      yield* learnTiers(draft, hostRequest.subject);
      const ranking = new Ranking(draft, hostRequest, budget, settings.growth);
      const shortlist = yield* ranking.best(settings.shortlistSize);
      const [option] = shortlist;
      if (!option) break;
      const choice = choiceOf(ranking, option, shortlist, (yield* ranking.waysOn(option.host)())!);
      put(draft, choice);
      before.push(choice);
    }
    if (before.length === queue.length) return inOrderOf(hostRequests, before);
    draft.rollBack(mark);
    const stuck = queue[before.length]!;
    if (before.length === 0 || (yield* new Ranking(draft, stuck, budget, settings.growth).best(1)).length === 0) {
      return { outcome, before: [], hostRequest: stuck };
    }
    if (settings.growth || !(yield* isHopeless(draft, queue, new Budget(settings.backtrackingSteps)))) {
      const bySize = largestFirst(queue, ({ amounts }) => [amounts]);
      const choices = yield* new Backtracker(draft, bySize, settings).from(0);
      if (choices) return inOrderOf(hostRequests, choices);
    }
  } catch (error) {
    draft.rollBack(mark);
    if (!(error instanceof BudgetSpent)) throw error;
    outcome = 'gave_up';
  }
  return { outcome, before, hostRequest: queue[before.length]! };
}

export function choiceOf(
  ranking: Ranking,
  option: Option,
  shortlist: readonly Option[],
  allocations: readonly Allocation[],
): Choice {
  return { ranking, option, shortlist, allocations, starts: option.level === LEVEL.new ? option.host : undefined };
}

/** Every choice on one of `started` then says so, since any of them may be the first to be put on a draft. */
export function withStarts(choices: readonly Choice[], started: readonly Tree[]): Choice[] {
  const byUuid = new Map(started.map((host) => [host.root.uuid, host]));
  return choices.map((choice) => ({ ...choice, starts: byUuid.get(choice.option.host.root.uuid) }));
}

export function hostsStartedBy(choices: readonly Choice[]): Tree[] {
  return unique(choices.flatMap(({ starts }) => starts ?? []));
}

function inOrderOf(hostRequests: readonly HostRequest[], choices: Choice[]): Choice[] {
  if (choices.length === 1) return choices;
  const byRequest = new Map(choices.map((choice) => [choice.ranking.hostRequest, choice]));
  return withStarts(
    hostRequests.map((each) => byRequest.get(each)!),
    hostsStartedBy(choices),
  );
}

class Backtracker {
  readonly #draft: FleetDraft;
  readonly #hostRequests: readonly HostRequest[];
  readonly #settings: SolverSettings;
  readonly #budget: Budget;
  readonly #kinds: readonly number[];
  /** Choices that led nowhere. With the same choices above, they would for any later consumer of that kind too. */
  readonly #deadEnds = new Set<string>();

  constructor(draft: FleetDraft, hostRequests: readonly HostRequest[], settings: SolverSettings) {
    this.#draft = draft;
    this.#hostRequests = hostRequests;
    this.#settings = settings;
    this.#budget = new Budget(settings.backtrackingSteps);
    const kinds = hostRequests.map((hostRequest) => kindOf(draft.policy, hostRequest));
    this.#kinds = kinds.map((kind) => kinds.indexOf(kind));
  }

  *from(depth: number): Generator<void, Choice[] | undefined> {
    const hostRequest = this.#hostRequests[depth];
    if (!hostRequest) return [];
    const ranking = new Ranking(this.#draft, hostRequest, this.#budget, this.#settings.growth);
    const options = yield* ranking.best(Infinity);
    const shortlist = options.slice(0, this.#settings.shortlistSize);
    const tried: string[] = [];
    for (const option of options) {
      const nextWay = ranking.waysOn(option.host);
      for (let allocations; (allocations = yield* nextWay());) {
        const key = `${this.#kinds[depth]} ${JSON.stringify(allocations)}`;
        this.#budget.spend(RANKING_STEPS >> 4);
        if (this.#deadEnds.has(key)) continue;
        const [choice, mark] = [choiceOf(ranking, option, shortlist, allocations), this.#draft.mark()];
        put(this.#draft, choice);
        const rest = yield* this.from(depth + 1);
        if (rest) return [choice, ...rest];
        this.#draft.rollBack(mark);
        this.#deadEnds.add(key);
        tried.push(key);
      }
    }
    for (const key of tried) this.#deadEnds.delete(key);
    return undefined;
  }
}
