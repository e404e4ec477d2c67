// How a finding is repaired and a repair undone, on locked rows.
import { applyClaims, applyTrim, verdictOf, type Claim, type ConsumerChange, type Ledger } from '../model/claims.ts';
import { allocationsOf, recordOf, type Consumer, type ConsumerRecord, type Holdings } from '../model/consumer.ts';
import { Refusal } from '../model/refusal.ts';
import type { Finding, Outcome, Report } from './findings.ts';

const CAP_FLOOR = 50;
const CAP_SHARE = 0.05;

/** What a repair removed, and whose it was. It is stored. */
export interface UndoRecord extends ConsumerRecord {
  readonly created_at: string;
  readonly placement?: Consumer['placement'];
}

export interface Result {
  readonly outcome: Outcome;
  readonly reason?: string;
  readonly undo?: UndoRecord;
  readonly changes?: readonly ConsumerChange[];
}

export function checkRepairable(report: Report, deletions: number, maxDeletions: number | undefined): void {
  const stop = (reason: string): Refusal => new Refusal(409, `Nothing was repaired. ${reason}`, 'berth.repair_stopped');
  if (report.incomplete.length > 0) throw stop(`The view of owners was incomplete: ${report.incomplete.join(' ')}`);
  const cap = maxDeletions ?? Math.max(CAP_FLOOR, Math.floor(report.counts.consumers * CAP_SHARE));
  if (deletions <= cap) return;
  throw stop(
    `It would make ${deletions} deletions among ${report.counts.consumers} consumers, and the cap is ${cap}. ` +
      `Check the owners. If they are right, repair with --max-deletions ${deletions}.`,
  );
}

/** `stored` is the consumer as it is now, and `revision` is what the audit read. */
export function remove(
  ledger: Ledger,
  finding: Finding,
  revision: number | null,
  stored: { revision: number; createdAt: Date } | undefined,
): Result {
  const consumer = ledger.consumers.get(finding.consumer!);
  if (!consumer || !stored) return { outcome: 'skipped', reason: 'It was released after the audit read it.' };
  if (stored.revision !== revision) return { outcome: 'skipped', reason: 'It changed after the audit read it.' };
  const before = recordOf(consumer);
  const providers = Object.keys(finding.action === 'delete' ? before.allocations : finding.allocations!);
  const removed: Holdings = Object.fromEntries(
    Object.entries(before.allocations).filter(([uuid]) => providers.includes(uuid)),
  );
  const undo = {
    ...before,
    allocations: removed,
    created_at: stored.createdAt.toISOString(),
    placement: consumer.placement,
  };
  return { outcome: 'repaired', undo, changes: applyTrim(ledger, consumer, providers) };
}

/** Goes through the checks of an ordinary claim, so an undo cannot overfill a provider. */
export function restore(ledger: Ledger, finding: Finding, undo: UndoRecord): Result {
  const uuid = finding.consumer!;
  const current = ledger.consumers.get(uuid);
  const failed = (reason: string): Result => ({ outcome: 'not_restored', reason });
  if (finding.action === 'delete' && current) return failed('A consumer with this UUID exists again.');
  if (finding.action === 'trim' && !current) return failed('The consumer has been released since.');
  if (current?.allocations.some(({ provider }) => provider in undo.allocations))
    return failed('It holds a share there again.');

  const identity = current ?? {
    uuid,
    projectId: undo.project_id,
    userId: undo.user_id,
    type: undo.consumer_type,
    labels: undo.labels,
  };
  const claim: Claim = {
    ...identity,
    // It fits only a consumer that is as the repair left it.
    placement: !current || current.generation === undo.generation + 1 ? undo.placement : null,
    allocations: [...(current?.allocations ?? []), ...allocationsOf(undo.allocations)],
    expectedGeneration: undefined,
    firstGeneration: undo.generation,
  };
  const verdict = verdictOf(() => applyClaims(ledger, [claim]));
  return verdict instanceof Refusal
    ? failed(`It no longer fits. ${verdict.message}`)
    : { outcome: 'restored', changes: verdict };
}
