// Executor processes that a test can watch and signal, and plans for them to run.
import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addProvider, must } from './ledger.ts';
import { MAIN } from './process.js';
import { until } from './waiting.ts';

const alive = new Set();

afterEach(() => alive.forEach((child) => child.kill('SIGKILL')));

export function startExecutor(url, flags, { cwd, env } = {}) {
  const child = spawn(process.execPath, [MAIN, 'run', '--url', url, ...flags], {
    cwd,
    env: { ...process.env, ...env },
  });
  alive.add(child);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  return {
    signal: (name) => child.kill(name),
    says: (text) => until(() => output.includes(text)),
    ended: once(child, 'close').then(([code]) => (alive.delete(child), { code, output })),
  };
}

/** Shell that waits until the test makes a file. */
export const shellWaitFor = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;

export const linesIn = (folder, name) =>
  existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8').split('\n').slice(0, -1) : [];

export async function firstLineIn(folder, name) {
  await until(() => linesIn(folder, name).length > 0);
  return linesIn(folder, name)[0];
}

/** A zombie has ended, though nobody may ever collect it. */
export const isRunning = (pid) => /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout.toString());

export const holdsIn = async (api) =>
  (await must(api.get('/berth/v1/consumers?consumer_type=BERTH_HOLD'))).consumers.map(({ uuid }) => uuid);

/** A started drain whose steps share no host, with each other or with any other plan. */
export async function startedDrain(api, count = 1, labels = {}) {
  const name = randomUUID().slice(0, 8);
  const resourceClass = `CUSTOM_${name.toUpperCase()}`;
  await must(api.put(`/resource_classes/${resourceClass}`));
  const addHosts = async (side) => {
    for (let index = 0; index < count; index++)
      await addProvider(api, { name: `${name}-${side}-${index}`, inventories: { [resourceClass]: 1 } });
  };
  await addHosts('old');
  const wanted = { project_id: 'p', user_id: 'u', labels, request: { resources: { [resourceClass]: 1 } } };
  const consumers = Array.from({ length: count }, () => ({ uuid: randomUUID(), ...wanted }));
  await must(api.post('/berth/v1/placements', { consumers }));
  await addHosts('new');
  const { id } = await must(api.post('/berth/v1/plans', { goal: 'drain', select: `@name=${name}-old-*` }));
  const { steps } = await must(api.post(`/berth/v1/plans/${id}/start`));
  return { id, steps, flags: ['--plan', String(id)], now: () => must(api.get(`/berth/v1/plans/${id}`)) };
}
