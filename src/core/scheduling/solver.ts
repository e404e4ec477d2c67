// Finds hosts for several consumers at once: the best for each in turn, and backtracking only if that fails.
import { Budget, BudgetSpent } from '../candidates/budget.ts';
import type { Allocation } from '../ledger/consumer.ts';
import { isHopeless } from './counting.ts';
import type { FleetDraft } from './fleet-draft.ts';
import type { Growth } from './growth.ts';
import { kindOf, residentFor, type HostRequest } from './host-request.ts';
import { LEVEL, Ranking, RANKING_STEPS, type Option } from './ranking.ts';
import { learnTiers } from './rule-constraints.ts';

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

export function put(draft: FleetDraft, { ranking, option, allocations }: Choice): void {
  if (option.level === LEVEL.new) draft.putHost(option.host.providers);
  draft.add(residentFor(ranking.hostRequest, allocations));
}

export function firstPassBudget(draft: FleetDraft, hostRequests: readonly HostRequest[]): Budget {
  const parts = hostRequests.reduce((sum, { request }) => sum + request.groups.length, 0);
  return new Budget(BACKTRACKING_STEPS + parts * (RANKING_STEPS + STEPS_PER_LOOK * draft.table.hosts.length));
}

/** Leaves the choices on the draft if it finds them all, and otherwise leaves the draft as it was. */
export function* solve(
  draft: FleetDraft,
  hostRequests: readonly HostRequest[],
  settings: SolverSettings,
): Generator<void, Choice[] | Stuck> {
  const mark = draft.mark();
  const before: Choice[] = [];
  let outcome: Stuck['outcome'] = 'impossible';
  try {
    const budget = firstPassBudget(draft, hostRequests);
    for (const hostRequest of hostRequests) {
      yield* learnTiers(draft, hostRequest.subject);
      const ranking = new Ranking(draft, hostRequest, budget, settings.growth);
      const shortlist = yield* ranking.best(settings.shortlistSize);
      const [option] = shortlist;
      if (!option) break;
      const choice = { ranking, option, shortlist, allocations: (yield* ranking.waysOn(option.host)())! };
      put(draft, choice);
      before.push(choice);
    }
    if (before.length === hostRequests.length) return before;
    draft.rollBack(mark);
    const stuck = hostRequests[before.length]!;
    if (before.length === 0 || (yield* new Ranking(draft, stuck, budget, settings.growth).best(1)).length === 0) {
      return { outcome, before: [], hostRequest: stuck };
    }
    if (settings.growth || !(yield* isHopeless(draft, hostRequests, new Budget(settings.backtrackingSteps)))) {
      const choices = yield* new Backtracker(draft, hostRequests, settings).from(0);
      if (choices) return choices;
    }
  } catch (error) {
    draft.rollBack(mark);
    if (!(error instanceof BudgetSpent)) throw error;
    outcome = 'gave_up';
  }
  return { outcome, before, hostRequest: hostRequests[before.length]! };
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
        const [choice, mark] = [{ ranking, option, allocations, shortlist }, this.#draft.mark()];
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
