import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CONSUMER_RESOURCES, numbered } from '../fleet/plan.js';
import { withBerth, withDatabase } from '../own-berth.js';
import { median } from '../statistics.js';

const RUNS = 3;
const CONSUMERS_PER_HOST = 20;
const ON_DRAINED_HOST = 100;
const CLAIM_EVERY_MS = 10;
const BATCH = 500;
const ROOMS = ['a', 'b', 'c', 'd'];
const INVENTORIES = { VCPU: 256, MEMORY_MB: 524_288, DISK_GB: 4000 };
const RULES = [{ name: 'apart', kind: 'apart', select: 'group', per: 'group' }];

export const plans = {
  name: 'plans',
  about: `a drain of ${ON_DRAINED_HOST} consumers, resilience, rebalance, a roll and headroom, with ${CONSUMERS_PER_HOST} consumers a host`,
  run: (options) =>
    withDatabase(options.databaseUrl, (databaseUrl) =>
      withBerth(databaseUrl, options.serveFlags, async ({ api }) => {
        await fill(api, options.hosts);
        const rows = [];
        for (const question of questions(api)) rows.push(await time(api, question));
        return [{ title: `plans, ${options.hosts} hosts`, rows }];
      }),
    ),
};

/** Every consumer is in an apart group of three. The host to drain is filled first, while it is the only one. */
async function fill(api, hostCount) {
  const declare = (hosts) =>
    api.call('PUT', '/berth/v1/fleet', { body: { defaults: { inventories: INVENTORIES }, hosts } });
  const place = async (count, groupOf) => {
    for (let start = 0; start < count; start += BATCH) {
      const consumers = numbered(Math.min(BATCH, count - start), (index) => ({
        uuid: randomUUID(),
        project_id: 'bench',
        user_id: 'bench',
        labels: { group: String(groupOf(start + index)) },
        request: { resources: CONSUMER_RESOURCES },
      }));
      await api.call('POST', '/berth/v1/placements', { body: { consumers } });
    }
  };
  await api.call('PUT', '/berth/v1/policy', { body: { generation: 0, rules: RULES } });
  await declare([{ name: 'busy', labels: { room: ROOMS[0] } }]);
  await place(ON_DRAINED_HOST, (index) => index);
  await declare(
    numbered(hostCount - 1, (index) => ({ name: `host-${index}`, labels: { room: ROOMS[index % ROOMS.length] } })),
  );
  await place((hostCount - 1) * CONSUMERS_PER_HOST, (index) =>
    index < 2 * ON_DRAINED_HOST ? index >> 1 : ON_DRAINED_HOST + Math.floor(index / 3),
  );
}

function questions(api) {
  const plan = async (body) => (await api.call('POST', '/berth/v1/plans', { body })).body;
  const get = (path) => api.get(`/berth/v1/${path}`);
  // The claims made meanwhile have no stored request.
  const survives = (by) => get(`resilience?by=${by}&assume_same_resources=true`);
  return [
    ['drain', () => plan({ goal: 'drain', select: '@name=busy' }), ({ steps }) => steps.length === ON_DRAINED_HOST],
    ['resilience by host', () => survives('host'), ({ resilient }) => resilient],
    ['resilience by room', () => survives('label:room'), ({ resilient }) => resilient],
    ['rebalance', () => plan({ goal: 'rebalance' }), ({ imbalance }) => imbalance.after < imbalance.before],
    [
      'roll',
      () => plan({ goal: 'roll', by: 'label:room', batch: 3, assume_same_resources: true }),
      ({ steps }) => steps.length > 20,
    ],
    ['headroom', () => get('headroom?resources=VCPU:4,MEMORY_MB:8192'), ({ count }) => count > 0],
  ];
}

/** Meanwhile another client claims and releases, to show how long the computation keeps it waiting. */
async function time(api, [question, ask, isRight]) {
  const { uuid } = await api.get('/berth/v1/hosts/host-0');
  const body = {
    allocations: { [uuid]: { resources: { VCPU: 1 } } },
    project_id: 'x',
    user_id: 'x',
    consumer_generation: null,
  };
  const [times, waits] = [[], []];
  while (times.length < RUNS) {
    const startMs = performance.now();
    const timing = {};
    const asked = ask().finally(() => (timing.endMs = performance.now()));
    const claiming = async () => {
      do {
        const path = `/allocations/${randomUUID()}`;
        waits.push((await api.call('PUT', path, { body })).ms, (await api.call('DELETE', path)).ms);
        await sleep(CLAIM_EVERY_MS);
      } while (timing.endMs === undefined);
    };
    const [answer] = await Promise.all([asked, claiming()]);
    if (!isRight(answer)) throw new Error(`Wrong answer for ${question}: ${JSON.stringify(answer).slice(0, 300)}`);
    times.push(timing.endMs - startMs);
  }
  return { question, medianMs: median(times), longestClaimMs: Math.max(...waits) };
}
