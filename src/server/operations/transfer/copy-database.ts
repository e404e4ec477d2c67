// Copying every table of one Berth database into an empty one, all or nothing.
import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../../../support/failure.ts';
import type { Progress } from '../../../support/progress.ts';
import { firstFew } from '../../../support/text.ts';
import type { Database } from '../../store/connection/database.ts';
import { migrate, refuseNewerSchema, schemaStatus } from '../../store/connection/migrations.ts';
import type { Queryable, Transaction } from '../../store/connection/session.ts';
import { readIdentity, readTables, type Table } from '../../store/transfer/catalog.ts';
import * as copy from '../../store/transfer/table-copy.ts';

export interface CopiedTable {
  readonly name: string;
  readonly rows: number;
}

export async function copyDatabase(source: Database, target: Database, progress: Progress): Promise<CopiedTable[]> {
  if ((await readIdentity(source)) === (await readIdentity(target)))
    throw new Failure('--to names the database that is being copied. Name a new one.');
  await refuseUnlessCurrent(source);
  // Before migrating, so that somebody else's database is left as it was.
  await target.snapshot(refuseUnlessEmpty);
  await migrate(target);
  return source.bulk((from) => target.bulk((to) => copyEverything(from, to, progress)));
}

async function copyEverything(source: Transaction, target: Transaction, progress: Progress): Promise<CopiedTable[]> {
  copy.beginReading(source);
  const [tables, targetTables] = await Promise.all([readTables(source), readTables(target)]);
  refuseUnlessAlike(tables, targetTables);
  copy.beginWriting(target, tables);
  await refuseUnlessEmpty(target);
  await copy.withoutForeignKeys(target, async () => {
    for (const table of tables)
      await copy.copyTable(source, target, table, (rows) => progress(`Copying ${table.name}: ${rows} rows`));
  });
  await copy.copySequences(source, target);

  const copied: CopiedTable[] = [];
  for (const table of tables) {
    progress(`Verifying ${table.name}`);
    const [original, result] = await Promise.all([copy.digestOf(source, table), copy.digestOf(target, table)]);
    if (!isDeepStrictEqual(original, result))
      throw new Failure(`Nothing was copied: the copy of ${table.name} differed from the original.`);
    copied.push({ name: table.name, rows: result.rows });
  }
  return copied;
}

/** The source is only read, so that it stays usable by the release that wrote it. */
async function refuseUnlessCurrent(source: Database): Promise<void> {
  const status = await schemaStatus(source);
  refuseNewerSchema(status);
  if (status.applied.length === 0)
    throw new Failure('The source is not a Berth database. Check --data-dir or --database-url.');
  if (status.pending.length > 0)
    throw new Failure(`The source lacks ${firstFew(status.pending)}. Run "berth db migrate" on it first.`);
}

async function refuseUnlessEmpty(target: Queryable): Promise<void> {
  const tables = await readTables(target);
  const isBerths = tables.some(({ isBookkeeping }) => isBookkeeping);
  const inUse: string[] = [];
  for (const table of tables)
    if (!isBerths || (!table.isBookkeeping && (await copy.hasRows(target, table)))) inUse.push(table.name);
  if (inUse.length === 0) return;
  throw new Failure(
    `The target is not empty: it has ${isBerths ? 'rows in' : 'the tables'} ${firstFew(inUse)}. ` +
      'Copy into a new database, before any server has started on it.',
  );
}

function refuseUnlessAlike(tables: readonly Table[], others: readonly Table[]): void {
  const lacking = (these: readonly Table[], those: readonly Table[]): string[] =>
    these.filter((table) => !those.some((other) => isDeepStrictEqual(table, other))).map(({ name }) => name);
  const names = new Set([...lacking(tables, others), ...lacking(others, tables)]);
  if (names.size === 0) return;
  throw new Failure(
    `Nothing was copied: the two databases differ in ${firstFew([...names])}. ` +
      "A table or column that Berth's migrations do not make must be in both, or in neither.",
  );
}
