// Finds new hosts for consumers that must leave theirs: for a drain, a recovery or a what-if.
import type { Blocker } from '../../api/schemas.ts';
import { filtering, unique } from '../../support/collections.ts';
import { type Gate, is } from '../candidates/stages.ts';
import { Improver, type ReadMovers } from '../moves/improver.ts';
import { hasRoomInAll, isDestination, makeRoom } from '../moves/make-room.ts';
import { type Move, type Setback, moveOf, moveUnit } from '../moves/move.ts';
import type { Mover } from '../moves/movers.ts';
import { RuleMender } from '../moves/rule-mender.ts';
import { MoveSequence } from '../moves/sequence.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { hardestFirst, unitsOf } from '../scheduling/host-request.ts';
import { BlockerWriter, type Company } from './blockers.ts';

/** More than this are not searched as one group. */
const MAX_JOINT_MOVERS = 1000;
/** Only the last of the moves may get another destination to make room, since all after such a one are made again. */
const MAX_REPLANNED = 256;
/** Of the search for room. It takes about half a second. */
export const VAIN_STEPS = 500_000;

export interface EvacuationTerms {
  readonly chooser: Chooser;
  readonly writer: BlockerWriter;
  /** Gives those who may be moved to make room. Without it nobody is. */
  readonly readMovers: ReadMovers | undefined;
  readonly vainSteps: number;
  /** False if it only matters whether everybody finds a host. */
  readonly mindsPreferences: boolean;
}

export interface Evacuation {
  readonly waves: readonly (readonly Move[])[];
  readonly blockers: readonly Blocker[];
}

/** Moves into room that is free now, and who is left over, with whether they would have found room alone. */
interface Attempt {
  readonly moves: readonly Move[];
  readonly stranded: readonly (Setback & { readonly company: Company })[];
}

export function emptying(rootUuids: ReadonlySet<string>, words: string): Gate {
  return { constraint: 'the plan', reason: is(words), admits: ({ root }) => !rootUuids.has(root.uuid) };
}

/** Their hosts must be closed on the draft. It is left with every destination taken, by a hold or by the consumer. */
export async function evacuate(
  draft: FleetDraft,
  movers: readonly Mover[],
  terms: EvacuationTerms,
): Promise<Evacuation> {
  const { chooser, writer } = terms;
  const start = draft.mark();
  const { moves, stranded } = await intoFreeRoom(draft, movers, chooser);
  const choices = moves.flatMap((move) => move.map(({ choice }) => choice));
  // A script that chose a later tier knew of the earlier one.
  const mayMend =
    terms.mindsPreferences &&
    choices.some(({ option }) => option.preference > 0) &&
    !choices.some(({ byScript }) => byScript);
  if (stranded.length === 0 && !mayMend) return { waves: [moves], blockers: [] };

  draft.rollBack(start);
  const sequence = new MoveSequence(draft);
  await chooser.pace(sequence.become(moves));
  const sizes = unique(stranded.flatMap(({ unit }) => unit.map(({ hostRequest }) => hostRequest.amounts)));
  const mayFit = await chooser.pace(filtering(sizes, (amounts) => hasRoomInAll(draft, amounts)));
  let left = stranded;
  // An improver starts with a look at every host, which a what-if on a full fleet would repeat for each domain.
  if (mayMend || mayFit.length > 0) {
    const open = draft.table.hosts.filter(isDestination);
    const improver = new Improver(sequence, open, chooser, { maxMoves: Infinity, vainSteps: terms.vainSteps });
    const replannable = moves.slice(-MAX_REPLANNED);
    improver.layout.follow(replannable.flat());
    if (mayMend) await new RuleMender(improver, replannable, chooser.pace).mend();
    left = await makeRoom(improver, stranded, terms.readMovers, chooser.pace);
  }

  const blockers: Blocker[] = [];
  const write = async (isAlone: boolean): Promise<void> => {
    for (const each of left)
      if ((each.company === 'alone') === isAlone) blockers.push(...(await writer.write(draft, each, each.company)));
  };
  draft.rollBack(start);
  await write(true);
  const waves = await chooser.pace(sequence.waves());
  await write(false);
  return { waves, blockers };
}

/** Units go one by one, the hardest first. If some are left over only because others took the room, all are searched together. */
async function intoFreeRoom(draft: FleetDraft, movers: readonly Mover[], chooser: Chooser): Promise<Attempt> {
  const units = await chooser.pace(unitsOf(draft.policy, movers, ({ consumer }) => consumer, 'any place'));
  const start = draft.mark();
  const [moves, setbacks]: [Move[], Setback[]] = [[], []];
  for (const unit of hardestFirst(draft.policy, units, (each) => each.map(({ hostRequest }) => hostRequest))) {
    const verdict = await moveUnit(draft, unit, chooser);
    if (verdict.kind === 'chosen') moves.push(moveOf(unit, verdict.choices));
    else setbacks.push({ unit, verdict });
  }
  if (setbacks.length === 0) return { moves, stranded: [] };

  const [crowdedOut, stranded]: [Setback[], Attempt['stranded'][number][]] = [[], []];
  for (const setback of setbacks) {
    draft.rollBack(start);
    const verdict = await moveUnit(draft, setback.unit, chooser);
    if (verdict.kind === 'chosen') crowdedOut.push(setback);
    else stranded.push({ unit: setback.unit, verdict, company: 'alone' });
  }
  draft.rollBack(start);
  const hopeful = [...moves, ...crowdedOut.map(({ unit }) => unit)];
  const everyone = hopeful.flat();
  const joint =
    crowdedOut.length > 0 && everyone.length <= MAX_JOINT_MOVERS && (await moveUnit(draft, everyone, chooser));
  if (joint && joint.kind === 'chosen') {
    const choices = [...joint.choices];
    return { moves: hopeful.map((unit) => moveOf(unit, choices.splice(0, unit.length))), stranded };
  }
  const company = joint && joint.kind === 'stuck' && joint.stuck.outcome === 'impossible' ? 'crowded' : 'unsure';
  return { moves, stranded: [...stranded, ...crowdedOut.map((setback) => ({ ...setback, company }) as const)] };
}
