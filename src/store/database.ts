import { Pool, TypeOverrides, types, type PoolConfig } from 'pg';
import { DatabaseUnavailable, isLostRace } from './errors.ts';
import { Session, type Queryable, type Transaction } from './session.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const MAX_ATTEMPTS = 5;

interface Mode {
  readonly begin?: string;
  readonly end?: 'ROLLBACK';
  readonly prepares: boolean;
  /** Past this the connection is dropped: a silent network must not hold a request for ever. */
  readonly deadlineMs?: number;
}

// Statements on the request path find their rows by key. Pinning them to indexes spares planning each
// one anew, and keeps a plan made for an empty table from scanning a full one.
const CONNECTION_SETTINGS = `
  DO $$ BEGIN IF pg_is_in_recovery() THEN RAISE 'the server is a standby, whose answers may be stale'; END IF; END $$;
  SET plan_cache_mode = force_generic_plan; SET jit = off;
  SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
  SET idle_in_transaction_session_timeout = '60s';
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

export const FREE_PLANNER = `
  SET LOCAL plan_cache_mode = auto; SET LOCAL work_mem = '64MB';
  SET LOCAL enable_seqscan = on; SET LOCAL enable_hashjoin = on; SET LOCAL enable_mergejoin = on`;

const STATEMENT: Mode = { prepares: true, deadlineMs: 30_000 };
const WRITE: Mode = { ...STATEMENT, begin: 'BEGIN ISOLATION LEVEL READ COMMITTED' };
const DRY_RUN: Mode = { ...WRITE, end: 'ROLLBACK' };
const SNAPSHOT: Mode = {
  begin: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${FREE_PLANNER}`,
  prepares: false,
  deadlineMs: 600_000,
};
const BULK: Mode = {
  begin: `${WRITE.begin}; ${FREE_PLANNER}; SET LOCAL idle_in_transaction_session_timeout = 0`,
  prepares: false,
};

// Counters and ids stay far below 2^53.
const parsers = new TypeOverrides();
parsers.setTypeParser(types.builtins.INT8, Number);

export class Database implements Queryable {
  readonly pool: Pool;
  /** How many connections have broken. Any one of them may have been a crash of the server. */
  disruptions = 0;
  readonly #afterClose: (() => Promise<void>) | undefined;

  constructor(config: PoolConfig, afterClose?: () => Promise<void>) {
    this.#afterClose = afterClose;
    this.pool = new Pool({
      fallback_application_name: 'berth',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      idleTimeoutMillis: 0,
      keepAlive: true,
      pipeline: true,
      types: parsers,
      onConnect: (client): unknown => client.on('error', () => this.disruptions++).query(CONNECTION_SETTINGS),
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
        return await this.#run(dryRun ? DRY_RUN : WRITE, work);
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

  /** Fails with the reason if no connection can be made. */
  async ping(): Promise<void> {
    await this.query('SELECT');
  }

  async close(): Promise<void> {
    await this.pool.end();
    await this.#afterClose?.();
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
        error instanceof DatabaseUnavailable ||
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
