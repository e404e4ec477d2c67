// How full a host is, as one number that can be compared between hosts.
import { addTo, entryOf } from '../../support/collections.ts';
import { figuresOf, type Figures } from '../fleet/capacity.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Amounts } from '../ledger/consumer.ts';
import type { Policy } from '../policy/policy.ts';
import { weightOf } from '../scheduling/scoring.ts';

/** The weighted mean share in use. Only classes that most hosts have count, so that an idle GPU makes no host look empty. */
export class LoadGauge {
  readonly #weights: ReadonlyMap<string, number>;
  readonly #figures = new WeakMap<Tree, Record<string, Figures>>();

  constructor(policy: Policy, hosts: readonly Tree[]) {
    const counts = new Map<string, number>();
    for (const host of hosts) for (const name of Object.keys(this.#figuresOf(host))) addTo(counts, name, 1);
    const most = [...counts.values()].reduce((largest, count) => Math.max(largest, count), 0);
    const common = [...counts].filter(([, count]) => count > most / 2);
    this.#weights = new Map(common.map(([name]) => [name, weightOf(policy, name)]));
  }

  /** NaN for a host that has none of the classes. */
  loadOf(host: Tree, added: Amounts = {}): number {
    const figures = this.#figuresOf(host);
    let [sum, weights] = [0, 0];
    for (const [name, weight] of this.#weights) {
      const own = figures[name];
      if (!own?.capacity) continue;
      sum += (weight * (own.used + (added[name] ?? 0))) / own.capacity;
      weights += weight;
    }
    return sum / weights;
  }

  #figuresOf(host: Tree): Record<string, Figures> {
    return entryOf(this.#figures, host, () => figuresOf(host.providers));
  }
}
