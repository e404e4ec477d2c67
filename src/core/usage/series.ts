// Which series a charge counts in. A peak cannot be summed, so each grouping that must be quick has series of its own.
// Hosts and their labels have none: a report joins providers' series with where those providers were at the time.
import { entryOf } from '../../support/collections.ts';
import type { Allocation, Consumer } from '../ledger/consumer.ts';
import { addChange, type Change } from './segments.ts';

/** A series takes as much memory as so many of its changes. */
const CHANGES_LIKE_A_SERIES = 10;

export type Scope = 'fleet' | 'project' | 'provider' | `consumer-label:${string}`;

export interface Series {
  readonly scope: Scope;
  /** Empty for the fleet and for a provider. */
  readonly projectId: string;
  /** The provider's UUID or the label's value, and otherwise empty. */
  readonly name: string;
  readonly resourceClass: string;
}

export type Charge = Pick<Consumer, 'projectId' | 'labels' | 'allocations'>;

export interface ChangedSeries extends Series {
  readonly changes: Change[];
}

/** Gathers changes, which must come in the order of their times. */
export class SeriesChanges {
  /** By scope, project, name and class. Joining them into one key would cost more than all the rest. */
  readonly #series = new Map<Scope, Map<string, Map<string, Map<string, ChangedSeries>>>>();
  #all: ChangedSeries[] = [];
  /** Roughly what it holds, counted in changes. */
  size = 0;

  add({ projectId, labels, allocations }: Charge, sign: 1 | -1, atMs: number): void {
    const add = (scope: Scope, project: string, name: string, { resourceClass, amount }: Allocation): void => {
      const byClass = entryOf(entryOf(entryOf(this.#series, scope, newMap), project, newMap), name, newMap);
      let series = byClass.get(resourceClass);
      if (!series) {
        byClass.set(resourceClass, (series = { scope, projectId: project, name, resourceClass, changes: [] }));
        this.#all.push(series);
        this.size += CHANGES_LIKE_A_SERIES;
      }
      this.size -= series.changes.length;
      addChange(series.changes, atMs, sign * amount);
      this.size += series.changes.length;
    };
    for (const allocation of allocations) {
      add('fleet', '', '', allocation);
      add('project', projectId, '', allocation);
      add('provider', '', allocation.provider, allocation);
    }
    for (const [key, value] of Object.entries(labels)) {
      const scope = `consumer-label:${key}` as const;
      for (const allocation of allocations) add(scope, projectId, value, allocation);
    }
  }

  /** Gives what has been gathered, and starts again. */
  take(): ChangedSeries[] {
    const all = this.#all;
    this.#series.clear();
    this.#all = [];
    this.size = 0;
    return all.filter(({ changes }) => changes.some(({ by }) => by !== 0));
  }
}

function newMap<Value>(): Map<string, Value> {
  return new Map();
}
