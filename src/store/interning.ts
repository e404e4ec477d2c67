// Most providers have the same classes, traits and aggregates as many others. One copy of each saves memory,
// and keeps what a search compares in the processor's cache.
import { entryOf } from '../model/collections.ts';

/** A table that reaches this size starts again, which costs only some sharing. */
const MAX_ENTRIES = 20_000;

const names = new Map<string, string>();
const sets = new Map<string, ReadonlySet<string>>();

export function internName(name: string): string {
  if (names.size >= MAX_ENTRIES) names.clear();
  return entryOf(names, name, () => name);
}

export function internSet(items: readonly string[]): ReadonlySet<string> {
  if (sets.size >= MAX_ENTRIES) sets.clear();
  return entryOf(sets, items.join(), () => new Set(items.map(internName)));
}
