// Reads for admins: consumers and the journal. A provider here is a name or a UUID, and includes its descendants.
import { findProvider } from '../../core/fleet/find-provider.ts';
import type { Fleet } from '../../core/fleet/fleet.ts';
import type { Listing, Ordering } from '../../core/fleet/ordering.ts';
import { subtreeOf } from '../../core/fleet/tree.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import * as consumers from '../store/claims/consumer-list.ts';
import type { StoredConsumer } from '../store/claims/consumers.ts';
import { readEventsAfter, readLatestEvents, type EventPage } from '../store/journal/events.ts';
import type { Service } from './service.ts';

export type { StoredConsumer } from '../store/claims/consumers.ts';
export type { Event, EventPage } from '../store/journal/events.ts';

export interface ConsumerQuery extends Omit<consumers.ConsumerFilter, 'fleet' | 'providers'> {
  readonly provider: string | undefined;
  readonly ordering: Ordering;
  readonly limit: number;
  readonly count: boolean;
}

export interface EventQuery {
  readonly provider: string | undefined;
  readonly consumer: string | undefined;
  readonly after: string | undefined;
  readonly limit: number;
  /** The newest events rather than the oldest. */
  readonly latest: boolean;
}

const subtreeUuids = (fleet: Fleet, provider: string): string[] =>
  subtreeOf(findProvider(fleet, provider)).map(({ uuid }) => uuid);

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

export async function listEvents({ database, mirror }: Service, query: EventQuery): Promise<EventPage> {
  const filter = {
    consumer: query.consumer,
    providers: query.provider === undefined ? undefined : subjects(await mirror.current(), query.provider),
  };
  return database.snapshot((snapshot) =>
    query.latest
      ? readLatestEvents(snapshot, filter, query.limit)
      : readEventsAfter(snapshot, filter, query.after, query.limit),
  );
}

/** A deleted provider still has a history, under its UUID. */
function subjects(fleet: Fleet, provider: string): string[] {
  const uuid = canonicalUuid(provider);
  return uuid && !fleet.providers.has(uuid) && !fleet.named(provider) ? [uuid] : subtreeUuids(fleet, provider);
}
