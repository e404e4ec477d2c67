// Moving rows between databases. Values travel as PostgreSQL's own text, which JavaScript never parses,
// so doubles, microseconds, 64-bit ids and json stay exact. session-settings.ts makes that text the same everywhere.
import { pagesOf, type Queryable, queryOne, type Transaction } from '../connection/session.ts';
import { readForeignKeys, readSequenceNames, type Table } from './catalog.ts';

export interface Digest {
  readonly rows: number;
  readonly checksum: string;
}

const namesOf = ({ columns }: Table): string => columns.map(({ name }) => name).join(', ');

/** Must come first in its transaction. */
export function beginReading(source: Transaction): void {
  source.send('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY');
}

export function beginWriting(target: Transaction, tables: readonly Table[]): void {
  target.send("SET LOCAL lock_timeout = '60s'");
  target.send(`LOCK TABLE ${tables.map(({ name }) => name).join(', ')}`);
}

export async function hasRows(source: Queryable, table: Table): Promise<boolean> {
  return (await source.query(`SELECT FROM ${table.name} LIMIT 1`)).length > 0;
}

/** As pg_restore does: rows may then come in any order, and each key is checked once, at the end. */
export async function withoutForeignKeys(target: Transaction, work: () => Promise<void>): Promise<void> {
  const keys = await readForeignKeys(target);
  for (const { table, name } of keys) await target.query(`ALTER TABLE ${table} DROP CONSTRAINT ${name}`);
  await work();
  for (const { table, name, definition } of keys)
    await target.query(`ALTER TABLE ${table} ADD CONSTRAINT ${name} ${definition}`);
}

export async function copyTable(
  source: Transaction,
  target: Transaction,
  table: Table,
  onBatch: (rowsSoFar: number) => void,
): Promise<void> {
  const texts = table.columns.map(({ name }) => `${name}::text`).join(', ');
  const values = table.columns.map(({ type }, index) => `(cells ->> ${index})::${type}`).join(', ');
  if (table.isBookkeeping) target.send(`DELETE FROM ${table.name}`);
  const sql = `SELECT to_json(ARRAY[${texts}])::text AS cells FROM ${table.name}`;
  let count = 0;
  for await (const rows of pagesOf<{ cells: string }>(source, 'copied', sql, [])) {
    if (rows.length === 0) continue;
    await target.query(
      `INSERT INTO ${table.name} (${namesOf(table)}) OVERRIDING SYSTEM VALUE
       SELECT ${values} FROM jsonb_array_elements($1) AS given (cells)`,
      [`[${rows.map(({ cells }) => cells).join(',')}]`],
    );
    onBatch((count += rows.length));
  }
  target.send(`ANALYZE ${table.name}`);
}

export async function copySequences(source: Queryable, target: Queryable): Promise<void> {
  for (const name of await readSequenceNames(source)) {
    const state = await queryOne<{ value: string; isCalled: boolean }>(
      source,
      `SELECT last_value::text AS value, is_called AS "isCalled" FROM ${name}`,
    );
    await target.query('SELECT setval($1, $2, $3)', [name, state.value, state.isCalled]);
  }
}

/** A sum of the rows' hashes, so their order does not matter. */
export async function digestOf(source: Queryable, table: Table): Promise<Digest> {
  const hash = `encode(sha256(convert_to(ROW(${namesOf(table)})::text, 'UTF8')), 'hex')`;
  return queryOne<Digest>(
    source,
    `SELECT count(*) AS rows, coalesce(sum(('x' || left(${hash}, 16))::bit(64)::bigint), 0)::text AS checksum
     FROM ${table.name}`,
  );
}
