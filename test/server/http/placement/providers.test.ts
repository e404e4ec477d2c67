import { randomUUID } from 'node:crypto';
import { useBerth } from '../../../support/berth.ts';
import { addConsumer, addProvider, generationOf, holdingsOf, must, replacePart } from '../../../support/ledger.ts';

const berth = useBerth(['--standard-traits', 'HW_FROM_THE_FUTURE', '--standard-classes', 'QUBIT']);
const pathOf = (uuid, part = '') => `/resource_providers/${uuid}${part}`;
const listed = async (query) =>
  (await must(berth.api.get(`/resource_providers?${query}`))).resource_providers.map(({ uuid }) => uuid);

describe('providers', () => {
  test('a clash says whether it is the name or the UUID, and who has the name', async () => {
    const uuid = await addProvider(berth.api, { name: 'taken' });
    expect(await berth.api.post('/resource_providers', { name: 'taken' })).toMatchObject({
      status: 409,
      code: 'placement.duplicate_name',
      detail: `Conflicting resource provider name: taken already exists. It belongs to ${uuid}.`,
    });
    const { detail } = await berth.api.post('/resource_providers', {
      name: 'free',
      uuid: uuid.toUpperCase().replaceAll('-', ''),
    });
    expect(detail).toBe(`Conflicting resource provider uuid: ${uuid} already exists.`);
  });

  test('creating gives 201 without a body before 1.20', async () => {
    expect(await berth.api.at(19).post('/resource_providers', { name: 'old' })).toMatchObject({
      status: 201,
      body: '',
    });
  });

  test('a moved subtree takes its new root, from 1.37', async () => {
    const [first, second] = [await addProvider(berth.api), await addProvider(berth.api)];
    const child = await addProvider(berth.api, { parent: first });
    const grandchild = await addProvider(berth.api, { parent: child });
    const move = { name: child, parent_provider_uuid: second };
    expect((await berth.api.at(36).put(pathOf(child), move)).detail).toContain(
      're-parenting a provider is not currently allowed',
    );
    expect((await berth.api.put(pathOf(child), move)).body.root_provider_uuid).toBe(second);
    expect(await listed(`in_tree=${grandchild}`)).toEqual([second, child, grandchild]);
    expect(await listed(`in_tree=${first}`)).toEqual([first]);
    expect((await berth.api.put(pathOf(second), { name: second, parent_provider_uuid: grandchild })).detail).toContain(
      'creating loop',
    );
    await must(berth.api.put(pathOf(child), { name: child, parent_provider_uuid: null }));
    expect((await berth.api.get(pathOf(grandchild))).body.root_provider_uuid).toBe(child);
  });

  test('a tree is at most 64 levels deep, however it is built', async () => {
    const chain = [];
    while (chain.length < 64) chain.push(await addProvider(berth.api, { parent: chain.at(-1) }));
    expect(
      (await berth.api.post('/resource_providers', { name: 'deep', parent_provider_uuid: chain.at(-1) })).detail,
    ).toContain('at most 64 levels');
    const moved = await berth.api.put(pathOf(chain[0]), {
      name: chain[0],
      parent_provider_uuid: await addProvider(berth.api),
    });
    expect(moved.detail).toContain('at most 64 levels');
  });

  test('a refused deletion names the children or the holders', async () => {
    const parent = await addProvider(berth.api);
    const child = await addProvider(berth.api, { name: 'only child', parent, inventories: { VCPU: 8 } });
    const holders = [];
    while (holders.length < 7) holders.push(await addConsumer(berth.api, { [child]: { VCPU: 1 } }));
    expect(await berth.api.delete(pathOf(parent))).toMatchObject({
      code: 'placement.resource_provider.cannot_delete_parent',
      detail: expect.stringContaining('Children: only child.'),
    });
    expect(await berth.api.delete(pathOf(child))).toMatchObject({
      code: 'placement.resource_provider.inuse',
      detail: expect.stringContaining(`Held by ${holders.toSorted().slice(0, 5).join(', ')} and 2 more.`),
    });
  });

  test('filters combine', async () => {
    const [rack, spare] = [randomUUID(), randomUUID()];
    const small = await addProvider(berth.api, {
      inventories: { VCPU: 2 },
      traits: ['HW_NUMA_ROOT'],
      aggregates: [rack],
    });
    const large = await addProvider(berth.api, {
      inventories: { VCPU: 8 },
      traits: ['STORAGE_DISK_SSD'],
      aggregates: [rack, spare],
    });
    expect(await listed(`member_of=${rack.toUpperCase()}`)).toEqual([small, large]);
    expect(await listed(`member_of=${rack}&member_of=!${spare}`)).toEqual([small]);
    expect(await listed(`member_of=${rack}&resources=VCPU:3`)).toEqual([large]);
    expect(await listed(`member_of=${rack}&required=HW_NUMA_ROOT`)).toEqual([small]);
    expect(await listed(`member_of=${rack}&required=in:HW_NUMA_ROOT,STORAGE_DISK_SSD&required=!HW_NUMA_ROOT`)).toEqual([
      large,
    ]);
    expect(await listed(`uuid=${small}&name=${large}`)).toEqual([]);
    expect((await berth.api.get(`/resource_providers?in_tree=${randomUUID()}&required=CUSTOM_NONE`)).status).toBe(400);
  });

  test('traits move the generation only when they change, and aggregates only from 1.19', async () => {
    const uuid = await addProvider(berth.api, { traits: ['HW_NUMA_ROOT'] });
    expect((await replacePart(berth.api, uuid, 'traits', ['HW_NUMA_ROOT'])).body.resource_provider_generation).toBe(1);
    const aggregates = [randomUUID()];
    await must(berth.api.at(18).put(pathOf(uuid, '/aggregates'), aggregates));
    expect((await berth.api.get(pathOf(uuid, '/aggregates'))).body).toEqual({
      aggregates,
      resource_provider_generation: 1,
    });
    await must(replacePart(berth.api, uuid, 'aggregates', []));
    await must(berth.api.delete(pathOf(uuid, '/traits')));
    expect((await berth.api.get(pathOf(uuid, '/traits'))).body).toEqual({
      traits: [],
      resource_provider_generation: 3,
    });
  });
});

describe('inventories', () => {
  test('one is added, replaced and deleted, each a generation', async () => {
    const path = pathOf(await addProvider(berth.api), '/inventories');
    const defaults = { reserved: 0, min_unit: 1, max_unit: 2147483647, step_size: 1, allocation_ratio: 1 };
    expect((await berth.api.post(path, { resource_class: 'VCPU', total: 4 })).body).toEqual({
      ...defaults,
      total: 4,
      resource_provider_generation: 1,
    });
    await must(berth.api.put(`${path}/VCPU`, { resource_provider_generation: 1, total: 6, allocation_ratio: 1.15 }));
    expect((await berth.api.get(`${path}/VCPU`)).body).toEqual({
      ...defaults,
      total: 6,
      allocation_ratio: 1.15,
      resource_provider_generation: 2,
    });
    await must(berth.api.delete(`${path}/VCPU`));
    expect((await berth.api.get(path)).body).toEqual({ inventories: {}, resource_provider_generation: 3 });
  });

  test('the phrases that Nova and Neutron tell apart are each in their place', async () => {
    const uuid = await addProvider(berth.api, { inventories: { VCPU: 4 } });
    const holder = await addConsumer(berth.api, { [uuid]: { VCPU: 1 } });
    const stale = await berth.api.put(pathOf(uuid, '/inventories'), {
      resource_provider_generation: 0,
      inventories: {},
    });
    expect(stale.code).toBe('placement.concurrent_update');
    expect(stale.detail).not.toContain('consumer generation conflict');
    expect(await replacePart(berth.api, uuid, 'inventories', {})).toMatchObject({
      code: 'placement.inventory.inuse',
      detail: `update conflict: Inventory for 'VCPU' on resource provider '${uuid}' in use. Held by ${holder}.`,
    });
    expect((await berth.api.get(pathOf(uuid, '/inventories/PCPU'))).detail).toMatch(/^No inventory of class/);
    expect((await berth.api.get(pathOf(randomUUID(), '/inventories/PCPU'))).detail).toMatch(
      /^No resource provider with uuid/,
    );
    expect(await generationOf(berth.api, uuid)).toBe(2);
  });

  test('zero capacity is allowed from 1.26', async () => {
    const uuid = await addProvider(berth.api);
    const full = { VCPU: { total: 4, reserved: 4 } };
    expect((await replacePart(berth.api.at(25), uuid, 'inventories', full)).status).toBe(400);
    expect((await replacePart(berth.api.at(26), uuid, 'inventories', full)).status).toBe(200);
  });
});

describe('traits and resource classes', () => {
  test("standard names come first, the operator's newer ones among them, and cannot be deleted", async () => {
    await must(berth.api.put('/traits/CUSTOM_A'));
    expect((await berth.api.get('/traits')).body.traits.slice(-2)).toEqual(['HW_FROM_THE_FUTURE', 'CUSTOM_A']);
    const uuid = await addProvider(berth.api, {
      traits: ['CUSTOM_A', 'HW_FROM_THE_FUTURE'],
      inventories: { QUBIT: 1 },
    });
    expect((await berth.api.get(pathOf(uuid, '/traits'))).body.traits).toEqual(['HW_FROM_THE_FUTURE', 'CUSTOM_A']);
    expect((await berth.api.delete('/resource_classes/QUBIT')).status).toBe(400);
  });

  test('a name in use cannot be deleted, and the refusal says by whom', async () => {
    expect((await berth.api.put('/traits/CUSTOM_USED')).status).toBe(201);
    expect((await berth.api.put('/traits/CUSTOM_USED')).status).toBe(204);
    const uuid = await addProvider(berth.api, { name: 'user of it', traits: ['CUSTOM_USED'] });
    expect((await berth.api.get('/traits?name=startswith:CUSTOM_US&associated=true')).body.traits).toEqual([
      'CUSTOM_USED',
    ]);
    expect((await berth.api.delete('/traits/CUSTOM_USED')).detail).toContain('Providers: user of it.');
    await must(berth.api.delete(pathOf(uuid)));
    await must(berth.api.delete('/traits/CUSTOM_USED'));
    expect((await berth.api.get('/traits/CUSTOM_USED')).status).toBe(404);
  });

  test('a class renamed at 1.6 is renamed in inventories, allocations and usage', async () => {
    await must(berth.api.post('/resource_classes', { name: 'CUSTOM_OLD' }));
    const uuid = await addProvider(berth.api, { inventories: { CUSTOM_OLD: 4 } });
    const consumer = await addConsumer(berth.api, { [uuid]: { CUSTOM_OLD: 3 } }, { project_id: 'renamer' });
    await must(berth.api.at(6).put('/resource_classes/CUSTOM_OLD', { name: 'CUSTOM_NEW' }));
    expect(await holdingsOf(berth.api, consumer)).toEqual({ [uuid]: { CUSTOM_NEW: 3 } });
    expect((await berth.api.get(pathOf(uuid, '/usages'))).body.usages).toEqual({ CUSTOM_NEW: 3 });
    expect((await berth.api.at(9).get('/usages?project_id=renamer')).body.usages).toEqual({ CUSTOM_NEW: 3 });
  });
});
