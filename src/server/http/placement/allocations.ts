import { holdingsOf } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { consumerNotFound } from '../../../core/ledger/refusals.ts';
import { excerpt } from '../../../support/text.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { findConsumer, getHolders } from '../../operations/providers/lookups.ts';
import { route, type Call, type Reply } from '../route.ts';
import { claimFrom, claimsFrom } from './claim-body.ts';
import { providerUuid } from './identities.ts';
import { SINCE } from './microversions.ts';

export const allocationRoutes = [
  route('GET /allocations/{consumer_uuid}', 'placement:allocations:list', showConsumer),

  route(
    'PUT /allocations/{consumer_uuid}',
    'placement:allocations:update',
    async ({ service, author, param, body }) => {
      const uuid = canonicalUuid(param('consumer_uuid'));
      if (!uuid) throw new Refusal(400, `Malformed consumer_uuid: ${excerpt(param('consumer_uuid'))}`);
      await service.claims.claim(author, [claimFrom(uuid, body())]);
      return { status: 204 };
    },
  ),

  route('DELETE /allocations/{consumer_uuid}', 'placement:allocations:delete', async ({ service, author, param }) => {
    const uuid = canonicalUuid(param('consumer_uuid'));
    if (!uuid) throw consumerNotFound(param('consumer_uuid'));
    await service.claims.release(author, uuid);
    return { status: 204 };
  }),

  route('POST /allocations', 'placement:allocations:manage', async ({ service, author, body }) => {
    await service.claims.claim(author, claimsFrom(body()));
    return { status: 204 };
  }),

  route('GET /resource_providers/{uuid}/allocations', 'placement:resource_providers:allocations:list', showHolders),
];

async function showConsumer({ service, param, version }: Call): Promise<Reply> {
  const uuid = canonicalUuid(param('consumer_uuid'));
  const consumer = uuid && (await findConsumer(service, uuid));
  if (!consumer) return { body: { allocations: {} } };
  const allocations = Object.entries(holdingsOf(consumer.allocations)).map(
    ([provider, resources]) => [provider, { resources, generation: consumer.providerGenerations?.[provider] }] as const,
  );
  const body = {
    allocations: Object.fromEntries(allocations),
    ...(version >= SINCE.consumerOwner && { project_id: consumer.projectId, user_id: consumer.userId }),
    ...(version >= SINCE.consumerGeneration && { consumer_generation: consumer.generation }),
    ...(version >= SINCE.consumerTypes && { consumer_type: consumer.type ?? 'unknown' }),
  };
  return { body, modifiedAtMs: consumer.updatedAt.getTime() };
}

async function showHolders(call: Call): Promise<Reply> {
  const { generation, holders } = await getHolders(call.service, providerUuid(call));
  const allocations = holders.map(({ uuid, resources, generation: own }) => {
    return [
      uuid,
      { resources, ...(call.version >= SINCE.consumerGeneration && { consumer_generation: own }) },
    ] as const;
  });
  return {
    body: { allocations: Object.fromEntries(allocations), resource_provider_generation: generation },
    modifiedAtMs: holders.reduce((latest, { updatedAt }) => Math.max(latest, Date.parse(updatedAt)), 0),
  };
}
