import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { renameSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { auditOf, fileWith } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { closedPort, startFlakyProxy } from '../support/flaky-proxy.ts';
import { addConsumer, addProvider, holdingsOf, must } from '../support/ledger.ts';
import { launchBerth } from '../support/process.js';
import { startCloud } from '../support/stand-in-cloud.ts';
import { until } from '../support/waiting.ts';

const berth = useBerth();
const audits = async () => (await must(berth.api.get('/berth/v1/audits'))).audits;
let host, child;

beforeAll(async () => (host = await addProvider(berth.api, { inventories: { VCPU: 99 } })));
afterEach(() => child?.kill('SIGKILL'));

const add = (project_id) => addConsumer(berth.api, { [host]: { VCPU: 1 } }, { project_id });

function watch(flags, env) {
  child = launchBerth(['audit', '--every', '1s', '--min-age', '0', ...flags], {
    env: { BERTH_URL: berth.url, ...env },
  });
  const closed = once(child, 'close');
  const watcher = { stdout: '', stderr: '', stop: async (signal) => (child.kill(signal), (await closed)[0]) };
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (data) => (watcher[stream] += data));
  return Object.assign(watcher, { says: (text) => until(() => (watcher.stdout + watcher.stderr).includes(text)) });
}

test('it reads the file each round, tells of each finding once, and outlasts the file and the server', async () => {
  const [kept, first, second] = [await add('files'), await add('files'), await add('files')];
  // A file's time is coarse, and the audit spares whatever may be newer than the list.
  await sleep(50);
  const path = fileWith(`${kept}\n${second}\n`);
  let fault;
  const watcher = watch([
    '--owners',
    path,
    '--project',
    'files',
    '--url',
    await startFlakyProxy(berth.url, () => fault),
  ]);
  await watcher.says(first);
  rmSync(path);
  await watcher.says('Orphans are not being checked. Cannot use the owners');
  fault = 'unavailable';
  await watcher.says('The database is away. Trying again every 1s.');
  renameSync(fileWith(`${kept}\n`), path);
  fault = undefined;
  await watcher.says('The audit works again.');
  const [{ id }] = await audits();
  await until(async () => (await audits())[0].id > id + 1);
  expect(await watcher.stop('SIGTERM')).toBe(0);
  expect(watcher.stdout.match(/^[0-9a-f-]{36}/gm)).toEqual([first, second]);
  expect(watcher.stdout.match(/^Audit .*/gm)).toEqual([
    expect.any(String),
    expect.stringMatching(/: 1 new finding\.$/),
  ]);
  expect(watcher.stderr.trim().split('\n')).toHaveLength(3);
});

test('against Nova it judges consumers that came after its start, and keeps the gauges fresh', async () => {
  const cloud = await startCloud();
  cloud.hypervisors = [{ id: host, hypervisor_hostname: 'h' }];
  const flavor = { vcpus: 1, ram: 0, disk: 0, ephemeral: 0, swap: '', extra_specs: {} };
  cloud.servers = (await must(berth.api.get('/berth/v1/consumers'))).consumers.map(({ uuid }) => ({
    id: uuid,
    status: 'ACTIVE',
    flavor,
    'OS-EXT-STS:vm_state': 'active',
    'OS-EXT-SRV-ATTR:hypervisor_hostname': 'h',
  }));
  try {
    const watcher = watch(['--nova', '--json'], cloud.env);
    await watcher.says('\n');
    cloud.intercept = () => [403, {}];
    await watcher.says('Orphans are not being checked.');
    const orphan = await add('nova');
    cloud.intercept = () => undefined;
    await watcher.says(orphan);
    expect(await watcher.stop('SIGINT')).toBe(0);
    const lines = watcher.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.map(({ findings }) => findings.map(({ consumer }) => consumer))).toEqual([[], [orphan]]);
    expect(await must(berth.api.get('/metrics'))).toContain('berth_last_audit_findings{kind="orphan"} 1\n');
  } finally {
    cloud.close();
  }
});

test('it waits for a server that is not up yet', async () => {
  const watcher = watch(['--url', await closedPort()]);
  await watcher.says('Trying again');
  expect(await watcher.stop('SIGINT')).toBe(0);
});

test.each([
  ['--watch --delete', 1, 'cannot be used with'],
  ['--every 5m --delete', 1, 'cannot be used with'],
  ['--watch --owners-as-of now', 1, 'cannot be used with'],
  ['--every 5', 1, 'a number with s, m, h or d'],
  ['--watch --owners -', 1, 'can be read only once'],
  ['--watch --owners no-such-file', 1, 'Cannot use the owners'],
  ['--watch --resource-provider nowhere', 127, 'No provider has'],
  ['list --watch', 1, '--watch does not apply'],
])('audit %s is refused', async (line, code, text) => {
  expect(await berth.cli(['audit', ...line.split(' ')])).toMatchObject({ code, stderr: expect.stringContaining(text) });
});

test('standing audits are bounded, but those that an undo or a gauge needs stay, as do all others', async () => {
  const standing = true;
  const orphan = await add('repaired');
  const repaired = await auditOf(berth.api, [randomUUID()], { standing, project_id: 'repaired' });
  await must(berth.api.post(`/berth/v1/audits/${repaired.id}/repair`, { max_deletions: 1 }));
  const manual = await auditOf(berth.api, [randomUUID()]);
  const ofOwners = await auditOf(berth.api, [randomUUID()], { standing });
  const ofLedger = await must(berth.api.post('/berth/v1/audits', { standing }));
  const narrow = [];
  while (narrow.length < 25)
    narrow.push(await must(berth.api.post('/berth/v1/audits', { standing, project_id: 'none' })));
  const kept = [repaired, manual, ofOwners, ofLedger, ...narrow.slice(-20)];
  expect((await audits()).map(({ id }) => id).toReversed()).toEqual(kept.map(({ id }) => id));
  await must(berth.api.post(`/berth/v1/audits/${repaired.id}/undo`));
  expect(await holdingsOf(berth.api, orphan)).toEqual({ [host]: { VCPU: 1 } });
});
