import { entryOf } from '../model/collections.ts';
import { capacityOf, freeIn } from '../model/inventory.ts';
import type { Tree } from '../model/tree.ts';

/** One class's figures for every host, children included, by the host's position. */
export interface Column {
  readonly capacity: number[];
  readonly free: number[];
}

/** Hosts with their figures in flat lists, since every placement looks at every host. */
export class HostTable {
  readonly hosts: Tree[];
  readonly names: string[];
  readonly #positions: Map<string, number>;
  readonly #columns = new Map<string, Column>();

  constructor(hosts: Iterable<Tree>) {
    this.hosts = [...hosts];
    this.names = this.hosts.map(({ root }) => root.name);
    this.#positions = new Map(this.hosts.map(({ root }, position) => [root.uuid, position]));
  }

  positionOf(rootUuid: string): number | undefined {
    return this.#positions.get(rootUuid);
  }

  find(rootUuid: string): Tree | undefined {
    return this.hosts[this.#positions.get(rootUuid) ?? -1];
  }

  column(resourceClass: string): Column {
    return entryOf(this.#columns, resourceClass, () => {
      const column = { capacity: [], free: [] };
      this.hosts.forEach((host, position) => fill(column, position, host, resourceClass));
      return column;
    });
  }

  /** Replaces the host with the same root, or adds one at the end. */
  put(host: Tree): void {
    const position = entryOf(this.#positions, host.root.uuid, () => this.hosts.length);
    this.hosts[position] = host;
    this.names[position] = host.root.name;
    for (const [resourceClass, column] of this.#columns) fill(column, position, host, resourceClass);
  }

  removeLast(): void {
    this.#positions.delete(this.hosts.pop()!.root.uuid);
  }
}

function fill(column: Column, position: number, host: Tree, resourceClass: string): void {
  let [capacity, free] = [0, 0];
  for (const { inventories } of host.providers) {
    const inventory = inventories.get(resourceClass);
    if (!inventory) continue;
    capacity += capacityOf(inventory);
    free += freeIn(inventory);
  }
  column.capacity[position] = capacity;
  column.free[position] = free;
}
