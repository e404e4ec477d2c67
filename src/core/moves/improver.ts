// Improves a fleet one aim at a time: it searches the layout for a chain, and has the sequence make its moves, under the
// request, the rules and the script in full.
import type { Tree } from '../fleet/tree.ts';
import type { Chooser } from '../scheduling/chooser.ts';
import { type HostRequest, pinnedTo } from '../scheduling/host-request.ts';
import { peaksOn } from '../scheduling/measure.ts';
import type { Aim } from './aim.ts';
import { ChainSearch, type Depth, isShortEnough } from './chain-search.ts';
import type { Link } from './chain.ts';
import { Layout, loadAt } from './layout.ts';
import type { Mover } from './movers.ts';
import { type Conflict, MoveSequence } from './sequence.ts';

const SINGLE_MOVE: Depth = { links: 1, crowding: 0, breadth: 8, steps: Infinity };
const chainsOf = (links: number): Depth => ({ links, crowding: links, breadth: 8, steps: 15_000 });
const LOAD_DEPTHS = [2, 3].map(chainsOf);
/** The last is for a large consumer, for which many small ones must leave. */
const ROOM_DEPTHS = [...[2, 3, 4, 5, 6].map(chainsOf), { ...chainsOf(64), crowding: 1, breadth: 1 }];
/** Chains for one aim that the sequence may refuse. */
const MAX_ATTEMPTS = 16;
/** Of how many more hosts the consumers are read for one aim, the first time and the second. */
const READS = [16, 64];
/** What the sequence takes to make one move, in the search's steps. */
const STEPS_A_MOVE = 100;

/** A round of improvements looks for chains of several moves until this many such searches have come to nothing. */
export const DEEP_SEARCHES = 8;

export interface Bounds {
  readonly maxMoves: number;
  /** For searches that come to nothing. A million take about a second. */
  readonly vainSteps: number;
}

/** Gives those on some hosts who may be moved. */
export type ReadMovers = (hosts: readonly Tree[]) => Promise<Mover[]>;

export class Improver {
  readonly layout: Layout;
  /** Whether a move was left out for the limit. It may have been part of a trial that would gain nothing in the end. */
  isShortOfMoves = false;
  /** Those who could not get another destination, as the move that they have is needed. */
  readonly tied = new Set<Mover>();
  readonly #sequence: MoveSequence;
  readonly #chooser: Chooser;
  readonly #bounds: Bounds;
  /** Everybody whose move has changed, in order, so that the layout can follow a roll-back. */
  readonly #changed: Mover[] = [];
  #vainSteps = 0;

  constructor(sequence: MoveSequence, open: readonly Tree[], chooser: Chooser, bounds: Bounds) {
    this.layout = new Layout(sequence, open);
    this.#sequence = sequence;
    this.#chooser = chooser;
    this.#bounds = bounds;
  }

  get isOutOfSteps(): boolean {
    return this.#vainSteps > this.#bounds.vainSteps;
  }

  get isOver(): boolean {
    return this.isOutOfSteps || (this.isShortOfMoves && this.#sequence.movedCount >= this.#bounds.maxMoves);
  }

  spend(steps: number): void {
    this.#vainSteps += steps;
  }

  /** Unless `isDeep`, it looks at single moves only. Without `readMovers`, only those in the layout make way. */
  async pursue(aim: Aim, isDeep: boolean, readMovers?: ReadMovers): Promise<boolean> {
    const search = new ChainSearch(this.layout, aim);
    const deep = aim.kind === 'relieve' ? LOAD_DEPTHS : ROOM_DEPTHS;
    const share = this.#bounds.vainSteps / deep.length;
    let depths = [
      SINGLE_MOVE,
      ...(isDeep ? deep : []).map((depth) => ({ ...depth, steps: Math.min(depth.steps, share) })),
    ];
    for (let [attempts, reads] = [0, 0]; attempts < MAX_ATTEMPTS; attempts++) {
      this.layout.missed.clear();
      const chain = await this.#chooser.pace(search.run(depths));
      if (readMovers && !isShortEnough(chain) && this.layout.missed.size > 0 && reads < READS.length) {
        await this.read([...this.layout.missed].slice(0, READS[reads++]), readMovers);
        continue;
      }
      if (!chain) break;
      const conflict = await this.#follow(search, aim, chain);
      if (!conflict) return true;
      const culprit = conflict.setback?.unit[0]?.consumer;
      const link = chain.find(({ unit }) => unit.movers[0].consumer === culprit) ?? chain[0]!;
      if (conflict.isTooLong) depths = depths.filter(({ links }) => links < chain.length);
      else if (chain.length === 1 && conflict.setback?.verdict.kind === 'refused')
        search.barred.add(link.unit.movers[0]);
      else search.chain.reject(chain, link);
    }
    this.spend(search.steps);
    return false;
  }

  /** Lets the ranking and the script choose among the hosts that `only` admits. It stands if `isGain` says so then. */
  move(movers: readonly Mover[], only: HostRequest['only'], isGain: () => boolean): Promise<Failed | undefined> {
    const leaving = movers.map((mover) => ({
      ...mover,
      hostRequest: {
        ...mover.hostRequest,
        only: (host: Tree) => host.root.uuid !== mover.home.root.uuid && (only?.(host) ?? true),
      },
    }));
    return this.#revise(movers, [leaving], [], isGain);
  }

  /** Takes back all that `work` did, unless it gives true. */
  async allOrNone(work: () => Promise<boolean>): Promise<boolean> {
    const [before, changes, start] = [this.#sequence.snapshot(), this.#changed.length, this.#sequence.work];
    if (await work()) return true;
    await this.#chooser.pace(this.#sequence.become(before));
    const undone = this.#changed.splice(changes);
    if (undone.length > 0) this.layout.follow(undone);
    this.spend(STEPS_A_MOVE * (this.#sequence.work - start));
    return false;
  }

  /** Adds the consumers of some hosts to the layout. */
  async read(wanted: readonly number[], readMovers: ReadMovers): Promise<void> {
    const positions = wanted.filter((position) => !this.layout.read.has(position));
    const movers = await readMovers(positions.map((position) => this.layout.hostAt(position)));
    this.layout.addHosts(positions, movers);
    this.spend(STEPS_A_MOVE * movers.length);
  }

  /** Those who make way go first. */
  #follow(search: ChainSearch, aim: Aim, chain: readonly Link[]): Promise<Failed | undefined> {
    const { layout } = this;
    const [leaving, staying]: [Mover[][], Mover[]] = [[], []];
    for (const { unit, to } of chain.toReversed()) {
      const { uuid } = layout.hostAt(to).root;
      // A single move may go wherever it does the job, so that a script has a choice.
      const admits = chain.length === 1 && !unit.hasMoved && search.hostsFor(unit);
      const only = ({ root }: Tree): boolean => admits && admits(this.#sequence.draft.table.positionOf(root.uuid)!);
      const movers = unit.movers.filter(({ home }) => home.root.uuid !== uuid);
      staying.push(...unit.movers.filter((mover) => !movers.includes(mover)));
      const narrowed = ({ hostRequest }: Mover): HostRequest =>
        admits && movers.length === 1 ? { ...hostRequest, preferred: uuid, only } : pinnedTo(uuid, hostRequest);
      if (movers.length > 0) leaving.push(movers.map((mover) => ({ ...mover, hostRequest: narrowed(mover) })));
    }
    const movers = chain.flatMap(({ unit }) => unit.movers);
    return this.#revise(movers, leaving, staying, aim.kind === 'relieve' ? this.#reliefCheck(aim, movers) : () => true);
  }

  /** The layout may be wrong about what a consumer takes on another host, such as a disk that it borrowed before. */
  #reliefCheck(
    { spots: [{ gauge, position }], limit }: Extract<Aim, { kind: 'relieve' }>,
    movers: readonly Mover[],
  ): () => boolean {
    const [top, before] = [loadAt(gauge, position), this.#sequence.draft.table.hosts.slice()];
    const isBelow = (at: number): boolean => {
      const earlier = peaksOn([before[at]!]);
      return [...peaksOn([this.layout.hostAt(at)])].every(
        ([name, share]) =>
          share <= earlier.get(name)! || (share <= limit && share * this.layout.gauge(name).weight < top),
      );
    };
    return () => loadAt(gauge, position) < top && movers.every((mover) => isBelow(this.#sequence.positionOf(mover)));
  }

  async #revise(
    movers: readonly Mover[],
    leaving: readonly (readonly Mover[])[],
    staying: readonly Mover[],
    isGain: () => boolean,
  ): Promise<Failed | undefined> {
    let failed: Failed | undefined;
    // New moves are bounded by their number. This bounds changes of mind.
    if (movers.some((mover) => this.#sequence.hasMoved(mover))) this.spend(10 * STEPS_A_MOVE);
    await this.allOrNone(async () => {
      const start = this.#sequence.work;
      failed = await this.#sequence.revise(leaving, staying, this.#chooser);
      for (const mover of failed ? movers : []) if (this.#sequence.hasMoved(mover)) this.tied.add(mover);
      if (failed) return false;
      this.spend(STEPS_A_MOVE * Math.max(0, this.#sequence.work - start - movers.length));
      if (!isGain()) failed = {};
      else if (this.#sequence.movedCount > this.#bounds.maxMoves) failed = { isTooLong: (this.isShortOfMoves = true) };
      return !failed;
    });
    if (failed) return failed;
    this.#changed.push(...movers);
    this.layout.follow(movers);
    return undefined;
  }
}

interface Failed extends Conflict {
  readonly isTooLong?: boolean;
}
