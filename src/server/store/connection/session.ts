import { createHash } from 'node:crypto';
import { type PoolClient, Query } from 'pg';
import { entryOf } from '../../../support/collections.ts';
import { classified } from './errors.ts';

export interface Queryable {
  query<Row>(sql: string, values?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Queryable {
  /** Sends a statement without waiting for it. If it fails, so do the next query and the commit. */
  send(sql: string, values?: unknown[]): void;
}

/** For a statement that always gives one row, such as a count or an INSERT with RETURNING. */
export async function queryOne<Row>(source: Queryable, sql: string, values?: unknown[]): Promise<Row> {
  const [row] = await source.query<Row>(sql, values);
  if (row === undefined) throw new Error(`No row came from: ${sql}`);
  return row;
}

const PAGE_ROWS = 2000;

/** The rows of a query, a page at a time. It needs a transaction, in which no other open cursor has that name. */
export async function* pagesOf<Row>(
  source: Queryable,
  name: string,
  sql: string,
  values: unknown[],
): AsyncGenerator<Row[]> {
  await source.query(`DECLARE ${name} NO SCROLL CURSOR FOR ${sql}`, values);
  for (;;) {
    const page = await source.query<Row>(`FETCH ${PAGE_ROWS} FROM ${name}`);
    yield page;
    if (page.length < PAGE_ROWS) break;
  }
  await source.query(`CLOSE ${name}`);
}

export function isTransaction(source: Queryable): source is Transaction {
  return 'send' in source;
}

/** All SQL is constant text, so this stays small. */
const statementNames = new Map<string, string>();

/** From the text, so that a name means one statement even if a pooler mixes replicas' sessions. */
const nameFor = (sql: string): string => `berth_${createHash('sha256').update(sql).digest('hex').slice(0, 16)}`;

/** One use of one connection. Statements are pipelined: those sent together cost one round trip. */
export class Session implements Transaction {
  readonly #client: PoolClient;
  readonly #prepares: boolean;
  #failure: unknown;
  #corked = false;

  constructor(client: PoolClient, prepares: boolean) {
    this.#client = client;
    this.#prepares = prepares;
  }

  query<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
    return new Promise((resolve, reject) => {
      const statement = new Query(sql, values, (error, result) => {
        // The first error is the cause; those after it only say that the transaction is aborted.
        if (error) this.#failure ??= classified(error);
        if (this.#failure) reject(this.#failure);
        else resolve(result.rows as Row[]);
      });
      // Named afterwards, since pg copies an object of options in a way that costs as much as the rest of the call.
      if (values && this.#prepares)
        Object.assign(statement, { name: entryOf(statementNames, sql, () => nameFor(sql)) });
      this.#writeTogether();
      this.#client.query(statement);
    });
  }

  send(sql: string, values?: unknown[]): void {
    this.query(sql, values).catch(() => {});
  }

  #writeTogether(): void {
    if (this.#corked) return;
    const { stream } = this.#client.connection;
    this.#corked = true;
    stream.cork();
    process.nextTick(() => {
      this.#corked = false;
      stream.uncork();
    });
  }
}
