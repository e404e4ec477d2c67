// Reading the journal, and waiting for more of it.
import { setTimeout as sleep } from 'node:timers/promises';
import { subtreeUuids } from '../../core/fleet/find-provider.ts';
import { Fleet } from '../../core/fleet/fleet.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { type EventPage, readEventsAfter, readLatestEvents } from '../store/journal/events.ts';
import type { Service } from './service.ts';

const LOOK_EVERY_MS = 100;

export interface EventQuery {
  readonly provider: string | undefined;
  readonly consumer: string | undefined;
  readonly after: string | undefined;
  readonly kinds: readonly string[] | undefined;
  readonly since: string | undefined;
  readonly limit: number;
  /** The newest events rather than the oldest. */
  readonly latest: boolean;
}

export async function listEvents({ database, mirror }: Service, query: EventQuery): Promise<EventPage> {
  const filter = {
    ...query,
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
