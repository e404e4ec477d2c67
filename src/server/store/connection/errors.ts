import { DatabaseError } from 'pg';
import { Refusal } from '../../../core/ledger/refusal.ts';

/** The database is away. A write that meets this is either whole or absent, and is never replayed. */
export class DatabaseUnavailable extends Refusal {
  constructor(cause: unknown, detail: string = 'The database is unavailable. Berth reconnects by itself') {
    super(503, `${detail}; try again shortly.`, 'berth.database_unavailable');
    this.cause = cause;
  }

  /** For the operator, not for callers: it may name the database's address. */
  get reason(): string {
    const cause: unknown = this.cause instanceof AggregateError ? this.cause.errors[0] : this.cause;
    return cause instanceof Error ? cause.message : String(cause);
  }
}

/** The database is there, but did not get to the request in time. The connection is still good. */
export class DatabaseBusy extends DatabaseUnavailable {
  constructor(cause: unknown) {
    super(cause, 'The database took too long, most likely because another session holds a lock. Nothing was changed');
  }
}

// SQLSTATEs: connection lost, out of resources, shut down, I/O failure, read-only after a failover, transaction timed out.
const OUTAGE = /^(08|53|57|58|25006|25P0[34])/;
// A statement or its wait for a lock timed out.
const TIMEOUT = /^(57014|55P03)/;
const INSUFFICIENT_PRIVILEGE = '42501';
const UNTRANSLATABLE_CHARACTER = '22P05';
const DEADLOCK = '40P01';
const UNIQUE_VIOLATION = '23505';

/** What a failed statement means to a caller. An error that the server did not send is a broken connection. */
export function classified(error: unknown): unknown {
  if (!(error instanceof DatabaseError)) return new DatabaseUnavailable(error);
  if (TIMEOUT.test(error.code ?? '')) return new DatabaseBusy(error);
  if (error.code === UNTRANSLATABLE_CHARACTER)
    return new Refusal(400, `The database cannot store this text, since its encoding is not UTF8: ${error.message}.`);
  return OUTAGE.test(error.code ?? '') ? new DatabaseUnavailable(error) : error;
}

/** The transaction lost a race and was rolled back. Run again, it will see the winner. */
export function isLostRace(error: unknown): boolean {
  return error instanceof DatabaseError && (error.code === DEADLOCK || error.code === UNIQUE_VIOLATION);
}

export function isDenied(error: unknown): boolean {
  return error instanceof DatabaseError && error.code === INSUFFICIENT_PRIVILEGE;
}

/** The server's own words, if it was the server that refused. */
export function serverMessageOf(error: unknown): string | undefined {
  return error instanceof DatabaseError ? error.message : undefined;
}
