// Moves that can be made one after another, in which nobody moves twice. The draft shows them all as over.
import { filtering, isNonEmpty, visiting } from '../../support/collections.ts';
import type { Tree } from '../fleet/tree.ts';
import { type Policy, groupsOf } from '../policy/policy.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { FleetDraft } from '../scheduling/fleet-draft.ts';
import { residentFor } from '../scheduling/host-request.ts';
import { type Move, type Setback, complete, hold, moveOf, moveUnit } from './move.ts';
import type { Mover } from './movers.ts';

/** Why a revision cannot stand. Without a setback, an earlier move needed the room that it takes or no longer frees. */
export interface Conflict {
  readonly setback?: Setback | undefined;
}

export class MoveSequence {
  readonly draft: FleetDraft;
  /** How often a move has been made or made again, which is what a sequence's time goes into. */
  work = 0;
  readonly #start: number;
  readonly #moves: Move[] = [];
  /** The draft's mark before each move. */
  readonly #marks: number[] = [];
  readonly #destinations = new Map<string, Tree>();

  constructor(draft: FleetDraft) {
    this.draft = draft;
    this.#start = draft.mark();
  }

  get movedCount(): number {
    return this.#destinations.size;
  }

  snapshot(): readonly Move[] {
    return this.#moves.slice();
  }

  hasMoved({ consumer }: Mover): boolean {
    return this.#destinations.has(consumer.uuid);
  }

  /** Where it ends up, as a position in the draft's table. */
  positionOf({ consumer, home }: Mover): number {
    return this.draft.table.positionOf((this.#destinations.get(consumer.uuid) ?? home).root.uuid)!;
  }

  /** Takes on moves that are known to be possible in this order, such as an earlier snapshot. */
  *become(moves: readonly Move[]): Generator<void, void> {
    const differing = this.#moves.findIndex((move, index) => move !== moves[index]);
    if (differing >= 0) this.#cutAt(differing);
    yield* visiting(moves.slice(this.#moves.length), (move) => this.#append(move));
  }

  /**
   * Finds hosts for `leaving`, and lets `staying` stay. Whoever of them had a move loses it, so the moves after that one
   * are made again, each as soon as it can be. After a conflict the sequence is as it was.
   */
  async revise(
    leaving: readonly (readonly Mover[])[],
    staying: readonly Mover[],
    chooser: Chooser,
  ): Promise<Conflict | undefined> {
    const replanned = new Set(
      [...leaving.flat(), ...staying].flatMap((each) => (this.hasMoved(each) ? each.consumer : [])),
    );
    const from =
      replanned.size > 0
        ? this.#moves.findIndex((move) => move.some(({ consumer }) => replanned.has(consumer)))
        : this.#moves.length;
    const before = this.#cutAt(from);
    let kept = before
      .map((move): Move => move.filter(({ consumer }) => !replanned.has(consumer)))
      .filter(isNonEmpty) as Move[];
    let setbacks: Setback[] = [];
    for (let units = leaving, made = -1; made < this.#moves.length && kept.length + units.length > 0;) {
      made = this.#moves.length;
      kept = await chooser.pace(filtering(kept, (move) => !this.#remake(move)));
      setbacks = [];
      for (const unit of units) setbacks.push(...(await this.#choose(unit, chooser)));
      units = setbacks.map(({ unit }) => unit);
      if (setbacks.some(({ verdict }) => verdict.kind === 'refused')) break;
    }
    if (kept.length + setbacks.length === 0) return undefined;
    this.#cutAt(from);
    await chooser.pace(visiting(before, (move) => this.#append(move)));
    return { setback: setbacks.find(({ verdict }) => verdict.kind === 'refused') ?? setbacks[0] };
  }

  /**
   * The moves of a wave can all be held at once. One that overtook an earlier move to the same provider, or of the same
   * group, might take what that one is waiting for, so it waits too. The sequence is of no use afterwards.
   */
  *waves(): Generator<void, Move[][]> {
    const { draft } = this;
    const waves: Move[][] = [];
    draft.rollBack(this.#start);
    for (let pending: readonly Move[] = this.#moves; pending.length > 0;) {
      const [mark, wave, later, awaited] = [draft.mark(), [] as Move[], [] as Move[], new Set<string>()];
      yield* visiting(pending, (move) => {
        const claims = claimsOf(draft.policy, move);
        const isDue = !claims.some((claim) => awaited.has(claim)) && (hold(draft, move) || move === pending[0]);
        (isDue ? wave : later).push(move);
        if (!isDue) for (const claim of claims) awaited.add(claim);
      });
      draft.rollBack(mark);
      yield* visiting(wave, (move) => complete(draft, move));
      waves.push(wave);
      pending = later;
    }
    return waves;
  }

  async #choose(unit: readonly Mover[], chooser: Chooser): Promise<Setback[]> {
    const mark = this.draft.mark();
    const verdict = await moveUnit(this.draft, unit, chooser);
    if (verdict.kind !== 'chosen') return [{ unit, verdict }];
    this.draft.rollBack(mark);
    this.#append(moveOf(unit, verdict.choices));
    return [];
  }

  #remake(move: Move): boolean {
    const mark = this.draft.mark();
    if (!hold(this.draft, move)) return false;
    this.draft.rollBack(mark);
    this.#append(move);
    return true;
  }

  #append(move: Move): void {
    this.work += move.length;
    this.#marks.push(this.draft.mark());
    this.#moves.push(move);
    for (const { consumer, choice } of move) this.#destinations.set(consumer.uuid, choice.option.host);
    complete(this.draft, move);
  }

  /** Takes back the moves from an index on, and gives them. */
  #cutAt(index: number): Move[] {
    const [mark] = this.#marks.splice(index);
    if (mark !== undefined) this.draft.rollBack(mark);
    const cut = this.#moves.splice(index);
    for (const { consumer } of cut.flat()) this.#destinations.delete(consumer.uuid);
    return cut;
  }
}

function claimsOf(policy: Policy, move: Move): string[] {
  return move.flatMap(({ consumer, hostRequest, choice }) => [
    ...residentFor(hostRequest, choice.allocations).allocations.map(({ provider }) => provider),
    ...groupsOf(policy, consumer).flatMap(({ rule, key }) => (rule.strict ? key : [])),
  ]);
}
