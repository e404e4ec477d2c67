import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { BerthClient } from '../../../dist/client/client.js';
import { withBerth, withDatabase } from '../own-berth.js';

const [HOSTS, CONSUMERS] = [1000, 20_000];

export const source = {
  name: 'source',
  about: 'syncs of a source with 1,000 hosts and 20,000 consumers',
  run: (options) =>
    withDatabase(options.databaseUrl, (databaseUrl) =>
      withBerth(databaseUrl, options.serveFlags, async ({ api }) => [
        { title: 'source', rows: await measure(api.url) },
      ]),
    ),
};

async function measure(url) {
  const client = new BerthClient({ url, token: 'admin', timeoutMs: 120_000 });
  const hosts = Array.from({ length: HOSTS }, (_, index) => ({
    name: `host-${index}`,
    labels: { room: `r${index % 10}` },
    inventories: { VCPU: 64, MEMORY_MB: 262_144 },
  }));
  const consumers = Array.from({ length: CONSUMERS }, (_, index) => ({
    uuid: randomUUID(),
    name: `guest-${index}`,
    project_id: `project-${index % 200}`,
    host: hosts[index % HOSTS].name,
    resources: { VCPU: 2, MEMORY_MB: 4096 },
    labels: { app: `app-${index % 50}`, owner: `owner-${index % 300}`, group: `group-${index >> 2}` },
  }));
  const rules = [{ name: 'groups', kind: 'apart', select: 'group', per: 'group' }];
  const rows = [];
  const time = async (step, listed, expected) => {
    const { now } = await client.listSources();
    const startMs = performance.now();
    const syncing = client.syncSource('bench', { as_of: now, hosts, consumers: listed, rules });
    const [synced, longestWaitMs] = await Promise.all([syncing, longestWait(url, syncing)]);
    rows.push({ step, changed: expected, syncMs: performance.now() - startMs, longestWaitMs });
    if (synced.consumers.length !== expected)
      throw new Error(`The sync changed ${synced.consumers.length} consumers, not ${expected}.`);
  };
  await time('first', consumers, CONSUMERS);
  for (let round = 0; round < 3; round++) await time('unchanged', consumers, 0);
  const churned = consumers
    .slice(100)
    .map((each, index) => (index < 100 ? { ...each, host: hosts[index].name } : each));
  await time('100 moved, 100 gone', churned, 200);
  return rows;
}

/** Of a request that needs only the event loop, asked again and again meanwhile. */
async function longestWait(url, work) {
  const progress = { isDone: false, longestMs: 0 };
  work.catch(() => {}).finally(() => (progress.isDone = true));
  while (!progress.isDone) {
    const startMs = performance.now();
    await (await fetch(`${url}/healthz`)).text();
    progress.longestMs = Math.max(progress.longestMs, performance.now() - startMs);
    await sleep(10);
  }
  return progress.longestMs;
}
