// Finds new hosts for consumers that must leave theirs: for a drain, a recovery or a what-if.
import type { Blocker } from '../../api/schemas.ts';
import { addTo, zip } from '../../support/collections.ts';
import { is, type Gate } from '../candidates/stages.ts';
import { selectsConsumer } from '../labels/selection.ts';
import { choose, type Chooser, type Verdict } from '../scheduling/chooser.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { put, type Choice } from '../scheduling/solver.ts';
import type { BlockerWriter, Setback } from './blockers.ts';
import { unitsOf, type Mover } from './movers.ts';

/** More than this are not searched as one group. */
const MAX_JOINT_MOVERS = 1000;

/** Consumers that move together, each with where it goes. */
export type Move = readonly (Mover & { readonly choice: Choice })[];

export function moveOf(unit: readonly Mover[], choices: readonly Choice[]): Move {
  return zip(unit, choices).map(([mover, choice]) => ({ ...mover, choice }));
}

export interface Evacuation {
  readonly moves: readonly Move[];
  readonly blockers: readonly Blocker[];
}

export function emptying(rootUuids: ReadonlySet<string>, words: string): Gate {
  return { constraint: 'the plan', reason: is(words), admits: ({ root }) => !rootUuids.has(root.uuid) };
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

/**
 * Their hosts must be closed on the draft. Units go one by one, the hardest first. If some are left over only because
 * others took the room, all are searched together.
 */
export async function evacuate(
  draft: FleetDraft,
  movers: readonly Mover[],
  chooser: Chooser,
  writer: BlockerWriter,
): Promise<Evacuation> {
  const units = hardestFirst(draft, await chooser.pace(unitsOf(draft.policy, movers)));
  const start = draft.mark();
  const { moves, setbacks } = await inTurn(draft, units, chooser);
  if (setbacks.length === 0) return { moves, blockers: [] };

  draft.rollBack(start);
  const [crowdedOut, blockers]: [Setback[], Blocker[]] = [[], []];
  for (const setback of setbacks) {
    const verdict = await moveUnit(draft, setback.unit, chooser);
    draft.rollBack(start);
    if (verdict.kind === 'chosen') crowdedOut.push(setback);
    else blockers.push(...(await writer.write(draft, { unit: setback.unit, verdict })));
  }
  const hopeful = [...moves, ...crowdedOut.map(({ unit }) => unit)];
  const everyone = hopeful.flat();
  const joint =
    crowdedOut.length > 0 && everyone.length <= MAX_JOINT_MOVERS && (await moveUnit(draft, everyone, chooser));
  if (joint && joint.kind === 'chosen') {
    const choices = [...joint.choices];
    return { moves: hopeful.map((unit) => moveOf(unit, choices.splice(0, unit.length))), blockers };
  }

  const isProven = joint && joint.kind === 'stuck' && joint.stuck.outcome === 'impossible';
  for (const { choice } of moves.flat()) put(draft, choice);
  for (const setback of crowdedOut)
    blockers.push(...(await writer.write(draft, setback, isProven ? 'crowded' : 'unsure')));
  return { moves, blockers };
}

async function inTurn(
  draft: FleetDraft,
  units: readonly Mover[][],
  chooser: Chooser,
): Promise<{ moves: Move[]; setbacks: Setback[] }> {
  const [moves, setbacks]: [Move[], Setback[]] = [[], []];
  for (const unit of units) {
    const verdict = await moveUnit(draft, unit, chooser);
    if (verdict.kind === 'chosen') moves.push(moveOf(unit, verdict.choices));
    else setbacks.push({ unit, verdict });
  }
  return { moves, setbacks };
}

/** Those under strict rules, and then by their share of all that has to move. */
function hardestFirst({ policy }: FleetDraft, units: readonly Mover[][]): Mover[][] {
  const totals = new Map<string, number>();
  const amountsIn = (unit: readonly Mover[]): [string, number][] =>
    unit.flatMap(({ hostRequest }) => Object.entries(hostRequest.amounts));
  for (const [name, amount] of amountsIn(units.flat())) addTo(totals, name, amount);
  const isBound = ({ consumer }: Mover): boolean =>
    policy.rules.some(({ strict, members }) => strict && selectsConsumer(members, consumer));
  return units
    .map((unit) => ({
      unit,
      bound: Number(unit.some(isBound)),
      size: amountsIn(unit).reduce((sum, [name, amount]) => sum + amount / (totals.get(name) ?? amount), 0),
    }))
    .toSorted((a, b) => b.bound - a.bound || b.size - a.size)
    .map(({ unit }) => unit);
}
