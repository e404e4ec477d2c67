// Reading the journal, and waiting for more of it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { JournalEvent } from '../../api/schemas.ts';
import { lookUpProvider, providerNotFound, subtreeUuids } from '../../core/fleet/find-provider.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { readDeletedSubtree, readLastNames } from '../store/journal/deleted-providers.ts';
import { type Event, type EventPage, readEventsAfter, readLatestEvents } from '../store/journal/events.ts';
import type { Service } from './service.ts';

const LOOK_EVERY_MS = 100;

export interface EventQuery {
  readonly provider: string | undefined;
  readonly consumer: string | undefined;
  readonly after: string | undefined;
  /** An event's id, for `latest`. */
  readonly before: number | undefined;
  readonly kinds: readonly string[] | undefined;
  readonly since: string | undefined;
  readonly limit: number;
  /** The newest events rather than the oldest. */
  readonly latest: boolean;
}

export async function listEvents(service: Service, query: EventQuery): Promise<EventPage> {
  const filter = {
    ...query,
    providers: query.provider === undefined ? undefined : await subjects(service, query.provider),
  };
  return service.database.snapshot((snapshot) =>
    query.latest
      ? readLatestEvents(snapshot, filter, query.before, query.limit)
      : readEventsAfter(snapshot, filter, query.after, query.limit),
  );
}

/** A deleted provider still has a history, under its UUID and under its name until another takes that. */
async function subjects({ database, mirror }: Service, provider: string): Promise<string[]> {
  const fleet = await mirror.current();
  if (lookUpProvider(fleet, provider)) return subtreeUuids(fleet, provider);
  const uuid = canonicalUuid(provider);
  const deleted = await database.snapshot((snapshot) => readDeletedSubtree(snapshot, provider, uuid));
  if (uuid) return [uuid, ...deleted];
  if (deleted.length === 0) throw providerNotFound(fleet, provider);
  return deleted;
}

/** Each provider gets the name that it has now, or had when it was deleted. */
export async function withProviderNames(
  { database, mirror }: Service,
  events: readonly Event[],
): Promise<JournalEvent[]> {
  const fleet = await mirror.current();
  // The fleet may move on during the query, so the living are named first.
  const living = new Map(
    events.flatMap(({ providers }) => providers).map((uuid) => [uuid, fleet.providers.get(uuid)?.name]),
  );
  const lastNames = await readLastNames(
    database,
    [...living.keys()].filter((uuid) => living.get(uuid) === undefined),
  );
  const named = (uuid: string): JournalEvent['providers'][number] => {
    const name = living.get(uuid);
    return name === undefined ? { uuid, name: lastNames.get(uuid) ?? null, deleted: true } : { uuid, name };
  };
  return events.map((event) => ({ ...event, providers: event.providers.map(named) }));
}

/** Gives the first page that has events, or an empty one once `over` is aborted. It holds no connection while it waits. */
export async function awaitEvents(service: Service, first: EventQuery, over: AbortSignal): Promise<EventPage> {
  const { mirror } = service;
  for (let query = first; ;) {
    await mirror.current();
    const { version } = mirror;
    const page = await listEvents(service, query);
    if (page.events.length > 0) return page;
    while (mirror.version === version) {
      // All who wait wake together, and so share one look at the database.
      if (!(await sleep(LOOK_EVERY_MS - (Date.now() % LOOK_EVERY_MS), true, { signal: over }).catch(() => false)))
        return page;
      await mirror.current();
    }
    query = { ...query, latest: false, after: page.next };
  }
}
