import { randomUUID } from 'node:crypto';
import { needsOf } from '../../src/platforms/nova/flavor.ts';
import { fileWith, jsonOf, verdictsOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { addConsumer, addProvider, holdingsOf } from '../support/ledger.ts';
import { startCloud } from '../support/stand-in-cloud.ts';

const berth = useBerth();
const FLAVOR = { vcpus: 2, ram: 512, disk: 10, ephemeral: 1, swap: 1025, extra_specs: {} };
const CPU = { VCPU: 1 };
const audit = (flags = [], env = cloud.env) => jsonOf(berth, ['audit', '--nova', '--min-age', '0', ...flags], { env });
let cloud, east, west, dead, evacuated, doubled;

const serverOf = (id, fields = {}) => ({
  id,
  status: 'ACTIVE',
  flavor: { ...FLAVOR, vcpus: 1, ram: 0, disk: 0, ephemeral: 0, swap: '' },
  'OS-EXT-STS:vm_state': 'active',
  'OS-EXT-SRV-ATTR:hypervisor_hostname': 'east.example.org',
  ...fields,
});

beforeAll(async () => {
  cloud = await startCloud();
  [east, west] = [
    await addProvider(berth.api, { inventories: { VCPU: 99 } }),
    await addProvider(berth.api, { inventories: { VCPU: 99 } }),
  ];
  cloud.hypervisors = [
    { id: east, hypervisor_hostname: 'east.example.org' },
    { id: west, hypervisor_hostname: 'west.example.org' },
  ];
  const onEast = (fields) => addConsumer(berth.api, { [east]: CPU }, fields);
  const onBoth = () => addConsumer(berth.api, { [east]: CPU, [west]: CPU });
  [dead, evacuated, doubled] = [await onEast(), await onBoth(), await onBoth()];
  const resized = await onBoth();
  await onEast({ consumer_type: 'POD' });
  cloud.servers = [evacuated, doubled, resized].map((id) => serverOf(id));
  cloud.servers.push(serverOf(await onEast(), { status: 'SOFT_DELETED' }));
  cloud.unlisted = [serverOf(await onEast())];
  cloud.migrations = [
    {
      uuid: randomUUID(),
      instance_uuid: evacuated,
      migration_type: 'evacuation',
      status: 'done',
      source_node: 'west.example.org',
    },
    {
      uuid: await onEast({ consumer_type: 'MIGRATION' }),
      instance_uuid: resized,
      migration_type: 'resize',
      status: 'finished',
    },
  ];
});
afterEach(() => (cloud.intercept = () => undefined));
afterAll(() => cloud.close());

test('a server that the lists miss is looked up, and only a finished evacuation is trimmed', async () => {
  const found = await audit();
  expect(found.code).toBe(3);
  expect(verdictsOf(found).toSorted()).toEqual(
    [
      ['leftover', doubled, 'none'],
      ['leftover', evacuated, 'trim'],
      ['orphan', dead, 'delete'],
    ].toSorted(),
  );
});

test("a file names further owners beside Nova's", async () => {
  expect(verdictsOf(await audit(['--owners', fileWith(dead)])).map(([kind]) => kind)).toEqual(['leftover', 'leftover']);
});

test('a marker that vanishes starts the list again, and an expired token is renewed', async () => {
  const faults = [400, 401];
  cloud.intercept = ({ searchParams }) =>
    searchParams.has('marker') && faults.length > 0 ? [faults.pop(), {}] : undefined;
  expect((await audit()).findings_by_kind).toEqual({ orphan: 1, leftover: 2 });
});

test('a server whose flavor differs from its allocation is reported', async () => {
  const [server] = cloud.servers;
  cloud.servers[0] = { ...server, flavor: { ...server.flavor, vcpus: 2 } };
  const found = await audit().finally(() => (cloud.servers[0] = server));
  expect(verdictsOf(found)).toContainEqual(['wrong_resources', server.id, 'none']);
});

const fromSecondCall = (path, answer) => {
  let calls = 0;
  return ({ pathname }) => (pathname === path && ++calls >= 2 ? answer : undefined);
};

test.each([
  [
    'a cell that goes down during the listing',
    () => fromSecondCall('/os-services', [200, { services: [{ host: 'west', status: 'UNKNOWN' }] }]),
    'cell is down',
  ],
  [
    'a 500 part-way through the hypervisors',
    () => fromSecondCall('/os-hypervisors/detail', [500, {}]),
    '500 while listing its hypervisors',
  ],
  [
    "a proxy's 404",
    () =>
      ({ pathname }) =>
        pathname.endsWith(dead) ? [404, 'Not Found'] : undefined,
    'answered 404',
  ],
  [
    'a server in an unknown state',
    () =>
      ({ pathname }) =>
        pathname.endsWith(dead) ? [200, { server: { id: dead, status: 'UNKNOWN' } }] : undefined,
    'does not know the state',
  ],
  [
    'a token without the admin role',
    () =>
      ({ pathname }) =>
        pathname === '/os-services' ? [403, {}] : undefined,
    "admin's credentials",
  ],
])('%s stops the repair', async (_, intercept, cause) => {
  cloud.intercept = intercept();
  expect(await audit(['--delete'])).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect(await holdingsOf(berth.api, dead)).toEqual({ [east]: CPU });
});

test('an application credential works, and a refused secret is not repeated', async () => {
  const env = (secret) => ({
    OS_AUTH_URL: `${cloud.url}/v3/`,
    OS_APPLICATION_CREDENTIAL_ID: 'id',
    OS_APPLICATION_CREDENTIAL_SECRET: secret,
  });
  expect((await audit([], env('open sesame'))).code).toBe(3);
  expect(await audit([], env('hunter2'))).toEqual({
    code: 1,
    detail: 'Keystone refused the login with 401. Check the OS_* variables.',
    stderr: 'berth: Keystone refused the login with 401. Check the OS_* variables.\n',
  });
  expect((await audit([], {})).stderr).toContain('OS_AUTH_URL is not set');
});

test.each([
  [{}, false, { VCPU: 2, MEMORY_MB: 512, DISK_GB: 13 }],
  [{}, true, { VCPU: 2, MEMORY_MB: 512, DISK_GB: 3 }],
  [{ 'hw:cpu_policy': 'dedicated' }, true, { PCPU: 2, MEMORY_MB: 512, DISK_GB: 3 }],
  [
    { 'resources:CUSTOM_METAL': '1', 'resources:VCPU': '0', 'resources:MEMORY_MB': '0', 'resources:DISK_GB': '0' },
    false,
    { CUSTOM_METAL: 1 },
  ],
  [{ 'resources:VGPU': '1' }, false, undefined],
  [{ 'pci_passthrough:alias': 'a100:1' }, false, undefined],
])('a flavor with %j (from a volume: %s) needs %j', (extra_specs, fromVolume, resources) => {
  expect(needsOf({ ...FLAVOR, extra_specs }, fromVolume).resources).toEqual(resources);
});
