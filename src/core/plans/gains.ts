// Whether a move of a rebalance is worth making, judged on the fleet as it will be when all earlier moves are over.
import { entryOf } from '../../support/collections.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Amounts, Consumer } from '../ledger/consumer.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { constraintsOf, preferenceFor } from '../scheduling/rule-constraints.ts';
import { rounded } from '../scheduling/scoring.ts';
import { LoadGauge } from './load.ts';
import { homeOf, type Mover } from './movers.ts';

/** Hosts whose loads differ by no more than this are even enough: a move costs more than it would gain. */
const TOLERANCE = 0.1;
/** Keeps rounding from passing for a gain. */
const LEAST_GAIN = 1e-6;

/** To mend a strict rule; to reach an earlier tier or relax fewer rules; or to even out load, at no cost to those. */
export type Aim = 'breach' | 'preference' | 'load';

export class Gains {
  readonly #draft: FleetDraft;
  readonly #rootUuids: ReadonlySet<string>;
  readonly #gauge: LoadGauge;
  /** By amounts, the least load that any host would have with them, in this round. */
  readonly #leastLoads = new Map<string, number>();

  constructor(final: FleetDraft, hosts: readonly Tree[]) {
    this.#draft = final;
    this.#rootUuids = new Set(hosts.map(({ root }) => root.uuid));
    this.#gauge = new LoadGauge(final.policy, hosts);
  }

  imbalance(): number {
    const loads = this.#loads(this.#rootUuids);
    return loads.length > 0 ? rounded(highest(loads) - lowest(loads)) : 0;
  }

  /** Those that are much fuller than the emptiest host, the fullest first. It starts each round of evening out. */
  overloaded(rootUuids: Iterable<string>): string[] {
    this.#leastLoads.clear();
    const threshold = lowest(this.#loads(this.#rootUuids)) + TOLERANCE;
    return [...rootUuids]
      .map((uuid) => ({ uuid, load: this.#loadOf(uuid) }))
      .filter(({ load }) => load > threshold)
      .toSorted((a, b) => b.load - a.load)
      .map(({ uuid }) => uuid);
  }

  smallestFirst(movers: readonly Mover[]): Mover[] {
    const sizeOf = ({ home, hostRequest }: Mover): number =>
      this.#gauge.loadOf(home, hostRequest.amounts) - this.#gauge.loadOf(home) || 0;
    return movers
      .map((mover) => ({ mover, size: sizeOf(mover) }))
      .toSorted((a, b) => a.size - b.size)
      .map(({ mover }) => mover);
  }

  isInBreach(consumer: Consumer): boolean {
    const home = homeOf(this.#draft, consumer)!;
    return constraintsOf(this.#draft, consumer).some(({ rule, keeps }) => rule.strict && !keeps(home));
  }

  /** A quick look, which spares most consumers a ranking of all the hosts. */
  couldGain({ consumer, home, hostRequest: { amounts } }: Mover, aim: Aim): boolean {
    if (aim !== 'load') return aim === 'breach' ? this.isInBreach(consumer) : this.#preferenceOf([consumer]) > 0;
    const least = entryOf(this.#leastLoads, JSON.stringify(amounts), () =>
      lowest(this.#loads(this.#rootUuids, amounts)),
    );
    return least < this.#loadOf(home.root.uuid) - LEAST_GAIN;
  }

  /** For one that moves alone, exactly the hosts that would be a gain. A unit is judged once it has been placed. */
  hostsFor({ consumer, home, hostRequest }: Mover, unit: readonly Mover[], aim: Aim): (host: Tree) => boolean {
    const isOther = ({ root }: Tree): boolean => root.uuid !== home.root.uuid && this.#rootUuids.has(root.uuid);
    if (unit.length > 1 || aim === 'breach') return isOther;
    const constraints = constraintsOf(this.#draft, consumer);
    const [preference, load] = [preferenceFor(constraints, home), this.#loadOf(home.root.uuid)];
    if (aim === 'preference') return (host) => isOther(host) && preferenceFor(constraints, host) < preference;
    return (host) =>
      isOther(host) &&
      evens(load, this.#loadOf(host.root.uuid), this.#loadOf(host.root.uuid, hostRequest.amounts)) &&
      preferenceFor(constraints, host) <= preference;
  }

  /** `carryOut` makes the move on the draft, and gives the consumers as they are then. */
  isGain(unit: readonly Mover[], aim: Aim, carryOut: () => Consumer[]): boolean {
    const preference = this.#preferenceOf(unit.map(({ consumer }) => consumer));
    const sources = unit.map(({ home }) => home.root.uuid);
    const sourceLoad = highest(this.#loads(sources));
    const moved = carryOut();
    if (aim !== 'load') return aim === 'breach' || this.#preferenceOf(moved) < preference;
    const touched = [...sources, ...moved.map((consumer) => homeOf(this.#draft, consumer)!.root.uuid)];
    return this.#preferenceOf(moved) <= preference && highest(this.#loads(touched)) < sourceLoad - LEAST_GAIN;
  }

  #preferenceOf(consumers: readonly Consumer[]): number {
    const each = consumers.map((consumer) =>
      preferenceFor(constraintsOf(this.#draft, consumer), homeOf(this.#draft, consumer)!),
    );
    return each.reduce((sum, preference) => sum + preference, 0);
  }

  #loadOf(rootUuid: string, added?: Amounts): number {
    const host = this.#draft.table.find(rootUuid);
    return host ? this.#gauge.loadOf(host, added) : NaN;
  }

  #loads(rootUuids: Iterable<string>, added?: Amounts): number[] {
    return [...rootUuids].map((uuid) => this.#loadOf(uuid, added)).filter((load) => !Number.isNaN(load));
  }
}

function evens(source: number, destination: number, destinationAfter: number): boolean {
  return source - destination > TOLERANCE && destinationAfter < source - LEAST_GAIN;
}

const highest = (loads: readonly number[]): number => loads.reduce((most, load) => Math.max(most, load), -Infinity);
const lowest = (loads: readonly number[]): number => loads.reduce((least, load) => Math.min(least, load), Infinity);
