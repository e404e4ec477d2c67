// Pairs of strict rules that no consumer could keep both of. Only what is plain from the rules' own words is found.
import { entryOf } from '../../support/collections.ts';
import type { Selector, Term } from '../labels/selector.ts';
import type { Rule } from './policy.ts';

/** A host may have several of these at once. */
const MANY_VALUED = ['@trait', '@aggregate'];
/** Pairs grow with the square of a policy. Past this the rest are taken on trust: a placement still says which rule stops it. */
const MAX_COMPARISONS = 5_000_000;
const COMPARISONS_BETWEEN_PAUSES = 10_000;

export interface Contradiction {
  readonly earlier: Rule;
  readonly later: Rule;
  readonly why: string;
}

export function* findContradiction(rules: readonly Rule[]): Generator<void, Contradiction | undefined> {
  const strict = rules.filter((rule) => rule.strict);
  const comparer = new Comparer();
  for (const [position, later] of strict.entries()) {
    for (const earlier of strict.slice(0, position)) {
      const why = (yield* comparer.contradiction(earlier, later)) ?? (yield* comparer.contradiction(later, earlier));
      if (why) return { earlier, later, why };
      if (comparer.comparisons > MAX_COMPARISONS) return undefined;
    }
  }
  return undefined;
}

interface Values {
  readonly texts: ReadonlySet<string>;
  readonly hasWildcard: boolean;
}

class Comparer {
  comparisons = 0;
  #nextPause = 0;
  readonly #values = new Map<Term['patterns'], Values>();

  *contradiction(a: Rule, b: Rule): Generator<void, string | undefined> {
    if (this.#pauseIsDue()) yield;
    if (a.kind === 'together' && b.kind === 'apart' && b.maxPerPlace === 1) {
      const sameGroups =
        (this.#implies(a.members, b.members) && isWithin(a.per, b.per)) ||
        (this.#implies(b.members, a.members) && isWithin(b.per, a.per));
      const samePlace = a.across === undefined || a.across === b.across;
      return sameGroups && samePlace ? 'the same consumers must be both together and apart' : undefined;
    }
    if (a.kind !== 'locate' || b.kind !== 'locate' || !this.#implies(a.members, b.members)) return undefined;
    for (const first of a.tiers) {
      if (b.tiers.some((second) => !this.#excludes(first.hosts, second.hosts))) return undefined;
      if (this.#pauseIsDue()) yield;
    }
    return 'they send the same consumers to hosts that have nothing in common';
  }

  #pauseIsDue(): boolean {
    if (++this.comparisons < this.#nextPause) return false;
    this.#nextPause = this.comparisons + COMPARISONS_BETWEEN_PAUSES;
    return true;
  }

  /** Whether whatever the first selector picks, the second picks too. */
  #implies(narrow: Selector, wide: Selector): boolean {
    this.comparisons += narrow.length * wide.length;
    return wide.every((needed) => narrow.some((term) => term.key === needed.key && this.#termImplies(term, needed)));
  }

  #termImplies(term: Term, needed: Term): boolean {
    if (term.negated !== needed.negated) return false;
    const [fewer, more] = (term.negated ? [needed, term] : [term, needed]).map((each) => this.#valuesOf(each));
    return !more || (fewer !== undefined && !this.#any(fewer, (value) => !more.texts.has(value)));
  }

  /** Whether no host could be picked by both. */
  #excludes(first: Selector, second: Selector): boolean {
    this.comparisons += first.length * second.length;
    return first.some((a) =>
      second.some((b) => a.key === b.key && (this.#termExcludes(a, b) || this.#termExcludes(b, a))),
    );
  }

  #termExcludes(a: Term, b: Term): boolean {
    if (a.negated) return false;
    if (b.negated) return this.#termImplies(a, { ...b, negated: false });
    const [ours, theirs] = [this.#valuesOf(a), this.#valuesOf(b)];
    if (!ours || !theirs || MANY_VALUED.includes(a.key)) return false;
    return !ours.hasWildcard && !theirs.hasWildcard && !this.#any(ours, (value) => theirs.texts.has(value));
  }

  #any({ texts }: Values, test: (value: string) => boolean): boolean {
    this.comparisons += texts.size;
    for (const value of texts) if (test(value)) return true;
    return false;
  }

  #valuesOf({ patterns }: Term): Values | undefined {
    if (!patterns) return undefined;
    return entryOf(this.#values, patterns, () => {
      const texts = patterns.map((pieces) => pieces.join('*'));
      return { texts: new Set(texts), hasWildcard: texts.some((text) => text.includes('*')) };
    });
  }
}

/** Whether each group by the first label lies inside one group by the second. */
function isWithin(per: string | undefined, otherPer: string | undefined): boolean {
  return otherPer === undefined || per === otherPer;
}
