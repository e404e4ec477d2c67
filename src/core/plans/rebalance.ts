// Rebalance: first the moves that rules ask for, then those that even out load.
//
// Two drafts keep track. On `held` a move is a hold, and its source is still taken: that says what may be chosen.
// On `final` every move is over: that says what is gained. A wave ends when no further move gains anything. The next
// starts from its result, and the last wave is empty, which is why a second rebalance finds nothing to do.
import type { Blocker } from '../../api/schemas.ts';
import { groupBy } from '../../support/collections.ts';
import { plural } from '../../support/text.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import { isMigration } from '../ledger/stand-ins.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { moveStep, relaxationNotes, type NewStep, type Proposal } from './actions.ts';
import { BlockerWriter, type Setback } from './blockers.ts';
import { type Move, moveOf, moveUnit } from './evacuate.ts';
import { Gains, type Aim } from './gains.ts';
import { sortOut, unitsOf, type Mover, type MoveTerms } from './movers.ts';
import type { NoteCode } from './plan.ts';

const MAX_WAVES = 20;
/** Attempts that came to nothing, times hosts. It takes about ten seconds. */
const MAX_VAIN_LOOKS = 50_000_000;
const SEARCH_LIMIT_NOTE = 'The search was stopped at its limit, and more moves may help.';

export interface Rebalance extends MoveTerms {
  /** Hosts that take work. Moves are from and to these alone. */
  readonly hosts: readonly Tree[];
  /** Those that are at home on them. */
  readonly consumers: readonly Consumer[];
  readonly maxMoves: number;
  readonly rulesOnly: boolean;
}

export function planRebalance(draft: FleetDraft, rebalance: Rebalance, chooser: Chooser): Promise<Proposal> {
  return new Rebalancer(draft, rebalance, chooser).plan();
}

class Rebalancer {
  readonly #held: FleetDraft;
  readonly #final: FleetDraft;
  readonly #terms: Rebalance;
  readonly #chooser: Chooser;
  readonly #gains: Gains;
  readonly #consumers: Map<string, Consumer>;
  /** Of the present wave: the moves, who can still move and with whom, and who could not mend a breach. */
  #moves: Move[] = [];
  #units = new Map<Mover, Mover[]>();
  #setbacks: Setback[] = [];
  #movesLeft: number;
  #vainLooks = 0;
  /** Why it ended before there was nothing left to gain. */
  #cutShort: string | undefined;

  constructor(draft: FleetDraft, terms: Rebalance, chooser: Chooser) {
    this.#held = draft;
    this.#final = new FleetDraft(draft.fleet);
    this.#terms = terms;
    this.#chooser = chooser;
    this.#gains = new Gains(this.#final, terms.hosts);
    this.#consumers = new Map(
      terms.consumers
        .filter((consumer) => !isHold(consumer) && !isMigration(consumer))
        .map((consumer) => [consumer.uuid, consumer]),
    );
    this.#movesLeft = terms.maxMoves;
  }

  async plan(): Promise<Proposal> {
    const before = this.#gains.imbalance();
    const [steps, moves]: [NewStep[], Move[]] = [[], []];
    let immovable: Blocker[] = [];
    for (let wave = 0; wave < MAX_WAVES && (wave === 0 || this.#moves.length > 0); wave++) {
      const mark = this.#held.mark();
      immovable = await this.#planWave();
      steps.push(...this.#moves.map((move) => moveStep(move, wave)));
      moves.push(...this.#moves);
      this.#held.rollBack(mark);
      for (const move of this.#moves)
        for (const moved of complete(this.#held, move)) this.#consumers.set(moved.uuid, moved);
    }
    const blockers = immovable.filter((blocker) => {
      const consumer = this.#consumers.get(blocker.consumer);
      return consumer && this.#gains.isInBreach(consumer);
    });
    const writer = new BlockerWriter(this.#chooser.pace);
    for (const setback of this.#setbacks) blockers.push(...(await writer.write(this.#held, setback)));
    const unasked = immovable.filter(({ cause }) => cause === 'no_request').length;
    const notes = [
      this.#cutShort ?? (this.#moves.length > 0 && `The limit of ${MAX_WAVES} waves was reached, and more may help.`),
      unasked > 0 && `${plural(unasked, 'consumer has', 'consumers have')} no stored request, and so cannot move.`,
      ...relaxationNotes(moves),
    ].filter((note) => note !== false);
    const codes: NoteCode[] = [];
    if (this.#cutShort === SEARCH_LIMIT_NOTE) codes.push('search_limit');
    if (unasked > 0) codes.push('no_request');
    const imbalance = { before, after: this.#gains.imbalance() };
    return { steps, outline: { hosts: [], blockers, imbalance, notes, note_codes: codes } };
  }

  async #planWave(): Promise<Blocker[]> {
    const { movers, blockers } = await this.#chooser.pace(sortOut(this.#held, this.#consumers.values(), this.#terms));
    const units = await this.#chooser.pace(unitsOf(this.#held.policy, movers));
    [this.#moves, this.#setbacks] = [[], []];
    this.#units = new Map(units.flatMap((unit) => unit.map((mover) => [mover, unit] as const)));
    for (const aim of ['breach', 'preference'] as const) for (const mover of movers) await this.#try(mover, aim);
    if (!this.#terms.rulesOnly) await this.#evenOut(movers);
    return blockers;
  }

  /** Takes from the fullest host that still has somebody worth moving, the largest first. */
  async #evenOut(movers: readonly Mover[]): Promise<void> {
    const queues = new Map<string, Mover[]>(groupBy(movers, ({ home }) => home.root.uuid));
    for (let hasMoved = true; hasMoved;) {
      hasMoved = false;
      for (const source of this.#gains.overloaded(queues.keys())) {
        const queue = this.#gains.smallestFirst(queues.get(source) ?? []);
        for (let mover; !hasMoved && (mover = queue.pop());) hasMoved = await this.#try(mover, 'load');
        if (queue.length > 0) queues.set(source, queue);
        else queues.delete(source);
        if (hasMoved) break;
      }
    }
  }

  /** Alone if the rules let it, and otherwise with those that must stay with it. */
  async #try(mover: Mover, aim: Aim): Promise<boolean> {
    await this.#chooser.pace(nothing());
    const unit = this.#units.get(mover);
    if (!unit || this.#cutShort || !this.#gains.couldGain(mover, aim)) return false;
    const alone = await this.#move([mover], aim);
    const isWhole = unit.length > 1 && unit.every((mate) => this.#units.has(mate));
    const hasMoved = alone === true || (isWhole && (await this.#move(unit, aim)) === true);
    if (!hasMoved && aim === 'breach' && typeof alone === 'object') this.#setbacks.push(alone);
    if (!hasMoved && (this.#vainLooks += this.#terms.hosts.length) > MAX_VAIN_LOOKS) {
      this.#cutShort ??= SEARCH_LIMIT_NOTE;
    }
    return hasMoved;
  }

  async #move(movers: readonly Mover[], aim: Aim): Promise<boolean | Setback> {
    // Packing now would only make work for the evening out.
    const strategy = this.#terms.rulesOnly ? undefined : ('spread' as const);
    const unit = movers.map((mover) => ({
      ...mover,
      hostRequest: { ...mover.hostRequest, strategy, only: this.#gains.hostsFor(mover, movers, aim) },
    }));
    const [heldMark, finalMark] = [this.#held.mark(), this.#final.mark()];
    const verdict = await moveUnit(this.#held, unit, this.#chooser);
    if (verdict.kind !== 'chosen') return { unit, verdict };
    const move = moveOf(unit, verdict.choices);
    const isGain = this.#gains.isGain(unit, aim, () => complete(this.#final, move));
    if (!isGain || unit.length > this.#movesLeft) {
      if (isGain)
        this.#cutShort = `The limit of ${plural(this.#terms.maxMoves, 'move')} was reached, and more would help.`;
      this.#held.rollBack(heldMark);
      this.#final.rollBack(finalMark);
      return false;
    }
    this.#movesLeft -= unit.length;
    this.#moves.push(move);
    for (const mover of movers) this.#units.delete(mover);
    return true;
  }
}

/** Gives the consumers as they are afterwards. */
function complete(draft: FleetDraft, move: Move): Consumer[] {
  return move.map(({ consumer, choice }) => {
    const moved = { ...consumer, allocations: choice.allocations };
    draft.remove(consumer);
    draft.add(moved);
    return moved;
  });
}

/** Pacing it lets other requests in, if they are due. */
function* nothing(): Generator<void> {
  yield;
}
