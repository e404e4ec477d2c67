// A consumer gets another request on the host that it has.
import { Fleet } from '../fleet/fleet.ts';
import { hostsOf } from '../fleet/hosts.ts';
import { sameLabels } from '../labels/labels.ts';
import { type Consumer, amountsOf } from '../ledger/consumer.ts';
import { capacityOf, isOverCapacity } from '../ledger/inventory.ts';
import { Refusal } from '../ledger/refusal.ts';
import { standsFor } from '../ledger/stand-ins.ts';
import type { ConsumerSpec } from './decide-placement.ts';
import { FleetDraft } from './fleet-draft.ts';
import { isStarting } from './growth.ts';
import { type HostRequest, hostRequestFor, pinnedTo } from './host-request.ts';

/** Why a consumer's request cannot be replaced. `moving` are its hold and its migrations. */
export function resizeFault(
  fleet: Fleet,
  consumer: Consumer,
  { projectId, userId, type }: ConsumerSpec,
  moving: readonly Consumer[],
): Refusal | undefined {
  const { uuid, source } = consumer;
  const refusal = (why: string, code: string): Refusal =>
    new Refusal(409, `Consumer ${uuid} cannot be resized: ${why}.`, code, { consumer: uuid });
  if (source) return refusal(`the source ${source.name} describes it`, 'berth.consumer_exists');
  if (consumer.projectId !== projectId || consumer.userId !== userId || (consumer.type ?? type) !== type)
    return refusal(
      `it has the project ${consumer.projectId}, the user ${consumer.userId} and the type ${consumer.type}, which a resize must repeat`,
      'berth.consumer_exists',
    );
  const isMoving =
    moving.length > 0 || standsFor(consumer) !== consumer || hostsOf(fleet, consumer.allocations).length > 1;
  return isMoving ? refusal('it is being moved. Try again once that has ended', 'berth.consumer_moving') : undefined;
}

/** Takes the consumer off the draft, so that it needs only the difference. */
export function resizeOn(draft: FleetDraft, spec: ConsumerSpec, consumer: Consumer): HostRequest {
  const { allocations } = consumer;
  const home = draft.homesOf(allocations.map(({ provider }) => provider))[0];
  // What it has stays its own to take, even from a provider that is over capacity.
  const excess = allocations.flatMap((allocation) => {
    const inventory = draft.provider(allocation.provider)?.inventories.get(allocation.resourceClass);
    return inventory && isOverCapacity(inventory)
      ? { ...allocation, amount: inventory.used - capacityOf(inventory) }
      : [];
  });
  draft.count(excess, -1);
  draft.remove(consumer);
  const hostRequest = hostRequestFor(spec, spec.request);
  const held = amountsOf(allocations);
  const grows = Object.entries(hostRequest.amounts).some(([name, amount]) => amount > (held[name] ?? 0));
  const ignoresState = !grows || (home !== undefined && isStarting(home));
  return {
    ...pinnedTo(home?.root.uuid ?? '', hostRequest),
    holds: allocations,
    ignoresState,
    ignoresRules: !grows && sameLabels(spec.labels, consumer.labels),
  };
}
