// What a change of labels or of state makes of a host or a consumer, and how many may change at once.
import type { HostState, Labelling } from '../../api/schemas.ts';
import { isHold } from '../ledger/holds.ts';
import { Refusal } from '../ledger/refusal.ts';
import { checkNotReserved, MIGRATION_LABEL, standInLabels, standsFor } from '../ledger/stand-ins.ts';
import type { Criteria } from './criteria.ts';
import { changeLabels, NO_LABELS, type LabelChanges, type Labels } from './labels.ts';
import type { Subject } from './selection.ts';
import type { Selectable, Selector } from './selector.ts';

/** Claims on what is being changed wait for the whole change, so it must stay short. */
const MAX_AT_ONCE = 20_000;
const MAX_LABEL_CHARACTERS = 32_000_000;
const TOO_MANY = 'berth.too_many';

export interface BulkChange {
  readonly criteria: Criteria;
  readonly labels: LabelChanges;
  readonly dryRun: boolean;
}

export type BulkOutcome = Omit<Labelling, 'dry_run'>;

/** A hold or a migration keeps the labels that make it one, and they do not count towards the limit. */
export function consumerLabelsAfter(consumer: Subject, changes: LabelChanges): Labels {
  checkNotReserved(changes);
  const principal = standsFor(consumer);
  const marks = principal === consumer ? NO_LABELS : standInLabels(consumer, { ...principal, labels: NO_LABELS });
  const withoutMarks = Object.fromEntries(Object.keys(marks).map((key) => [key, null]));
  const labels = changeLabels(consumer.labels, { ...changes, ...withoutMarks }, `Consumer ${consumer.uuid}`);
  const isNoMigration = !isHold(consumer) && changes[MIGRATION_LABEL] === null;
  return isNoMigration ? labels : { ...labels, ...marks };
}

/**
 * Cordoning a room and then uncordoning it must not bring its dead hosts back into service. So a host that is down or
 * provisioning keeps its state, unless the selector asks for that very state.
 */
export function bulkReaches(current: HostState, selector: Selector): boolean {
  if (current === 'active' || current === 'cordoned') return true;
  return selector.some(
    ({ key, negated, patterns = [] }) =>
      key === '@state' && !negated && patterns.some((pieces) => pieces.length === 1 && pieces[0] === current),
  );
}

export function checkCount(kind: Selectable, count: number): void {
  if (count <= MAX_AT_ONCE) return;
  throw new Refusal(
    400,
    `The selector picks ${count} ${kind}, and at most ${MAX_AT_ONCE} can be changed at once. Narrow it.`,
    TOO_MANY,
  );
}

/** The journal keeps every label of each, as it was and as it becomes. */
export function checkSize(changes: readonly Readonly<Record<'before' | 'after', { readonly labels: Labels }>>[]): void {
  let characters = 0;
  for (const { before, after } of changes) {
    characters += JSON.stringify([before.labels, after.labels]).length;
    if (characters <= MAX_LABEL_CHARACTERS) continue;
    throw new Refusal(
      400,
      `The labels of these ${changes.length}, before and after, come to more than ${MAX_LABEL_CHARACTERS} characters. Narrow the selector.`,
      TOO_MANY,
    );
  }
}
