import { addTo, entryOf } from '../../support/collections.ts';
import type { ConsumerRecord } from './consumer.ts';
import { HOLD_TYPE } from './holds.ts';

/** What the consumers of one project, user and type hold together. */
export interface UsageTotal {
  readonly userId: string;
  readonly type: string | null;
  consumers: number;
  readonly resources: Map<string, number>;
}

type Owner = Pick<ConsumerRecord, 'project_id' | 'user_id' | 'consumer_type'>;

/**
 * Running totals by project, so that a quota check costs the same however large the project is.
 * Additions commute, so the journal's rows may be counted in any order.
 */
export class ProjectUsage {
  readonly #projects = new Map<string, Map<string, UsageTotal>>();

  projectIds(): string[] {
    return [...this.#projects.keys()];
  }

  of(projectId: string): UsageTotal[] {
    return [...(this.#projects.get(projectId)?.values() ?? [])];
  }

  count(consumer: ConsumerRecord, sign: 1 | -1): void {
    const amounts = Object.values(consumer.allocations).flatMap((resources) => Object.entries(resources));
    this.add(
      consumer,
      sign,
      amounts.map(([name, amount]) => [name, sign * amount]),
    );
  }

  add(owner: Owner, consumers: number, amounts: Iterable<readonly [string, number]>): void {
    const { project_id: projectId, user_id: userId, consumer_type: type } = owner;
    // The consumer that it holds room for is counted already.
    if (type === HOLD_TYPE) return;
    const key = `${type ?? ''} ${userId}`;
    const totals = entryOf(this.#projects, projectId, () => new Map());
    const total = entryOf(totals, key, () => ({ userId, type, consumers: 0, resources: new Map() }));
    total.consumers += consumers;
    for (const [name, amount] of amounts) {
      addTo(total.resources, name, amount);
      if (total.resources.get(name) === 0) total.resources.delete(name);
    }
    if (total.consumers === 0 && total.resources.size === 0) totals.delete(key);
    if (totals.size === 0) this.#projects.delete(projectId);
  }
}

export function sumUsage(totals: readonly UsageTotal[]): Pick<UsageTotal, 'consumers' | 'resources'> {
  const sum = { consumers: 0, resources: new Map<string, number>() };
  for (const { consumers, resources } of totals) {
    sum.consumers += consumers;
    for (const [name, amount] of resources) addTo(sum.resources, name, amount);
  }
  return sum;
}
