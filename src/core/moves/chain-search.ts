// The one search behind drains and rebalances. It looks for the best short chain of moves that achieves an aim.
//
// A move may go to a host that it overfills. The next move is then of somebody on that host, and so on until nobody is
// in the way. So each move is called for by the ones before it, which keeps the choices few. Short chains are tried
// first, and each that is found raises the bar for the rest.
import { highest } from '../../support/collections.ts';
import { type Aim, type RuleView, rulesFor } from './aim.ts';
import { Chain, EPSILON, type Link } from './chain.ts';
import { Layout, type Unit, keyIn, positionIn } from './layout.ts';
import type { Mover } from './movers.ts';

/** The hosts tried for a move, of those where somebody is in the way: for a chain's first move, and for a later one. */
const CROWDED_HOSTS = { first: 32, later: 8 };

/** How far one pass looks: at chains of `links` moves, of which `crowding` go where somebody is in the way. */
export interface Depth {
  readonly links: number;
  readonly crowding: number;
  /** The hosts tried for a move, of those with room. */
  readonly breadth: number;
  readonly steps: number;
}

export class ChainSearch {
  /** A step is about one host tried for one consumer. */
  steps = 0;
  readonly chain: Chain;
  /** Those whom the script lets go nowhere. */
  readonly barred = new Set<Mover>();
  readonly #layout: Layout;
  readonly #aim: Aim;

  constructor(layout: Layout, aim: Aim) {
    this.chain = new Chain(layout, aim);
    this.#layout = layout;
    this.#aim = aim;
  }

  *run(depths: readonly Depth[]): Generator<void, readonly Link[] | undefined> {
    const { chain } = this;
    chain.forgetBest();
    for (const depth of depths) {
      yield* this.#extend(depth, depth.crowding, this.steps + depth.steps);
      if (this.#aim.kind !== 'relieve' && isShortEnough(chain.best)) break;
    }
    return chain.best;
  }

  /** The hosts to which one move of a unit achieves the aim. */
  hostsFor(unit: Unit): (position: number) => boolean {
    const [{ chain }, rules] = [this, this.#rulesFor(unit)];
    chain.forgetBest();
    return (to) => {
      const link = chain.linkTo(unit, to, rules);
      if (!link) return false;
      chain.push(link);
      const isEnough = !chain.obstacle();
      chain.pop();
      return isEnough;
    };
  }

  *#extend(depth: Depth, crowding: number, endStep: number): Generator<void, void> {
    const { chain } = this;
    const { draft } = this.#layout.sequence;
    const linksLeft = depth.links - chain.links.length;
    for (const unit of yield* this.#nextToMove(linksLeft)) {
      if (!chain.canAfford(unit)) continue;
      if (chain.links.length < 2) yield;
      const { links, withRoom } = this.#linksFor(unit, depth.breadth, crowding > 0 && linksLeft > 1);
      for (const [index, link] of links.entries()) {
        chain.push(link);
        if (!chain.obstacle()) chain.keepIfBest();
        if (linksLeft > 1) {
          const mark = draft.mark();
          if (unit.groups.length > 0)
            for (const { consumer } of unit.movers) draft.relocate(consumer, this.#layout.hostAt(link.to));
          yield* this.#extend(depth, index < withRoom ? crowding : crowding - 1, endStep);
          draft.rollBack(mark);
        }
        chain.pop();
        if (this.steps > endStep) return;
      }
      if (this.steps > endStep) return;
    }
  }

  /** One of these has to move for the chain to be of use. Of several that are alike, one will do. */
  *#nextToMove(linksLeft: number): Generator<void, readonly Unit[]> {
    const { chain } = this;
    if (chain.links.length === 0 && this.#aim.kind !== 'relieve')
      return this.barred.has(this.#aim.unit.movers[0]) ? [] : [this.#aim.unit];
    const obstacle = chain.obstacle();
    if (!obstacle) return [];
    const overfilled = chain.overfilled().add(obstacle.position);
    if (overfilled.size > linksLeft) return [];

    const { position, gauge, groups } = obstacle;
    const units = yield* this.#layout.unitsOn(position);
    this.steps += units.length;
    // Those who leave one host in a row do so in the order of its list, since any order comes to the same.
    const last = chain.links.at(-1)?.unit;
    const kinds = new Set<string>();
    const useful = units.slice(last?.position === position ? units.indexOf(last) + 1 : 0).filter((unit) => {
      if (this.barred.has(unit.movers[0]) || chain.links.some((link) => link.unit.movers[0] === unit.movers[0]))
        return false;
      if (groups ? !groups.some((key) => unit.groups.includes(key)) : gauge && !unit.amounts[gauge.name]) return false;
      return unit.isBound || unit.hasMoved || (!kinds.has(unit.kind) && kinds.add(unit.kind));
    });
    if (!gauge) return useful;
    const allowed =
      gauge.capacity[position]! * Math.min(gauge.added[position]! > 0 ? 1 : Infinity, chain.ceiling / gauge.weight);
    const excess = gauge.used[position]! + gauge.added[position]! - allowed;
    const most = highest(useful.map(({ amounts }) => amounts[gauge.name]!));
    return excess <= (linksLeft + 1 - overfilled.size) * most ? useful : [];
  }

  /** To the hosts that the chain has touched, and the best few of the rest. The first `withRoom` need nobody to leave. */
  #linksFor(unit: Unit, breadth: number, mayCrowd: boolean): { links: Link[]; withRoom: number } {
    const { chain } = this;
    const layout = this.#layout;
    const rules = this.#rulesFor(unit);
    const width = !mayCrowd ? 0 : chain.links.length === 0 ? CROWDED_HOSTS.first : CROWDED_HOSTS.later;
    const free: Link[] = [];
    const overfilled: Link[] = [];
    const crowded: Link[] = [];
    const consider = (to: number): void => {
      this.steps++;
      const link = chain.linkTo(unit, to, rules);
      if (!link) return;
      chain.push(link);
      const isOver = chain.obstacleAt(link) !== undefined;
      chain.pop();
      const list = link.debt > EPSILON && rules.isCrowded(layout.hostAt(to)) ? crowded : isOver ? overfilled : free;
      if (list.length < (list === free ? breadth : width)) list.push(link);
    };
    const touched = new Set<number>();
    for (const link of chain.links) touched.add(link.unit.position).add(link.to);
    for (const to of touched) consider(to);
    const packs = this.#aim.kind !== 'relieve' && layout.sequence.draft.policy.document.strategy === 'pack';
    const fullest = Math.min(1, chain.ceiling);
    for (const destination of layout.destinationsFor(unit, packs)) {
      if (free.length >= breadth || (keyIn(destination) > fullest && overfilled.length >= width)) break;
      if (!touched.has(positionIn(destination))) consider(positionIn(destination));
    }
    return { links: free.concat(overfilled, crowded), withRoom: free.length };
  }

  #rulesFor(unit: Unit): RuleView {
    const { draft } = this.#layout.sequence;
    const mustLeave = this.#aim.kind === 'evacuate' && unit === this.#aim.unit;
    this.steps += 4;
    for (const key of unit.groups) this.steps += 16 + draft.membersOf(key).size;
    return rulesFor(draft, unit, mustLeave ? undefined : this.#layout.hostAt(unit.position));
  }
}

/** Whether it moves at most one consumer that the plan would otherwise leave alone. */
export function isShortEnough(links: readonly Link[] | undefined): boolean {
  return links !== undefined && links.slice(1).filter(({ unit }) => !unit.hasMoved).length <= 1;
}
