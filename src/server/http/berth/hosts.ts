import type { HostDetail, HostView, ProviderView } from '../../../client/views.ts';
import { figuresOf } from '../../../core/fleet/capacity.ts';
import { findProvider } from '../../../core/fleet/find-provider.ts';
import { listHosts } from '../../../core/fleet/host-list.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { criteriaFrom } from '../../../core/labels/criteria.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { standardFirst } from '../../../core/ledger/vocabulary.ts';
import { unique } from '../../../support/collections.ts';
import { paced } from '../../../support/pacing.ts';
import { retireHost } from '../../operations/fleet/retire-host.ts';
import { changeHost, type HostEdit } from '../../operations/labels/label-hosts.ts';
import type { Service } from '../../operations/service.ts';
import { route } from '../route.ts';
import { editIn } from './labels.ts';
import { orderingOf, sortedPage, type Sortable } from './sorting.ts';

const HOSTS: Sortable = {
  byName: 'name',
  allows: ({ value }, sort) => (typeof value === 'string') === (sort === 'state'),
};

export const hostRoutes = [
  route('GET /berth/v1/hosts', 'berth:hosts:list', async (call) => {
    const query = call.query();
    const criteria = criteriaFrom('hosts', query.last('select'), query.last('search'));
    const ordering = orderingOf(query, HOSTS);
    const listing = await paced(listHosts(await call.service.mirror.current(), criteria, ordering));
    const { items, ...page } = sortedPage(query, HOSTS, ordering, listing);
    return { body: { hosts: items.map(hostView), ...page } };
  }),

  route('GET /berth/v1/hosts/{host}', 'berth:hosts:show', async ({ service, param }) => ({
    body: await hostDetail(service, param('host')),
  })),

  route('PATCH /berth/v1/hosts/{host}', 'berth:hosts:update', async (call) => {
    const uuid = await changeHost(call.service, call.author, call.param('host'), editIn<HostEdit>(call));
    return { body: await hostDetail(call.service, uuid) };
  }),

  route('DELETE /berth/v1/hosts/{host}', 'berth:hosts:delete', async ({ service, author, param, query, dryRun }) => {
    query();
    const providers = await retireHost(service, author, param('host'), dryRun);
    return { body: { dry_run: dryRun, providers: providers.map(({ uuid, name }) => ({ uuid, name })) } };
  }),
];

async function hostDetail({ mirror }: Service, nameOrUuid: string): Promise<HostDetail> {
  const { tree } = findProvider(await mirror.current(), nameOrUuid);
  return { ...hostView(tree), providers: tree.providers.map(providerView) };
}

function hostView({ root, providers }: Tree): HostView {
  const { uuid, name, state, labels, template } = root;
  const aggregates = unique(providers.flatMap((provider) => [...provider.aggregates]));
  return {
    uuid,
    name,
    state,
    labels,
    template,
    aggregates,
    provider_count: providers.length,
    resources: figuresOf(providers),
  };
}

function providerView(provider: Provider): ProviderView {
  const { uuid, name, parentUuid, generation, traits, aggregates } = provider;
  const figures = figuresOf([provider]);
  const inventories = Object.fromEntries(
    [...provider.inventories].map(([key, inventory]) => [key, { ...inventory, ...figures[key]! }]),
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
