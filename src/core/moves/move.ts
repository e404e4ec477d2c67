// One move, on a draft: first a hold beside the consumer, and then the consumer in its new place.
import { zip } from '../../support/collections.ts';
import { allowsChange } from '../ledger/inventory.ts';
import { type Chooser, choose, type Verdict } from '../scheduling/chooser.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { residentFor } from '../scheduling/host-request.ts';
import { breachOn, constraintsOf } from '../scheduling/rule-constraints.ts';
import type { Choice } from '../scheduling/solver.ts';
import type { Mover } from './movers.ts';

/** Consumers that move together, each with where it goes. */
export type Move = readonly (Mover & { readonly choice: Choice })[];

/** Consumers that found no host, and why. */
export interface Setback {
  readonly unit: readonly Mover[];
  readonly verdict: Exclude<Verdict, { kind: 'chosen' }>;
}

export function moveOf(unit: readonly Mover[], choices: readonly Choice[]): Move {
  return zip(unit, choices).map(([mover, choice]) => ({ ...mover, choice }));
}

/** The draft has the holds of a unit that finds hosts, and nothing of one that does not. */
export async function moveUnit(draft: FleetDraft, unit: readonly Mover[], chooser: Chooser): Promise<Verdict> {
  const mark = draft.mark();
  for (const { consumer } of unit) draft.setLeaving(consumer.uuid);
  const verdict = await choose(
    draft,
    unit.map(({ hostRequest }) => hostRequest),
    chooser,
  );
  if (verdict.kind !== 'chosen') draft.rollBack(mark);
  return verdict;
}

/** Takes the holds of a move that was chosen earlier, if the room is free and the strict rules allow. */
export function hold(draft: FleetDraft, move: Move): boolean {
  const mark = draft.mark();
  for (const { consumer } of move) draft.setLeaving(consumer.uuid);
  const isHeld = move.every(({ consumer, hostRequest, choice }) => {
    const resident = residentFor(hostRequest, choice.allocations);
    const hasRoom = resident.allocations.every(({ provider, resourceClass, amount }) =>
      allowsChange(draft.provider(provider)!.inventories.get(resourceClass)!, amount),
    );
    if (!hasRoom || breachOn(constraintsOf(draft, consumer), choice.option.host) > 0) return false;
    draft.add(resident);
    return true;
  });
  if (!isHeld) draft.rollBack(mark);
  return isHeld;
}

/** For a move that has no holds on the draft. */
export function complete(draft: FleetDraft, move: Move): void {
  for (const { consumer, choice } of move) {
    draft.remove(consumer);
    draft.add({ ...consumer, allocations: choice.allocations });
  }
}
