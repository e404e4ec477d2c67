// What the real Nova in CI cannot stage: zones, cells, and servers that cannot move live.
import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { jsonOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { addConsumer, addProvider, claim, must } from '../support/ledger.ts';
import { setPlatform } from '../support/sources.ts';
import { startCloud } from '../support/stand-in-cloud.ts';

const berth = useBerth();
const ZONES = { c1: 'east, "1"', c2: 'east, "1"', c3: 'west' };
const sync = (...flags) => jsonOf(berth, ['sync', 'nova', ...flags], { env: cloud.env });
const drain = (host) => stage.plan({ goal: 'drain', select: `@name=${host}` });
let cloud, stage;

beforeEach(async () => {
  cloud = await startCloud();
  ({ stage } = await setPlatform(berth.api));
  for (const [host, zone] of Object.entries(ZONES)) {
    const traits = ['COMPUTE_NODE', ...(host === 'c2' ? [] : ['HW_CPU_X86_AVX'])];
    stage.uuids[host] = await addProvider(berth.api, {
      name: `${host}.test`,
      inventories: { VCPU: host === 'c3' ? 64 : 8 },
      traits,
    });
    cloud.hypervisors.push({ id: stage.uuids[host], hypervisor_hostname: `${host}.test`, service: { host } });
    cloud.services.push({ id: host, host, zone, status: 'enabled', state: 'up', forced_down: false });
  }
});
afterEach(() => cloud.close());

async function boot(name, host, specs = {}) {
  const id = (stage.uuids[name] = await addConsumer(berth.api, { [stage.uuids[host]]: { VCPU: 1 } }));
  cloud.servers.push({
    id,
    name,
    status: 'ACTIVE',
    flavor: { extra_specs: specs },
    'OS-EXT-SRV-ATTR:hypervisor_hostname': `${host}.test`,
  });
  return cloud.servers.at(-1);
}

test("a server stays in its zone and gets its flavor's traits, unless the operator lets it go", async () => {
  await boot('plain', 'c1');
  await boot('fussy', 'c1', { 'trait:HW_CPU_X86_AVX': 'required' });
  await sync();
  const plan = await drain('c1');
  expect([stage.describe(plan), plan.blockers[0].rules]).toEqual([['plain c1.test>c2.test'], ['nova/zone/east, "1"']]);
  await must(berth.api.patch('/berth/v1/consumers/fussy', { labels: { 'berth/any-zone': 'yes' } }));
  expect(stage.describe(await drain('c1')).toSorted()).toEqual(['fussy c1.test>c3.test', 'plain c1.test>c2.test']);
  await sync('--any-zone');
  expect(stage.describe(await drain('c1'))).toContain('plain c1.test>c3.test');
});

test('a group that allows two on a host gets no third', async () => {
  const members = [await boot('a', 'c1'), await boot('b', 'c1'), await boot('c', 'c2')].map(({ id }) => id);
  const group = (policy, rest) => ({ id: randomUUID(), policy, members: [], ...rest });
  cloud.groups = [
    group('affinity'),
    group('soft-affinity'),
    group('anti-affinity', { members, rules: { max_server_per_host: '2' } }),
  ];
  await sync();
  expect(await drain('c1')).toMatchObject({
    steps: [{}],
    blockers: [{ rules: expect.arrayContaining(['nova/anti-affinity-2']) }],
  });
});

test("services give hosts their states, and a cell that is down changes none of its servers' labels", async () => {
  const server = await boot('web', 'c3');
  Object.assign(cloud.services[0], { status: 'disabled', disabled_reason: 'bad fan' });
  Object.assign(cloud.services[1], { status: 'disabled', disabled_reason: 'Berth: Plan 1' });
  await stage.mark('cordoned', 'c2.test');
  await sync();
  expect((await stage.own('hosts')).hosts).toMatchObject([
    { state_reason: 'It is disabled in Nova: bad fan' },
    { state_owner: null },
    { state: 'active' },
  ]);
  cloud.servers = [{ id: server.id, status: 'UNKNOWN' }];
  cloud.services[2] = { host: 'c3', status: 'UNKNOWN' };
  cloud.hypervisors.pop();
  expect(await sync()).toMatchObject({
    code: 3,
    hosts: [],
    consumers: [],
    rules: [],
    guards: [{ guard: 'incomplete' }],
  });
});

test('a server that Nova cannot move live moves cold, and is confirmed', async () => {
  const server = await boot('web', 'c1');
  await sync();
  const actions = [];
  cloud.intercept = async ({ pathname }, request) => {
    if (request.method === 'PUT') return [200, {}];
    if (!pathname.endsWith('/action')) return undefined;
    const [action] = Object.keys(await json(request));
    actions.push(action);
    if (action === 'os-migrateLive')
      return [
        409,
        { conflictingRequest: { message: "Operation 'live-migration' not supported for vTPM-enabled instance." } },
      ];
    const isConfirmed = action === 'confirmResize';
    Object.assign(server, {
      status: isConfirmed ? 'ACTIVE' : 'VERIFY_RESIZE',
      'OS-EXT-SRV-ATTR:hypervisor_hostname': 'c2.test',
    });
    cloud.migrations = [
      { id: 1, uuid: 'm', migration_type: 'migration', status: isConfirmed ? 'confirmed' : 'finished' },
    ];
    if (isConfirmed)
      await must(claim(berth.api, server.id, { [stage.uuids.c2]: { VCPU: 1 } }, { consumer_generation: 1 }));
    return [202, {}];
  };
  const { id } = await stage.start(await drain('c1'));
  expect((await berth.cli(['run', '--platform', 'nova'], { env: cloud.env })).code).toBe(0);
  expect([actions, (await stage.own(`plans/${id}`)).state]).toEqual([
    ['os-migrateLive', 'migrate', 'confirmResize'],
    'done',
  ]);
});
