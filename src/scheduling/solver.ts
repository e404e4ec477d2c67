// Finds hosts for several consumers at once: the best for each in turn, and backtracking only if that fails.
import { Budget, BudgetSpent } from '../candidates/budget.ts';
import type { Allocation } from '../model/consumer.ts';
import type { Board } from './board.ts';
import { learnTiers } from './bonds.ts';
import { isHopeless } from './counting.ts';
import type { Growth } from './growth.ts';
import { LEVEL, Ranking, RANKING_STEPS, type Option } from './ranking.ts';
import { kindOf, residentFor, type Wish } from './wish.ts';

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
  readonly wish: Wish;
}

export interface SolverSettings {
  readonly shortlistSize: number;
  readonly backtrackingSteps: number;
  readonly growth?: Growth | undefined;
}

export function put(board: Board, { ranking, option, allocations }: Choice): void {
  if (option.level === LEVEL.new) board.putHost(option.host.providers);
  board.add(residentFor(ranking.wish, allocations));
}

export function firstPassBudget(board: Board, wishes: readonly Wish[]): Budget {
  const parts = wishes.reduce((sum, { request }) => sum + request.groups.length, 0);
  return new Budget(BACKTRACKING_STEPS + parts * (RANKING_STEPS + STEPS_PER_LOOK * board.table.hosts.length));
}

/** Leaves the choices on the board if it finds them all, and otherwise leaves the board as it was. */
export function* solve(
  board: Board,
  wishes: readonly Wish[],
  settings: SolverSettings,
): Generator<void, Choice[] | Stuck> {
  const mark = board.mark();
  const before: Choice[] = [];
  let outcome: Stuck['outcome'] = 'impossible';
  try {
    const budget = firstPassBudget(board, wishes);
    for (const wish of wishes) {
      yield* learnTiers(board, wish.subject);
      const ranking = new Ranking(board, wish, budget, settings.growth);
      const shortlist = yield* ranking.best(settings.shortlistSize);
      const [option] = shortlist;
      if (!option) break;
      const choice = { ranking, option, shortlist, allocations: (yield* ranking.waysOn(option.host)())! };
      put(board, choice);
      before.push(choice);
    }
    if (before.length === wishes.length) return before;
    board.rollBack(mark);
    const stuck = wishes[before.length]!;
    if (before.length === 0 || (yield* new Ranking(board, stuck, budget, settings.growth).best(1)).length === 0) {
      return { outcome, before: [], wish: stuck };
    }
    if (settings.growth || !(yield* isHopeless(board, wishes, new Budget(settings.backtrackingSteps)))) {
      const choices = yield* new Backtracker(board, wishes, settings).from(0);
      if (choices) return choices;
    }
  } catch (error) {
    board.rollBack(mark);
    if (!(error instanceof BudgetSpent)) throw error;
    outcome = 'gave_up';
  }
  return { outcome, before, wish: wishes[before.length]! };
}

class Backtracker {
  readonly #board: Board;
  readonly #wishes: readonly Wish[];
  readonly #settings: SolverSettings;
  readonly #budget: Budget;
  readonly #kinds: readonly number[];
  /** Choices that led nowhere. With the same choices above, they would for any later consumer of that kind too. */
  readonly #deadEnds = new Set<string>();

  constructor(board: Board, wishes: readonly Wish[], settings: SolverSettings) {
    this.#board = board;
    this.#wishes = wishes;
    this.#settings = settings;
    this.#budget = new Budget(settings.backtrackingSteps);
    const kinds = wishes.map((wish) => kindOf(board.policy, wish));
    this.#kinds = kinds.map((kind) => kinds.indexOf(kind));
  }

  *from(depth: number): Generator<void, Choice[] | undefined> {
    const wish = this.#wishes[depth];
    if (!wish) return [];
    const ranking = new Ranking(this.#board, wish, this.#budget, this.#settings.growth);
    const options = yield* ranking.best(Infinity);
    const shortlist = options.slice(0, this.#settings.shortlistSize);
    const tried: string[] = [];
    for (const option of options) {
      const nextWay = ranking.waysOn(option.host);
      for (let allocations; (allocations = yield* nextWay());) {
        const key = `${this.#kinds[depth]} ${JSON.stringify(allocations)}`;
        this.#budget.spend(RANKING_STEPS >> 4);
        if (this.#deadEnds.has(key)) continue;
        const [choice, mark] = [{ ranking, option, allocations, shortlist }, this.#board.mark()];
        put(this.#board, choice);
        const rest = yield* this.from(depth + 1);
        if (rest) return [choice, ...rest];
        this.#board.rollBack(mark);
        this.#deadEnds.add(key);
        tried.push(key);
      }
    }
    for (const key of tried) this.#deadEnds.delete(key);
    return undefined;
  }
}
