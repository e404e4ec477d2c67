import { once } from 'node:events';
import { sizeOf } from '../../src/platforms/incus/limits.ts';
import { jsonOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { startExecutor } from '../support/executors.ts';
import { must } from '../support/ledger.ts';
import { launchBerth } from '../support/process.js';
import { setPlatform } from '../support/sources.ts';
import { refusal, startIncus } from '../support/stand-in-incus.ts';
import { until } from '../support/waiting.ts';

const berth = useBerth();
const MACHINE = { type: 'virtual-machine' };
const cli = (...args) => berth.cli(args, { env: incus.env });
const sync = (...flags) => jsonOf(berth, ['sync', 'incus', ...flags], { env: incus.env });
let incus, stage;

beforeAll(async () => (incus = await startIncus()));
afterAll(() => incus.close());
beforeEach(async () => {
  incus.reset();
  ({ stage } = await setPlatform(berth.api));
});

async function startDrain(fields) {
  await sync();
  return stage.start(await stage.plan({ goal: 'drain', select: '@name=n1', ...fields }));
}

async function run({ id }, ...flags) {
  const { code } = await cli('run', '--platform', 'incus', ...flags);
  return { code, ...(await stage.own(`plans/${id}`)) };
}

test.each([
  ['2', '2GiB', 2, 2048],
  ['1-1', '2GB', 1, 1908, '1-1'],
  ['0-3, 2-5,9', '50%', 7, 4096, '0-3,2-5,9'],
  ['99999999999', '1048576', 2 ** 31 - 1, 1],
  ['1000000000000000-1000000000000000', '0', undefined, undefined],
  [undefined, undefined, 3, 300],
  ['3-1', 'lots', undefined, undefined],
])('limits.cpu=%s and limits.memory=%s', (cpu, memory, cpus, memoryMb, pinned = undefined) => {
  const config = { 'limits.cpu': cpu, 'limits.memory': memory };
  expect(sizeOf(config, 8 * 1024 ** 3, { cpus: 3, memoryMb: 300 })).toEqual({ cpus, memoryMb, pinned });
});

describe('sync', () => {
  test('flags set the ratios, which then stay, and the size of a container with no limits', async () => {
    incus.add('box');
    incus.add('vm', {}, MACHINE);
    await sync('--cpu-ratio', '4', '--default-cpus', '2', '--default-memory', '512MiB');
    expect((await stage.own('hosts/n1')).resources).toMatchObject({
      VCPU: { capacity: 64, used: 3 },
      MEMORY_MB: { used: 1536 },
    });
    expect((await sync()).hosts).toEqual([]);
  });

  test("what tenants write never passes for Berth's or the connector's, and no value is repeated", async () => {
    const written = {
      app: 'web',
      Name: 'x',
      'berth/move': 'never',
      cpus: '0',
      'incus/cluster': 'x',
      'user-data': 'a\nhunter2',
      db_password: 'hunter2',
    };
    const web = incus.add(
      'web',
      Object.fromEntries(Object.entries(written).map(([key, value]) => [`user.${key}`, value])),
    );
    incus.add(
      'thief',
      { 'volatile.uuid': web.config['volatile.uuid'] },
      { project: 'other', created_at: '2999-01-01T00:00:00Z' },
    );
    const synced = await sync();
    expect([synced.skipped.length, JSON.stringify(synced).includes('hunter2')]).toEqual([7, false]);
    expect((await stage.own('consumers?project_id=default')).consumers.map(({ labels }) => labels)).toEqual([
      { name: 'web', app: 'web', 'incus/cluster': 'incus', 'incus/architecture': 'x86_64', 'incus/type': 'container' },
    ]);
    expect((await stage.own('consumers/thief')).uuid).not.toBe(web.config['volatile.uuid']);
  });

  test('a list that is suddenly short exits 3, and says how to go on', async () => {
    for (let index = 0; index < 8; index++) incus.add(`web${index}`);
    await sync();
    incus.instances.length = 1;
    expect(await cli('sync', 'incus')).toMatchObject({ code: 3, stderr: expect.stringContaining('--max-deletions') });
    expect((await cli('sync', 'incus', '--max-deletions', '7')).stdout).toMatch(
      /7 consumers removed\.\nTo put back .* audit undo \d+/,
    );
  });

  test.each([
    ['slow', () => ['hang'], /No answer from .* \(timed out\)/],
    ['down', () => ['drop'], /No answer from/],
    ['failing', () => refusal(500, 'no leader'), /Incus answered 500: no leader/],
    ['distrustful', () => refusal(403, 'not authorized'), /does not trust INCUS_CLIENT_CERT/],
  ])('a platform that is %s gets one line, and nothing is changed', async (_, intercept, pattern) => {
    incus.intercept = intercept;
    const { code, stdout, stderr } = await cli('sync', 'incus', '--platform-timeout', '1s');
    expect([code, stdout, stderr.trimEnd().split('\n')]).toEqual([1, '', [expect.stringMatching(pattern)]]);
    expect((await stage.own('sources')).sources).toEqual([]);
  });

  test('--watch outlasts an outage, and says so once', async () => {
    incus.intercept = () => refusal(403, 'not authorized');
    const child = launchBerth(['sync', 'incus', '--every', '1s', '--url', berth.url], { env: incus.env });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
    await until(() => output.includes('Trying again'));
    incus.reset();
    await until(() => output.includes('2 hosts created'));
    incus.add('web');
    await until(() => output.includes('1 consumer created'));
    child.kill();
    await once(child, 'close');
    expect(output.match(/Trying again/g)).toHaveLength(1);
  });
});

describe('run', () => {
  test('each moves in the way that it can, and those that must stay are stopped on request', async () => {
    incus.add('a-box');
    incus.add('b-live', { 'migration.stateful': 'true' }, MACHINE);
    incus.add('c-cold', { 'migration.stateful': 'true', 'cluster.evacuate': 'migrate' }, MACHINE);
    incus.add('d-stopped', {}, { status: 'Stopped' });
    incus.add('e-fixed', { 'cluster.evacuate': 'stop' });
    incus.members[0].config = { 'scheduler.instance': 'group' };
    expect(await run(await startDrain({ stop_blocked: true }))).toMatchObject({ code: 0, state: 'done' });
    expect(incus.calls.toSorted((a, b) => a.split(' ')[1].localeCompare(b.split(' ')[1]))).toEqual([
      'stop a-box',
      'cold a-box',
      'start a-box',
      'live b-live',
      'stop c-cold',
      'cold c-cold',
      'start c-cold',
      'cold d-stopped',
      'stop e-fixed',
    ]);
    expect(incus.members[0].config['scheduler.instance']).toBe('manual');
    await stage.mark('active', 'n1');
    await cli('run', '--platform', 'incus');
    expect([incus.members[0].config, Object.keys(incus.instances[0].config)]).toEqual([
      { 'scheduler.instance': 'group' },
      ['volatile.uuid'],
    ]);
  });

  test('a roll closes each member while it is maintained, and starts again only what it found running', async () => {
    incus.add('a-running', { 'cluster.evacuate': 'stop' });
    incus.add('b-off', { 'cluster.evacuate': 'stop' }, { status: 'Stopped' });
    await sync();
    await stage.start(await stage.plan({ goal: 'roll', stop_blocked: true }));
    const { code, stdout } = await cli('run', '--platform', 'incus', '--maintain', 'true');
    expect([code, incus.calls]).toEqual([0, ['stop a-running', 'start a-running']]);
    expect(stdout.match(/n\d is (now closed|open)/g).toSorted()).toEqual([
      'n1 is now closed',
      'n1 is open',
      'n2 is now closed',
      'n2 is open',
    ]);
  });

  test("an operator's own scheduler.instance=manual is a cordon, and is never lifted", async () => {
    incus.members[0].config = { 'scheduler.instance': 'manual' };
    await sync();
    expect(await stage.own('hosts/n1')).toMatchObject({ state: 'cordoned', state_owner: 'source' });
    await stage.mark('active', 'n1');
    await cli('run', '--platform', 'incus');
    expect(incus.members[0].config).toEqual({ 'scheduler.instance': 'manual' });
  });

  test.each([
    ['fails', 'No space left', [], 'Incus failed: No space left. web is on n1.'],
    ['times out', 'hang', ['--timeout', '1s'], 'It timed out after 1s. The move was cancelled. web is on n1.'],
  ])('after a move that %s it runs again where it was', async (_, fate, flags, note) => {
    const web = incus.add('web');
    incus.fates.move = fate;
    expect(await run(await startDrain(), ...flags)).toMatchObject({ code: 1, steps: [{ state: 'failed', note }] });
    expect(web).toMatchObject({ location: 'n1', status: 'Running' });
  });

  test("the next executor follows a killed one's move, and starts the instance", async () => {
    const web = incus.add('web');
    incus.fates.move = 'hang';
    const plan = await startDrain();
    const first = startExecutor(berth.url, ['--platform', 'incus', '--lease', '1s'], { env: incus.env });
    await until(() => incus.calls.includes('cold web'));
    first.signal('SIGKILL');
    const second = startExecutor(berth.url, ['--platform', 'incus'], { env: incus.env });
    await second.says('move web from n1 to n2');
    incus.operations.at(-1).end();
    expect([(await second.ended).code, (await stage.own(`plans/${plan.id}`)).state]).toEqual([0, 'done']);
    expect([web.status, incus.calls]).toEqual(['Running', ['stop web', 'cold web', 'start web']]);
  });

  test("it takes neither another source's steps nor the start of a host", async () => {
    const lab = await setPlatform(berth.api);
    lab.add('web', 'n1');
    await lab.sync();
    const drain = await lab.stage.start(await lab.stage.plan({ goal: 'drain', select: '@name=n1' }));
    await must(berth.api.put('/berth/v1/templates/big', { max_hosts: 1, inventories: { VCPU: 64 } }));
    await lab.stage.placed({ big: { VCPU: 64 } }, { allow_new_hosts: true });
    const { code, stdout } = await cli('run', '--platform', 'incus');
    expect([code, stdout]).toEqual([0, expect.stringMatching(/hosts of lab are left alone.*\nRan no step/)]);
    expect([(await stage.own(`plans/${drain.id}`)).steps[0].state, incus.members[0].config]).toEqual(['pending', {}]);
    expect(await lab.stage.whereabouts()).toHaveProperty('big');
  });

  test('an outage fails no step: the executor stops, and the steps keep their holds', async () => {
    for (const name of ['a', 'b']) incus.add(name);
    const plan = await startDrain();
    incus.intercept = ({ pathname }) => (pathname.includes('instances') ? ['drop'] : undefined);
    expect(await run(plan)).toMatchObject({ code: 1, steps: [{ state: 'running' }, { state: 'pending' }] });
    incus.intercept = () => {};
    expect(await run(plan)).toMatchObject({ code: 0, state: 'done' });
  });

  test("on shared storage, a dead member's instances are recovered, and started if they were running", async () => {
    incus.add('web', { 'volatile.last_state.power': 'RUNNING' });
    incus.add('idle', { 'volatile.last_state.power': 'STOPPED' }, { status: 'Stopped' });
    await sync();
    incus.members[0].status = 'Offline';
    expect((await sync()).consumers).toEqual([]);
    await stage.mark('down', 'n1');
    expect(await run(await stage.start(await stage.plan({ goal: 'recover' })))).toMatchObject({
      code: 0,
      state: 'done',
    });
    expect(incus.instances).toMatchObject([
      { location: 'n2', status: 'Running' },
      { location: 'n2', status: 'Stopped' },
    ]);
  });
});
