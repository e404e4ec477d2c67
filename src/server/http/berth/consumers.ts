import type * as api from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { hostsOf } from '../../../core/fleet/hosts.ts';
import { criteriaFrom } from '../../../core/labels/criteria.ts';
import { holdingsOf } from '../../../core/ledger/consumer.ts';
import { placementOf } from '../../../core/ledger/stored-request.ts';
import { canonicalUuid, normalUuid } from '../../../support/uuid.ts';
import { listConsumers, type StoredConsumer } from '../../operations/browse.ts';
import { expiriesOf, renewConsumers } from '../../operations/claims/expiry.ts';
import { consumerNotFound, consumerUuidFor } from '../../operations/claims/find-consumer.ts';
import { labelConsumer } from '../../operations/labels/label-consumers.ts';
import { findConsumer } from '../../operations/providers/lookups.ts';
import type { Service } from '../../operations/service.ts';
import { operation } from './operation.ts';
import { orderingOf, sortedPage, type Sortable } from './sorting.ts';

const CONSUMERS: Sortable = {
  byName: 'uuid',
  allows: ({ value, name }, sort) =>
    canonicalUuid(name) !== undefined &&
    (sort === 'created_at' ? Number.isSafeInteger(value) : sort === 'uuid' || typeof value === 'string'),
};

export const consumerRoutes = [
  operation('listConsumers', async ({ service, query }) => {
    const ordering = orderingOf(query, CONSUMERS);
    const listing = await listConsumers(service, {
      criteria: criteriaFrom('consumers', query),
      provider: query.provider,
      projectId: query.project_id,
      type: query.consumer_type,
      ordering,
      limit: query.limit + 1,
      count: query.count ?? false,
    });
    const { items, ...page } = sortedPage(query, CONSUMERS, ordering, listing);
    const fleet = await service.mirror.current();
    const expiries = await expiriesOf(
      service,
      items.map(({ uuid }) => uuid),
    );
    return {
      consumers: items.map((consumer) => ({ ...consumerView(fleet, consumer), ...expiries.get(consumer.uuid) })),
      ...page,
    };
  }),

  operation('renewConsumers', ({ service, body }) => renewConsumers(service, body.consumers.map(normalUuid))),

  operation('getConsumer', ({ service, path }) =>
    withConsumer(service, path.uuid, (uuid) => findConsumer(service, uuid)),
  ),

  operation('labelConsumer', ({ service, author, path, body }) =>
    withConsumer(service, path.uuid, (uuid) => labelConsumer(service, author, uuid, body.labels)),
  ),
];

async function withConsumer(
  service: Service,
  given: string,
  find: (uuid: string) => Promise<StoredConsumer | undefined>,
): Promise<api.Consumer> {
  const consumer = await find(await consumerUuidFor(service, given));
  if (!consumer) throw consumerNotFound(given);
  const expiries = await expiriesOf(service, [consumer.uuid]);
  return { ...consumerView(await service.mirror.current(), consumer), ...expiries.get(consumer.uuid) };
}

function consumerView(fleet: Fleet, consumer: StoredConsumer): api.Consumer {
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
    source: consumer.source?.name ?? null,
    request: placementOf(fleet, consumer)?.request ?? null,
    allocations: Object.fromEntries(shares),
  };
}
