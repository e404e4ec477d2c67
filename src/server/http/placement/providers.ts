import { randomUUID } from 'node:crypto';
import type { TreeProvider } from '../../../core/fleet/tree.ts';
import { providerNotFoundForDelete } from '../../../core/ledger/refusals.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { listProviders } from '../../operations/providers/lookups.ts';
import {
  createProvider,
  deleteProvider,
  updateProvider,
  type ProviderIdentity,
} from '../../operations/providers/providers.ts';
import { route, type Call, type Reply } from '../route.ts';
import { parseAggregates, parseResources, parseTraits } from './filters.ts';
import { providerBody, providerInPath, providerUuid } from './identities.ts';
import { SINCE } from './microversions.ts';

interface ProviderBody {
  readonly name: string;
  readonly uuid?: string;
  readonly parent_provider_uuid?: string | null;
}

const LINKS = Object.entries({
  inventories: 0,
  usages: 0,
  aggregates: SINCE.aggregatesLink,
  traits: SINCE.traitsLink,
  allocations: SINCE.allocationsLink,
});

export const providerRoutes = [
  route('GET /resource_providers', 'placement:resource_providers:list', list),

  route('POST /resource_providers', 'placement:resource_providers:create', async (call) => {
    const body = call.body<ProviderBody>();
    const uuid = optionalUuid(body.uuid) ?? randomUUID();
    const parentUuid = optionalUuid(body.parent_provider_uuid) ?? null;
    const provider = await createProvider(call.service.database, call.author, { uuid, name: body.name, parentUuid });
    const location = `/resource_providers/${uuid}`;
    return call.version >= SINCE.createdProviderBody
      ? { location, body: view(call, provider) }
      : { location, status: 201 };
  }),

  route('GET /resource_providers/{uuid}', 'placement:resource_providers:show', async (call) => {
    const provider = await providerInPath(call);
    return { body: view(call, identityOf(provider)), modifiedAtMs: provider.updatedAtMs };
  }),

  route('PUT /resource_providers/{uuid}', 'placement:resource_providers:update', async (call) => {
    const { name, parent_provider_uuid: parent } = await providerBody<ProviderBody>(call);
    const provider = await updateProvider(call.service.database, call.author, {
      uuid: providerUuid(call),
      name,
      parentUuid: parent === null ? null : optionalUuid(parent),
      mayReparent: call.version >= SINCE.reparenting,
    });
    return { body: view(call, provider) };
  }),

  route('DELETE /resource_providers/{uuid}', 'placement:resource_providers:delete', async (call) => {
    await deleteProvider(call.service.database, call.author, providerUuid(call, providerNotFoundForDelete));
    return { status: 204 };
  }),
];

async function list(call: Call): Promise<Reply> {
  const query = call.query();
  const providers = await listProviders(call.service, {
    name: query.last('name') || undefined,
    uuid: optionalUuid(query.last('uuid')),
    inTree: optionalUuid(query.last('in_tree')),
    resources: parseResources(query.last('resources')),
    traits: parseTraits(query.all('required'), call.version),
    aggregates: parseAggregates(query.all('member_of'), call.version),
  });
  return {
    body: { resource_providers: providers.map((provider) => view(call, identityOf(provider))) },
    modifiedAtMs: providers.reduce((latest, { updatedAtMs }) => Math.max(latest, updatedAtMs), 0),
  };
}

function optionalUuid(validated: string | null | undefined): string | undefined {
  return validated ? canonicalUuid(validated) : undefined;
}

function identityOf({ uuid, name, generation, parentUuid, tree }: TreeProvider): ProviderIdentity {
  return { uuid, name, generation, parentUuid, rootUuid: tree.root.uuid };
}

function view({ prefix, version }: Call, { uuid, name, generation, parentUuid, rootUuid }: ProviderIdentity): object {
  const href = `${prefix}/resource_providers/${uuid}`;
  const links = LINKS.filter(([, since]) => version >= since).map(([rel]) => ({ rel, href: `${href}/${rel}` }));
  return {
    uuid,
    name,
    generation,
    links: [{ rel: 'self', href }, ...links],
    ...(version >= SINCE.providerTrees && { parent_provider_uuid: parentUuid, root_provider_uuid: rootUuid }),
  };
}
