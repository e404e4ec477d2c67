// Who could move and where there is room, as plain numbers by the hosts' positions in the draft's table. It takes a
// host as the sum of its providers, so what it allows is only likely to fit: the sequence has the last word.
import { type NonEmpty, entryOf, sortedBy, visiting, highest } from '../../support/collections.ts';
import { compareText } from '../../support/text.ts';
import { Budget } from '../candidates/budget.ts';
import { SearchPlan } from '../candidates/plan.ts';
import { withoutAmounts } from '../candidates/stages.ts';
import { sharesAt } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import { type Allocation, type Amounts, type Consumer, amountsOf } from '../ledger/consumer.ts';
import { groupsOf, locateRulesOf } from '../policy/policy.ts';
import { type HostRequest, unitsOf } from '../scheduling/host-request.ts';
import type { Column } from '../scheduling/host-table.ts';
import { loadOf, loadWeightsOn, sizeOn, peaksOn } from '../scheduling/measure.ts';
import type { Mover } from './movers.ts';
import { MoveSequence } from './sequence.ts';

/** A destination is a key and a position in one double, since a list of those sorts several times as fast as objects. */
const POSITIONS = 2 ** 22;
const KEY_STEPS = 2 ** 24;

/** One class, on every host. */
export interface Gauge extends Column {
  readonly name: string;
  /** What its share in use counts for in a host's load. */
  readonly weight: number;
  /** What the moves that a search is trying add to `used`. */
  readonly added: Float64Array;
}

/** Consumers on one host that can only move together. Nearly always it is one. */
export interface Unit {
  readonly movers: Readonly<NonEmpty<Mover>>;
  readonly position: number;
  readonly amounts: Amounts;
  readonly needs: readonly { readonly gauge: Gauge; readonly amount: number }[];
  readonly size: number;
  /** Whether the plan moves it already, so that another destination adds no move. */
  readonly hasMoved: boolean;
  readonly isBound: boolean;
  /** The keys of its apart and together groups. */
  readonly groups: readonly string[];
  /** The same for units that take the same room. */
  readonly shape: string;
  /** The same for units that suit the same hosts, the rules aside. */
  readonly kind: string;
}

export class Layout {
  readonly sequence: MoveSequence;
  /** The positions of the hosts that may be moved to. */
  readonly open: ReadonlySet<number>;
  /** The hosts whose consumers have been added. */
  readonly read = new Set<number>();
  /** The hosts whose consumers a search has asked for before they were added. */
  readonly missed = new Set<number>();
  readonly #weights: ReadonlyMap<string, number>;
  readonly #gauges = new Map<string, Gauge>();
  readonly #movers = new Map<number, Set<Mover>>();
  readonly #positions = new Map<Mover, number>();
  readonly #units = new Map<number, Unit[]>();
  readonly #orders = new Map<string, Float64Array>();
  readonly #suitability = new Map<string, (position: number) => boolean>();

  constructor(sequence: MoveSequence, open: readonly Tree[]) {
    const { draft } = sequence;
    this.sequence = sequence;
    this.open = new Set(open.map(({ root }) => draft.table.positionOf(root.uuid)!));
    this.#weights = loadWeightsOn(draft, open);
  }

  /** Those that count in a host's load. */
  get loadGauges(): Gauge[] {
    return [...this.#weights.keys()].map((name) => this.gauge(name));
  }

  gauge(name: string): Gauge {
    const { table } = this.sequence.draft;
    return entryOf(this.#gauges, name, () => ({
      ...table.column(name),
      name,
      weight: this.#weights.get(name) ?? 0,
      added: new Float64Array(table.hosts.length),
    }));
  }

  hostAt(position: number): Tree {
    return this.sequence.draft.table.hosts[position]!;
  }

  /** `movers` are all who may leave those hosts. */
  addHosts(positions: Iterable<number>, movers: readonly Mover[]): void {
    for (const position of positions) this.read.add(position);
    this.follow(movers);
  }

  /** Call it with those whom the sequence has moved, or moved back. */
  follow(movers: readonly Mover[]): void {
    this.#orders.clear();
    for (const mover of movers) {
      const [from = -1, to] = [this.#positions.get(mover), this.sequence.positionOf(mover)];
      this.#movers.get(from)?.delete(mover);
      entryOf(this.#movers, to, () => new Set()).add(mover);
      this.#positions.set(mover, to);
      for (const position of [from, to]) this.#units.delete(position);
    }
  }

  /** The largest first, in an order that does not depend on how they came there. */
  *unitsOn(position: number): Generator<void, readonly Unit[]> {
    if (!this.read.has(position)) this.missed.add(position);
    let units = this.#units.get(position);
    if (!units) {
      const movers = [...(this.#movers.get(position) ?? [])].toSorted((a, b) =>
        compareText(a.consumer.uuid, b.consumer.uuid),
      );
      this.#units.set(position, (units = yield* this.unitsAmong(movers)));
    }
    return units;
  }

  *unitsAmong(movers: readonly Mover[]): Generator<void, Unit[]> {
    const units: Unit[] = [];
    const bound = yield* unitsOf(this.sequence.draft.policy, movers, ({ consumer }) => consumer, 'one host');
    yield* visiting(bound, (each) => units.push(this.#unitOf(each)));
    return sortedBy(units, ({ size }) => -size);
  }

  /** The open hosts that are large enough: those with room in the strategy's order, and then the nearest misses. */
  destinationsFor(unit: Unit, packs: boolean): Float64Array {
    return entryOf(this.#orders, packs ? `pack ${unit.shape}` : unit.shape, () => {
      const { fleet } = this.sequence.draft;
      const needs = unit.needs.map((need) => ({ ...need, mayBorrow: fleet.sharers(need.gauge.name).length > 0 }));
      const order = new Float64Array(this.open.size);
      let count = 0;
      for (const position of this.open) {
        let [fullest, peak, sum] = [0, 0, 0];
        for (const { gauge, amount, mayBorrow } of needs) {
          const capacity = gauge.capacity[position]!;
          if (capacity === 0 && mayBorrow) continue;
          const share = amount > capacity ? Infinity : (gauge.used[position]! + amount) / capacity;
          fullest = Math.max(fullest, share);
          peak = Math.max(peak, share * gauge.weight);
          sum += share * gauge.weight;
        }
        const load = loadOf(peak, sum / (needs.length || 1));
        const key = fullest > 1 ? Math.min(fullest, 64) : packs ? 1 - load : load;
        if (fullest < Infinity) order[count++] = Math.floor(key * KEY_STEPS) * POSITIONS + position;
      }
      return order.subarray(0, count).toSorted();
    });
  }

  /** Whether a host has the classes, traits and aggregates that the unit asks for. */
  suits({ kind, movers }: Unit, position: number): boolean {
    return entryOf(this.#suitability, kind, () => {
      const { fleet } = this.sequence.draft;
      const plans = movers.map(
        ({ hostRequest: { request } }) => new SearchPlan(fleet, withoutAmounts(fleet, request), new Budget(Infinity)),
      );
      const known = new Map<number, boolean>();
      return (at) =>
        entryOf(known, at, () => plans.every((plan) => (plan.searchIn(this.hostAt(at))?.next() ?? 'done') !== 'done'));
    })(position);
  }

  #unitOf(movers: NonEmpty<Mover>): Unit {
    const { draft } = this.sequence;
    const position = this.sequence.positionOf(movers[0]);
    const amounts = amountsOf(
      movers.flatMap(({ hostRequest, consumer, home }) =>
        // An evacuated consumer still holds its share of the dead host, which no move takes along.
        sharesAt(draft.fleet, withoutShares(hostRequest, consumer), home),
      ),
    );
    const entries = Object.entries(amounts).toSorted(([a], [b]) => compareText(a, b));
    const groups = movers.flatMap(({ consumer }) => groupsOf(draft.policy, consumer).map(({ key }) => key));
    return {
      movers,
      position,
      amounts,
      needs: entries.map(([name, amount]) => ({ gauge: this.gauge(name), amount })),
      size: sizeOn(this.hostAt(position), amounts),
      hasMoved: this.sequence.hasMoved(movers[0]),
      isBound: groups.length > 0 || movers.some(({ consumer }) => locateRulesOf(draft.policy, consumer).length > 0),
      groups,
      shape: entries.join(),
      kind: JSON.stringify(movers.map(({ hostRequest }) => hostRequest.document)),
    };
  }
}

/** NaN for a host without the class. */
export function loadAt({ used, added, capacity, weight }: Gauge, position: number): number {
  return (weight * (used[position]! + added[position]!)) / capacity[position]!;
}

export function positionIn(destination: number): number {
  return destination % POSITIONS;
}

/** Above 1 if the unit does not fit. Otherwise, under spread, it is at most the host's load with the unit. */
export function keyIn(destination: number): number {
  return Math.floor(destination / POSITIONS) / KEY_STEPS;
}

function withoutShares({ shares = [] }: HostRequest, { allocations }: Consumer): Allocation[] {
  return allocations.filter((allocation) => !shares.includes(allocation));
}

/** The highest share in use of any class on any open host, up to 1. */
export function peakOf(layout: Layout): number {
  return Math.min(1, highest([...peaksOn([...layout.open].map((position) => layout.hostAt(position))).values()]));
}
