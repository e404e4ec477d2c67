import { labelIn, MAX_LABELS } from '../../support/labels.ts';
import { Refusal } from '../ledger/refusal.ts';

export type Labels = Readonly<Record<string, string>>;
/** Null removes a label. Keys that are not named stay. */
export type LabelChanges = Readonly<Record<string, string | null>>;

export const NO_LABELS: Labels = Object.freeze({});

/** `owner` names what has the labels, for the refusal. */
export function changeLabels(labels: Labels, changes: LabelChanges, owner: string): Labels {
  const kept = Object.entries({ ...labels, ...changes }).filter(
    (entry): entry is [string, string] => entry[1] !== null,
  );
  if (kept.length > MAX_LABELS) {
    throw new Refusal(400, `${owner} would have ${kept.length} labels, and the limit is ${MAX_LABELS}.`);
  }
  return Object.fromEntries(kept);
}

export function sameLabels(a: Labels, b: Labels): boolean {
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => a[key] === labelIn(b, key));
}
