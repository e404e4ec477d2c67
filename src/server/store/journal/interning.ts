// Most providers have the same classes, traits, aggregates and labels as many others. One copy of each saves memory,
// and keeps what a search compares in the processor's cache.
import type { Labels } from '../../../core/labels/labels.ts';
import { Memo } from '../../../support/memo.ts';
import { interned } from '../../../support/text.ts';

const MAX_ENTRIES = 20_000;

const sets = new Memo<ReadonlySet<string>>(MAX_ENTRIES);
const labelSets = new Memo<Labels>(MAX_ENTRIES);

export function internSet(items: readonly string[]): ReadonlySet<string> {
  return sets.get(items.join(), () => new Set(items.map(interned)));
}

export function internLabels(labels: Labels): Labels {
  return labelSets.get(JSON.stringify(labels), () => labels);
}
