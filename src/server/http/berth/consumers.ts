import type { ConsumerView } from '../../../client/views.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { hostsOf } from '../../../core/fleet/hosts.ts';
import { criteriaFrom } from '../../../core/labels/criteria.ts';
import type { LabelChanges } from '../../../core/labels/labels.ts';
import { holdingsOf } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { placementOf } from '../../../core/ledger/stored-request.ts';
import { excerpt } from '../../../support/text.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { listConsumers, type StoredConsumer } from '../../operations/browse.ts';
import { labelConsumer } from '../../operations/labels/label-consumers.ts';
import { findConsumer } from '../../operations/providers/lookups.ts';
import { route, type Call, type Reply } from '../route.ts';
import { editIn } from './labels.ts';
import { limitOf } from './paging.ts';
import { orderingOf, sortedPage, wantsTotal, type Sortable } from './sorting.ts';

const CONSUMERS: Sortable = {
  byName: 'uuid',
  allows: ({ value, name }, sort) =>
    canonicalUuid(name) !== undefined &&
    (sort === 'created_at' ? Number.isSafeInteger(value) : sort === 'uuid' || typeof value === 'string'),
};

export const consumerRoutes = [
  route('GET /berth/v1/consumers', 'berth:consumers:list', async (call) => {
    const query = call.query();
    const ordering = orderingOf(query, CONSUMERS);
    const listing = await listConsumers(call.service, {
      criteria: criteriaFrom('consumers', query.last('select'), query.last('search')),
      provider: query.last('provider'),
      projectId: query.last('project_id'),
      type: query.last('consumer_type'),
      ordering,
      limit: limitOf(query) + 1,
      count: wantsTotal(query),
    });
    const { items, ...page } = sortedPage(query, CONSUMERS, ordering, listing);
    const fleet = await call.service.mirror.current();
    return { body: { consumers: items.map((consumer) => consumerView(fleet, consumer)), ...page } };
  }),

  route('GET /berth/v1/consumers/{uuid}', 'berth:consumers:show', (call) =>
    withConsumer(call, (uuid) => findConsumer(call.service, uuid)),
  ),

  route('PATCH /berth/v1/consumers/{uuid}', 'berth:consumers:update', (call) =>
    withConsumer(call, (uuid) =>
      labelConsumer(call.service, call.author, uuid, editIn<{ labels: LabelChanges }>(call).labels),
    ),
  ),
];

async function withConsumer(
  { service, param }: Call,
  find: (uuid: string) => Promise<StoredConsumer | undefined>,
): Promise<Reply> {
  const uuid = canonicalUuid(param('uuid'));
  const consumer = uuid && (await find(uuid));
  if (!consumer)
    throw new Refusal(404, `No consumer has the UUID '${excerpt(param('uuid'))}'.`, 'berth.consumer_not_found');
  return { body: consumerView(await service.mirror.current(), consumer) };
}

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
    request: placementOf(fleet, consumer)?.request ?? null,
    allocations: Object.fromEntries(shares),
  };
}
