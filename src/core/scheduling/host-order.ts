// The fleet's hosts in the order of how well they could suit one kind of consumer, so that a ranking reads only the best.
//
// Each host has a bound: it ranks no better than this. A host that changes gets the bound that its load alone gives.
// A ranking that finds it worse, for a reason that lies in the host itself, lowers the bound until the next change.
import { entryOf } from '../../support/collections.ts';
import { Heap } from '../../support/heap.ts';
import { labelIn } from '../../support/labels.ts';
import { takesWork, type Tree } from '../fleet/tree.ts';
import { differences, type HostTable, type Moment } from './host-table.ts';
import { NO_ROOM } from './measure.ts';

/** The preference of a host that is out of the question. */
export const SHUT = Infinity;

export interface Bound {
  readonly position: number;
  readonly preference: number;
  readonly score: number;
}

/** Hosts with the same values of the labels that rules go across, which those rules therefore treat alike. */
interface Cell {
  readonly name: string;
  /** A tournament of positions. Node 1 is the root, node n has the better of 2n and 2n + 1, and the second half are leaves. */
  readonly winners: number[];
}

/** The hosts under one node, by the best of them. `penalty` is its cell's part of the preference. */
interface Branch extends Bound {
  readonly node: number;
  readonly penalty: number;
}

export class HostOrder {
  readonly #labelKeys: readonly string[];
  /** These five are by position. */
  readonly #hosts: Tree[];
  readonly #preferences: Float64Array;
  readonly #scores: Float64Array;
  readonly #leaves: Int32Array;
  readonly #cellAt: Cell[];
  readonly #cells = new Map<string, Cell>();
  #followed: Moment;

  constructor(table: HostTable, labelKeys: readonly string[], scoreAt: (position: number) => number) {
    const { fleetSize: size } = table;
    this.#labelKeys = labelKeys;
    this.#hosts = table.hosts.slice(0, size);
    this.#preferences = new Float64Array(size);
    this.#scores = new Float64Array(size);
    this.#leaves = new Int32Array(size);
    this.#followed = table.now();
    this.#cellAt = this.#hosts.map((host, position) => {
      const name = this.#cellNameOf(host);
      const cell = entryOf(this.#cells, name, () => ({ name, winners: [] }));
      cell.winners.push(position);
      this.#reset(position, scoreAt);
      return cell;
    });
    for (const { winners } of this.#cells.values()) {
      const { length: count } = winners;
      for (let index = 0; index < count; index++) this.#leaves[winners[index]!] = winners.push(winners[index]!) - 1;
      for (let node = count - 1; node > 0; node--) this.#play(winners, node);
    }
  }

  /** Takes in what differs in a table with the same positions. False if a host has changed its cell: it is then of no use. */
  follow(table: HostTable, scoreAt: (position: number) => number): boolean {
    const [known, { hosts }] = [this.#hosts, table];
    const suspects = table.changedSince(this.#followed) ?? differences(known, hosts);
    this.#followed = table.now();
    for (const position of suspects) {
      if (position >= known.length || known[position] === hosts[position]) continue;
      if (this.#cellNameOf(hosts[position]!) !== this.#cellAt[position]!.name) return false;
      known[position] = hosts[position]!;
      this.#reset(position, scoreAt);
      this.#replay(position);
    }
    return true;
  }

  /** Gives whether that was news. During a walk it is only for hosts that the walk has given. */
  lower({ position, preference, score }: Bound): boolean {
    if (this.#preferences[position] === preference && this.#scores[position] === score) return false;
    this.#preferences[position] = preference;
    this.#scores[position] = score;
    this.#replay(position);
    return true;
  }

  /** Each call gives the next best bound. `penaltyOf` is asked about one host of each cell, and counts for all of them. */
  walk(penaltyOf: (host: Tree) => number): () => Bound | undefined {
    const branches = new Heap<Branch>(
      (a, b) => a.preference - b.preference || b.score - a.score || a.position - b.position,
    );
    const add = (position: number, node: number, penalty: number): void => {
      const preference = this.#preferences[position]! + penalty;
      if (preference !== SHUT) branches.push({ position, preference, score: this.#scores[position]!, node, penalty });
    };
    for (const { winners } of this.#cells.values()) add(winners[1]!, 1, penaltyOf(this.#hosts[winners[1]!]!));
    return () => {
      const best = branches.pop();
      if (!best) return undefined;
      // What is left of its branch are the siblings on the way up from its leaf.
      const { winners } = this.#cellAt[best.position]!;
      for (let node = this.#leaves[best.position]!; node > best.node; node >>= 1)
        add(winners[node ^ 1]!, node ^ 1, best.penalty);
      return best;
    };
  }

  #cellNameOf({ root }: Tree): string {
    return this.#labelKeys.length === 0 ? '' : JSON.stringify(this.#labelKeys.map((key) => labelIn(root.labels, key)));
  }

  #reset(position: number, scoreAt: (position: number) => number): void {
    const score = takesWork(this.#hosts[position]!) ? scoreAt(position) : NO_ROOM;
    this.#scores[position] = score;
    this.#preferences[position] = score === NO_ROOM ? SHUT : 0;
  }

  #replay(position: number): void {
    const { winners } = this.#cellAt[position]!;
    for (let node = this.#leaves[position]! >> 1; node > 0; node >>= 1) this.#play(winners, node);
  }

  /** Positions are in the order of the hosts' names, so they settle a tie as names do. */
  #play(winners: number[], node: number): void {
    const a = winners[2 * node]!;
    const b = winners[2 * node + 1]!;
    const order = this.#preferences[a]! - this.#preferences[b]! || this.#scores[b]! - this.#scores[a]! || a - b;
    winners[node] = order < 0 ? a : b;
  }
}
