// A move has succeeded: its consumers take the place of their holds, and give up their sources.
import { isDeepStrictEqual } from 'node:util';
import { applyClaims, applyRelease, verdictOf, type ConsumerChange, type Ledger } from '../model/claims.ts';
import { allocationsOf, holdingsOf, type Consumer } from '../model/consumer.ts';
import { isHold } from '../model/holds.ts';
import { Refusal } from '../model/refusal.ts';
import type { Ending, StepConsumer } from './plan.ts';

/** There is an ending only if more must be said than that it succeeded. The holds go in every case. */
export function swap(
  ledger: Ledger,
  moves: readonly StepConsumer[],
): { changes: ConsumerChange[]; ending: Ending | undefined } {
  const holds = moves.flatMap(({ hold }) => ledger.consumers.get(hold!) ?? []).filter(isHold);
  const unchanged = moves.filter((move) => isAsPlanned(ledger.consumers.get(move.uuid), move));
  const others = moves
    .filter((move) => !unchanged.includes(move))
    .map((move) => changedMeanwhile(ledger.consumers.get(move.uuid), move));
  const claims = [
    ...holds.map((hold) => ({ ...hold, allocations: [] })),
    ...unchanged.map(({ uuid, to_allocations }) => ({
      ...ledger.consumers.get(uuid)!,
      allocations: allocationsOf(to_allocations!),
    })),
  ];
  const changes = verdictOf(() =>
    applyClaims(
      ledger,
      claims.map((claim) => ({ ...claim, expectedGeneration: undefined })),
    ),
  );
  if (!(changes instanceof Refusal))
    return { changes, ending: others.find(({ state }) => state === 'failed') ?? others[0] };
  return {
    changes: holds.flatMap(({ uuid }) => applyRelease(ledger, uuid)),
    ending: { state: 'failed', note: `The command succeeded, but the ledger cannot follow it. ${changes.message}` },
  };
}

export function isAsPlanned(consumer: Consumer | undefined, { from_allocations: planned }: StepConsumer): boolean {
  return consumer !== undefined && isDeepStrictEqual(holdingsOf(consumer.allocations), planned);
}

/** Somebody else's write is never overwritten. Nova, for one, moves the allocations itself when it migrates. */
function changedMeanwhile(consumer: Consumer | undefined, move: StepConsumer): Ending {
  if (!consumer) return { state: 'succeeded', note: `${move.uuid} was released while it moved.` };
  const held = new Set(consumer.allocations.map(({ provider }) => provider));
  const isArriving = (uuid: string): boolean => !(uuid in move.from_allocations) && held.has(uuid);
  return Object.keys(move.to_allocations!).some(isArriving)
    ? {
        state: 'succeeded',
        note: `The allocations of ${move.uuid} were moved by somebody else, and are left as they are.`,
      }
    : {
        state: 'failed',
        note: `The command succeeded, but the allocations of ${move.uuid} changed meanwhile, and are left as they are. Check where it runs.`,
      };
}
