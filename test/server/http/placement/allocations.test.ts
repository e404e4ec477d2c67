import { randomUUID } from 'node:crypto';
import { useBerth } from '../../../support/berth.ts';
import {
  addConsumer,
  addProvider,
  claim,
  claimBody,
  generationOf,
  holdingsOf,
  must,
  replacePart,
  tally,
  times,
  usagesOf,
} from '../../../support/ledger.ts';

const berth = useBerth();
const host = (VCPU, name) => addProvider(berth.api, { name, inventories: { VCPU } });

test('a refusal gives the provider, the class, and the same figures as the usage API', async () => {
  const uuid = await host({ total: 8, max_unit: 6 }, 'small');
  await addConsumer(berth.api, { [uuid]: { VCPU: 5 } });
  const full = await claim(berth.api, randomUUID(), { [uuid]: { VCPU: 4 } });
  expect(full).toMatchObject({ status: 409, code: 'placement.undefined_code' });
  expect(full.detail).toBe(
    `Unable to allocate inventory: Unable to create allocation for 'VCPU' on resource provider '${uuid}'. ` +
      'The requested amount would exceed the capacity. VCPU on small: requested 4, used 5, capacity 8, free 3.',
  );
  expect((await claim(berth.api, randomUUID(), { [uuid]: { VCPU: 7 } })).detail).toContain(
    'requested 7, used 5, capacity 8, min_unit 1, max_unit 6',
  );
  expect(await usagesOf(berth.api, uuid)).toEqual({ VCPU: 5 });
});

test('what is read can be written back, and generations move as in Placement', async () => {
  const uuid = await host(8);
  const consumer = await addConsumer(berth.api, { [uuid]: { VCPU: 2 } });
  const path = `/allocations/${consumer}`;
  const { body } = await berth.api.get(path);
  expect(body).toMatchObject({
    allocations: { [uuid]: { resources: { VCPU: 2 }, generation: 2 } },
    consumer_generation: 1,
  });
  expect((await berth.api.put(path, body)).status).toBe(204);
  expect(await berth.api.put(path, body)).toMatchObject({
    code: 'placement.concurrent_update',
    detail: expect.stringContaining('consumer generation conflict - expected 2 but got 1'),
  });
  await must(berth.api.delete(path));
  expect(await generationOf(berth.api, uuid)).toBe(3);
  expect((await berth.api.get(path)).body).toEqual({ allocations: {} });
  await must(claim(berth.api, consumer, { [uuid]: { VCPU: 1 } }));
  expect((await berth.api.get(`/resource_providers/${uuid}/allocations`)).body.allocations).toEqual({
    [consumer]: { resources: { VCPU: 1 }, consumer_generation: 1 },
  });
});

test('the oldest form of claim works, and keeps the type that a newer one gave', async () => {
  const uuid = await host(8);
  const consumer = await addConsumer(berth.api, { [uuid]: { VCPU: 1 } });
  await must(
    berth.api
      .at(0)
      .put(`/allocations/${consumer}`, { allocations: [{ resource_provider: { uuid }, resources: { VCPU: 3 } }] }),
  );
  expect((await berth.api.get(`/allocations/${consumer}`)).body).toMatchObject({
    allocations: { [uuid]: { resources: { VCPU: 3 } } },
    project_id: '00000000-0000-0000-0000-000000000000',
    consumer_type: 'INSTANCE',
  });
});

test('a claim for several consumers is all or nothing, and can swap them on full hosts', async () => {
  const [a, b] = [await host(4), await host(4)];
  const [first, second] = [
    await addConsumer(berth.api, { [a]: { VCPU: 4 } }),
    await addConsumer(berth.api, { [b]: { VCPU: 4 } }),
  ];
  const moveTo = (uuid, VCPU) => claimBody({ [uuid]: { VCPU } }, { consumer_generation: 1 });
  expect((await berth.api.post('/allocations', { [first]: moveTo(b, 4), [second]: moveTo(a, 5) })).status).toBe(409);
  expect(await holdingsOf(berth.api, first)).toEqual({ [a]: { VCPU: 4 } });
  expect((await berth.api.post('/allocations', { [first]: moveTo(b, 4), [second]: moveTo(a, 4) })).status).toBe(204);
  expect(await holdingsOf(berth.api, first)).toEqual({ [b]: { VCPU: 4 } });
});

test('on an over-capacity provider, work can shrink, change hands and leave, but not grow', async () => {
  const [crowded, roomy] = [await host({ total: 4, allocation_ratio: 4 }), await host(16)];
  const server = await addConsumer(berth.api, { [crowded]: { VCPU: 10 } });
  await must(replacePart(berth.api, crowded, 'inventories', { VCPU: { total: 4 } }));
  expect((await claim(berth.api, server, { [crowded]: { VCPU: 11 } }, { consumer_generation: 1 })).detail).toContain(
    'used 10, capacity 4, free 0; the request gives back 10.',
  );
  await must(claim(berth.api, server, { [crowded]: { VCPU: 9 } }, { consumer_generation: 1 }));
  const migration = {
    [randomUUID()]: claimBody({ [crowded]: { VCPU: 9 } }),
    [server]: claimBody({ [roomy]: { VCPU: 9 } }, { consumer_generation: 2 }),
  };
  await must(berth.api.post('/allocations', migration));
  expect([await usagesOf(berth.api, crowded), await usagesOf(berth.api, roomy)]).toEqual([{ VCPU: 9 }, { VCPU: 9 }]);
});

test('a refused or empty first claim leaves no consumer to block the next', async () => {
  const [uuid, consumer] = [await host(1), randomUUID()];
  const attempts = [
    { [randomUUID()]: { VCPU: 1 } },
    { [uuid]: { VCPU: 2 } },
    { [uuid]: { CUSTOM_NONE: 1 } },
    {},
    { [uuid]: { VCPU: 1 } },
  ];
  const statuses = [];
  for (const holdings of attempts) statuses.push((await claim(berth.api, consumer, holdings)).status);
  expect(statuses).toEqual([400, 409, 400, 204, 204]);
});

test('a UUID is one identity, however it is spelled', async () => {
  const [uuid, consumer] = [await host(8), randomUUID()];
  const bare = (text) => text.replaceAll('-', '');
  await must(claim(berth.api, consumer.toUpperCase(), { [bare(uuid)]: { VCPU: 1 } }));
  expect(
    (await berth.api.post('/allocations', { [bare(consumer)]: claimBody({ [uuid]: { VCPU: 1 } }) })).detail,
  ).toContain('consumer generation conflict');
  expect(await holdingsOf(berth.api, bare(consumer))).toEqual({ [uuid]: { VCPU: 1 } });
  expect(await usagesOf(berth.api, uuid.toUpperCase())).toEqual({ VCPU: 1 });
  expect((await claim(berth.api, randomUUID(), { [uuid]: { VCPU: 1 }, [bare(uuid)]: { VCPU: 2 } })).detail).toContain(
    `non-unique elements: ${uuid}`,
  );
  expect((await berth.api.delete(`/allocations/${bare(consumer).toUpperCase()}`)).status).toBe(204);
});

test('claims that arrive together each get their own verdict', async () => {
  const [uuid, repeated] = [await host(11), randomUUID()];
  const answers = await times(40, (n) =>
    claim(berth.api, n < 10 ? repeated : randomUUID(), { [n % 10 === 9 ? randomUUID() : uuid]: { VCPU: 1 } }),
  );
  expect(tally(answers)[204]).toBe(11);
  expect(tally(answers.slice(0, 10))[204] ?? 0).toBeLessThanOrEqual(1);
  expect(tally(answers.slice(10))[400]).toBe(3);
  expect(await usagesOf(berth.api, uuid)).toEqual({ VCPU: 11 });
});

test('usage is summed by project, user and type, and is the same after a restart', async () => {
  const uuid = await addProvider(berth.api, { inventories: { VCPU: 64, DISK_GB: 64 } });
  const owner = (user_id, consumer_type) => ({ project_id: 'summed', user_id, consumer_type });
  await addConsumer(berth.api, { [uuid]: { VCPU: 1, DISK_GB: 8 } }, owner('ann', 'INSTANCE'));
  await addConsumer(berth.api, { [uuid]: { VCPU: 2 } }, owner('bo', 'INSTANCE'));
  await addConsumer(berth.api.at(37), { [uuid]: { VCPU: 4 } }, owner('bo', undefined));
  const leaver = await addConsumer(berth.api, { [uuid]: { VCPU: 16 } }, owner('ann', 'MIGRATION'));
  await must(claim(berth.api, leaver, { [uuid]: { VCPU: 16 } }, { consumer_generation: 1, project_id: 'elsewhere' }));
  const report = () =>
    Promise.all(
      [
        [38, ''],
        [38, '&consumer_type=all&user_id=bo'],
        [38, '&consumer_type=MIGRATION'],
        [37, ''],
      ].map(
        async ([version, query]) => (await berth.api.at(version).get(`/usages?project_id=summed${query}`)).body.usages,
      ),
    );
  const expected = [
    { INSTANCE: { VCPU: 3, DISK_GB: 8, consumer_count: 2 }, unknown: { VCPU: 4, consumer_count: 1 } },
    { all: { VCPU: 6, consumer_count: 2 } },
    {},
    { VCPU: 7, DISK_GB: 8 },
  ];
  expect(await report()).toEqual(expected);
  await berth.editDatabase('SELECT');
  expect(await report()).toEqual(expected);
});

test('a reshape moves inventory and its allocations together, or neither', async () => {
  const root = await addProvider(berth.api, { inventories: { VCPU: 8, VGPU: 2 } });
  const child = await addProvider(berth.api, { parent: root });
  const consumer = await addConsumer(berth.api, { [root]: { VCPU: 1, VGPU: 1 } });
  const inventories = {
    [root]: { resource_provider_generation: 2, inventories: { VCPU: { total: 8 } } },
    [child]: { resource_provider_generation: 0, inventories: { VGPU: { total: 2 } } },
  };
  expect((await berth.api.post('/reshaper', { inventories, allocations: {} })).code).toBe('placement.inventory.inuse');
  expect(await usagesOf(berth.api, child)).toEqual({});
  const moved = claimBody({ [root]: { VCPU: 1 }, [child]: { VGPU: 1 } }, { consumer_generation: 1 });
  await must(berth.api.post('/reshaper', { inventories, allocations: { [consumer]: moved } }));
  expect([await usagesOf(berth.api, root), await usagesOf(berth.api, child)]).toEqual([{ VCPU: 1 }, { VGPU: 1 }]);
  expect([await generationOf(berth.api, root), await generationOf(berth.api, child)]).toEqual([5, 3]);
});
