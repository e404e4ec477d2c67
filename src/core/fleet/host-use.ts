// What each project with a limit per host holds on each provider, holds included, so that a choice of hosts can keep that
// limit. The write decides in the end (ledger/quota.ts), where a migration beside its own consumer counts once.
import { addTo, sumOf } from '../../support/collections.ts';
import type { Allocation, Amounts } from '../ledger/consumer.ts';
import { isSharing } from '../ledger/provider.ts';
import type { Tree } from './tree.ts';

export class HostUse {
  /** By project. Only those in it are followed. */
  limits: ReadonlyMap<string, Amounts> = new Map();
  readonly #amounts = new Map<string, number>();

  count(project: string, allocations: readonly Allocation[], sign: 1 | -1): void {
    if (!this.limits.has(project)) return;
    for (const { provider, resourceClass, amount } of allocations) {
      const key = keyOf(project, provider, resourceClass);
      if (addTo(this.#amounts, key, sign * amount) === 0) this.#amounts.delete(key);
    }
  }

  on({ providers }: Tree, project: string, resourceClass: string): number {
    return sumOf(
      providers.map((provider) =>
        isSharing(provider) ? 0 : (this.#amounts.get(keyOf(project, provider.uuid, resourceClass)) ?? 0),
      ),
    );
  }

  /** With the same limits, and nothing held. */
  emptied(): HostUse {
    return Object.assign(new HostUse(), { limits: this.limits });
  }
}

function keyOf(project: string, provider: string, resourceClass: string): string {
  return `${provider} ${resourceClass} ${project}`;
}
