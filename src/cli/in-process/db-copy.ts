// The work of `berth db copy`, and its report.
import { existsSync } from 'node:fs';
import { copyDatabase, type CopiedTable } from '../../server/operations/transfer/copy-database.ts';
import { openDatabase, type DatabaseLocation } from '../../server/store/connection/connect.ts';
import { readDatabaseUrl } from '../../server/store/connection/database-url.ts';
import type { Database } from '../../server/store/connection/database.ts';
import { DatabaseUnavailable } from '../../server/store/connection/errors.ts';
import { Failure } from '../../support/failure.ts';
import { plural } from '../../support/text.ts';
import { withLongProgress } from '../output/progress.ts';
import { printJson, printTable, say } from '../output/print.ts';
import { cannotUse, withDatabase } from './with-database.ts';

export interface CopyOptions extends DatabaseLocation {
  readonly to: string;
  readonly json?: boolean;
}

export async function runCopy(options: CopyOptions): Promise<void> {
  readDatabaseUrl(options.to, '--to');
  // Opening the folder would create it.
  if (options.databaseUrl === undefined && !existsSync(options.dataDir))
    throw new Failure(`There is no database in ${options.dataDir}. Check --data-dir, or pass --database-url.`);

  const tables = await withDatabase(options, async (source) =>
    copyTo(source, await openDatabase({ ...options, databaseUrl: options.to }, '--to')),
  );
  if (options.json) printJson({ tables });
  else printReport(tables);
}

function printReport(tables: readonly CopiedTable[]): void {
  printTable({ columns: ['table', 'rows'], rows: tables.map(({ name, rows }) => [name, rows]) });
  say(`Copied and verified ${plural(tables.length, 'table')}. Serve them with --database-url.`);
}

async function copyTo(source: Database, target: Database): Promise<CopiedTable[]> {
  try {
    return await withLongProgress('Copying', (progress) => copyDatabase(source, target, progress));
  } catch (error) {
    if (!(error instanceof DatabaseUnavailable)) throw error;
    // Tells whose outage it is: this throws if it is the source's.
    await source.ping();
    throw cannotUse('the target database', '--to', error);
  } finally {
    await target.close();
  }
}
