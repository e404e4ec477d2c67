import type { HostDetail, HostView, ProviderView } from '../../client/views.ts';
import { compareText, figuresOf } from '../../model/capacity.ts';
import { unique } from '../../model/collections.ts';
import { findProvider } from '../../model/find-provider.ts';
import type { Provider } from '../../model/provider.ts';
import type { Tree } from '../../model/tree.ts';
import { standardFirst } from '../../model/vocabulary.ts';
import { retireHost } from '../../operations/retire-host.ts';
import { route } from '../route.ts';
import { limitOf, pageOf } from './paging.ts';

export const hostRoutes = [
  route('GET /berth/v1/hosts', 'berth:hosts:list', async (call) => {
    const query = call.query();
    const marker = query.last('marker') ?? '';
    const trees = [...(await call.service.mirror.current()).trees.values()]
      .filter(({ root }) => root.name > marker)
      .toSorted((a, b) => compareText(a.root.name, b.root.name));
    const { items, next } = pageOf(trees, limitOf(query), ({ root }) => root.name);
    return { body: { hosts: items.map(hostView), next } };
  }),

  route('GET /berth/v1/hosts/{host}', 'berth:hosts:show', async ({ service, param }) => {
    const { tree } = findProvider(await service.mirror.current(), param('host'));
    const body: HostDetail = { ...hostView(tree), providers: tree.providers.map(providerView) };
    return { body };
  }),

  route('DELETE /berth/v1/hosts/{host}', 'berth:hosts:delete', async ({ service, author, param, query }) => {
    const dryRun = query().last('dry_run') === 'true';
    const providers = await retireHost(service, author, param('host'), dryRun);
    return { body: { dry_run: dryRun, providers: providers.map(({ uuid, name }) => ({ uuid, name })) } };
  }),
];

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
