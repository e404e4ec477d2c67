import { type Queryable, queryOne } from '../connection/session.ts';

export interface JournalSize {
  /** From the first id to the last, since a count would read them all. Writes that were rolled back leave gaps. */
  readonly events: number;
  readonly bytes: number;
}

export function readJournalSize(source: Queryable): Promise<JournalSize> {
  return queryOne<JournalSize>(
    source,
    "SELECT coalesce(max(id) - min(id) + 1, 0) AS events, pg_total_relation_size('journal') AS bytes FROM journal",
    [],
  );
}
