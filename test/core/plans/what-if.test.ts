import { randomUUID } from 'node:crypto';
import { useBerth } from '../../support/berth.ts';
import { claim, must } from '../../support/ledger.ts';
import { setStage, threeRooms } from '../../support/stage.ts';

const berth = useBerth();
const strandedIn = (stage, { domains }) =>
  Object.fromEntries(
    domains
      .filter(({ stranded_count }) => stranded_count > 0)
      .map(({ name, stranded }) => [name, stranded.map(({ consumer }) => stage.nameOf(consumer))]),
  );

test('resilience names who would be stranded by each loss, and why', async () => {
  const rules = [{ name: 'home', kind: 'locate', select: 'app=db', tiers: ['room=a'] }];
  const stage = await setStage(berth.api, { ...threeRooms(), loose: { inventories: { VCPU: 1 } } }, { rules });
  await stage.placed({ db: { labels: { app: 'db' } }, web: { VCPU: 4 } });
  expect(await stage.own('resilience')).toMatchObject({ by: 'host', resilient: true });
  const byRoom = await stage.own('resilience?by=label:room');
  expect(byRoom.domains.map(({ label, name, hosts, consumers }) => [label, name, hosts, consumers])).toEqual([
    ['room', 'a', 2, 2],
    ['room', 'b', 2, 0],
    ['room', 'c', 2, 0],
    [null, 'loose', 1, 0],
  ]);
  expect([byRoom.resilient, strandedIn(stage, byRoom)]).toEqual([false, { a: ['db'] }]);
  expect(byRoom.domains[0].stranded[0]).toMatchObject({
    rules: ['home'],
    detail: expect.stringContaining('2 are lost'),
  });

  await must(claim(berth.api, stage.uuid('direct'), { [stage.uuids.n5]: { VCPU: 1 } }));
  expect(strandedIn(stage, await stage.own('resilience'))).toEqual({ n5: ['direct'] });
  expect((await stage.own('resilience?assume_same_resources=true')).resilient).toBe(true);
  expect((await berth.api.get('/berth/v1/resilience?by=label:rooom')).detail).toBe("No host has the label 'rooom'.");
});

test('two that could each take the last room are not both saved', async () => {
  const stage = await setStage(berth.api, { big: { inventories: { VCPU: 64 } }, spare: { inventories: { VCPU: 3 } } });
  await stage.placed({ a: { VCPU: 2 }, b: { VCPU: 2 } });
  expect((await stage.own('resilience')).domains[0]).toMatchObject({
    stranded_count: 1,
    stranded: [{ cause: 'no_fit', detail: expect.stringContaining('not together with all the others') }],
  });
});

test('shared storage is a domain only where a label puts it in one', async () => {
  const aggregates = [randomUUID()];
  const node = (room) => ({ inventories: { VCPU: 8 }, aggregates, labels: { room } });
  const pool = {
    inventories: { DISK_GB: 9 },
    traits: ['MISC_SHARES_VIA_AGGREGATE'],
    aggregates,
    labels: { room: 'b' },
  };
  const stage = await setStage(berth.api, { n1: node('a'), n2: node('b'), pool });
  await stage.placed({ vm: { request: { resources: { VCPU: 1, DISK_GB: 9 } } } });
  expect(await stage.own('resilience')).toMatchObject({ resilient: true, domains: [{ name: 'n1' }, { name: 'n2' }] });
  expect(strandedIn(stage, await stage.own('resilience?by=label:room'))).toEqual({ b: ['vm'] });
});

describe('headroom', () => {
  const aggregates = [randomUUID()];
  const node = { inventories: { VCPU: 16, MEMORY_MB: 20_000 }, aggregates };
  const card = { parent: 'gpu', inventories: { VGPU: 2 } };
  let stage;
  beforeAll(async () => {
    stage = await setStage(berth.api, {
      n1: node,
      n2: node,
      off: { ...node, state: 'cordoned' },
      gpu: { inventories: { VCPU: 4, MEMORY_MB: 65_536 } },
      a: card,
      b: card,
      c: card,
      pool: { inventories: { DISK_GB: 100 }, traits: ['MISC_SHARES_VIA_AGGREGATE'], aggregates },
    });
  });

  test.each([
    ['resources=VCPU:4,MEMORY_MB:8192', 5, 'MEMORY_MB'],
    ['resources=VCPU:1,DISK_GB:9', 11, 'DISK_GB'],
    ['resources=VCPU:16,MEMORY_MB:16384', 2, 'VCPU'],
    ['resources=MEMORY_MB:16384,VCPU:16', 2, 'VCPU'],
    ['resources=DISK_GB:30', 3, 'DISK_GB'],
    ['resources1=VGPU:1&resources2=VGPU:1&group_policy=isolate', 3, 'VGPU'],
    ['resources=VCPU:17', 0, 'VCPU'],
    ['resources=PGPU:1', 0, null],
    ['resources=VCPU:17&required=HW_CPU_X86_AVX', 0, null],
  ])('%s fits %i more times, and %s runs out', async (query, count, name) => {
    expect(await stage.own(`headroom?${query}`)).toMatchObject({ count, runs_out_first: name });
  });

  test('that many can be placed, and no more', async () => {
    const request = { resources: { VCPU: 4, MEMORY_MB: 8192 } };
    await stage.placed(Object.fromEntries([1, 2, 3, 4, 5].map((index) => [`vm${index}`, { request }])));
    expect((await stage.place({ more: { request } })).code).toBe('berth.no_fit');
  });
});

describe('headroom under rules, and after a loss', () => {
  const rules = [
    { name: 'hosts', kind: 'apart', select: 'app=db' },
    { name: 'rooms', kind: 'apart', select: 'app=web', across: 'room', max_per_place: 2 },
    { name: 'near', kind: 'together', select: 'app=gang', across: 'room' },
    { name: 'home', kind: 'locate', select: '@project=lab', tiers: ['room=c'] },
  ];
  let stage;
  beforeAll(async () => {
    stage = await setStage(berth.api, threeRooms(), { rules });
    await stage.placeOn('n1', { db: { VCPU: 4, labels: { app: 'db' } } });
  });

  test.each([
    ['', { count: 22 }],
    ['label=app=db', { count: 5, summary: expect.stringContaining('The rule hosts ends it on 6 hosts.') }],
    ['label=app=web&label=tier=', { count: 6 }],
    ['label=app=gang', { count: 8, hosts: 2 }],
    ['project_id=lab', { count: 8 }],
    ['survive=host', { count: 18 }],
    ['survive=label:room', { count: 14 }],
    ['survive=label:room&label=app=db', { count: 3 }],
    ['survive=host&project_id=lab', { count: 4, worst_loss: 'n5' }],
    ['survive=label:room&project_id=lab', { count: 0, worst_loss: 'room=c' }],
  ])('%s', async (query, expected) => {
    expect(await stage.own(`headroom?resources=VCPU:2&${query}`)).toMatchObject(expected);
  });

  test.each(['survive=room', 'survive=label:rom', 'label=app'])('%s is refused', async (query) => {
    expect((await berth.api.get(`/berth/v1/headroom?resources=VCPU:2&${query}`)).status).toBe(400);
  });

  test('with that many placed the fleet is resilient, and with one more it is not', async () => {
    await stage.placed(Object.fromEntries(Array.from({ length: 14 }, (_, index) => [`vm${index}`, { VCPU: 2 }])));
    expect((await stage.own('resilience?by=label:room')).resilient).toBe(true);
    await stage.placed({ more: { VCPU: 2 } });
    expect((await stage.own('resilience?by=label:room')).resilient).toBe(false);
    expect((await stage.own('headroom?resources=VCPU:2&survive=label:room')).summary).toContain('too little room');
  });
});
