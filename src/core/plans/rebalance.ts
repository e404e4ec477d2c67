// Rebalance: first the moves that rules ask for, then those that even out load or free hosts. It goes round until a
// round finds nothing. A round depends on nothing but where everybody is, which is why a second rebalance finds nothing too.
import type { Blocker } from '../../api/schemas.ts';
import { filtering, highest, lowest, groupBy } from '../../support/collections.ts';
import { firstFew, plural } from '../../support/text.ts';
import { type Tree, isEmpty, isPool } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import { isMigration } from '../ledger/stand-ins.ts';
import { evenOut } from '../moves/even-out.ts';
import { freeHosts } from '../moves/free-hosts.ts';
import { Improver } from '../moves/improver.ts';
import { Layout, loadAt } from '../moves/layout.ts';
import { type Mover, type MoveTerms, sortOut, homeOf } from '../moves/movers.ts';
import { RuleMender } from '../moves/rule-mender.ts';
import { MoveSequence } from '../moves/sequence.ts';
import { unstrand } from '../moves/unstrand.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { unitsOf } from '../scheduling/host-request.ts';
import { rounded } from '../scheduling/measure.ts';
import { breachOn, constraintsOf } from '../scheduling/rule-constraints.ts';
import { type Proposal, moveStep, peaksAround, relaxationNotes } from './actions.ts';
import { BlockerWriter } from './blockers.ts';
import type { NoteCode } from './plan.ts';

/** It takes about ten seconds. */
const VAIN_STEPS = 10_000_000;
/** If only a second move of somebody would help further, a search of up to this many moves begins again, with one more held back. */
const RESTARTS = { attempts: 8, moves: 50 };

export interface Rebalance extends MoveTerms {
  /** Hosts that take work. Moves are from and to these alone. */
  readonly hosts: readonly Tree[];
  /** All who hold anything on them. */
  readonly consumers: readonly Consumer[];
  readonly maxMoves: number;
  readonly rulesOnly: boolean;
}

interface Search {
  readonly sequence: MoveSequence;
  readonly improver: Improver;
  readonly mender: RuleMender;
  readonly immovable: readonly Blocker[];
  /** Before any move. */
  readonly imbalance: number;
}

export async function planRebalance(draft: FleetDraft, terms: Rebalance, chooser: Chooser): Promise<Proposal> {
  const { pace } = chooser;
  const hosts = terms.hosts.filter((host) => !isPool(host));
  const rootUuids = new Set(hosts.map(({ root }) => root.uuid));
  const isAtHome = (consumer: Consumer): boolean => rootUuids.has(homeOf(draft, consumer)?.root.uuid ?? '');
  const consumers = await pace(
    filtering(terms.consumers, (each) => !isHold(each) && !isMigration(each) && isAtHome(each)),
  );
  const start = draft.mark();
  const heldBack = new Set<string>();
  let search: Search;
  let needsSecondRun: boolean;
  for (let attempt = 1; ; attempt++) {
    search = await improve(draft, { ...terms, hosts, consumers }, heldBack, chooser);
    const { improver, sequence } = search;
    const isInDoubt = improver.tied.size > 0 && !improver.isOutOfSteps && !improver.isShortOfMoves;
    needsSecondRun = isInDoubt && (await findsMore(sequence, { ...terms, hosts, consumers }, chooser));
    if (!needsSecondRun || attempt === RESTARTS.attempts || sequence.movedCount > RESTARTS.moves) break;
    const moved = sequence.snapshot().flat();
    const next = [...improver.tied, ...moved].find(({ consumer }) => !heldBack.has(consumer.uuid));
    if (!next) break;
    heldBack.add(next.consumer.uuid);
    draft.rollBack(start);
  }

  const { sequence, improver, mender, immovable, imbalance } = search;
  const waves = await pace(sequence.waves());
  const byUuid = new Map(consumers.map((consumer) => [consumer.uuid, consumer]));
  const blockers = await pace(
    filtering(immovable, ({ consumer: uuid, host }) => {
      const consumer = byUuid.get(uuid);
      return consumer !== undefined && breachOn(constraintsOf(draft, consumer), draft.table.find(host.uuid)!) > 0;
    }),
  );
  const writer = new BlockerWriter(pace);
  for (const setback of mender.setbacks()) blockers.push(...(await writer.write(draft, setback)));
  const unasked = immovable.filter(({ cause }) => cause === 'no_request').length;
  const { isOutOfSteps, isShortOfMoves } = improver;
  const notes = [
    isShortOfMoves && `The limit of ${plural(terms.maxMoves, 'move')} was reached, and more may help.`,
    isOutOfSteps && 'The search was stopped at its limit, and more moves may help.',
    needsSecondRun && 'A second rebalance may help, since nobody moves twice in one plan.',
    unasked > 0 && `${plural(unasked, 'consumer has', 'consumers have')} no stored request, and so cannot move.`,
    ...freeingNotes(draft, hosts),
    ...relaxationNotes(waves.flat()),
  ].filter((note) => note !== false);
  const codes: NoteCode[] = [];
  if (isOutOfSteps) codes.push('search_limit');
  if (unasked > 0) codes.push('no_request');
  return {
    steps: waves.flatMap((moves, wave) => moves.map((move) => moveStep(move, wave))),
    outline: {
      hosts: [],
      blockers,
      imbalance: { before: imbalance, after: imbalanceOf(improver.layout) },
      peaks: peaksAround(draft, hosts),
      notes,
      note_codes: codes,
    },
  };
}

/** Those `heldBack` move for load only once the others have. */
async function improve(
  draft: FleetDraft,
  terms: Rebalance,
  heldBack: ReadonlySet<string>,
  chooser: Chooser,
): Promise<Search> {
  const { pace } = chooser;
  const { movers, blockers: immovable } = await pace(sortOut(draft, terms.consumers, terms));
  const sequence = new MoveSequence(draft);
  const improver = new Improver(sequence, terms.hosts, chooser, { maxMoves: terms.maxMoves, vainSteps: VAIN_STEPS });
  const { layout } = improver;
  const imbalance = imbalanceOf(layout);
  const mender = new RuleMender(
    improver,
    await pace(unitsOf(draft.policy, movers, ({ consumer }) => consumer, 'any place')),
    pace,
  );
  const packs = draft.policy.document.strategy === 'pack';
  const turns = new Map<Mover, number>();
  const byTurn = groupBy(movers, ({ consumer }) => heldBack.has(consumer.uuid));
  for (const some of [byTurn.get(false), byTurn.get(true)].filter((each) => each !== undefined)) {
    layout.addHosts(layout.open, some);
    for (let hasChanged = true; hasChanged && !improver.isOver;) {
      improver.tied.clear();
      hasChanged = await mender.mend();
      if (!terms.rulesOnly && (await unstrand(improver, packs, turns, pace))) hasChanged = true;
      if (!terms.rulesOnly && (await evenOut(improver, packs, pace))) hasChanged = true;
      if (!terms.rulesOnly && packs && (await freeHosts(improver, pace))) hasChanged = true;
    }
  }
  return { sequence, improver, mender, immovable, imbalance };
}

/** Whether a rebalance would find a move once those of the sequence are over. */
async function findsMore(sequence: MoveSequence, terms: Rebalance, chooser: Chooser): Promise<boolean> {
  const moved = new Map(
    sequence
      .snapshot()
      .flat()
      .map(({ consumer, choice }) => [consumer, choice.allocations]),
  );
  const consumers = terms.consumers.map((each) => ({ ...each, allocations: moved.get(each) ?? each.allocations }));
  return (await improve(sequence.draft, { ...terms, consumers }, new Set(), chooser)).sequence.movedCount > 0;
}

function imbalanceOf({ open, loadGauges }: Layout): number {
  const loads = [...open]
    .map((position) => highest(loadGauges.map((gauge) => loadAt(gauge, position)).filter(Number.isFinite)))
    .filter(Number.isFinite);
  return loads.length > 0 ? rounded(highest(loads) - lowest(loads)) : 0;
}

function freeingNotes(draft: FleetDraft, hosts: readonly Tree[]): string[] {
  const freed = hosts.filter((host) => !isEmpty(host) && isEmpty(draft.table.find(host.root.uuid)!));
  return freed.length > 0 ? [`It empties ${firstFew(freed.map(({ root }) => root.name))}.`] : [];
}
