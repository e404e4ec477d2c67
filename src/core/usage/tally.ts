// Sums segments into the unit-milliseconds and the peak of each step of a period.
import { addTo } from '../../support/collections.ts';
import { type Segment, type Span, type Summary, visitChanges } from './segments.ts';

/** The part of a segment that counts, and whether it is added or taken away. */
export interface Piece extends Span {
  readonly segment: Segment;
  readonly sign: 1 | -1;
}

export class Tally {
  readonly unitMs: number[];
  readonly peaks: number[];
  readonly #bounds: readonly number[];
  #pieces: Piece[] = [];
  #settleAt = 2;
  #settledMs: number;

  /** `bounds` are the starts of the steps, and then the end of the last. */
  constructor(bounds: readonly number[]) {
    this.#bounds = bounds;
    this.#settledMs = bounds[0]!;
    this.unitMs = bounds.slice(1).map(() => 0);
    this.peaks = [...this.unitMs];
  }

  /** For a segment that lies within one step, and overlaps no other of this tally. */
  addWhole({ firstMs, endedMs, lastMs, lastAmount, unitMs, peak }: Span & Summary): void {
    this.#count(this.#stepAt(firstMs), unitMs, peak);
    this.#hold(lastAmount, lastMs, endedMs);
  }

  /** Segments must come in the order of their starts. Only those that later ones may overlap stay in memory. */
  *add(piece: Piece): Generator<void, void> {
    if (this.#pieces.length >= this.#settleAt) yield* this.#settle(piece.segment.firstMs);
    this.#pieces.push(piece);
  }

  finish(): Generator<void, void> {
    return this.#settle(this.#bounds.at(-1)!);
  }

  *#settle(untilMs: number): Generator<void, void> {
    const changes = new Map<number, number>();
    for (const { segment, firstMs, endedMs, sign } of this.#pieces) {
      const [fromMs, toMs] = [Math.max(firstMs, this.#settledMs), Math.min(endedMs, untilMs)];
      visitChanges(segment, fromMs, toMs, (atMs, by) => addTo(changes, atMs, sign * by));
      yield;
    }
    let [amount, sinceMs] = [0, 0];
    for (const atMs of Float64Array.from(changes.keys()).toSorted()) {
      this.#hold(amount, sinceMs, atMs);
      amount += changes.get(atMs)!;
      sinceMs = atMs;
    }
    this.#settledMs = Math.max(this.#settledMs, untilMs);
    this.#pieces = this.#pieces.filter(({ endedMs }) => endedMs > untilMs);
    this.#settleAt = 2 * this.#pieces.length + 2;
  }

  /** An amount is below zero only between an edit by SQL and the audit that finds it. */
  #hold(amount: number, fromMs: number, toMs: number): void {
    if (amount <= 0) return;
    for (let step = this.#stepAt(fromMs), atMs = fromMs; atMs < toMs; step++) {
      const endMs = Math.min(toMs, this.#bounds[step + 1]!);
      this.#count(step, amount * (endMs - atMs), amount);
      atMs = endMs;
    }
  }

  #count(step: number, unitMs: number, peak: number): void {
    this.unitMs[step]! += unitMs;
    this.peaks[step] = Math.max(this.peaks[step]!, peak);
  }

  #stepAt(atMs: number): number {
    let [low, high] = [0, this.unitMs.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#bounds[middle]! <= atMs) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
