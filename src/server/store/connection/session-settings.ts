// What Berth needs of its own sessions, whatever the server, the database or the role has been configured with.

const SETTINGS = {
  // How values are written and read back.
  DateStyle: 'ISO, YMD',
  IntervalStyle: 'postgres',
  TimeZone: 'UTC',
  extra_float_digits: '3',
  bytea_output: 'hex',
  standard_conforming_strings: 'on',
  array_nulls: 'on',
  quote_all_identifiers: 'off',
  default_transaction_isolation: 'read committed',

  // Statements on the request path find their rows by key. Pinning them to indexes spares planning each one anew, and
  // keeps a plan made for an empty table from scanning a full one.
  plan_cache_mode: 'force_generic_plan',
  jit: 'off',
  enable_seqscan: 'off',
  enable_hashjoin: 'off',
  enable_mergejoin: 'off',

  // A connection that the server closes looks like a crash, after which the fleet is loaded again.
  idle_session_timeout: '0',
  transaction_timeout: '0',
  idle_in_transaction_session_timeout: '60s',
};

/** The embedded database has one session, and no socket to watch. */
const SERVER_SETTINGS = {
  // Both end a statement before Berth's own deadline drops the connection. A cancel request would not do: one that
  // arrives while a commit waits for its standby makes PostgreSQL report success.
  lock_timeout: '25s',
  statement_timeout: '29s',
  // A backend that waits for a lock would not otherwise notice that its client has gone.
  client_connection_check_interval: '1s',
  // The locks of a replica whose machine has vanished are freed within a minute.
  tcp_keepalives_idle: '30',
  tcp_keepalives_interval: '10',
  tcp_keepalives_count: '3',
  tcp_user_timeout: '60000',
};

/** A setting that this release of PostgreSQL, or its operating system, lacks is passed over. */
export function connectionSql(isServer: boolean): string {
  const settings = Object.entries({ ...SETTINGS, ...(isServer && SERVER_SETTINGS) });
  return `DO $$ DECLARE setting record; BEGIN
    IF pg_is_in_recovery() THEN RAISE 'the server is a standby, whose answers may be stale'; END IF;
    IF current_setting('synchronous_commit') = 'off' THEN PERFORM set_config('synchronous_commit', 'on', false); END IF;
    FOR setting IN VALUES ${settings.map(([name, value]) => `('${name}', '${value}')`).join(', ')} LOOP
      BEGIN PERFORM set_config(setting.column1, setting.column2, false);
      EXCEPTION WHEN undefined_object OR invalid_parameter_value THEN NULL; END;
    END LOOP;
  END $$`;
}

/** For a transaction that reads or writes whole tables, and may take long over it. */
export const BULK_SETTINGS = `
  SET LOCAL plan_cache_mode = auto; SET LOCAL work_mem = '64MB';
  SET LOCAL enable_seqscan = on; SET LOCAL enable_hashjoin = on; SET LOCAL enable_mergejoin = on;
  SET LOCAL statement_timeout = 0`;
