// Most providers have the same classes, traits, aggregates and labels as many others. One copy of each saves memory,
// and keeps what a search compares in the processor's cache.
import type { Labels } from '../../../core/labels/labels.ts';
import { entryOf } from '../../../support/collections.ts';
import { interned } from '../../../support/text.ts';

/** A table that reaches this size starts again, which costs only some sharing. */
const MAX_ENTRIES = 20_000;

const sets = new Map<string, ReadonlySet<string>>();
const labelSets = new Map<string, Labels>();

export function internSet(items: readonly string[]): ReadonlySet<string> {
  if (sets.size >= MAX_ENTRIES) sets.clear();
  return entryOf(sets, items.join(), () => new Set(items.map(interned)));
}

export function internLabels(labels: Labels): Labels {
  if (labelSets.size >= MAX_ENTRIES) labelSets.clear();
  return entryOf(labelSets, JSON.stringify(labels), () => labels);
}
