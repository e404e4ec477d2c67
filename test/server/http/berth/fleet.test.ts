import { randomUUID } from 'node:crypto';
import { useBerth } from '../../../support/berth.ts';
import { addConsumer, addProvider, generationOf, must, replacePart, times } from '../../../support/ledger.ts';
import { describeOnPostgres } from '../../../support/store.ts';
import { holdOpen, untilBlocked } from '../../../support/waiting.ts';

const berth = useBerth();
const AGGREGATE = 'abcdef00-0000-4000-8000-000000000001';
const put = (document, query = {}) => berth.api.put(`/berth/v1/fleet?${new URLSearchParams(query)}`, document);
const apply = async (document, query) => (await must(put(document, query))).hosts;
const outcomes = async (document, query) =>
  (await apply(document, query)).map(({ name, outcome }) => `${name} ${outcome}`);
const exported = async (name) => (await must(berth.api.get(`/berth/v1/fleet?select=@name=${name}`))).hosts;
const eventsOf = async (uuid) => (await must(berth.api.get(`/berth/v1/events?provider=${uuid}`))).events;

test('defaults, ranges and children are written out, and a second apply changes nothing', async () => {
  const document = {
    defaults: {
      labels: { room: 'a', rack: '1' },
      inventories: { VCPU: { allocation_ratio: 4 }, DISK_GB: { reserved: 5 }, CUSTOM_SLOT: 2 },
      traits: ['CUSTOM_NEW', 'HW_CPU_X86_AVX'],
      children: [{ name: '{host}-numa[0-1]', inventories: { PCPU: 4 } }],
    },
    hosts: [
      {
        name: 'a[09-10]',
        labels: { rack: null },
        inventories: { VCPU: 8, CUSTOM_SLOT: null },
        traits: ['!HW_CPU_X86_AVX'],
        aggregates: [AGGREGATE.toUpperCase()],
        children: [{ name: '{host}-numa1', children: [{ name: '{host}-gpu', inventories: { PGPU: 1 } }] }],
      },
    ],
  };
  expect(await outcomes(document, { dry_run: true })).toEqual(['a09 created', 'a10 created']);
  expect(await exported('a*')).toEqual([]);
  expect((await berth.api.get('/traits/CUSTOM_NEW')).status).toBe(404);

  expect(await outcomes(document)).toEqual(['a09 created', 'a10 created']);
  const uuid = expect.any(String);
  const [host] = await exported('a09');
  expect(host).toEqual({
    name: 'a09',
    uuid,
    labels: { room: 'a' },
    inventories: { VCPU: { total: 8, allocation_ratio: 4 } },
    traits: ['CUSTOM_NEW'],
    aggregates: [AGGREGATE],
    children: [
      { name: 'a09-numa0', uuid, inventories: { PCPU: 4 } },
      {
        name: 'a09-numa1',
        uuid,
        inventories: { PCPU: 4 },
        children: [{ name: 'a09-gpu', uuid, inventories: { PGPU: 1 } }],
      },
    ],
  });
  const events = await eventsOf(host.uuid);
  expect(await outcomes(document)).toEqual(['a09 identical', 'a10 identical']);
  expect(await eventsOf(host.uuid)).toEqual(events);
});

test('a change leaves alone what the file does not mention, and is reported and journalled', async () => {
  const { api } = berth;
  const inventories = { VCPU: { total: 16, reserved: 2 }, MEMORY_MB: 512, DISK_GB: 9 };
  const traits = ['COMPUTE_NODE', 'HW_CPU_X86_SSE'];
  const uuid = await addProvider(api, { name: 'b', inventories, traits, aggregates: [AGGREGATE] });
  await addProvider(api, { name: 'b-old', parent: uuid });
  await addConsumer(api, { [uuid]: { VCPU: 10 } });
  const generation = await generationOf(api, uuid);
  await apply({ hosts: [{ name: 'b', labels: { kept: '1', room: 'a', gone: 'x' } }] });
  expect(await generationOf(api, uuid)).toBe(generation);

  const entry = {
    name: 'b',
    state: 'cordoned',
    labels: { room: 'b', gone: null },
    inventories: { VCPU: 8, DISK_GB: null, PCPU: 2 },
    traits: ['HW_CPU_X86_AVX', '!HW_CPU_X86_SSE'],
    aggregates: [`!${AGGREGATE}`],
    children: [{ name: 'b-new', inventories: { PGPU: 1 } }],
  };
  const [preview] = await apply({ hosts: [entry] }, { dry_run: true });
  expect(await apply({ hosts: [entry] })).toEqual([preview]);
  expect(preview.changes.toSorted()).toEqual([
    '+ PCPU 2',
    '+ child b-new',
    '+ trait HW_CPU_X86_AVX',
    '- DISK_GB 9',
    `- aggregate ${AGGREGATE}`,
    '- label gone=x',
    '- trait HW_CPU_X86_SSE',
    'VCPU is then over capacity: 10 used of 6',
    'VCPU total 16 -> 8',
    'b-new: + PGPU 1',
    'label room a -> b',
    'state active -> cordoned',
  ]);
  expect((await exported('b'))[0]).toEqual({
    name: 'b',
    uuid,
    labels: { kept: '1', room: 'b' },
    inventories: { VCPU: { total: 8, reserved: 2 }, MEMORY_MB: 512, PCPU: 2 },
    traits: ['COMPUTE_NODE', 'HW_CPU_X86_AVX'],
    children: [expect.objectContaining({ name: 'b-new' }), expect.objectContaining({ name: 'b-old' })],
  });
  expect(await generationOf(api, uuid)).toBe(generation + 1);
  expect((await must(api.get(`/resource_providers/${uuid}/usages`))).usages.VCPU).toBe(10);
  expect((await eventsOf(uuid)).slice(-7, -2)).toMatchObject([
    { kind: 'host.state', before: { state: 'active' }, after: { state: 'cordoned' } },
    { kind: 'host.labels', before: { room: 'a', gone: 'x' }, after: { room: 'b' } },
    { kind: 'provider.inventories', before: { VCPU: { total: 16 } }, after: { VCPU: { total: 8 } } },
    { kind: 'provider.traits' },
    { kind: 'provider.aggregates', before: [AGGREGATE], after: [] },
  ]);
});

test('a selector picks hosts as they are or would be, and bounds pruning', async () => {
  const inZone = (name, zone) => ({ name, labels: { zone } });
  await apply({ hosts: [inZone('c[1-3]', 'x'), inZone('c4', 'y'), inZone('c7', 'x')] });
  await berth.editDatabase("UPDATE providers SET template = 'small' WHERE name = 'c7'");
  const document = { hosts: [inZone('c1', 'x'), inZone('c2', 'y'), inZone('c5', 'x'), inZone('c6', 'y')] };
  const kept = ['c1 identical', 'c2 changed', 'c5 created'];
  expect(await outcomes(document, { select: 'zone=x', dry_run: true })).toEqual(kept);
  expect(await outcomes(document, { select: 'zone=x', prune: true })).toEqual([...kept, 'c3 removed']);
  expect((await exported('c*')).map(({ name }) => name)).toEqual(['c1', 'c2', 'c4', 'c5']);
  expect((await berth.api.get('/berth/v1/hosts/c7')).status).toBe(200);
  expect((await put(document, { select: '', prune: true })).code).toBe('berth.bad_selector');
});

test.each([true, false])(
  'what is in use is never removed, and the rest is not applied (dry run: %s)',
  async (dry_run) => {
    const name = `d-${dry_run}`;
    const child = await addProvider(berth.api, {
      name: `${name}-gpu`,
      parent: await addProvider(berth.api, { name }),
      inventories: { PGPU: 1 },
    });
    const consumer = await addConsumer(berth.api, { [child]: { PGPU: 1 } });
    const fresh = { name: `${name}-fresh`, traits: ['CUSTOM_NEVER'] };
    const detail = expect.stringMatching(`${name}.*${consumer}`);
    expect(await put({ hosts: [fresh] }, { dry_run, prune: true, select: `@name=${name}*` })).toMatchObject({
      status: 409,
      code: 'berth.host_in_use',
      detail,
    });
    const emptied = { name, children: [{ name: '{host}-gpu', inventories: { PGPU: null } }] };
    expect(await put({ hosts: [fresh, emptied] }, { dry_run })).toMatchObject({
      status: 409,
      code: 'berth.inventory_in_use',
      detail,
    });
    expect(await exported(fresh.name)).toEqual([]);
    expect((await berth.api.get('/traits/CUSTOM_NEVER')).status).toBe(404);
  },
);

describe('a refusal names its field', () => {
  const uuid = randomUUID();
  beforeAll(() => apply({ hosts: [{ name: 'e', uuid, children: [{ name: 'e-gpu' }] }] }));
  const deep = (child) => ({ children: [{ name: 'x1', children: [{ name: 'x2', children: [child] }] }] });
  const manyLabels = Object.fromEntries(Array.from({ length: 65 }, (_, index) => [`k${index}`, '']));

  test.each([
    [{ inventorys: {} }, 'inventorys', 'Did you mean inventories?'],
    [{ name: undefined, nmae: 'x' }, 'nmae', 'Did you mean name?'],
    [{ name: undefined }, 'name', 'it is required'],
    [{ state: 'up' }, 'state', 'not one of active, cordoned'],
    [{ labels: { 'a b': 'c' } }, 'labels/a b', "is not a label's key"],
    [{ labels: manyLabels }, 'labels', 'the limit is 64'],
    [{ inventories: { VCPU: '8G' } }, 'inventories/VCPU', 'must be a whole number'],
    [{ inventories: { VCPUS: 8 } }, 'inventories/VCPUS', 'Did you mean VCPU?'],
    [{ inventories: { VCPU: { reserved: 1 } } }, 'inventories/VCPU', 'needs a total'],
    [{ inventories: { VCPU: { total: 1, reserved: 2 } } }, 'inventories/VCPU', 'reserve 2 of a total of 1'],
    [{ traits: ['CUSTOM_A', 'FAST'] }, 'traits/1', 'not a standard trait'],
    [{ aggregates: ['rack-1'] }, 'aggregates/0', 'is not a UUID'],
    [deep({ name: 'x3', trait: [] }), 'children/0/children/0/children/0/trait', 'Did you mean traits?'],
    [{ name: 'x[1,1]' }, 'name', 'x1 is declared twice'],
    [{ name: 'x[1-2]', children: [{ name: 'gpu' }] }, 'children/0/name', '{host}-gpu0'],
    [{ name: 'x[1-2]', uuid: randomUUID() }, 'uuid', 'the same UUID'],
    [{ name: 'x[1-999]', children: [{ name: '{host}-[1-900]' }] }, 'children/0', 'past 50000 providers'],
    [{ name: 'e', uuid: randomUUID() }, 'uuid', `exists, with the UUID ${uuid}`],
    [{ uuid }, 'uuid', 'belongs to e'],
    [{ name: 'e-gpu' }, 'name', 'never moves'],
    [{ children: [{ name: 'e' }] }, 'children/0/name', 'exists as a host'],
  ])('%#: %j', async (entry, field, cause) => {
    const [error] = (await put({ hosts: [{ name: 'x', ...entry }] })).body.errors;
    expect(error.field.slice(0, 2)).toEqual(['hosts', 0]);
    expect([error.field.slice(2).join('/'), error.detail]).toEqual([field, expect.stringContaining(cause)]);
  });
});

test('applies that race create each host once', async () => {
  const reports = await times(6, () => apply({ hosts: [{ name: 'f[1-20]', traits: ['CUSTOM_RACED'] }] }));
  expect(reports.flat().filter(({ outcome }) => outcome === 'created')).toHaveLength(20);
});

describeOnPostgres('while an apply waits for a host', () => {
  test('claims on its identical hosts go on, and it sees what changed meanwhile', async () => {
    const entries = (total) => ({
      hosts: [
        { name: 'g1', inventories: { VCPU: 8 } },
        { name: 'g2', inventories: { VCPU: total } },
      ],
    });
    const [same, changed] = await apply(entries(8));
    const commit = await holdOpen(
      berth.store,
      `UPDATE providers SET generation = 50 WHERE name = 'g2';
      UPDATE inventories SET reserved = 3 WHERE provider_uuid = '${changed.uuid}'`,
    );
    const applying = apply(entries(16));
    await untilBlocked(berth.store);
    await addConsumer(berth.api, { [same.uuid]: { VCPU: 1 } });
    await must(replacePart(berth.api, same.uuid, 'traits', ['COMPUTE_NODE']));
    await commit();
    await applying;
    expect((await exported('g2'))[0].inventories).toEqual({ VCPU: { total: 16, reserved: 3 } });
    expect(await generationOf(berth.api, changed.uuid)).toBe(51);
  });
});
