// How the time of a preview grows with the fleet: each question on --hosts, and on ten times as many.
import { runSql } from '../../support/postgres.js';
import { CONSUMERS_PER_HOST, describeFleet } from '../fleet/plan.js';
import { fillDatabase } from '../fleet/through-sql.js';
import { CLIENTS, repeat } from '../load.js';
import { untilUsageIsDerived, withBerth, withDatabase } from '../own-berth.js';
import { progress } from '../report.js';
import { median } from '../statistics.js';

const RUNS = 3;
const GROWTH = 10;
const ROOMS = 10;

/** Hosts are dealt to the rooms in turn. A trio is on three hosts in a row, and a row has a member in every room. */
const LABELS = `
  UPDATE providers SET labels = jsonb_build_object('room', (substring(name FROM '\\d+$')::int % ${ROOMS})::text);
  UPDATE consumers SET labels = jsonb_build_object('trio', host / 3 || '-' || seat, 'row', host / ${ROOMS} || '-' || seat)
  FROM (
    SELECT consumer_uuid, substring(name FROM '\\d+$')::int AS host, row_number() OVER (PARTITION BY name) AS seat
    FROM allocations JOIN providers ON uuid = provider_uuid WHERE resource_class = 'VCPU') AS seats
  WHERE uuid = consumer_uuid`;
const FILL_UP = `UPDATE inventories SET total = used WHERE resource_class = 'MEMORY_MB'`;

const KEEPABLE = [{ name: 'apart', kind: 'apart', select: 'trio', per: 'trio' }];
const UNKEEPABLE = [{ name: 'apart', kind: 'apart', select: 'row', per: 'row', across: 'room' }];

export const plansAtScale = {
  name: 'plans-at-scale',
  about: `draining and recovering a tenth of the hosts, blocked or not, and resilience, on --hosts and ${GROWTH} times as many`,
  run: async (options) => {
    const small = await timeAll(options, options.hosts);
    const large = await timeAll(options, GROWTH * options.hosts);
    const rows = [...small].map(([question, smallMs]) => {
      const largeMs = large.get(question);
      return { question, smallMs, largeMs, ratio: largeMs / smallMs };
    });
    return [{ title: `plans on ${options.hosts} and ${GROWTH * options.hosts} hosts`, rows }];
  },
};

function timeAll({ databaseUrl: serverUrl, serveFlags }, hosts) {
  const [fleet, hostsInRoom, times] = [describeFleet(hosts), Math.ceil(hosts / ROOMS), new Map()];
  const time = async (question, ask) => {
    progress(`${question}, ${hosts} hosts`);
    const runs = [];
    while (runs.length < RUNS) {
      const startMs = performance.now();
      if (!(await ask())) throw new Error(`Wrong answer for ${question} on ${hosts} hosts.`);
      runs.push(performance.now() - startMs);
    }
    times.set(question, median(runs));
  };
  const timeEmptying = async (api, rules, obstacle) => {
    const { generation } = await api.get('/berth/v1/policy');
    await api.call('PUT', '/berth/v1/policy', { body: { generation, rules } });
    for (const [goal, state] of Object.entries({ recover: 'down', drain: 'active' })) {
      await repeat({ clients: CLIENTS, times: hostsInRoom }, (turn) =>
        api.call('PATCH', `/berth/v1/hosts/${fleet.flatHost(turn * ROOMS)}`, { body: { state } }),
      );
      await time(obstacle ? `${goal}, blocked by ${obstacle}` : goal, async () => {
        const body = { goal, select: 'room=0', assume_same_resources: true };
        const { steps, blockers } = (await api.call('POST', '/berth/v1/plans', { body })).body;
        return (obstacle ? blockers : steps).length === hostsInRoom * CONSUMERS_PER_HOST;
      });
    }
  };

  return withDatabase(serverUrl, async (databaseUrl) => {
    // The first start migrates the empty database.
    await withBerth(databaseUrl, serveFlags, () => {});
    await fillDatabase(databaseUrl, fleet);
    await runSql(databaseUrl, LABELS);
    await withBerth(databaseUrl, serveFlags, async ({ api }) => {
      await untilUsageIsDerived(databaseUrl);
      await timeEmptying(api, UNKEEPABLE, 'a rule');
      await timeEmptying(api, KEEPABLE);
      const path = '/berth/v1/resilience?by=host&assume_same_resources=true';
      await time('resilience by host', async () => (await api.get(path)).resilient);
    });
    await runSql(databaseUrl, FILL_UP);
    await withBerth(databaseUrl, serveFlags, ({ api }) => timeEmptying(api, KEEPABLE, 'a full fleet'));
    return times;
  });
}
