import type * as api from '../../../api/schemas.ts';
import { findProvider } from '../../../core/fleet/find-provider.ts';
import { listHosts } from '../../../core/fleet/host-list.ts';
import { offeredIn, roomOf, withRoom, type IsOffered } from '../../../core/fleet/room.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { criteriaFrom } from '../../../core/labels/criteria.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { standardFirst } from '../../../core/ledger/vocabulary.ts';
import { unique } from '../../../support/collections.ts';
import { paced } from '../../../support/pacing.ts';
import { retireHost } from '../../operations/fleet/retire-host.ts';
import { changeHost } from '../../operations/labels/label-hosts.ts';
import { lastMaintenanceOf } from '../../operations/plans/read.ts';
import type { Service } from '../../operations/service.ts';
import { operation } from './operation.ts';
import { orderingOf, sortedPage, type Sortable } from './sorting.ts';

const HOSTS: Sortable = {
  byName: 'name',
  allows: ({ value }, sort) => (typeof value === 'string') === (sort === 'state'),
};

export const hostRoutes = [
  operation('listHosts', async ({ service, query }) => {
    const criteria = criteriaFrom('hosts', query);
    const ordering = orderingOf(query, HOSTS);
    const fleet = await service.mirror.current();
    const listing = await paced(listHosts(fleet, criteria, ordering));
    const { items, ...page } = sortedPage(query, HOSTS, ordering, listing);
    const isOffered = offeredIn(fleet);
    return { hosts: items.map((tree) => hostView(tree, isOffered)), ...page };
  }),

  operation('getHost', ({ service, path }) => hostDetail(service, path.host)),

  operation('changeHost', async ({ service, author, path, body }) =>
    hostDetail(service, await changeHost(service, author, path.host, body)),
  ),

  operation('retireHost', async ({ service, author, path, dryRun }) => {
    const providers = await retireHost(service, author, path.host, dryRun);
    return { dry_run: dryRun, providers: providers.map(({ uuid, name }) => ({ uuid, name })) };
  }),
];

async function hostDetail(service: Service, nameOrUuid: string): Promise<api.HostDetail> {
  const fleet = await service.mirror.current();
  const { tree } = findProvider(fleet, nameOrUuid);
  const isOffered = offeredIn(fleet);
  return {
    ...hostView(tree, isOffered),
    providers: tree.providers.map((provider) => providerView(provider, isOffered(provider))),
    last_maintenance: await lastMaintenanceOf(service, tree.root.uuid),
  };
}

function hostView({ root, providers }: Tree, isOffered: IsOffered): api.Host {
  const { uuid, name, state, stateOrigin, labels, template, source } = root;
  const aggregates = unique(providers.flatMap((provider) => [...provider.aggregates]));
  return {
    uuid,
    name,
    state,
    state_reason: stateOrigin?.reason ?? null,
    state_set_by: stateOrigin?.by ?? null,
    state_owner: stateOrigin?.owner ?? null,
    labels,
    template,
    source: source?.name ?? null,
    aggregates,
    provider_count: providers.length,
    resources: roomOf(providers, isOffered),
  };
}

function providerView(provider: Provider, offered: boolean): api.Provider {
  const { uuid, name, parentUuid, generation, traits, aggregates } = provider;
  const inventories = Object.fromEntries(
    [...provider.inventories].map(([key, inventory]) => [key, { ...inventory, ...withRoom(inventory, offered) }]),
  );
  return {
    uuid,
    name,
    parent_uuid: parentUuid,
    generation,
    inventories,
    traits: standardFirst(traits),
    aggregates: [...aggregates],
  };
}
