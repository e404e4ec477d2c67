// A series is an amount that changes over time. It is stored in segments of a bounded size, so that adding to it rewrites
// little, and so that a report can take most segments by their summaries.
import { chunksOf } from '../../support/collections.ts';

/** The end of what has not ended. */
export const FOREVER = Number.MAX_SAFE_INTEGER;

/** So many fit in a row that PostgreSQL neither compresses nor moves out of line. */
const CHANGES_A_SEGMENT = 128;

export interface Span {
  readonly firstMs: number;
  readonly endedMs: number;
}

/** Outside its segments a series is zero. */
export interface Segment extends Span {
  /** In turns, the time since the last change and the size of the next. */
  readonly changes: readonly number[];
}

/** `unitMs` and `peak` are of the time up to `lastMs`. */
export interface Summary {
  readonly lastMs: number;
  readonly lastAmount: number;
  readonly unitMs: number;
  readonly peak: number;
}

export interface Change {
  readonly atMs: number;
  by: number;
}

/** Changes at one moment are one change, so an amount that lasted no time is no peak. */
export function addChange(changes: Change[], atMs: number, by: number): void {
  const last = changes.at(-1);
  if (last?.atMs === atMs) last.by += by;
  else changes.push({ atMs, by });
}

/** Visits what a segment adds to a period: its amount at the start, each change, and the drop to zero at the end. */
export function visitChanges(
  { firstMs, endedMs, changes }: Segment,
  fromMs: number,
  toMs: number,
  visit: (atMs: number, by: number) => void,
): void {
  const endMs = Math.min(endedMs, toMs);
  if (endMs <= fromMs) return;
  let amount = 0;
  for (let index = 0, atMs = firstMs; index < changes.length; index += 2) {
    atMs += changes[index]!;
    if (atMs >= endMs) break;
    amount += changes[index + 1]!;
    visit(Math.max(atMs, fromMs), changes[index + 1]!);
  }
  if (amount !== 0 && endMs < FOREVER) visit(endMs, -amount);
}

/** The segments that take the place of a series' last one. No change may be earlier than what that one holds. */
export function extended(last: Segment | undefined, added: readonly Change[]): Segment[] {
  const all: Change[] = last ? [{ atMs: last.firstMs, by: 0 }] : [];
  if (last) visitChanges(last, last.firstMs, FOREVER, (atMs, by) => addChange(all, atMs, by));
  for (const { atMs, by } of added) addChange(all, atMs, by);
  // A stored segment is known by its start, so that stays even if nothing changes there any more.
  const changes = all.filter(({ by }, index) => by !== 0 || (last && index === 0));
  const isOver = changes.reduce((amount, { by }) => amount + by, 0) === 0;
  const endedMs = isOver ? (changes.at(-1)?.atMs ?? 0) : FOREVER;
  if (isOver && changes.length > 1) changes.pop();

  const chunks = [...chunksOf(changes, CHANGES_A_SEGMENT)];
  let amount = 0;
  return chunks.map((chunk, index) => {
    const firstMs = chunk[0]!.atMs;
    const numbers: number[] = [];
    let previousMs = firstMs;
    for (const { atMs, by } of chunk) {
      amount += by;
      numbers.push(atMs - previousMs, numbers.length === 0 ? amount : by);
      previousMs = atMs;
    }
    return { firstMs, endedMs: chunks[index + 1]?.[0]?.atMs ?? endedMs, changes: numbers };
  });
}

export function summaryOf({ firstMs, changes }: Segment): Summary {
  let [lastMs, lastAmount, unitMs, peak] = [firstMs, 0, 0, 0];
  for (let index = 0; index < changes.length; index += 2) {
    lastMs += changes[index]!;
    unitMs += Math.max(0, lastAmount) * changes[index]!;
    peak = Math.max(peak, lastAmount);
    lastAmount += changes[index + 1]!;
  }
  return { lastMs, lastAmount, unitMs, peak };
}
