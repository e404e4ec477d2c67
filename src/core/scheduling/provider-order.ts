// Which of a host's cells, cards or pools a consumer takes.
import { sortedBy } from '../../support/collections.ts';
import type { Arrange } from '../candidates/plan.ts';
import type { Slot } from '../candidates/slots.ts';
import type { TreeProvider } from '../fleet/tree.ts';
import { holdingsOf } from '../ledger/consumer.ts';
import { capacityOf } from '../ledger/inventory.ts';
import { isSharing } from '../ledger/provider.ts';
import { FleetDraft } from './fleet-draft.ts';
import type { HostRequest } from './host-request.ts';

/** For one search of one host: those that the consumer has already, then the host's own, and each as the strategy says. */
export function providerOrder({ policy }: FleetDraft, hostRequest: HostRequest, slots: readonly Slot[]): Arrange {
  const { shares, holds = shares ?? [], amounts, strategy = policy.document.strategy } = hostRequest;
  const loadOn = ({ inventories }: TreeProvider): number =>
    Math.max(
      0,
      ...[...inventories].map(([name, each]) =>
        name in amounts ? Math.min(1, each.used / (capacityOf(each) || 1)) : 0,
      ),
    );
  // Each group takes over a part of what is held, so that three on three cards do not all go to the first.
  const left = holdingsOf(holds);
  return (providers, slot) => {
    if (providers.length < 2) return providers;
    const { demands } = slots[slot]!;
    const isHeld = ({ uuid }: TreeProvider): boolean =>
      demands.some(({ resourceClass }) => (left[uuid]?.[resourceClass] ?? 0) > 0);
    const ordered = sortedBy(providers, (provider) => {
      const rank = isHeld(provider) ? 0 : isSharing(provider) ? 4 : 2;
      return rank + (strategy === 'pack' ? 1 - loadOn(provider) : loadOn(provider));
    });
    const taken = left[ordered[0]!.uuid] ?? {};
    for (const { resourceClass, amount } of demands) taken[resourceClass] = (taken[resourceClass] ?? 0) - amount;
    return ordered;
  };
}
