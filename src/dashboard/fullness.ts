// How full an inventory or a host is.
import type { Figures } from '../api/schemas.ts';

export type Level = 'room' | 'full' | 'over';

export interface Fullness {
  readonly resourceClass: string;
  readonly share: number;
  readonly level: Level;
}

export const LEVEL_WORDS: Readonly<Record<Level, string>> = { room: 'Has room', full: 'Full', over: 'Over capacity' };
const LEVEL_RANKS: Readonly<Record<Level, number>> = { room: 0, full: 1, over: 2 };

export function shareOf({ used, capacity }: Figures): number {
  return used === 0 ? 0 : used / capacity;
}

/** `free` is summed by inventory, so this also sees one child that is over while its siblings have room. */
export function levelOf({ used, capacity, free }: Figures): Level {
  if (used + free > capacity) return 'over';
  return free === 0 && used > 0 ? 'full' : 'room';
}

function fullestFirst(a: Fullness, b: Fullness): number {
  return LEVEL_RANKS[b.level] - LEVEL_RANKS[a.level] || b.share - a.share;
}

/** Of one class if it is given, else of the fullest. Undefined if there is no such inventory. */
export function fullnessOf(resources: Readonly<Record<string, Figures>>, only?: string): Fullness | undefined {
  return Object.entries(resources)
    .filter(([name]) => !only || name === only)
    .map(([resourceClass, figures]) => ({ resourceClass, share: shareOf(figures), level: levelOf(figures) }))
    .toSorted(fullestFirst)[0];
}
