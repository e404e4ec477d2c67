// A provider's traits and aggregates.
import { standardFirst } from '../../../core/ledger/vocabulary.ts';
import { unique } from '../../../support/collections.ts';
import { setAggregates, setTraits } from '../../operations/providers/memberships.ts';
import type { ProviderEdit } from '../../operations/providers/provider-change.ts';
import { route, type Call } from '../route.ts';
import { byUuid, providerBody, providerInPath, providerUuid } from './identities.ts';
import { SINCE } from './microversions.ts';

type Listing<Key extends string> = Record<Key, string[]> & { resource_provider_generation?: number };

export const membershipRoutes = [
  route('GET /resource_providers/{uuid}/traits', 'placement:resource_providers:traits:list', async (call) => {
    const { traits, generation, updatedAtMs } = await providerInPath(call);
    return { body: traitsView(traits, generation), modifiedAtMs: updatedAtMs };
  }),

  route('PUT /resource_providers/{uuid}/traits', 'placement:resource_providers:traits:update', async (call) => {
    const body = call.body<Listing<'traits'>>();
    const traits = unique(body.traits);
    const generation = await setTraits(call.service.database, editFor(call, body.resource_provider_generation), traits);
    return { body: traitsView(traits, generation) };
  }),

  route('DELETE /resource_providers/{uuid}/traits', 'placement:resource_providers:traits:delete', async (call) => {
    await setTraits(call.service.database, editFor(call, undefined), []);
    return { status: 204 };
  }),

  route('GET /resource_providers/{uuid}/aggregates', 'placement:resource_providers:aggregates:list', async (call) => {
    const { aggregates, generation, updatedAtMs } = await providerInPath(call);
    return { body: aggregatesView(call, [...aggregates], generation), modifiedAtMs: updatedAtMs };
  }),

  route('PUT /resource_providers/{uuid}/aggregates', 'placement:resource_providers:aggregates:update', async (call) => {
    const given = await providerBody<Listing<'aggregates'> | string[]>(call);
    const body: Listing<'aggregates'> = Array.isArray(given) ? { aggregates: given } : given;
    const aggregates = byUuid(
      body.aggregates.map((text) => [text, text]),
      'aggregates',
    ).map(([uuid]) => uuid);
    const generation = await setAggregates(
      call.service.database,
      editFor(call, body.resource_provider_generation),
      aggregates,
    );
    return { body: aggregatesView(call, aggregates, generation) };
  }),
];

function editFor(call: Call, generation: number | undefined): ProviderEdit {
  return { author: call.author, uuid: providerUuid(call), generation };
}

function traitsView(traits: Iterable<string>, generation: number): object {
  return { traits: standardFirst(traits), resource_provider_generation: generation };
}

function aggregatesView({ version }: Call, aggregates: readonly string[], generation: number): object {
  return { aggregates, ...(version >= SINCE.aggregatesGeneration && { resource_provider_generation: generation }) };
}
