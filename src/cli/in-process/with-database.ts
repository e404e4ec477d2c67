import { openDatabase, type DatabaseLocation } from '../../server/store/connection/connect.ts';
import { adviceFor } from '../../server/store/connection/database-url.ts';
import type { Database } from '../../server/store/connection/database.ts';
import { DatabaseUnavailable, isDenied, serverMessageOf } from '../../server/store/connection/errors.ts';
import { Failure } from '../../support/failure.ts';

/** Opens the database for one command, and turns the ways that can fail into a message for the operator. */
export async function withDatabase<Result>(
  location: DatabaseLocation,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await openDatabase(location);
  try {
    return await work(database);
  } catch (error) {
    if (isDenied(error))
      throw new Failure(
        'The database user lacks a privilege. It must own the database, or be able to create tables in it.',
      );
    const message = serverMessageOf(error);
    if (message) throw new Failure(`The database refused: ${message}.`);
    if (!(error instanceof DatabaseUnavailable)) throw error;
    throw cannotUse('the database', '--database-url', error);
  } finally {
    await database.close();
  }
}

export function cannotUse(what: string, flag: string, { reason }: DatabaseUnavailable): Failure {
  const advice = adviceFor(reason) ?? `Check ${flag}, and that PostgreSQL is running.`;
  return new Failure(`Cannot use ${what}: ${reason}. ${advice}`);
}
