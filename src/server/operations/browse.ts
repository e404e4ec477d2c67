// Reads for admins: consumers and the journal. A provider here is a name or a UUID, and includes its descendants.
import { subtreeUuids } from '../../core/fleet/find-provider.ts';
import type { Listing, Ordering } from '../../core/fleet/ordering.ts';
import * as consumers from '../store/claims/consumer-list.ts';
import type { StoredConsumer } from '../store/claims/consumers.ts';
import type { Service } from './service.ts';

export type { StoredConsumer } from '../store/claims/consumers.ts';
export type { Event, EventPage } from '../store/journal/events.ts';

export interface ConsumerQuery extends Omit<consumers.ConsumerFilter, 'fleet' | 'providers'> {
  readonly provider: string | undefined;
  readonly ordering: Ordering;
  readonly limit: number;
  readonly count: boolean;
}

export async function listConsumers(
  { database, mirror }: Service,
  query: ConsumerQuery,
): Promise<Listing<StoredConsumer>> {
  const fleet = await mirror.current();
  const providers = query.provider === undefined ? undefined : subtreeUuids(fleet, query.provider);
  const filter = { ...query, fleet, providers };
  return database.snapshot(async (snapshot) => ({
    entries: await consumers.listConsumers(snapshot, filter, query.ordering, query.limit),
    total: query.count ? await consumers.countConsumers(snapshot, filter) : undefined,
  }));
}
