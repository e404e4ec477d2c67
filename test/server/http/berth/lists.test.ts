import { useBerth } from '../../../support/berth.ts';
import { addProvider, claim, must } from '../../../support/ledger.ts';

const berth = useBerth();
const get = (path) => must(berth.api.get(`/berth/v1/${path}`));
const uuidOf = (n) => `cccccccc-0000-4000-8000-00000000000${n}`;
const markerOf = (...parts) => Buffer.from(JSON.stringify(parts)).toString('base64url');

/** Hosts' names, or the last digits of consumers' UUIDs, a page of one at a time. */
async function walk(path) {
  const names = [];
  for (let marker = ''; marker !== null;) {
    const page = await get(`${path}&limit=1&marker=${marker}`);
    names.push(...(page.hosts ?? page.consumers).map(({ name, uuid }) => name ?? uuid.at(-1)));
    marker = page.next;
  }
  return names.join(' ');
}

beforeAll(async () => {
  const hosts = {};
  for (const [name, inventories, state, room] of [
    ['w', { VCPU: 4 }, 'down', 'West'],
    ['x', { DISK_GB: 9 }, 'active', '(no room)'],
    ['y', { VCPU: 100 }, 'cordoned', 'West'],
    ['z', { VCPU: 8 }, 'active', null],
  ]) {
    hosts[name] = await addProvider(berth.api, { name, inventories });
    await must(berth.api.patch(`/berth/v1/hosts/${name}`, { state, labels: { room } }));
  }
  await addProvider(berth.api, { name: 'GPU', parent: hosts.y, inventories: { PGPU: 1 }, traits: ['HW_NUMA_ROOT'] });
  for (const [n, host, VCPU, project_id, consumer_type] of [
    [3, 'w', 2, 'web', 'MIGRATION'],
    [1, 'y', 10, 'web', undefined],
    [2, 'z', 4, 'lab', 'MIGRATION'],
  ]) {
    const api = berth.api.at(consumer_type ? 39 : 37);
    await must(claim(api, uuidOf(n), { [hosts[host]]: { VCPU } }, { project_id, consumer_type }));
  }
});

test.each([
  ['hosts?order=desc', 'z y x w'],
  ['hosts?sort=state', 'x z y w'],
  ['hosts?sort=state&order=desc', 'w y z x'],
  ['hosts?sort=VCPU', 'y w z x'],
  ['hosts?sort=VCPU&order=desc', 'z w y x'],
  ['hosts?sort=PGPU', 'y w x z'],
  ['hosts?select=room=West,@state!=down', 'y'],
  ['hosts?select=@trait=HW_NUMA_*', 'y'],
  ['hosts?search=wES', 'w y'],
  ['hosts?search=gpu', 'y'],
  ['hosts?search=(', 'x'],
  ['consumers?order=desc', '3 2 1'],
  ['consumers?sort=project_id', '2 1 3'],
  ['consumers?sort=consumer_type&order=desc', '1 3 2'],
  ['consumers?sort=created_at', '3 1 2'],
  ['consumers?sort=created_at&order=desc', '2 1 3'],
  ['consumers?select=@host!=w&project_id=web', '1'],
  ['consumers?search=WEB&sort=created_at', '3 1'],
])('%s is paged as %s, and counted', async (path, expected) => {
  expect(await walk(path)).toBe(expected);
  const { next } = await get(`${path}&limit=1`);
  expect((await get(`${path}&count=true&marker=${next ?? ''}`)).total).toBe(expected.split(' ').length);
  expect(await get(path)).not.toHaveProperty('total');
});

test('under the default sort, a name or a UUID is a marker', async () => {
  expect((await get('hosts?marker=xx')).hosts).toMatchObject([{ name: 'y' }, { name: 'z' }]);
  expect((await get(`consumers?marker=urn:uuid:${uuidOf(2)}`)).consumers).toMatchObject([{ uuid: uuidOf(3) }]);
});

test.each([
  ['hosts?sort=vcpu', "cannot be sorted by 'vcpu'"],
  ['hosts?select=', 'it is empty'],
  ['hosts?sort=state&marker=x', 'this sort and order'],
  [`hosts?sort=state&marker=${markerOf('state', true, 'down', 'w')}`, 'this sort and order'],
  ['consumers?marker=x', 'this sort and order'],
  [`consumers?sort=created_at&marker=${markerOf('created_at', false, 1e300, uuidOf(1))}`, 'this sort and order'],
  [`consumers?sort=project_id&marker=${markerOf('project_id', false, '\0', uuidOf(1))}`, 'this sort and order'],
  ['consumers?sort=toString', 'is not one of'],
  ['consumers?select=@state=down', 'which consumers have'],
  ['usage?group_by=label:', "'label:' does not match"],
])('%s is refused', async (path, cause) => {
  expect(await berth.api.get(`/berth/v1/${path}`)).toMatchObject({
    status: 400,
    detail: expect.stringContaining(cause),
  });
});

test('usage by a label keeps hosts without it apart from every value', async () => {
  const { usage } = await get('usage?group_by=label:room');
  expect(usage.map(({ group, resource_class, used, capacity }) => [group, resource_class, used, capacity])).toEqual([
    ['"(no room)"', 'DISK_GB', 0, 9],
    ['(no room)', 'VCPU', 4, 8],
    ['West', 'PGPU', 0, 1],
    ['West', 'VCPU', 12, 104],
  ]);
});

test('consumers made microseconds apart are each listed once', async () => {
  await berth.editDatabase(
    `UPDATE consumers SET created_at = timestamptz '2030-01-01 00:00:00.000009Z' - right(uuid::text, 1)::int * interval '1 us'`,
  );
  expect(await walk('consumers?sort=created_at')).toBe('3 2 1');
  expect(await walk('consumers?sort=created_at&order=desc')).toBe('1 2 3');
});
