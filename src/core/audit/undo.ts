// How a repair is undone, on locked rows. An undo records what was so, and is not a new claim: it passes over the unit
// rules, and over capacity as far as the inventory was past it before.
import { isDeepStrictEqual } from 'node:util';
import { applyClaims, applyRelease, verdictOf, type Claim, type Ledger } from '../ledger/claims.ts';
import { allocationsOf, holdingsOf, type Allocation, type Consumer } from '../ledger/consumer.ts';
import { allowsChange, capacityOf } from '../ledger/inventory.ts';
import { Refusal } from '../ledger/refusal.ts';
import { NO_ROOM, type Finding } from './findings.ts';
import type { Result, UndoRecord } from './repair.ts';

/** How full an undo may make an inventory that is past its capacity. */
export type Ceiling = (allocation: Allocation) => number;

/** Each inventory's use before the repair. For an older repair, only the audit's own finding tells it. */
export function usageBefore(findings: readonly Finding[], records: readonly (UndoRecord | null)[]): Ceiling {
  const recorded = records.flatMap((record) => allocationsOf(record?.used_before ?? {}));
  const found = findings.flatMap(({ kind, provider, resource_class: resourceClass, figures }) =>
    kind === 'over_capacity' && provider && resourceClass && figures?.used
      ? { provider, resourceClass, amount: figures.used }
      : [],
  );
  const keyOf = ({ provider, resourceClass }: Allocation): string => `${provider} ${resourceClass}`;
  // Each removal lowers the use that the next one records, so the largest is the one from before them all.
  const ascending = (recorded.length > 0 ? recorded : found).toSorted((a, b) => a.amount - b.amount);
  const largest = new Map(ascending.map((usage) => [keyOf(usage), usage.amount]));
  return (allocation) => largest.get(keyOf(allocation)) ?? 0;
}

export function restore(ledger: Ledger, finding: Finding, undo: UndoRecord | null, ceiling: Ceiling): Result {
  const uuid = finding.consumer!;
  const current = ledger.consumers.get(uuid);
  const failed = (reason: string): Result => ({ outcome: 'not_restored', reason });
  const conflict = conflictOf(finding, undo, current);
  if (conflict) return failed(conflict);
  if (!undo) return { outcome: 'restored', changes: applyRelease(ledger, uuid) };

  const returning = allocationsOf(undo.allocations);
  const excess = returning.map((allocation) => excessOf(ledger, current, allocation, ceiling)).find(Boolean);
  if (excess) return failed(`${NO_ROOM} ${excess}`);
  const allocations = current && finding.action === 'trim' ? [...current.allocations, ...returning] : returning;
  const { project_id: projectId, user_id: userId, consumer_type: type, labels, source } = undo;
  const claim: Claim = {
    ...(current ?? { uuid, projectId, userId, type, labels, source }),
    // It fits only a consumer that is as the repair left it.
    placement: !current || current.generation === undo.generation + 1 ? undo.placement : null,
    allocations,
    observed: allocations,
    expectedGeneration: undefined,
    firstGeneration: undo.generation,
  };
  const verdict = verdictOf(() => applyClaims(ledger, [claim]));
  return verdict instanceof Refusal
    ? failed(`It cannot be put back. ${verdict.message}`)
    : { outcome: 'restored', changes: verdict };
}

/** What somebody wrote after the repair is a live claim, which not even a forced undo overwrites. */
function conflictOf(finding: Finding, undo: UndoRecord | null, current: Consumer | undefined): string | undefined {
  if (finding.action === 'delete') return current && 'A consumer with this UUID exists again.';
  if (!current) return 'The consumer has been released since.';
  if (finding.action === 'trim') {
    const isBack = current.allocations.some(({ provider }) => provider in (undo?.allocations ?? {}));
    return isBack ? 'It holds a share there again.' : undefined;
  }
  const isAsMended = isDeepStrictEqual(holdingsOf(current.allocations), finding.allocations);
  return isAsMended ? undefined : 'Its allocation has changed since the mend.';
}

function excessOf(
  ledger: Ledger,
  current: Consumer | undefined,
  allocation: Allocation,
  ceiling: Ceiling,
): string | undefined {
  const { provider, resourceClass, amount } = allocation;
  const ledgerProvider = ledger.providers.get(provider);
  const inventory = ledgerProvider?.inventories.get(resourceClass);
  const change = amount - (holdingsOf(current?.allocations ?? [])[provider]?.[resourceClass] ?? 0);
  // The claim itself refuses an inventory that is gone.
  if (!inventory || allowsChange(inventory, change) || inventory.used + change <= ceiling(allocation)) return undefined;
  const before = ceiling(allocation) > 0 ? `; ${ceiling(allocation)} were used before the repair` : '';
  return `${resourceClass} on ${ledgerProvider?.name}: requested ${change}, used ${inventory.used}, capacity ${capacityOf(inventory)}${before}.`;
}
