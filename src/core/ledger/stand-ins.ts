// A hold takes up room where a consumer is going, and a migration where it has been. Rules and scripts count either as
// that consumer, so each carries its labels, and two more that give its UUID and its type.
import { groupBy } from '../../support/collections.ts';
import { labelIn } from '../../support/labels.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import type { LabelChanges, Labels } from '../labels/labels.ts';
import type { Subject } from '../labels/selection.ts';
import type { Allocation, Consumer } from './consumer.ts';
import { isHold } from './holds.ts';
import { Refusal } from './refusal.ts';

const HELD_FOR_LABEL = 'berth/held-for';
const HELD_TYPE_LABEL = 'berth/held-type';
export const MIGRATION_LABEL = 'berth/migration-of';

type Labelled = Pick<Subject, 'type' | 'labels'>;

export function holdLabelsFor({ uuid, type, labels }: Subject): Labels {
  return { ...labels, [HELD_FOR_LABEL]: uuid, [HELD_TYPE_LABEL]: type ?? 'unknown' };
}

export function migrationLabelsFor({ uuid, type, labels }: Subject): Labels {
  return { ...labels, [MIGRATION_LABEL]: uuid, [HELD_TYPE_LABEL]: type ?? 'unknown' };
}

/** The labels that a hold or a migration has for its consumer. */
export function standInLabels(standIn: Labelled, consumer: Subject): Labels {
  return isHold(standIn) ? holdLabelsFor(consumer) : migrationLabelsFor(consumer);
}

/** The UUID of the consumer whose share this one took over. */
export function migrationOf({ labels }: Pick<Subject, 'labels'>): string | undefined {
  const text = labelIn(labels, MIGRATION_LABEL);
  return text && canonicalUuid(text);
}

/** One that was imported has no label, and is known only if Nova gave it a type. */
export function isMigration(consumer: Labelled): boolean {
  return consumer.type === 'MIGRATION' || migrationOf(consumer) !== undefined;
}

/** Who rules and scripts take a consumer for: itself, or the one whose hold or migration it is. */
export function standsFor(consumer: Subject): Subject {
  const uuid = isHold(consumer) ? labelIn(consumer.labels, HELD_FOR_LABEL) : migrationOf(consumer);
  if (uuid === undefined) return consumer;
  const {
    [HELD_FOR_LABEL]: _held,
    [MIGRATION_LABEL]: _moved,
    [HELD_TYPE_LABEL]: type = null,
    ...labels
  } = consumer.labels;
  return { uuid, projectId: consumer.projectId, type, labels };
}

/** Removing the label is allowed: it is how an admin says that a consumer which took over a share is no migration. */
export function checkNotReserved(labels: LabelChanges): void {
  if (typeof labels[MIGRATION_LABEL] !== 'string') return;
  throw new Refusal(400, `Only Berth sets the label ${MIGRATION_LABEL}. It can be removed.`);
}

/**
 * Which of the consumers that one write creates are migrations, and whose: those that get the whole share of one that
 * it empties. A share that goes back where it came from makes none.
 */
export function migrationsAmong(
  created: readonly Pick<Consumer, 'uuid' | 'allocations'>[],
  emptied: readonly (Subject & Pick<Consumer, 'allocations'>)[],
): Map<string, Subject> {
  const returning = new Set(emptied.map(migrationOf));
  // Of a migration without the label, nobody knows where the share came from, and it most likely goes back there.
  const givers = emptied.filter((each) => !isHold(each) && (migrationOf(each) !== undefined || !isMigration(each)));
  const byShare = groupBy(givers.toReversed(), ({ allocations }) => shareKey(allocations));
  const migrations = new Map<string, Subject>();
  for (const { uuid, allocations } of created) {
    const giver = byShare.get(shareKey(allocations))?.pop();
    if (giver && !returning.has(uuid)) migrations.set(uuid, standsFor(giver));
  }
  return migrations;
}

function shareKey(allocations: readonly Allocation[]): string {
  const parts = allocations.map(({ provider, resourceClass, amount }) => `${provider} ${resourceClass} ${amount}`);
  return parts.toSorted().join();
}
