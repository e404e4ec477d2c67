import { randomUUID } from 'node:crypto';
import { Client } from 'pg';
import { runSql } from '../../support/postgres.js';
import { numbered } from '../fleet/plan.js';
import { measureRate } from '../load.js';
import { untilUsageIsDerived, withBerth, withDatabase } from '../own-berth.js';
import { progress } from '../report.js';
import { median } from '../statistics.js';

const CONSUMERS = 1_000_000;
const RUNS = 3;
/** The time between two rounds. */
const SECONDS = 30;
const DAY_MS = 86_400_000;

export const usage = {
  name: 'usage',
  about: `a month of history from ${CONSUMERS} ended consumers in 100 projects, and what recording costs claims`,
  run: (options) =>
    withDatabase(options.databaseUrl, async (databaseUrl) => {
      const hosts = numbered(options.hosts, (index) => ({ name: `host-${index}`, uuid: randomUUID() }));
      const defaults = { inventories: { VCPU: 100_000, MEMORY_MB: 10 ** 8, DISK_GB: 10 ** 7 } };
      const flags = [...(options.serveFlags ?? []), '--journal-days', '60'];
      await withBerth(databaseUrl, flags, ({ api }) =>
        api.call('PUT', '/berth/v1/fleet', { body: { defaults, hosts } }),
      );
      const from = new Date(Date.now() - 32 * DAY_MS).toISOString().slice(0, 10);
      progress(`Writing the journal of ${CONSUMERS} consumers`);
      await runSql(databaseUrl, monthOfJournal(from, hosts.length));
      return withBerth(databaseUrl, flags, async ({ api, memory }) => {
        const catchUpMs = await timed(() => untilUsageIsDerived(databaseUrl));
        const [{ bytes }] = await runSql(databaseUrl, "SELECT pg_total_relation_size('usage_segments') AS bytes");
        const stored = { catchUpMs, mebibytes: bytes / 2 ** 20, peakMebibytes: (await memory()).peakMebibytes };
        return [
          { title: 'usage: deriving it', rows: [stored] },
          { title: 'usage: a month', rows: await timeReports(api, from) },
          { title: 'usage: claims', rows: await timeRecording(api, hosts, databaseUrl) },
        ];
      });
    }),
};

/** Each consumer has three classes and a label, and lives for up to a day. */
const monthOfJournal = (from, hosts) => `
  TRUNCATE usage_progress, usage_segments, usage_providers;
  UPDATE journal SET at = '${from}T00:00:00Z';
  INSERT INTO journal (epoch, xid, at, kind, actor, consumer_uuid, provider_uuids, before, after)
  SELECT 1, (row_number() OVER (ORDER BY at) + 1000)::text::xid8, at, kind, 'bench', md5(n::text)::uuid, ARRAY[host],
    CASE WHEN kind = 'consumer.deleted' THEN record END, CASE WHEN kind = 'consumer.created' THEN record END
  FROM generate_series(1, ${CONSUMERS}) AS n,
    LATERAL (SELECT (SELECT array_agg(uuid) FROM providers))  AS fleet (uuids),
    LATERAL (SELECT uuids[1 + n % ${hosts}] AS host, '${from}T00:00:00Z'::timestamptz + n * interval '29 days' / ${CONSUMERS} AS born) AS life,
    LATERAL json_build_object('project_id', 'project-' || abs(hashint4(n)) % 100, 'user_id', 'bench', 'consumer_type', 'INSTANCE',
      'generation', 1, 'labels', json_build_object('team', 'team-' || n % 7), 'allocations',
      json_build_object(host, json_build_object('VCPU', 1 + n % 8, 'MEMORY_MB', 1024 * (1 + n % 16), 'DISK_GB', 20))) AS record,
    LATERAL (VALUES ('consumer.created', born), ('consumer.deleted', born + (1 + n::bigint * 7919 % 86400) * interval '1 second')) AS event (kind, at)
  ORDER BY at;
  ANALYZE journal`;

async function timed(act) {
  const startMs = performance.now();
  await act();
  return performance.now() - startMs;
}

async function timeReports(api, from) {
  const to = new Date(Date.parse(from) + 30 * DAY_MS).toISOString().slice(0, 10);
  const rows = [];
  for (const by of ['project', 'class', 'project&step=day', 'class&step=hour', 'host', 'consumer-label:team']) {
    const times = [];
    while (times.length < RUNS)
      times.push(await timed(() => api.call('GET', `/berth/v1/usage?from=${from}&to=${to}&group_by=${by}`)));
    rows.push({ by, medianMs: median(times) });
  }
  return rows;
}

/** A lock holds rounds off while the claims run. Then one is timed, and added to their time as if the two could not overlap. */
async function timeRecording(api, hosts, databaseUrl) {
  const round = () => api.call('GET', `/berth/v1/usage?group_by=project&from=${new Date().toISOString()}`);
  const claim = (turn) => {
    const allocations = { [hosts[turn % hosts.length].uuid]: { resources: { VCPU: 1, MEMORY_MB: 128, DISK_GB: 1 } } };
    const body = { allocations, project_id: `project-${turn % 100}`, user_id: 'bench', consumer_generation: null };
    return api.call('PUT', `/allocations/${randomUUID()}`, { body });
  };
  const runs = [];
  while (runs.length < RUNS) {
    const locker = new Client(databaseUrl);
    await locker.connect();
    await locker.query('BEGIN; LOCK usage_progress IN EXCLUSIVE MODE');
    const { value: claimsPerSecond } = await measureRate({ seconds: SECONDS }, claim).finally(() => locker.end());
    const roundMs = await timed(round);
    runs.push({ claimsPerSecond, roundMs, ratio: SECONDS / (SECONDS + roundMs / 1000) });
  }
  return runs;
}
