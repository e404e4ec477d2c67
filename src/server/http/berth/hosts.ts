import type * as api from '../../../api/schemas.ts';
import { figuresOf } from '../../../core/fleet/capacity.ts';
import { findProvider } from '../../../core/fleet/find-provider.ts';
import { listHosts } from '../../../core/fleet/host-list.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { criteriaFrom } from '../../../core/labels/criteria.ts';
import { capacityOf, freeIn } from '../../../core/ledger/inventory.ts';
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
    const criteria = criteriaFrom('hosts', query.select, query.search);
    const ordering = orderingOf(query, HOSTS);
    const listing = await paced(listHosts(await service.mirror.current(), criteria, ordering));
    const { items, ...page } = sortedPage(query, HOSTS, ordering, listing);
    return { hosts: items.map(hostView), ...page };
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
  const { tree } = findProvider(await service.mirror.current(), nameOrUuid);
  const maintenance = await lastMaintenanceOf(service, tree.root.uuid);
  return { ...hostView(tree), providers: tree.providers.map(providerView), last_maintenance: maintenance };
}

function hostView({ root, providers }: Tree): api.Host {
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
    resources: figuresOf(providers),
  };
}

function providerView(provider: Provider): api.Provider {
  const { uuid, name, parentUuid, generation, traits, aggregates } = provider;
  const inventories = Object.fromEntries(
    [...provider.inventories].map(([key, inventory]) => [
      key,
      { ...inventory, capacity: capacityOf(inventory), free: freeIn(inventory) },
    ]),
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
