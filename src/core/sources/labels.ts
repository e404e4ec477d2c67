// Labels that a source and people both write. A person's always stands, whether it came first or changed the source's.
import { labelIn, MAX_LABELS } from '../../support/labels.ts';
import { sameLabels, type LabelChanges, type Labels } from '../labels/labels.ts';

export interface MergedLabels {
  readonly labels: Labels;
  /** Those of them that are the source's. */
  readonly own: Labels;
  /** What the source gave and did not get, in words. */
  readonly notes: readonly string[];
}

/** `last` is what `own` was after the source's last change. */
export function mergeLabels(current: Labels, last: Labels, given: Labels): MergedLabels {
  if (sameLabels(current, given) && sameLabels(last, given)) return { labels: current, own: last, notes: [] };
  const people = peoplesLabels(current, last);
  const own: [string, string][] = [];
  const notes: string[] = [];
  const room = MAX_LABELS - Object.keys(people).length;
  for (const [key, value] of Object.entries(given)) {
    const theirs = labelIn(people, key);
    if (theirs === undefined && own.length < room) own.push([key, value]);
    else if (theirs === undefined) notes.push(`the label ${key} is skipped, since ${MAX_LABELS} is the limit`);
    else if (theirs !== value) notes.push(`the label ${key} stays as it was set in Berth`);
  }
  return { labels: { ...people, ...Object.fromEntries(own) }, own: Object.fromEntries(own), notes };
}

export function peoplesLabels(current: Labels, last: Labels): Labels {
  return Object.fromEntries(Object.entries(current).filter(([key, value]) => labelIn(last, key) !== value));
}

/** A label that a person sets is theirs from then on, even if the source had given the same value. */
export function withoutTyped<Mark extends { readonly labels: Labels }>(
  mark: Mark | null | undefined,
  typed: LabelChanges,
): Mark | null | undefined {
  const kept = Object.entries(mark?.labels ?? {}).filter(([key]) => !Object.hasOwn(typed, key));
  return mark && kept.length < Object.keys(mark.labels).length ? { ...mark, labels: Object.fromEntries(kept) } : mark;
}
