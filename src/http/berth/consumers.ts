import type { ConsumerView } from '../../client/views.ts';
import { holdingsOf } from '../../model/consumer.ts';
import type { Fleet } from '../../model/fleet.ts';
import { hostsOf } from '../../model/hosts.ts';
import { Refusal } from '../../model/refusal.ts';
import { excerpt } from '../../model/text.ts';
import { canonicalUuid } from '../../model/uuid.ts';
import { listConsumers, type StoredConsumer } from '../../operations/browse.ts';
import { findConsumer } from '../../operations/lookups.ts';
import { route } from '../route.ts';
import { limitOf, pageOf } from './paging.ts';

export const consumerRoutes = [
  route('GET /berth/v1/consumers', 'berth:consumers:list', async (call) => {
    const query = call.query();
    const consumers = await listConsumers(call.service, {
      provider: query.last('provider'),
      projectId: query.last('project_id'),
      type: query.last('consumer_type'),
      after: canonicalUuid(query.last('marker') ?? ''),
      limit: limitOf(query) + 1,
    });
    const { items, next } = pageOf(consumers, limitOf(query), ({ uuid }) => uuid);
    const fleet = await call.service.mirror.current();
    return { body: { consumers: items.map((consumer) => consumerView(fleet, consumer)), next } };
  }),

  route('GET /berth/v1/consumers/{uuid}', 'berth:consumers:show', async ({ service, param }) => {
    const uuid = canonicalUuid(param('uuid'));
    const consumer = uuid && (await findConsumer(service, uuid));
    if (!consumer)
      throw new Refusal(404, `No consumer has the UUID '${excerpt(param('uuid'))}'.`, 'berth.consumer_not_found');
    return { body: consumerView(await service.mirror.current(), consumer) };
  }),
];

function consumerView(fleet: Fleet, consumer: StoredConsumer): ConsumerView {
  const shares = Object.entries(holdingsOf(consumer.allocations)).map(
    ([uuid, resources]) => [uuid, { name: fleet.providers.get(uuid)?.name ?? uuid, resources }] as const,
  );
  return {
    uuid: consumer.uuid,
    project_id: consumer.projectId,
    user_id: consumer.userId,
    consumer_type: consumer.type,
    generation: consumer.generation,
    created_at: consumer.createdAt.toISOString(),
    updated_at: consumer.updatedAt.toISOString(),
    hosts: hostsOf(fleet, consumer.allocations).map(({ root: { uuid, name } }) => ({ uuid, name })),
    labels: consumer.labels,
    request: consumer.placement?.request ?? null,
    allocations: Object.fromEntries(shares),
  };
}
