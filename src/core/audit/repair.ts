// How a finding is repaired, on locked rows, and what is kept so that it can be undone.
import { applyTrim, type ConsumerChange, type Ledger } from '../ledger/claims.ts';
import {
  holdingsOf,
  recordOf,
  type Allocation,
  type Consumer,
  type ConsumerRecord,
  type Holdings,
} from '../ledger/consumer.ts';
import type { Finding, Outcome } from './findings.ts';

/** What a repair took away, and whose it was. It is stored. */
export interface UndoRecord extends ConsumerRecord {
  readonly created_at: string;
  readonly placement?: Consumer['placement'];
  readonly source?: Consumer['source'];
  /** How much of each of those inventories was in use just before. Older records lack it. */
  readonly used_before?: Holdings;
}

export interface Result {
  readonly outcome: Outcome;
  readonly reason?: string;
  /** Absent for a consumer that a mend created. */
  readonly undo?: UndoRecord;
  readonly changes?: readonly ConsumerChange[];
}

/** What the store adds to a consumer. */
export interface Stamps {
  readonly revision: number;
  readonly createdAt: Date;
  readonly updatedAt: Date;
}

/** `stored` is the consumer as it is now, and `revision` is what the audit read. */
export function remove(ledger: Ledger, finding: Finding, revision: number | null, stored: Stamps | undefined): Result {
  const consumer = ledger.consumers.get(finding.consumer!);
  if (!consumer || !stored) return { outcome: 'skipped', reason: 'It was released after the audit read it.' };
  if (stored.revision !== revision) return { outcome: 'skipped', reason: 'It changed after the audit read it.' };
  const removed = consumer.allocations.filter(
    ({ provider }) => finding.action === 'delete' || provider in (finding.allocations ?? {}),
  );
  const undo = undoRecordOf(ledger, { ...stored, ...consumer }, removed);
  return { outcome: 'repaired', undo, changes: applyTrim(ledger, consumer, Object.keys(undo.allocations)) };
}

/** Call it before the change, while the counters still include what is taken. */
export function undoRecordOf(ledger: Ledger, consumer: Consumer & Stamps, taken: readonly Allocation[]): UndoRecord {
  const usedBy = ({ provider, resourceClass }: Allocation): number =>
    ledger.providers.get(provider)?.inventories.get(resourceClass)?.used ?? 0;
  return {
    ...recordOf(consumer),
    allocations: holdingsOf(taken),
    created_at: consumer.createdAt.toISOString(),
    placement: consumer.placement,
    source: consumer.source ?? undefined,
    used_before: holdingsOf(taken.map((each) => ({ ...each, amount: usedBy(each) }))),
  };
}
