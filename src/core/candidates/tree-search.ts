import { hasAny } from '../fleet/filters.ts';
import { isWithin, type TreeProvider } from '../fleet/tree.ts';
import { fits } from '../ledger/inventory.ts';
import type { Budget } from './budget.ts';
import type { Options } from './options.ts';
import type { CandidateRequest } from './request.ts';
import type { Slot } from './slots.ts';

/** The provider chosen for each slot, by the slot's index. */
export type Candidate = readonly TreeProvider[];

/** Gives one tree's candidates, one a call. */
export interface TreeSearch {
  /** Most hosts have one way to hold a request, and a search need not keep them for a second look. */
  readonly hasChoices: boolean;
  next(): Candidate | 'pause' | 'done';
}

/** For a tree that is known to have just this one. */
export class SoleCandidate implements TreeSearch {
  readonly hasChoices = false;
  #left: Candidate | 'done';

  constructor(candidate: Candidate) {
    this.#left = candidate;
  }

  next(): Candidate | 'done' {
    const left = this.#left;
    this.#left = 'done';
    return left;
  }
}

/** Backtracks over one anchor's options, and stops at each candidate so that trees can take turns. */
export class BacktrackingSearch implements TreeSearch {
  readonly #request: CandidateRequest;
  readonly #options: Options;
  readonly #budget: Budget;
  /** The slots in the order that they are filled. */
  readonly #order: readonly Slot[];
  readonly #picks: (TreeProvider | undefined)[];
  /** At each depth, how many of its options have been tried. */
  readonly #tried: number[];
  /** Picks that led nowhere. With the same picks above, they would for any later slot of that kind too. */
  readonly #deadEnds: { depth: number; kind: number; provider: TreeProvider }[] = [];
  /** The picks above this depth have been part of a candidate. */
  #fruitfulDepth = 0;
  #depth = 0;

  constructor(request: CandidateRequest, slots: readonly Slot[], options: Options, budget: Budget) {
    this.#request = request;
    this.#options = options;
    this.#budget = budget;
    // Slots with few options go first, so that a dead end shows early. The unsuffixed ones stay together.
    const rank = (slot: Slot): number => (slot.suffixed ? options[slot.index]!.length : 0);
    this.#order = slots.at(-2)?.suffixed ? slots.toSorted((a, b) => rank(a) - rank(b)) : slots;
    this.#picks = slots.map(() => undefined);
    this.#tried = slots.map(() => 0);
  }

  get hasChoices(): boolean {
    return this.#options.some(({ length }) => length > 1);
  }

  next(): Candidate | 'pause' | 'done' {
    while (this.#depth >= 0) {
      if (this.#budget.pauseIsDue()) return 'pause';
      if (!this.#advance()) {
        this.#tried[this.#depth--] = 0;
        while ((this.#deadEnds.at(-1)?.depth ?? -1) > this.#depth) this.#deadEnds.pop();
      } else if (this.#depth < this.#order.length - 1) {
        this.#depth++;
      } else {
        this.#fruitfulDepth = this.#order.length;
        return this.#picks.slice() as TreeProvider[];
      }
    }
    return 'done';
  }

  /** Moves the current slot on to its next acceptable provider, if it has one. */
  #advance(): boolean {
    const depth = this.#depth;
    const slot = this.#order[depth]!;
    const previous = this.#picks[slot.index];
    if (previous && this.#fruitfulDepth <= depth) this.#deadEnds.push({ depth, kind: slot.kind, provider: previous });
    this.#fruitfulDepth = Math.min(this.#fruitfulDepth, depth);

    const options = this.#options[slot.index]!;
    for (let position = this.#tried[depth]!; position < options.length; position++) {
      const provider = options[position]!;
      this.#budget.spend(1 + ((depth + this.#deadEnds.length) >> 4));
      this.#picks[slot.index] = provider;
      if (!this.#accepts(slot, provider)) continue;
      this.#tried[depth] = position + 1;
      return true;
    }
    this.#picks[slot.index] = undefined;
    return false;
  }

  #accepts(slot: Slot, provider: TreeProvider): boolean {
    for (const deadEnd of this.#deadEnds) if (deadEnd.provider === provider && deadEnd.kind === slot.kind) return false;
    if (!this.#agreesWithEarlierPicks(slot, provider)) return false;
    for (const members of slot.subtrees) if (!this.#canShareSubtree(members, provider)) return false;
    const completesSpread = !slot.suffixed && this.#order[this.#depth + 1]?.suffixed !== false;
    return !completesSpread || this.#spreadHasTraits(slot);
  }

  #agreesWithEarlierPicks(slot: Slot, provider: TreeProvider): boolean {
    const { isolate, oneProviderPerTree } = this.#request;
    let shared = false;
    for (let depth = 0; depth < this.#depth; depth++) {
      const earlier = this.#order[depth]!;
      const pick = this.#picks[earlier.index]!;
      if (pick === provider) {
        if (isolate && slot.suffixed && earlier.suffixed) return false;
        shared = true;
      } else if (oneProviderPerTree && pick.tree === provider.tree) return false;
    }
    if (!shared) return true;
    for (const { resourceClass } of slot.contested) {
      if (!fits(provider.inventories.get(resourceClass), this.#amountOn(provider, resourceClass))) return false;
    }
    return true;
  }

  #amountOn(provider: TreeProvider, resourceClass: string): number {
    let total = 0;
    for (const { index, contested } of this.#order) {
      if (this.#picks[index] !== provider) continue;
      for (const demand of contested) if (demand.resourceClass === resourceClass) total += demand.amount;
    }
    return total;
  }

  /** Whether some provider above all the members' picks is a member's pick, or could still become one. */
  #canShareSubtree(members: readonly number[], provider: TreeProvider): boolean {
    for (let top: TreeProvider | undefined = provider; top; top = top.parent) {
      this.#budget.spend(members.length >> 1);
      let [coversAll, available] = [true, false];
      for (const index of members) {
        const pick = this.#picks[index];
        coversAll &&= !pick || isWithin(pick, top);
        available ||= pick ? pick === top : this.#options[index]!.includes(top);
      }
      if (coversAll && available) return true;
    }
    return false;
  }

  /** The unsuffixed slots are the first ones, and their providers meet the required traits together. */
  #spreadHasTraits({ group, index: lastIndex }: Slot): boolean {
    return group.traits.required.every((anyOf) =>
      this.#picks.some((pick, index) => index <= lastIndex && hasAny(pick!.traits, anyOf)),
    );
  }
}
