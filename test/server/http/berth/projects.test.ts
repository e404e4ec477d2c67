import { addConsumer, addProvider, must } from '../../../support/ledger.ts';
import { useBerthWithTokens } from '../../../support/tokens.ts';

const berth = useBerthWithTokens();
// JavaScript and PostgreSQL put the last two in opposite orders.
const IDS = ['=odd\u001b', 'idle', 'named', 'shop', 'web', '\uff21', '\u{1f600}'];
const idsFor = async (api, query = '') =>
  (await must(api.get(`/berth/v1/projects${query}`))).projects.map(({ id }) => id);
const cli = (...args) => berth.cli(['projects', '--token', berth.secret, ...args]);
let host;

beforeAll(async () => {
  const { admin } = berth;
  host = await addProvider(admin, { inventories: { VCPU: 64, DISK_GB: 100 } });
  for (const project_id of [IDS[0], 'shop', 'web', 'web', IDS[5], IDS[6]])
    await addConsumer(admin, { [host]: { VCPU: 2 } }, { project_id });
  await addConsumer(admin, { [host]: { DISK_GB: 5 } }, { project_id: 'web', consumer_type: 'VOLUME' });
  await must(admin.patch('/berth/v1/projects/web', { limits: { VCPU: 10 }, limits_per_host: { PGPU: 1 } }));
  await must(admin.patch('/berth/v1/projects/idle', { limits: { VCPU: 1 } }));
  await must(admin.patch('/berth/v1/projects/named', { labels: { unit: 'sales' } }));
});

test('a project has its use, limits and counts', async () => {
  const { projects } = await must(berth.admin.get('/berth/v1/projects'));
  expect(projects.slice(1, 5)).toMatchObject([
    { id: 'idle', consumers: 0, used: { VCPU: 0 }, limits: { VCPU: 1 } },
    { id: 'named', consumers: 0, labels: { unit: 'sales' } },
    { id: 'shop', consumers: 1, used: { VCPU: 2 } },
    {
      id: 'web',
      consumers: 3,
      consumers_by_type: { INSTANCE: 2, VOLUME: 1 },
      used: { VCPU: 4, DISK_GB: 5, PGPU: 0 },
      limits: { VCPU: 10 },
      limits_per_host: { PGPU: 1 },
    },
  ]);
});

test.each([1, 2, 7])('pages of %i give each project once', async (limit) => {
  const ids = [];
  for (let marker = ''; marker !== null;) {
    const page = await must(berth.admin.get(`/berth/v1/projects?limit=${limit}&marker=${encodeURIComponent(marker)}`));
    ids.push(...page.projects.map(({ id }) => id));
    marker = page.next;
  }
  expect(ids).toEqual(IDS);
});

test('a project is no longer listed once it has nothing', async () => {
  const consumer = await addConsumer(berth.admin, { [host]: { VCPU: 1 } }, { project_id: 'brief' });
  expect(await idsFor(berth.admin, '?project_id=brief')).toEqual(['brief']);
  await must(berth.admin.delete(`/allocations/${consumer}`));
  expect(await idsFor(berth.admin, '?project_id=brief')).toEqual([]);
});

test('a reader sees only its own project, and a monitor all', async () => {
  const as = async (name, role, project_id) =>
    berth.api.as({ 'x-auth-token': await berth.issue({ name, roles: [role], project_id }) });
  const reader = await as('shop', 'reader', 'shop');
  expect(await idsFor(reader)).toEqual(['shop']);
  expect(await idsFor(reader, '?marker=shop')).toEqual([]);
  expect((await reader.get('/berth/v1/projects?project_id=shop&project_id=web')).status).toBe(403);
  expect(await idsFor(await as('new', 'reader', 'new'))).toEqual([]);
  expect(await idsFor(await as('monitor', 'monitor', 'shop'))).toEqual(IDS);
});

test('the command prints a table, CSV and JSON', async () => {
  const { stdout } = await cli();
  expect(stdout).toMatch(/^web +3 +VCPU +4 +10 +- +-$/m);
  expect(stdout).toMatch(/^named +0( +-){4} +unit=sales$/m);
  expect(stdout).not.toContain('\u001b');
  expect((await cli('--csv')).stdout).toMatch(/^project,consumers,class,used,limit,limit_per_host,labels\n'=odd/);
  expect(JSON.parse((await cli('--project', 'shop', '--json')).stdout).projects).toMatchObject([{ id: 'shop' }]);
  expect((await cli('--project', 'sho')).stdout).toBe('Project sho has no consumer, limit or label.\n');
});
