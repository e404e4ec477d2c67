import { randomUUID } from 'node:crypto';
import { numbered } from '../fleet/plan.js';
import { measureWarmRate, repeat } from '../load.js';
import { withBerth, withDatabase } from '../own-berth.js';
import { median } from '../statistics.js';

const RUNS = 3;
const LIVE_CLAIMS = 100_000;
const RENEWED_AT_ONCE = 10_000;
const resources = { VCPU: 1, MEMORY_MB: 128 };

export const quotas = {
  name: 'quotas',
  about: `claims and placements in one project, with and without a limit, and ${LIVE_CLAIMS} claims renewed`,
  run: (options) =>
    withDatabase(options.databaseUrl, (databaseUrl) =>
      withBerth(databaseUrl, options.serveFlags, async ({ api }) => {
        const hosts = numbered(options.hosts, (index) => ({ name: `host-${index}`, uuid: randomUUID() }));
        await api.call('PUT', '/berth/v1/fleet', {
          body: { defaults: { inventories: { VCPU: 100_000, MEMORY_MB: 10 ** 8 } }, hosts },
        });
        await api.call('PATCH', '/berth/v1/projects/limited', { body: { limits: { VCPU: 10 ** 9 } } });
        return [
          { title: 'quotas', rows: await compareRates(api, hosts, options) },
          { title: 'renewals', rows: await timeRenewals(api) },
        ];
      }),
    ),
};

const consumerOf = (project, fields) => ({
  uuid: randomUUID(),
  project_id: project,
  user_id: 'bench',
  request: { resources },
  ...fields,
});

/** The two take turns, so that both meet the same machine and a ledger of about the same size. */
async function compareRates(api, hosts, { seconds }) {
  const writes = {
    claims: (project, turn) => {
      const allocations = { [hosts[turn % hosts.length].uuid]: { resources } };
      const body = { allocations, project_id: project, user_id: 'bench', consumer_generation: null };
      return api.call('PUT', `/allocations/${randomUUID()}`, { body });
    },
    placements: (project) => api.call('POST', '/berth/v1/placements', { body: { consumers: [consumerOf(project)] } }),
  };
  const rows = [];
  for (const [write, act] of Object.entries(writes)) {
    const rates = { free: [], limited: [] };
    for (let run = 0; run < RUNS; run++)
      for (const project of Object.keys(rates))
        rates[project].push((await measureWarmRate({ seconds }, (turn) => act(project, turn))).value);
    const [noLimit, limited] = [median(rates.free), median(rates.limited)];
    rows.push({ write, noLimitPerSecond: noLimit, limitedPerSecond: limited, ratio: limited / noLimit });
  }
  return rows;
}

async function timeRenewals(api) {
  const uuids = [];
  await repeat({ clients: 2, times: LIVE_CLAIMS / 1000 }, async () => {
    const consumers = numbered(1000, () => consumerOf('free', { ttl_seconds: 3600 }));
    uuids.push(...consumers.map(({ uuid }) => uuid));
    await api.call('POST', '/berth/v1/placements', { body: { consumers } });
  });
  const times = [];
  while (times.length < RUNS) {
    const startMs = performance.now();
    for (let start = 0; start < uuids.length; start += RENEWED_AT_ONCE) {
      const { body } = await api.call('POST', '/berth/v1/consumers/renew', {
        body: { consumers: uuids.slice(start, start + RENEWED_AT_ONCE) },
      });
      if (body.renewed !== RENEWED_AT_ONCE) throw new Error(`Only ${body.renewed} were renewed.`);
    }
    times.push(performance.now() - startMs);
  }
  return [{ claims: uuids.length, medianMs: median(times) }];
}
