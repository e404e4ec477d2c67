// Fills a migrated database with a fleet's flat hosts and consumers, for sizes that would take the API too long.
import { runSql } from '../../support/postgres.js';
import { stopIfInterrupted } from '../load.js';
import { progress } from '../report.js';
import { CONSUMER_RESOURCES, FLAT_INVENTORIES, FLAT_TRAITS, PROJECTS, ZONES } from './plan.js';

const LARGEST_UNIT = 2_147_483_647;

/** Names and UUIDs follow plan.js. Consumers are dealt to hosts in runs, so every host has its share. */
const FLEET = `
  hosts AS NOT MATERIALIZED (
    SELECT host, $1::text || 'flat-' || host AS name, md5($1 || 'flat-' || host)::uuid AS uuid
    FROM generate_series(0, $2::int - 1) AS host),
  guests AS NOT MATERIALIZED (
    SELECT guest, guest::bigint * $2 / $3::int AS host, md5($1 || 'consumer-' || guest)::uuid AS uuid
    FROM generate_series(0, $3 - 1) AS guest),
  classes AS (SELECT * FROM json_to_recordset($4) AS class (name text, total int, allocation_ratio float8, amount int))`;

const INSERTS = {
  providers: '(uuid, name) SELECT uuid, name FROM hosts',
  provider_traits: `(provider_uuid, trait) SELECT uuid, unnest('{${FLAT_TRAITS}}'::text[]) FROM hosts`,
  provider_aggregates: `(provider_uuid, aggregate_uuid)
    SELECT uuid, md5($1 || unnest(ARRAY['flat', 'zone-' || host % ${ZONES}]))::uuid FROM hosts`,
  inventories: `(provider_uuid, resource_class, total, reserved, min_unit, max_unit, step_size, allocation_ratio, used)
    SELECT uuid, classes.name, total, 0, 1, ${LARGEST_UNIT}, 1, allocation_ratio, amount * guest_count
    FROM hosts JOIN (SELECT host, count(*) AS guest_count FROM guests GROUP BY host) AS counts USING (host), classes`,
  consumers: `(uuid, project_id, user_id, generation)
    SELECT uuid, $1 || 'project-' || guest % ${PROJECTS}, $1 || 'user', 1 FROM guests`,
  allocations: `(consumer_uuid, provider_uuid, resource_class, amount)
    SELECT guests.uuid, hosts.uuid, classes.name, amount FROM guests JOIN hosts USING (host), classes`,
};

/** Bypasses the journal, so no Berth may be running on the database. */
export async function fillDatabase(databaseUrl, { prefix, hosts, consumers }) {
  const classes = Object.entries(FLAT_INVENTORIES).map(([name, inventory]) => ({
    name,
    ...inventory,
    amount: CONSUMER_RESOURCES[name],
  }));
  const values = [prefix, hosts, consumers, JSON.stringify(classes)];
  for (const [table, insert] of Object.entries(INSERTS)) {
    stopIfInterrupted();
    progress(`Filling ${table}`);
    await runSql(databaseUrl, `WITH ${FLEET} INSERT INTO ${table} ${insert}`, values);
  }
  // The vacuum is one that autovacuum would otherwise start in the middle of the measurements.
  await runSql(databaseUrl, 'VACUUM ANALYZE');
}
