// Which series a charge counts in. A peak cannot be summed, so each grouping that must be quick has series of its own.
// Hosts and their labels have none: a report joins providers' series with where those providers were at the time.
import { entryOf } from '../../support/collections.ts';
import { amountsOf, type Consumer } from '../ledger/consumer.ts';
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
  readonly #subjects = new Map<string, Map<string, ChangedSeries>>();
  /** Roughly what it holds, counted in changes. */
  size = 0;

  add({ projectId, labels, allocations }: Charge, sign: 1 | -1, atMs: number): void {
    const amounts = Object.entries(amountsOf(allocations));
    const addAll = (scope: Scope, project: string, name: string, parts = amounts): void => {
      // No stored text has a NUL.
      const byClass = entryOf(this.#subjects, `${scope}\0${project}\0${name}`, () => new Map());
      for (const [resourceClass, amount] of parts) {
        const { changes } = entryOf(byClass, resourceClass, () => {
          this.size += CHANGES_LIKE_A_SERIES;
          return { scope, projectId: project, name, resourceClass, changes: [] };
        });
        this.size -= changes.length;
        addChange(changes, atMs, sign * amount);
        this.size += changes.length;
      }
    };
    addAll('fleet', '', '');
    addAll('project', projectId, '');
    for (const [key, value] of Object.entries(labels)) addAll(`consumer-label:${key}`, projectId, value);
    for (const { provider, resourceClass, amount } of allocations)
      addAll('provider', '', provider, [[resourceClass, amount]]);
  }

  /** Gives what has been gathered, and starts again. */
  take(): ChangedSeries[] {
    const all = [...this.#subjects.values()].flatMap((byClass) => [...byClass.values()]);
    this.#subjects.clear();
    this.size = 0;
    return all.filter(({ changes }) => changes.some(({ by }) => by !== 0));
  }
}
