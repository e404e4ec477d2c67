import type { JournalEvent } from '../../../api/schemas.ts';
import type { ConsumerChange } from '../../../core/ledger/claims.ts';
import { recordOf } from '../../../core/ledger/consumer.ts';
import { unique } from '../../../support/collections.ts';
import type { Database } from '../connection/database.ts';
import { queryOne, type Transaction } from '../connection/session.ts';
import type { Changes } from './fleet-reads.ts';

const PRUNE_BATCH_ROWS = 10_000;

/** Who asked for a change. */
export interface Author {
  readonly actor: string;
  readonly requestId: string | null;
  /** Why, when the change is not what the request itself asked for. */
  readonly cause?: string;
}

export interface AuthoredChanges {
  readonly author: Author;
  readonly changes: readonly ConsumerChange[];
}

/** What an event of each kind holds. The events route serves it as it is, so the API's description fixes its form. */
export type Payload<Event = JournalEvent> = Event extends JournalEvent
  ? Pick<Event, 'kind' | 'before' | 'after'>
  : never;

/** The `before` and `after` of one kind. */
export type Snapshot<Kind extends Payload['kind'], Each = Payload> = Each extends Payload
  ? Kind extends Each['kind']
    ? Each['after']
    : never
  : never;

export type JournalEntry = Pick<Payload, 'kind'> &
  Partial<Payload> & {
    readonly author: Author;
    readonly consumer?: string;
    /** Replicas read these providers again. */
    readonly providers?: readonly string[];
  };

type ConsumerEntry = JournalEntry &
  Required<Pick<JournalEntry, 'providers'>> &
  Pick<Changes['events'][number], 'before' | 'after'>;

export function consumerEntry(author: Author, { uuid, before, after }: ConsumerChange): ConsumerEntry {
  const allocations = [...(before?.allocations ?? []), ...(after?.allocations ?? [])];
  return {
    kind: before ? (after ? 'consumer.updated' : 'consumer.deleted') : 'consumer.created',
    author,
    consumer: uuid,
    providers: unique(allocations.map(({ provider }) => provider)),
    before: before && recordOf(before),
    after: after && recordOf(after),
  };
}

export function consumerEntries(history: readonly AuthoredChanges[]): ConsumerEntry[] {
  return history.flatMap(({ author, changes }) => changes.map((change) => consumerEntry(author, change)));
}

/** It takes the JSON of journalRows. */
export const insertJournalSql = (rows: string): string => `
  INSERT INTO journal (epoch, kind, actor, request_id, cause, consumer_uuid, provider_uuids, before, after)
  SELECT (SELECT journal_epoch()), kind, actor, request_id, cause, consumer, providers, before, after
  FROM json_to_recordset(${rows})
    AS entry (kind text, actor text, request_id text, cause text, consumer uuid, providers uuid[], before json, after json)`;

export function record(transaction: Transaction, entries: readonly JournalEntry[]): void {
  if (entries.length > 0) transaction.send(insertJournalSql('$1'), [journalRows(entries)]);
}

export function journalRows(entries: readonly JournalEntry[]): string {
  const rows = entries.map(({ kind, author, consumer, providers = [], before, after }) => {
    return {
      kind,
      actor: author.actor,
      request_id: author.requestId,
      cause: author.cause,
      consumer,
      providers,
      before,
      after,
    };
  });
  return JSON.stringify(rows);
}

/** Deletes one batch of the oldest rows that are past the retention time and in usage history, and says how many. */
export async function pruneJournal(database: Database, retentionDays: number): Promise<number> {
  const pruned = await database.transaction((transaction) =>
    queryOne<{ count: number }>(
      transaction,
      `WITH oldest AS (SELECT id, at, epoch, xid FROM journal ORDER BY id LIMIT $2),
       deleted AS (
         DELETE FROM journal
         WHERE id = ANY (ARRAY(
           SELECT id FROM oldest, usage_progress AS followed
           WHERE at < now() - $1::float8 * interval '24 hours'
             AND CASE WHEN oldest.epoch = followed.epoch THEN pg_visible_in_snapshot(xid, snapshot) ELSE id <= last_id END))
         RETURNING epoch, id, xid
       ),
       marked AS (
         INSERT INTO journal_horizons AS horizon SELECT epoch, max(id), max(xid) FROM deleted GROUP BY epoch
         ON CONFLICT (epoch) DO UPDATE
         SET last_id = greatest(horizon.last_id, excluded.last_id), last_xid = greatest(horizon.last_xid, excluded.last_xid)
       )
       SELECT count(*) FROM deleted`,
      [retentionDays, PRUNE_BATCH_ROWS],
    ),
  );
  return pruned.count;
}
