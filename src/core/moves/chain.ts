// A few moves that are being tried together for one aim: what they cost, what they gain, and what is still in their way.
import { highest, sumOf } from '../../support/collections.ts';
import type { Tree } from '../fleet/tree.ts';
import { strandedOn } from '../scheduling/measure.ts';
import { type Aim, BREACH, type RuleView } from './aim.ts';
import { type Gauge, Layout, type Unit, loadAt } from './layout.ts';

/** Hosts whose loads differ by no more than this are even enough. */
export const TOLERANCE = 0.1;
/** What a move for load must take off, as parts of its consumer's size: `least` beside the aim's price, and `most` in all. */
const PRICE_OF_SIZE = { least: 0.02, most: 0.6 };
/** Keeps rounding from passing for a gain. */
export const EPSILON = 1e-6;

export interface Link {
  readonly unit: Unit;
  readonly to: number;
  readonly cost: number;
  /** What it adds to the rules' penalty. */
  readonly debt: number;
}

/** A host that somebody has yet to leave: one who holds `gauge`, one in `groups`, or with neither, anybody. */
export interface Obstacle {
  readonly position: number;
  readonly gauge?: Gauge;
  readonly groups?: readonly string[];
}

export class Chain {
  readonly links: Link[] = [];
  /** The best so far. A later chain has to beat it. */
  best: readonly Link[] | undefined;
  readonly #layout: Layout;
  readonly #aim: Aim;
  /** Under the aim `relieve`, the load to get below. */
  readonly #top: number;
  /** Arrivals that did not fit after all, each with those who were to make way for it. */
  readonly #rejected: { readonly link: Link; readonly leaving: string }[] = [];
  #cost = 0;
  #debt = 0;
  /** The load that the best takes off, less the cost of its moves. */
  #bestValue = 0;

  constructor(layout: Layout, aim: Aim) {
    this.#layout = layout;
    this.#aim = aim;
    this.#top = aim.kind === 'relieve' ? loadAt(aim.spots[0].gauge, aim.spots[0].position) : Infinity;
  }

  /** The load that a host must stay below, for the chain to beat the best. */
  get ceiling(): number {
    return this.#top - this.#cost - this.#bestValue - EPSILON;
  }

  /** Whether it could beat the best with one more unit's move. */
  canAfford(unit: Unit): boolean {
    return (this.#aim.kind === 'relieve' ? this.#top : 0) - this.#cost - this.#costOf(unit) > this.#bestValue + EPSILON;
  }

  forgetBest(): void {
    [this.best, this.#bestValue] = [undefined, this.#aim.kind === 'relieve' ? 0 : -Number.MAX_VALUE];
  }

  /** From now on somebody else, or somebody more, has to make way for that link. */
  reject(links: readonly Link[], link: Link): void {
    this.#rejected.push({ link, leaving: leaving(links, link.to) });
  }

  /** Undefined if no further move could make this one right. */
  linkTo(unit: Unit, to: number, rules: RuleView): Link | undefined {
    const aim = this.#aim;
    const layout = this.#layout;
    const isFirst = this.links.length === 0;
    if (to === unit.position || !layout.open.has(to) || ('closed' in aim && aim.closed.has(to))) return undefined;
    const gauge = aim.kind === 'relieve' && isFirst && aim.spots[0].gauge;
    if (gauge && this.#top - loadAt(gauge, to) <= TOLERANCE * gauge.weight) return undefined;
    const host = layout.hostAt(to);
    const change = rules.changeOn(host);
    if (change === undefined || !layout.suits(unit, to)) return undefined;
    if (aim.kind === 'evacuate') {
      const breach = Math.round(change / BREACH) * BREACH;
      // A worse tier, or a stranded class, only decides between chains of as many moves.
      const drawback = Math.max(0, change - breach) + strandedOn(layout.sequence.draft, host, unit.amounts).length;
      return { unit, to, cost: this.#costOf(unit) + (0.1 * drawback) / (1 + drawback), debt: breach };
    }
    if (aim.kind === 'mend' ? isFirst && change > -EPSILON : this.#strandsMore(unit, host)) return undefined;
    return change > EPSILON && !rules.isCrowded(host)
      ? undefined
      : { unit, to, cost: this.#costOf(unit), debt: change };
  }

  push(link: Link): void {
    this.links.push(link);
    this.#count(link, 1);
  }

  pop(): void {
    this.#count(this.links.pop()!, -1);
  }

  /** Undefined if the chain achieves its aim, and beats the best. */
  obstacle(): Obstacle | undefined {
    const aim = this.#aim;
    for (let index = this.links.length - 1; index >= 0; index--) {
      const obstacle = this.obstacleAt(this.links[index]!);
      if (obstacle) return obstacle;
    }
    const spot =
      aim.kind === 'relieve' && aim.spots.find(({ gauge, position }) => loadAt(gauge, position) >= this.ceiling);
    if (spot) return spot;
    if (this.#debt < (aim.kind === 'mend' ? -EPSILON : EPSILON)) return deadlockIn(this.links);
    const debtor = this.links.findLast(({ debt }) => debt > EPSILON) ?? this.links[0]!;
    return { position: debtor.to, groups: debtor.unit.groups };
  }

  /** The hosts that somebody has yet to leave for want of room. */
  overfilled(): Set<number> {
    const spots = this.#aim.kind === 'relieve' ? this.#aim.spots : [];
    const positions = new Set<number>();
    for (const { gauge, position } of spots) if (loadAt(gauge, position) >= this.ceiling) positions.add(position);
    for (const link of this.links) if (this.obstacleAt(link)) positions.add(link.to);
    return positions;
  }

  obstacleAt({ unit, to: position }: Link): Obstacle | undefined {
    const limit = 'limit' in this.#aim ? this.#aim.limit : 1;
    for (const { gauge } of unit.needs) {
      if (gauge.added[position]! <= 0) continue;
      const share = (gauge.used[position]! + gauge.added[position]!) / gauge.capacity[position]!;
      if (share > limit || share * gauge.weight >= this.ceiling) return { position, gauge };
    }
    for (const { link, leaving: before } of this.#rejected) {
      const isSame = link.to === position && link.unit.movers[0] === unit.movers[0];
      if (isSame && before === leaving(this.links, position)) return { position };
    }
    return undefined;
  }

  /** For a chain with no obstacle. */
  keepIfBest(): void {
    const aim = this.#aim;
    let gain = 0;
    if (aim.kind === 'relieve') {
      const risen = this.links.flatMap(({ unit, to }) =>
        unit.needs.flatMap(({ gauge }) => (gauge.added[to]! > 0 ? loadAt(gauge, to) : [])),
      );
      gain = this.#top - highest([...aim.spots.map(({ gauge, position }) => loadAt(gauge, position)), ...risen]);
    }
    if (gain - this.#cost > this.#bestValue) [this.best, this.#bestValue] = [[...this.links], gain - this.#cost];
  }

  /** For load it is in points of load. Otherwise the number of added moves comes first, and then their size. */
  #costOf(unit: Unit): number {
    if (this.#aim.kind === 'relieve')
      return Math.min(PRICE_OF_SIZE.most * unit.size, this.#aim.price + PRICE_OF_SIZE.least * unit.size);
    return unit.hasMoved || unit === this.#aim.unit ? 0.001 : unit.movers.length + 0.01 * unit.size;
  }

  #strandsMore({ amounts, position }: Unit, host: Tree): boolean {
    const { draft } = this.#layout.sequence;
    const { length } = strandedOn(draft, host, amounts);
    const gain = Number(this.#aim.kind === 'unstrand');
    return length > 0 && length + gain > strandedOn(draft, this.#layout.hostAt(position), amounts, true).length;
  }

  #count({ unit, to, cost, debt }: Link, sign: 1 | -1): void {
    this.#cost += sign * cost;
    this.#debt += sign * debt;
    for (const { gauge, amount } of unit.needs) {
      if (gauge.capacity[to]! > 0) gauge.added[to]! += sign * amount;
      gauge.added[unit.position]! -= sign * amount;
    }
  }
}

/** Two cannot swap hosts unless one of them fits beside the other. One that gets a new destination is not there yet. */
function deadlockIn(links: readonly Link[]): Obstacle | undefined {
  const pending = new Set(links.toReversed());
  const isFree = (link: Link): boolean => {
    const { unit, to } = link;
    const there = links.filter((other) => other.unit.position === to && !other.unit.hasMoved && pending.has(other));
    if (link.debt > BREACH / 2 && there.some((other) => other.unit.groups.some((key) => unit.groups.includes(key))))
      return false;
    const coming = links.filter((other) => other.to === to && other !== link && pending.has(other));
    return unit.needs.every(({ gauge: { name, used, added, capacity } }) => {
      const amountIn = (some: readonly Link[]): number => sumOf(some.map((other) => other.unit.amounts[name] ?? 0));
      return capacity[to] === 0 || used[to]! + added[to]! + amountIn(there) - amountIn(coming) <= capacity[to]!;
    });
  };
  for (let size = Infinity; pending.size < size;) {
    size = pending.size;
    for (const link of pending) if (isFree(link)) pending.delete(link);
  }
  const [stuck] = pending;
  return stuck && { position: stuck.to };
}

function leaving(links: readonly Link[], position: number): string {
  return links
    .flatMap(({ unit }) => (unit.position === position ? unit.movers[0].consumer.uuid : []))
    .toSorted()
    .join();
}
