import { Refusal } from '../ledger/refusal.ts';

/** A step is one provider tried for one slot. */
export const MAX_STEPS = 5_000_000;
const MAX_CANDIDATES = 100_000;
/** Candidates times slots: bounds the size of an answer whose candidates are large. */
const MAX_PICKS = 1_000_000;
const STEPS_BETWEEN_PAUSES = 5_000;
const CODE = 'berth.search_too_large';

export class BudgetSpent extends Refusal {
  constructor(maxSteps: number) {
    super(
      400,
      `The search was stopped after ${maxSteps} steps. Add a limit or lower it, or narrow the request with in_tree, member_of or required.`,
      CODE,
    );
  }
}

/** Counts a search's work, ends it past the bound, and says when to let other requests run. */
export class Budget {
  readonly #maxSteps: number;
  #steps = 0;
  #nextPause = STEPS_BETWEEN_PAUSES;

  constructor(maxSteps: number = MAX_STEPS) {
    this.#maxSteps = maxSteps;
  }

  /** For the same search, made several times over. */
  times(count: number): Budget {
    return new Budget(count * this.#maxSteps);
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > this.#maxSteps) throw new BudgetSpent(this.#maxSteps);
  }

  /** For work that takes time, but is no part of the search and so must not end it. */
  hastenPause(steps: number): void {
    this.#nextPause -= steps;
  }

  pauseIsDue(): boolean {
    if (this.#steps < this.#nextPause) return false;
    this.#nextPause = this.#steps + STEPS_BETWEEN_PAUSES;
    return true;
  }
}

export function mostCandidates(slotCount: number): number {
  return Math.min(MAX_CANDIDATES, Math.floor(MAX_PICKS / slotCount));
}

export function tooManyCandidates(most: number): Refusal {
  return new Refusal(
    400,
    `More than ${most} candidates match. Add a limit of at most ${most}, such as limit=1000.`,
    CODE,
  );
}
