// Moves consumers to where they keep the rules better: out of a breach, to an earlier tier, or away from a crowd.
import { filtering, sortedBy, sumOf, visiting } from '../../support/collections.ts';
import type { Pace } from '../../support/pacing.ts';
import type { Tree } from '../fleet/tree.ts';
import { sizeOn } from '../scheduling/measure.ts';
import { constraintsOf } from '../scheduling/rule-constraints.ts';
import { BREACH, penaltyOn } from './aim.ts';
import { Improver, DEEP_SEARCHES } from './improver.ts';
import type { Setback } from './move.ts';
import type { Mover } from './movers.ts';

export class RuleMender {
  readonly #improver: Improver;
  readonly #pace: Pace;
  /** Each consumer, with those that strict together rules bind it to. */
  readonly #units: ReadonlyMap<Mover, readonly Mover[]>;
  readonly #setbacks = new Map<Mover, Setback>();

  constructor(improver: Improver, units: readonly (readonly Mover[])[], pace: Pace) {
    this.#improver = improver;
    this.#pace = pace;
    this.#units = new Map(units.flatMap((unit) => unit.map((mover) => [mover, unit] as const)));
  }

  /** One round: breaches first, and the smaller of two consumers first. Says whether anybody moved. */
  async mend(): Promise<boolean> {
    const improver = this.#improver;
    if (improver.layout.sequence.draft.policy.rules.length === 0) return false;
    const misplaced = await this.#pace(filtering(this.#units.keys(), (mover) => this.#penaltyOf(mover) > 0));
    const ranks = new Map<Mover, number>();
    await this.#pace(visiting(misplaced, (mover) => ranks.set(mover, this.#rankOf(mover))));
    let [hasChanged, deepLeft] = [false, DEEP_SEARCHES];
    for (const mover of sortedBy(misplaced, (each) => ranks.get(each)!)) {
      if (improver.isOver) break;
      const outcome = await this.#improve(mover, deepLeft > 0);
      hasChanged ||= outcome === 'moved';
      if (outcome === 'stuck') deepLeft--;
    }
    return hasChanged;
  }

  /** Those who are still in breach, and found no host. */
  setbacks(): Setback[] {
    return [...this.#setbacks].flatMap(([mover, setback]) => (this.#penaltyOf(mover) >= BREACH ? setback : []));
  }

  /** Alone if the rules let it, then with those that must stay with it, and then with others making way. */
  async #improve(mover: Mover, isDeep: boolean): Promise<'moved' | 'stuck' | 'content'> {
    const improver = this.#improver;
    const { layout } = improver;
    const { draft } = layout.sequence;
    const position = layout.sequence.positionOf(mover);
    const unit = (await this.#pace(layout.unitsOn(position))).find(({ movers }) => movers.includes(mover));
    const mates = this.#units.get(mover)!;
    const constraints = constraintsOf(draft, mover.consumer);
    const penalty = penaltyOn(constraints, layout.hostAt(position));
    if (penalty === 0) return 'content';
    const isOpen = ({ root }: Tree): boolean => layout.open.has(draft.table.positionOf(root.uuid)!);
    const isBetter = (host: Tree): boolean =>
      isOpen(host) && (penalty >= BREACH || penaltyOn(constraints, host) < penalty);
    if (mates.length === 1 && penalty < BREACH && !draft.table.hosts.some(isBetter)) {
      improver.spend(layout.open.size >> 1);
      return 'content';
    }

    for (const movers of mates.length > 1 ? [[mover], mates] : [mates]) {
      const before = this.#penaltyOfAll(movers);
      const failed = await improver.move(
        movers,
        movers.length > 1 ? isOpen : isBetter,
        () => this.#penaltyOfAll(movers) < before,
      );
      if (!failed) return 'moved';
      if (failed.setback && movers.length === 1) this.#setbacks.set(mover, failed.setback);
      improver.spend(layout.open.size >> 1);
    }
    return unit && isDeep && (await improver.pursue({ kind: 'mend', unit }, true)) ? 'moved' : 'stuck';
  }

  #rankOf(mover: Mover): number {
    const { layout } = this.#improver;
    const size = sizeOn(layout.hostAt(layout.sequence.positionOf(mover)), mover.hostRequest.amounts);
    return this.#penaltyOf(mover) >= BREACH ? size - 2 : size;
  }

  #penaltyOfAll(movers: readonly Mover[]): number {
    return sumOf(movers.map((mover) => this.#penaltyOf(mover)));
  }

  #penaltyOf(mover: Mover): number {
    const { layout } = this.#improver;
    const { sequence } = layout;
    return penaltyOn(constraintsOf(sequence.draft, mover.consumer), layout.hostAt(sequence.positionOf(mover)));
  }
}
