import { DatabaseError } from 'pg';
import { Refusal } from '../model/refusal.ts';

/** The database is away. A write that meets this is either whole or absent, and is never replayed. */
export class DatabaseUnavailable extends Refusal {
  constructor(cause: unknown) {
    super(
      503,
      'The database is unavailable. Berth reconnects by itself; try again shortly.',
      'berth.database_unavailable',
    );
    this.cause = cause;
  }

  /** For the operator, not for callers: it may name the database's address. */
  get reason(): string {
    const cause: unknown = this.cause instanceof AggregateError ? this.cause.errors[0] : this.cause;
    return cause instanceof Error ? cause.message : String(cause);
  }
}

// SQLSTATEs: connection lost, out of resources, shut down or cancelled, I/O failure,
// read-only after a failover, transaction timed out, lock timed out.
const OUTAGE = /^(08|53|57|58|25006|25P0[34]|55P03)/;
const INSUFFICIENT_PRIVILEGE = '42501';
const DEADLOCK = '40P01';
const UNIQUE_VIOLATION = '23505';

/** An error from the driver that the server did not send is a broken connection. */
export function isOutage(error: unknown): boolean {
  return !(error instanceof DatabaseError) || OUTAGE.test(error.code ?? '');
}

/** The transaction lost a race and was rolled back. Run again, it will see the winner. */
export function isLostRace(error: unknown): boolean {
  return error instanceof DatabaseError && (error.code === DEADLOCK || error.code === UNIQUE_VIOLATION);
}

export function isDenied(error: unknown): boolean {
  return error instanceof DatabaseError && error.code === INSUFFICIENT_PRIVILEGE;
}
