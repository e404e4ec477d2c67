// What a database holds, by PostgreSQL's own account, so that no list of tables has to be kept.
// PostgreSQL quotes every name here, so each is safe to put into SQL.
import { type Queryable, queryOne } from '../connection/session.ts';

export interface Table {
  readonly name: string;
  /** Generated columns are left out, since they cannot be written. */
  readonly columns: readonly { name: string; type: string }[];
  /** Knex's record of migrations, which has rows even when Berth is empty. */
  readonly isBookkeeping: boolean;
}

export interface ForeignKey {
  readonly table: string;
  readonly name: string;
  readonly definition: string;
}

const IN_SCHEMA = '(SELECT oid FROM pg_namespace WHERE nspname = current_schema())';

export function readTables(source: Queryable): Promise<Table[]> {
  return source.query(
    `SELECT quote_ident(relname) AS name, relname::text ^@ 'knex_migrations' AS "isBookkeeping",
       to_json(ARRAY(
         SELECT json_build_object('name', quote_ident(attname), 'type', format_type(atttypid, atttypmod))
         FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
         ORDER BY attname)) AS columns
     FROM pg_class WHERE relnamespace = ${IN_SCHEMA} AND relkind = 'r' ORDER BY relname`,
  );
}

export async function readSequenceNames(source: Queryable): Promise<string[]> {
  const rows = await source.query<{ name: string }>(
    `SELECT quote_ident(relname) AS name FROM pg_class WHERE relnamespace = ${IN_SCHEMA} AND relkind = 'S'`,
  );
  return rows.map(({ name }) => name);
}

/** In the order of their making, which is the order in which their cascades run. */
export function readForeignKeys(source: Queryable): Promise<ForeignKey[]> {
  return source.query(
    `SELECT conrelid::regclass::text AS "table", quote_ident(conname) AS name, pg_get_constraintdef(oid) AS definition
     FROM pg_constraint WHERE connamespace = ${IN_SCHEMA} AND contype = 'f' AND conparentid = 0 ORDER BY oid`,
  );
}

/** The same for two connections to one database, however their URLs are written. */
export async function readIdentity(source: Queryable): Promise<string> {
  const row = await queryOne<{ identity: string }>(
    source,
    `SELECT concat_ws(' ', (pg_control_system()).system_identifier, date_part('epoch', pg_postmaster_start_time()),
       current_database(), current_schema()) AS identity`,
  );
  return row.identity;
}
