import { entryOf, addTo, haveSameKeys, highest } from '../../support/collections.ts';
import { compareText } from '../../support/text.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Tree } from '../fleet/tree.ts';
import { capacityOf, freeIn } from '../ledger/inventory.ts';

/** One class's figures for every host, children included, by the host's position. */
export interface Column {
  readonly capacity: number[];
  readonly used: number[];
  readonly free: number[];
}

/** A point in one table's history. */
export interface Moment {
  readonly changes: readonly number[];
  readonly count: number;
}

/** Nearly every consumer needs these, so a host without one is only set up in another way. */
const EVERYDAY_CLASSES = new Set(['VCPU', 'PCPU', 'MEMORY_MB', 'DISK_GB']);
/** A class is rare if no more than this share of the hosts have it. An accelerator is if any host lacks it. */
const RARE_SHARE = 0.75;
const ACCELERATOR = /GPU|FPGA/;

/** The table of each fleet as it was last seen. Few hosts change from one placement to the next. */
const latest = new WeakMap<Fleet, HostTable>();

/** Hosts with their figures in flat lists, which are quick to scan and to copy. */
export class HostTable {
  readonly hosts: Tree[];
  readonly uuids: string[];
  /** The fleet's hosts come first, in the order of their names, and then any that are put here. */
  readonly fleetSize: number;
  /** Among the fleet's hosts. */
  readonly rareClasses: ReadonlySet<string>;
  /** The positions that have been put. It only grows, until it is as long as a scan and a new list replaces it. */
  #changes: number[] = [];
  readonly #positions: ReadonlyMap<string, number>;
  readonly #columns = new Map<string, Column>();
  /** The fleet's table, which keeps columns from one copy to the next. */
  readonly #source: HostTable | undefined;
  /** In the fleet's table, its hosts as the fleet lists them, to find those that have changed without a look-up for each. */
  #inFleetOrder: Tree[] = [];

  private constructor(from: HostTable | Tree[]) {
    const source = Array.isArray(from) ? undefined : from;
    this.hosts = Array.isArray(from) ? from : from.hosts.slice();
    this.uuids = source?.uuids.slice() ?? this.hosts.map(({ root }) => root.uuid);
    this.fleetSize = this.hosts.length;
    this.rareClasses = source?.rareClasses ?? rareAmong(this.hosts);
    this.#positions = source ? source.#positions : new Map(this.uuids.map((uuid, position) => [uuid, position]));
    this.#source = source;
  }

  /** A copy that is the caller's to change. */
  static of(fleet: Fleet): HostTable {
    const known = latest.get(fleet);
    if (known && known.#follow(fleet)) return new HostTable(known);
    const hosts = [...fleet.trees.values()];
    const fresh = new HostTable(hosts.toSorted((a, b) => compareText(a.root.name, b.root.name)));
    fresh.#inFleetOrder = hosts;
    latest.set(fleet, fresh);
    return new HostTable(fresh);
  }

  /** The table that this is a copy of. All its copies have the fleet's hosts at the same positions. */
  get original(): HostTable {
    return this.#source ?? this;
  }

  positionOf(rootUuid: string): number | undefined {
    const position = this.#positions.get(rootUuid) ?? this.uuids.indexOf(rootUuid, this.fleetSize);
    return position < 0 ? undefined : position;
  }

  find(rootUuid: string): Tree | undefined {
    return this.hosts[this.positionOf(rootUuid) ?? -1];
  }

  column(resourceClass: string): Column {
    return entryOf(this.#columns, resourceClass, () => {
      const known = this.#source?.column(resourceClass);
      const { capacity = [], used = [], free = [] } = known ?? {};
      const column = { capacity: capacity.slice(), used: used.slice(), free: free.slice() };
      const knownHosts = this.#source?.hosts ?? [];
      for (const position of differences(this.hosts, knownHosts))
        fill(column, position, this.hosts[position]!, resourceClass);
      return column;
    });
  }

  /** Replaces the host with the same root, or adds one at the end. */
  put(host: Tree): void {
    const position = this.positionOf(host.root.uuid) ?? this.hosts.length;
    this.hosts[position] = host;
    this.uuids[position] = host.root.uuid;
    if (this.#changes.push(position) > this.hosts.length) this.#changes = [];
    for (const [resourceClass, column] of this.#columns) fill(column, position, host, resourceClass);
  }

  now(): Moment {
    return { changes: this.#changes, count: this.#changes.length };
  }

  /** The positions put since then. Undefined if that is too long ago, or a moment of another table. */
  changedSince({ changes, count }: Moment): number[] | undefined {
    return changes === this.#changes ? changes.slice(count) : undefined;
  }

  removeLast(): void {
    this.hosts.pop();
    this.uuids.pop();
  }

  /** False if hosts have come, gone, been renamed, or gained or lost a class. */
  #follow({ trees }: Fleet): boolean {
    if (trees.size !== this.hosts.length) return false;
    let index = 0;
    for (const host of trees.values()) {
      if (host === this.#inFleetOrder[index++]) continue;
      const known = this.find(host.root.uuid);
      if (known?.root.name !== host.root.name || !haveSameKeys(classesOf(host), classesOf(known))) return false;
      this.put(host);
      this.#inFleetOrder[index - 1] = host;
    }
    return true;
  }
}

/** The positions of those hosts that are not the same in another list. */
export function differences(hosts: readonly Tree[], others: readonly Tree[]): number[] {
  const positions = [];
  for (let position = 0; position < hosts.length; position++)
    if (hosts[position] !== others[position]) positions.push(position);
  return positions;
}

function fill(column: Column, position: number, host: Tree, resourceClass: string): void {
  let [capacity, used, free] = [0, 0, 0];
  for (const { inventories } of host.providers) {
    const inventory = inventories.get(resourceClass);
    if (!inventory) continue;
    capacity += capacityOf(inventory);
    used += inventory.used;
    free += freeIn(inventory);
  }
  column.capacity[position] = capacity;
  column.used[position] = used;
  column.free[position] = free;
}

export function classesOf({ root, byClass }: Tree): ReadonlyMap<string, unknown> {
  return byClass ?? root.inventories;
}

function rareAmong(hosts: readonly Tree[]): Set<string> {
  const counts = new Map<string, number>();
  for (const host of hosts) for (const name of classesOf(host).keys()) addTo(counts, name, 1);
  // Providers of storage or bandwidth alone do not make the others' classes rare.
  const most = highest([...counts.values()]);
  const isRare = (name: string, count: number): boolean =>
    ACCELERATOR.test(name) ? count < most : !EVERYDAY_CLASSES.has(name) && count <= RARE_SHARE * most;
  return new Set([...counts].flatMap(([name, count]) => (isRare(name, count) ? name : [])));
}
