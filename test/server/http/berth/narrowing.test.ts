// What the dashboard asks of lists and bulk changes: the fullest hosts, exactly the previewed ones, and older events.
import { randomUUID } from 'node:crypto';
import { useBerth } from '../../../support/berth.ts';
import { addProvider, claim, must } from '../../../support/ledger.ts';

const berth = useBerth();
const get = (path) => must(berth.api.get(`/berth/v1/${path}`));
const label = (body) =>
  berth.api.post('/berth/v1/labels', { select: '@name=*', labels: { mark: `m${++marks}` }, ...body });
const changedBy = async (body) => (await must(label(body))).changed.map(({ name }) => name);
const namesOf = ({ hosts }) => hosts.map(({ name }) => name);
const consumers = [randomUUID(), randomUUID(), randomUUID()];
const hosts = {};
let marks = 0;

beforeAll(async () => {
  for (const name of ['disk', 'idle', 'cpu', 'over'])
    hosts[name] = await addProvider(berth.api, { name, inventories: { VCPU: 10, DISK_GB: 10 } });
  const child = await addProvider(berth.api, { name: 'child', parent: hosts.over, inventories: { VCPU: 2 } });
  await must(claim(berth.api, consumers[0], { [hosts.disk]: { VCPU: 1, DISK_GB: 9 } }));
  await must(claim(berth.api, consumers[1], { [hosts.cpu]: { VCPU: 5 } }));
  await must(claim(berth.api, consumers[2], { [child]: { VCPU: 2 } }));
  const path = `/resource_providers/${child}/inventories`;
  await must(berth.api.put(path, { ...(await must(berth.api.get(path))), inventories: { VCPU: { total: 1 } } }));
});

test('hosts are sorted by their fullest class, and one with a child over capacity is the fullest', async () => {
  const first = await get('hosts?sort=fullest&order=desc&limit=2');
  const second = await get(`hosts?sort=fullest&order=desc&marker=${first.next}`);
  expect([first, second].flatMap(namesOf)).toEqual(['over', 'disk', 'cpu', 'idle']);
});

test('the hosts over capacity are listed and labelled', async () => {
  expect(await get('hosts?over_capacity=true&count=true')).toMatchObject({ hosts: [{ name: 'over' }], total: 1 });
  expect(namesOf(await get('hosts?over_capacity=false'))).toHaveLength(4);
  expect(await changedBy({ kind: 'hosts', over_capacity: true })).toEqual(['over']);
  expect((await label({ kind: 'consumers', over_capacity: true })).status).toBe(400);
});

test('`only` narrows a bulk change, and never widens it', async () => {
  const only = [hosts.cpu.toUpperCase(), hosts.idle, randomUUID()];
  expect(await changedBy({ kind: 'hosts', only, select: '@name!=idle' })).toEqual(['cpu']);
  expect(await changedBy({ kind: 'consumers', only: [consumers[1]] })).toEqual([consumers[1]]);
  for (const kind of ['hosts', 'consumers']) expect(await changedBy({ kind, only: [] })).toEqual([]);
});

test('a search finds a UUID by any part, or only by its start', async () => {
  const found = async (kind, search, match = '&uuid_match=start') =>
    (await get(`${kind}?search=${search}${match}`))[kind].map(({ uuid }) => uuid);
  for (const [kind, uuid] of [
    ['hosts', hosts.cpu],
    ['consumers', consumers[0]],
  ]) {
    const start = uuid.slice(0, 10).toUpperCase();
    expect(await found(kind, start)).toEqual([uuid]);
    expect((await must(label({ kind, search: start, dry_run: true }))).matched).toBe(1);
    expect(await found(kind, uuid.slice(-12))).toEqual([]);
    expect(await found(kind, uuid.slice(-12), '')).toEqual([uuid]);
  }
  expect(await found('hosts', hosts.cpu.slice(0, 3))).toEqual([]);
});

test('`before` pages back through the journal', async () => {
  const { events } = await get('events?latest=true&limit=4');
  expect((await get(`events?latest=true&limit=2&before=${events[2].id}`)).events).toEqual(events.slice(0, 2));
  for (const query of ['before=5', 'before=5&latest=true&wait=1', 'before=x&latest=true'])
    expect((await berth.api.get(`/berth/v1/events?${query}`)).status).toBe(400);
});
