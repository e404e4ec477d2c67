// The gauges of hosts and their room, from the fleet in memory.
import { HOST_STATES, type Figures } from '../../../api/schemas.ts';
import { figuresOf } from '../../../core/fleet/capacity.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { offeredIn, roomOf } from '../../../core/fleet/room.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { isOverCapacity } from '../../../core/ledger/inventory.ts';
import { addTo, visiting } from '../../../support/collections.ts';
import { gauge, type Gauge, type Series } from './gauges.ts';

/** Enough for 100,000 hosts of five classes each. */
const MAX_HOST_SERIES = 500_000;

const CAPACITY = 'Capacity: (total - reserved) * allocation_ratio';
const USED = 'The amount allocated';

export function* fleetGauges(fleet: Fleet): Generator<void, Gauge[]> {
  // Trees are immutable, so this list is one moment however long the writing takes.
  const trees = [...fleet.trees.values()];
  const isOffered = offeredIn(fleet);
  const room: Record<string, Figures> = {};
  const [states, overfull] = [new Map<string, number>(), new Map<string, number>()];
  yield* visiting(trees, ({ root, providers }) => {
    roomOf(providers, isOffered, room);
    addTo(states, root.state, 1);
    for (const { inventories } of providers)
      for (const [name, inventory] of inventories) addTo(overfull, name, Number(isOverCapacity(inventory)));
  });
  const byClass = (figure: keyof Figures): Series[] =>
    Object.entries(room).map(([name, figures]) => [{ resource_class: name }, figures[figure]]);
  const perHost = [
    gauge('berth_host_state', '1 for the state that the host is in.', hostStates(trees)),
    gauge('berth_host_resource_capacity', `${CAPACITY}, by host, children included.`, hostFigures(trees, 'capacity')),
    gauge('berth_host_resource_used', `${USED}, by host, children included.`, hostFigures(trees, 'used')),
  ];
  return [
    gauge('berth_hosts', 'Root providers.', trees.length),
    gauge(
      'berth_hosts_by_state',
      'Root providers in each state.',
      HOST_STATES.map((state) => [{ state }, states.get(state) ?? 0]),
    ),
    gauge('berth_resource_capacity', `${CAPACITY}, over the whole fleet.`, byClass('capacity')),
    gauge('berth_resource_used', `${USED}, over the whole fleet.`, byClass('used')),
    gauge('berth_resource_available', 'Free room that new work can take.', byClass('available')),
    gauge('berth_resource_out_of_service', 'Free room on hosts that take no work.', byClass('out_of_service')),
    gauge(
      'berth_inventories_over_capacity',
      'Inventories whose use exceeds their capacity.',
      [...overfull].map(([name, count]) => [{ resource_class: name }, count]),
    ),
    ...perHost.map((each) => ({ ...each, maxSeries: MAX_HOST_SERIES })),
  ];
}

function* hostStates(trees: readonly Tree[]): Generator<Series> {
  for (const { root } of trees) yield [{ host: root.name, state: root.state }, 1];
}

function* hostFigures(trees: readonly Tree[], figure: 'capacity' | 'used'): Generator<Series> {
  for (const { root, providers } of trees)
    for (const [name, figures] of Object.entries(figuresOf(providers)))
      yield [{ host: root.name, resource_class: name }, figures[figure]];
}
