// A move has succeeded: the consumers that are Berth's to move take the place of their holds, and give up their sources.
import { applyClaims, applyRelease, verdictOf, type ConsumerChange, type Ledger } from '../ledger/claims.ts';
import { allocationsOf, type Consumer } from '../ledger/consumer.ts';
import { holdUuidFor, isHold } from '../ledger/holds.ts';
import { Refusal } from '../ledger/refusal.ts';
import type { Ending, MovedConsumer, StepConsumer } from './step.ts';

/** The holds of all `moves` go in every case. There is an ending only if the ledger refuses. */
export function swap(
  ledger: Ledger,
  moves: readonly StepConsumer[],
  swapped: readonly MovedConsumer[],
): { changes: ConsumerChange[]; ending: Ending | undefined } {
  const holds = moves.flatMap(({ uuid }) => ledger.consumers.get(holdUuidFor(uuid)) ?? []).filter(isHold);
  const claims: Consumer[] = [
    ...holds.map((hold) => ({ ...hold, allocations: [] })),
    ...swapped.flatMap(({ uuid, toAllocations }) => {
      const consumer = ledger.consumers.get(uuid);
      return consumer ? { ...consumer, allocations: allocationsOf(toAllocations) } : [];
    }),
  ];
  const changes = verdictOf(() =>
    applyClaims(
      ledger,
      claims.map((claim) => ({ ...claim, expectedGeneration: undefined, isPastQuota: true })),
    ),
  );
  if (!(changes instanceof Refusal)) return { changes, ending: undefined };
  return {
    changes: holds.flatMap(({ uuid }) => applyRelease(ledger, uuid)),
    ending: { state: 'failed', note: `The command succeeded, but the ledger cannot follow it. ${changes.message}` },
  };
}
