import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import pLimit, { type LimitFunction } from 'p-limit';
import { Pool, TypeOverrides, types, type PoolConfig } from 'pg';
import { DatabaseBusy, DatabaseUnavailable, isLostRace } from './errors.ts';
import { BULK_SETTINGS, connectionSql } from './session-settings.ts';
import { Session, type Queryable, type Transaction } from './session.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_IDLE_MS = 30_000;
const MAX_ATTEMPTS = 5;
const POOL_SIZE = 16;
/** Writers can be stuck behind a lock for long. The rest of the pool is kept for reads, which never are. */
const MAX_WRITERS = 12;

interface Mode {
  readonly begin?: string;
  readonly end?: 'ROLLBACK';
  readonly prepares: boolean;
  /** Past this the connection is dropped: a silent network must not hold a request for ever. */
  readonly deadlineMs?: number;
}

const STATEMENT: Mode = { prepares: true, deadlineMs: 30_000 };
const WRITE: Mode = { ...STATEMENT, begin: 'BEGIN ISOLATION LEVEL READ COMMITTED' };
const DRY_RUN: Mode = { ...WRITE, end: 'ROLLBACK' };
const SNAPSHOT: Mode = {
  begin: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${BULK_SETTINGS}`,
  prepares: false,
  deadlineMs: 600_000,
};
const BULK: Mode = {
  begin: `${WRITE.begin}; ${BULK_SETTINGS}; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = 0`,
  prepares: false,
};
const DERIVE: Mode = {
  begin: `BEGIN ISOLATION LEVEL REPEATABLE READ; ${BULK_SETTINGS}; SET LOCAL lock_timeout = '15s';
    SET LOCAL cursor_tuple_fraction = 1`,
  prepares: false,
};

// Counters and ids stay far below 2^53.
const parsers = new TypeOverrides();
parsers.setTypeParser(types.builtins.INT8, Number);

export interface Transport {
  readonly address: string | undefined;
  readonly isEncrypted: boolean;
  readonly isVerified: boolean;
}

export class Database implements Queryable {
  readonly pool: Pool;
  /** How many connections have broken. Any one of them may have been a crash of the server. */
  disruptions = 0;
  readonly #closeEngine: (() => Promise<void>) | undefined;
  readonly #writers: LimitFunction;

  /** `closeEngine` is given for the embedded database, on which work waits for the one connection however long it takes. */
  constructor(config: PoolConfig, closeEngine?: () => Promise<void>) {
    const settings = connectionSql(!closeEngine);
    this.#closeEngine = closeEngine;
    this.#writers = pLimit(closeEngine ? Infinity : MAX_WRITERS);
    this.pool = new Pool({
      max: POOL_SIZE,
      fallback_application_name: 'berth',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      idleTimeoutMillis: 0,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_IDLE_MS,
      pipeline: true,
      types: parsers,
      onConnect: (client): unknown => client.on('error', () => this.disruptions++).query(settings),
      ...config,
    });
    // The pool has dropped the idle connection already, and the client's own listener has counted it.
    this.pool.on('error', () => {});
  }

  query<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
    return this.#run(STATEMENT, (session) => session.query<Row>(sql, values));
  }

  /**
   * Resolves after a durable commit. The work may run again, so it must change nothing but the database. A dry run does
   * the same work and rolls it back, so that a preview cannot differ from the real thing.
   */
  async transaction<Result>(
    work: (transaction: Transaction) => Promise<Result>,
    { dryRun = false }: { readonly dryRun?: boolean } = {},
  ): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#write(dryRun ? DRY_RUN : WRITE, work);
      } catch (error) {
        if (attempt === MAX_ATTEMPTS || !isLostRace(error)) throw error;
      }
    }
  }

  /** One transaction of any size and length, for a command that an operator watches. It is never run again. */
  bulk<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return this.#run(BULK, work);
  }

  /** Reads of any size that all see one moment. */
  snapshot<Result>(work: (snapshot: Queryable) => Promise<Result>): Promise<Result> {
    return this.#run(SNAPSHOT, work);
  }

  /** As snapshot(), with writes to tables that the work locks before its first query. It is never run again. */
  derive<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return this.#run(DERIVE, work);
  }

  /** Fails with the reason if no connection can be made. */
  async ping(): Promise<void> {
    await this.query('SELECT');
  }

  /** How the server is reached. There is no address for a Unix socket, or for the embedded database. */
  async transport(): Promise<Transport> {
    const client = await this.pool.connect();
    const socket = client.connection.stream as Socket & Partial<TLSSocket>;
    client.release();
    return {
      address: socket.remoteAddress,
      isEncrypted: socket.encrypted === true,
      isVerified: socket.authorized === true,
    };
  }

  async close(): Promise<void> {
    await this.pool.end();
    await this.#closeEngine?.();
  }

  #write<Result>(mode: Mode, work: (session: Session) => Promise<Result>): Promise<Result> {
    const endMs = performance.now() + CONNECT_TIMEOUT_MS;
    return this.#writers(() => {
      if (performance.now() < endMs) return this.#run(mode, work);
      throw new DatabaseBusy(new Error(`${MAX_WRITERS} earlier writes have not finished`));
    });
  }

  async #run<Result>(mode: Mode, work: (session: Session) => Promise<Result>): Promise<Result> {
    const client = await this.pool.connect().catch((error: unknown) => {
      throw new DatabaseUnavailable(error);
    });
    const { deadlineMs } = mode;
    const deadline =
      deadlineMs &&
      setTimeout(
        () => client.connection.stream.destroy(new Error(`no answer within ${deadlineMs / 1000} s`)),
        deadlineMs,
      );
    const session = new Session(client, mode.prepares);
    let broken = false;
    try {
      if (mode.begin) session.send(mode.begin);
      const result = await work(session);
      if (mode.begin) await session.query(mode.end ?? 'COMMIT');
      return result;
    } catch (error) {
      broken =
        (error instanceof DatabaseUnavailable && !(error instanceof DatabaseBusy)) ||
        (await client.query('ROLLBACK').then(
          () => false,
          () => true,
        ));
      if (broken) this.disruptions++;
      throw error;
    } finally {
      clearTimeout(deadline);
      client.release(broken);
    }
  }
}
