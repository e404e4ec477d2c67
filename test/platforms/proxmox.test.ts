import { apiUrl } from '../../src/platforms/proxmox/connection.ts';
import { jsonOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { selfSigned } from '../support/certificates.ts';
import { startExecutor } from '../support/executors.ts';
import { setPlatform } from '../support/sources.ts';
import { SECRET, startProxmox, TOKEN_ID } from '../support/stand-in-proxmox.ts';
import { until } from '../support/waiting.ts';

const berth = useBerth();
const GPU = { checks: { local_resources: ['hostpci0'] } };
const sync = (...flags) => jsonOf(berth, ['sync', 'proxmox', ...flags], { env: pve.env });
const drain = (fields) => stage.plan({ goal: 'drain', select: '@name=n1', ...fields });
const names = async () => (await stage.own('consumers')).consumers.map(({ labels }) => labels.name).toSorted();
const blockersOf = ({ blockers }) => Object.fromEntries(blockers.map(({ labels, detail }) => [labels.name, detail]));
const targetsOf = ({ steps }) =>
  Object.fromEntries(steps.flatMap(({ consumers }) => consumers.map(({ labels, to }) => [labels.name, to.name])));
const nodeRule = (rule, resources, nodes, fields) => ({ rule, type: 'node-affinity', resources, nodes, ...fields });
const pairRule = (rule, resources, affinity) => ({ rule, type: 'resource-affinity', resources, affinity });
let pve, stage;

beforeAll(async () => (pve = await startProxmox()));
afterAll(() => pve.close());
beforeEach(async () => {
  pve.reset();
  ({ stage } = await setPlatform(berth.api));
});

async function startDrain(fields) {
  await sync();
  return stage.start(await drain(fields));
}

async function run({ id }, ...flags) {
  const { code, stdout, stderr } = await berth.cli(['run', '--platform', 'proxmox', ...flags], { env: pve.env });
  const plan = await stage.own(`plans/${id}`);
  const notes = Object.fromEntries(plan.steps.map(({ consumers, note }) => [consumers[0]?.labels.name, note]));
  return { code, output: stdout + stderr, ...plan, notes };
}

test.each([
  ['pve.example', 'https://pve.example:8006'],
  ['https://pve.example:8006/api2/json/', 'https://pve.example:8006'],
  ['https://[::1]/#v1:0:18', 'https://[::1]:8006'],
  ['https://proxy.example:443/pve', 'https://proxy.example/pve'],
])('PROXMOX_URL=%s', (given, base) => expect(apiUrl(given)).toBe(`${base}/api2/json`));

describe('sync', () => {
  test('nodes, guests, pools and tags are taken in, and a guest keeps its identity when it moves', async () => {
    const web = pve.add('web', { pool: 'shop', tags: 'prod;c++;name' });
    pve.add('box', { type: 'lxc', maxcpu: 0.5, status: 'stopped' });
    pve.add('golden', { template: 1 });
    pve.nodes.n3 = 'maintenance mode';
    expect([(await sync('--dry-run')).consumers.length, await names()]).toEqual([2, []]);
    expect((await sync('--cpu-ratio', '4')).skipped).toEqual([expect.stringMatching(/^vm:100: 'tag\/c\+\+'/)]);
    expect((await stage.own('hosts/n1')).resources.VCPU).toMatchObject({ capacity: 64, used: 3 });
    expect(await stage.own('hosts/n3')).toMatchObject({ state: 'cordoned' });
    const { consumers } = await stage.own('consumers?select=tag/prod');
    expect(consumers).toMatchObject([{ project_id: 'shop', labels: { name: 'web', 'proxmox/id': 'vm:100' } }]);
    web.node = 'n2';
    await sync('--stopped-guests', 'free');
    expect(await stage.own('consumers/web')).toMatchObject({ uuid: consumers[0].uuid, hosts: [{ name: 'n2' }] });
    expect((await stage.own('hosts/n1')).resources).toMatchObject({ VCPU: { used: 0 }, MEMORY_MB: { used: 1 } });
    pve.guests.shift();
    expect([await sync(), await names()]).toMatchObject([{ code: 0 }, ['box']]);
  });

  test('two clusters with one name and the same vmids are kept apart', async () => {
    const guest = pve.add('here');
    await sync();
    pve.nodes = { m1: 'online' };
    Object.assign(guest, { name: 'there', node: 'm1' });
    await sync('--name', 'other');
    const plan = await stage.start(await drain());
    expect([await names(), targetsOf(plan)]).toEqual([expect.arrayContaining(['here', 'there']), { here: 'n2' }]);
    expect([(await run(plan)).output, pve.calls]).toEqual([expect.stringContaining('has no node n1'), []]);
  });

  test("a plan keeps HA's rules, and names what Proxmox cannot move", async () => {
    const mapped = { local_resources: ['usb0'], 'mapped-resource-info': { usb0: {} } };
    for (const name of ['home', 'roamer', 'caged', 'lonely', 'free']) pve.add(name, { ha: {} });
    pve.guests[1].ha.failback = 0;
    pve.add('rival', { node: 'n2', ha: {} });
    pve.add('gpu', GPU);
    pve.add('saving', { lock: 'backup', type: 'lxc' });
    pve.add('iso', { checks: { local_disks: [{ volid: 'local:iso/a.iso', cdrom: 1, is_unused: 0, size: 1 }] } });
    pve.add('stored', { checks: { not_allowed_nodes: { n2: { unavailable_storages: ['ceph'] } } } });
    pve.add('mapped-on', { checks: mapped });
    pve.add('mapped-off', { checks: mapped, status: 'stopped' });
    pve.rules = [
      nodeRule('tiers', 'vm:100,vm:101', 'n2:2,n1:10,n3:3'),
      nodeRule('cage', 'vm:102', 'n1', { strict: 1 }),
      nodeRule('off', 'vm:104', 'n1', { strict: 1, disable: 1 }),
      nodeRule('broken', 'vm:104', 'n1', { strict: 1, errors: { nodes: 'conflict' } }),
      pairRule('split', 'vm:103,vm:105', 'negative'),
    ];
    expect((await sync()).skipped).toEqual([expect.stringContaining('broken')]);
    const plan = await drain();
    const anywhere = expect.any(String);
    expect(targetsOf(plan)).toEqual({
      roamer: 'n3',
      lonely: 'n3',
      stored: 'n3',
      free: anywhere,
      'mapped-off': anywhere,
    });
    expect(blockersOf(plan)).toEqual({
      home: expect.stringContaining('ha/tiers/failback'),
      caged: expect.stringContaining('ha/cage'),
      gpu: 'Proxmox cannot migrate it with its local devices: hostpci0.',
      saving: 'It is locked in Proxmox (backup).',
      iso: 'Proxmox cannot migrate it with a local CD/DVD: local:iso/a.iso.',
      'mapped-on': expect.stringContaining('usb0'),
    });
    pve.nodes.n1 = 'maintenance mode';
    await sync();
    expect(targetsOf(await drain())).toMatchObject({ home: 'n3' });
  });

  test.each([
    ['no quorum', () => (pve.quorate = 0), /no quorum/],
    ['a right that does not propagate', () => (pve.permissions['/vms'] = { 'VM.Audit': 0 }), /VM.Audit on \/vms/],
    ['a narrower role on a guest', () => (pve.permissions['/vms/100'] = { 'VM.Console': 1 }), /\/vms\/100/],
    ['NoAccess on a guest', () => {}, /\/vms\/100/],
  ])('with %s nobody is removed', async (_, blind, why) => {
    const web = pve.add('web');
    await sync();
    web.isHidden = true;
    blind();
    const guards = [{ guard: 'incomplete', detail: expect.stringMatching(why) }];
    expect([await sync(), await names()]).toMatchObject([{ code: 3, guards }, ['web']]);
  });

  test.each([
    ['a wrong secret', () => ({ PROXMOX_TOKEN: `${TOKEN_ID}=${SECRET}x` }), /401: invalid token.*Check PROXMOX_TOKEN/],
    ['only the secret', () => ({ PROXMOX_TOKEN: SECRET }), /must look like 'USER@REALM!ID=SECRET'/],
    ['the token in the URL', () => ({ PROXMOX_URL: `https://${TOKEN_ID}=${SECRET}@127.0.0.1` }), /must look like/],
    ['another authority', () => ({ PROXMOX_CA_FILE: selfSigned().certFile }), /pve-root-ca.pem/],
    ['an outage', () => void (pve.intercept = () => [503, `Not now, ${SECRET}`]), /answered 503: Not now/],
  ])('%s gets one line without the secret, and nothing is changed', async (_, fault, pattern) => {
    const { code, stdout, stderr } = await berth.cli(['sync', 'proxmox'], { env: { ...pve.env, ...fault() } });
    expect([code, stdout, stderr.trimEnd().split('\n')]).toEqual([1, '', [expect.stringMatching(pattern)]]);
    expect([stderr.includes(SECRET), (await stage.own('sources')).sources]).toEqual([false, []]);
  });

  test('2,000 guests are read a few at a time, through a 429 and a 503, with a token that may only look', async () => {
    for (let index = 0; index < 2000; index++) pve.add(`web${index}`);
    const faults = [[429], [503]];
    pve.intercept = (call) => (call.endsWith('/100/migrate') ? [403, 'Permission check failed'] : faults.pop());
    const { code, consumers, skipped } = await sync('--dry-run');
    expect([code, consumers.length, skipped]).toEqual([0, 2000, [expect.stringContaining('VM.Migrate on vm:100,')]]);
    expect(pve.mostAtOnce).toBeLessThanOrEqual(5);
  });
});

describe('run', () => {
  test('each guest moves in the way that it can, and HA takes a pair along together', async () => {
    pve.add('vm');
    pve.add('box', { type: 'lxc' });
    pve.add('off', { status: 'stopped' });
    pve.add('gpu', GPU);
    const trio = ['app', 'cache', 'db'].map((name) => pve.add(name, { ha: {} }));
    for (const guest of trio) guest.along = trio.filter((other) => other !== guest);
    pve.rules = [pairRule('near', 'vm:104,vm:105', 'positive'), pairRule('nearer', 'vm:105,vm:106', 'positive')];
    expect(await run(await startDrain({ stop_blocked: true }))).toMatchObject({ code: 0, state: 'done' });
    expect(pve.calls.map((call) => call.replace(/app|cache|db/, 'trio')).toSorted()).toEqual([
      'migrate box restart',
      'migrate off',
      'migrate trio online with-local-disks',
      'migrate vm online with-local-disks',
      'shutdown gpu',
    ]);
    expect((await sync()).consumers).toEqual([]);
  });

  test("a step that fails gives Proxmox's reason, and a reused vmid is not touched", async () => {
    const [locked, reused] = ['locked', 'reused', 'full'].map((name) => pve.add(name));
    pve.add('managed', { ha: {} });
    const plan = await startDrain();
    [locked.lock, reused.name] = ['snapshot', 'stranger'];
    pve.fates = { full: 'No space left', managed: 'No bridge vmbr1' };
    const { code, notes } = await run(plan, '--parallel', '4');
    expect([code, notes]).toEqual([
      1,
      {
        locked: 'Proxmox answered 500: VM is locked (snapshot). locked is on n1.',
        reused: 'vm:101 is now stranger, so it may be another guest. Sync, and plan again.',
        full: 'Proxmox failed: No space left. full is on n1.',
        managed: 'Proxmox failed: No bridge vmbr1. managed is on n1.',
      },
    ]);
  });

  test("at the time-out Berth cancels its own migration, and leaves HA's to the next run", async () => {
    pve.add('own');
    pve.add('managed', { ha: {} });
    pve.fates = { own: 'hang', managed: 'hang' };
    const plan = await startDrain();
    const { notes, output } = await run(plan, '--parallel', '2', '--timeout', '1s');
    expect(notes.own).toBe('It timed out after 1s. The move was cancelled. own is on n1.');
    expect(output).toContain('still at work on managed');
    await until(() => pve.jobs.some(({ outcome }) => !outcome));
    pve.jobs.find(({ outcome }) => !outcome).end();
    expect([(await run(plan)).code, pve.calls.length]).toEqual([0, 2]);
  });

  test('a 429, a 503 or a 401 fails no step, and a lost answer starts no second move', async () => {
    pve.add('web');
    const plan = await startDrain();
    for (const status of [429, 503, 401]) {
      pve.intercept = (call) => (call.startsWith('POST') ? [status, 'No'] : undefined);
      expect(await run(plan)).toMatchObject({ code: 1, steps: [{ state: 'running' }] });
    }
    pve.intercept = (call) => call.startsWith('POST') && 'lose';
    expect([await run(plan), pve.calls.length]).toMatchObject([{ code: 0, state: 'done' }, 1]);
  });

  test("the next executor follows a killed one's move, whose lock is no blocker", async () => {
    const web = pve.add('web');
    pve.fates.web = 'hang';
    const plan = await startDrain();
    const first = startExecutor(berth.url, ['--platform', 'proxmox', '--lease', '1s'], { env: pve.env });
    await until(() => pve.calls.length > 0);
    first.signal('SIGKILL');
    web.lock = 'migrate';
    expect(await sync()).toMatchObject({ code: 0, consumers: [], skipped: [] });
    const second = startExecutor(berth.url, ['--platform', 'proxmox'], { env: pve.env });
    await second.says('move web from n1');
    let looks = 0;
    pve.intercept = (call) => void (call.endsWith('/cluster/tasks') && ++looks === 2 && pve.jobs[0].end());
    expect([(await second.ended).code, (await stage.own(`plans/${plan.id}`)).state]).toEqual([0, 'done']);
    expect(pve.calls).toHaveLength(1);
  });

  test('a roll starts again only what it found running, even in a later run', async () => {
    pve.add('plain', GPU);
    pve.add('managed', { ...GPU, ha: {} });
    pve.add('off', { ...GPU, status: 'stopped' });
    // An earlier roll started it, and it has since powered itself off.
    pve.jobs.push({ upid: `UPID:n1:1:1:1:qmstart:102:${TOKEN_ID}:`, outcome: 'OK' });
    await sync();
    const plan = await stage.start(await stage.plan({ goal: 'roll', select: '@name=n1', stop_blocked: true }));
    expect(await run(plan, '--maintain', 'false')).toMatchObject({ state: 'paused' });
    await sync('--stopped-guests', 'free');
    await berth.cli(['plan', 'resume', String(plan.id)]);
    expect(await run(plan, '--maintain', 'true')).toMatchObject({ code: 0, state: 'done' });
    expect(pve.calls.toSorted()).toEqual(['shutdown managed', 'shutdown plain', 'start managed', 'start plain']);
  });

  test("a dead node's guests are HA's to recover, and the next sync records where they went", async () => {
    const web = pve.add('web', { ha: {} });
    const plan = await startDrain();
    pve.nodes.n1 = 'offline';
    const saysSo = { web: expect.stringContaining("the work of Proxmox's HA") };
    expect([(await run(plan)).notes, pve.calls]).toEqual([saysSo, []]);
    expect(await sync()).toMatchObject({ code: 0, consumers: [] });
    await stage.mark('down', 'n1');
    expect(blockersOf(await stage.plan({ goal: 'recover' }))).toEqual(saysSo);
    web.node = 'n3';
    await sync();
    expect((await stage.own('consumers/web')).hosts).toMatchObject([{ name: 'n3' }]);
  });
});
