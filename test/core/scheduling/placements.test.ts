import { randomUUID } from 'node:crypto';
import { useBerth } from '../../support/berth.ts';
import { claim, holdingsOf, must, usagesOf } from '../../support/ledger.ts';
import { alike, setStage, threeRooms } from '../../support/stage.ts';

const berth = useBerth();
const split = { name: 'split', kind: 'apart', select: 'app=db' };
const many = (count, consumer) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`vm${index}`, consumer]));

test('the answer gives the host, the allocations and the reasons', async () => {
  const rules = [{ name: 'home', kind: 'locate', select: 'app', tiers: ['room=z'], strict: false }];
  const stage = await setStage(berth.api, { ...alike(2, { VCPU: 8 }), big: { inventories: { VCPU: 16 } } }, { rules });
  const standing = (score) => ({ tiers: { home: 2 }, relaxed: ['home'], score, parts: { VCPU: score } });
  const named = (name) => ({ uuid: stage.uuids[name], name });
  expect(await must(stage.place({ vm: { VCPU: 4, labels: { app: 'db' } } }))).toEqual({
    dry_run: false,
    policy_generation: (await stage.own('policy')).generation,
    log: [],
    placements: [
      {
        consumer: stage.uuids.vm,
        host: { ...named('big'), state: 'active' },
        allocations: { [stage.uuids.big]: { resources: { VCPU: 4 } } },
        explanation: {
          strategy: 'spread',
          chosen_by: 'ranking',
          ...standing(0.75),
          runners_up: ['n1', 'n2'].map((name) => ({ host: named(name), ...standing(0.5) })),
        },
      },
    ],
  });
  expect(await stage.own(`consumers/${stage.uuids.vm}`)).toMatchObject({
    consumer_type: 'BERTH',
    labels: { app: 'db' },
    request: { resources: { VCPU: 4 } },
  });
});

describe('the request is the whole candidates grammar', () => {
  const [east, west] = [randomUUID(), randomUUID()];
  let stage;
  beforeAll(async () => {
    stage = await setStage(berth.api, {
      plain: { inventories: { VCPU: 64 }, aggregates: [west] },
      gpu: { inventories: { VCPU: 8 }, traits: ['HW_CPU_X86_AVX2'], aggregates: [east] },
      left: { parent: 'gpu', inventories: { PGPU: 2 } },
      right: { parent: 'gpu', inventories: { PGPU: 2, SRIOV_NET_VF: 1 } },
      pool: { inventories: { DISK_GB: 100 }, traits: ['MISC_SHARES_VIA_AGGREGATE'], aggregates: [east] },
    });
  });
  const cpu = { resources: { VCPU: 1 } };
  const card = { PGPU: 1 };
  test.each([
    [cpu, 'plain: plain'],
    [{ ...cpu, required: ['HW_CPU_X86_AVX2'] }, 'gpu: gpu'],
    [{ ...cpu, required: 'in:HW_CPU_X86_AVX2,HW_CPU_X86_SSE' }, 'gpu: gpu'],
    [{ ...cpu, required: [['HW_CPU_X86_AVX2', 'HW_CPU_X86_SSE'], '!HW_CPU_X86_AVX'] }, 'gpu: gpu'],
    [{ ...cpu, root_required: ['HW_CPU_X86_AVX2', '!HW_CPU_X86_AVX'] }, 'gpu: gpu'],
    [{ ...cpu, member_of: [`!${west.toUpperCase()}`] }, 'gpu: gpu'],
    [{ resources: { VCPU: 1, DISK_GB: 10 } }, 'gpu: gpu pool'],
    [{ resources: { DISK_GB: 10 } }, 'pool: pool'],
    [{ resources_A: card, resources_B: card, group_policy: 'isolate' }, 'gpu: left right'],
    [
      { resources_A: card, resources_N: { SRIOV_NET_VF: 1 }, group_policy: 'none', same_subtree: ['_A', '_N'] },
      'gpu: right',
    ],
    [
      { resources_A: card, resources_N: { SRIOV_NET_VF: 1 }, group_policy: 'none', same_subtree: [['_A', '_N']] },
      'gpu: right',
    ],
  ])('%j', async (request, expected) => {
    const [{ host, allocations }] = (await must(stage.place({ vm: { request } }, { dry_run: true }))).placements;
    expect(`${host.name}: ${Object.keys(allocations).map(stage.nameOf).toSorted().join(' ')}`).toBe(expected);
  });

  test.each([
    [{}, 'consumers[0].request: There must be at least one resources'],
    [{ resources_A: card, resources_B: card }, 'The "group_policy" parameter is required'],
    [{ resources: { CUSTOM_NONE: 1 } }, 'CUSTOM_NONE'],
    [{ ...cpu, required: ['CUSTOM_NONE'] }, 'CUSTOM_NONE'],
    [{ ...cpu, member_of: ['east'] }, 'valid UUID'],
    [{ ...cpu, requires: [] }, 'requires'],
  ])('%j is refused', async (request, words) => {
    expect(await stage.place({ vm: { request } })).toMatchObject({
      status: 400,
      detail: expect.stringContaining(words),
    });
  });

  test('a ?dry_run that would be ignored is refused, and so is a UUID given twice', async () => {
    const body = stage.body({ vm: {} });
    expect((await berth.api.post('/berth/v1/placements?dry_run=true', body)).status).toBe(400);
    const twice = { consumers: [body.consumers[0], { ...body.consumers[0], uuid: stage.uuids.vm.toUpperCase() }] };
    expect((await berth.api.post('/berth/v1/placements', twice)).detail).toContain('is given twice');
    expect(await stage.whereabouts()).toEqual({});
  });
});

test('only active hosts are offered, here and in /allocation_candidates, but a direct claim works anywhere', async () => {
  const stage = await setStage(berth.api, alike(4, { VCPU: 8 }));
  for (const [index, state] of ['cordoned', 'down', 'provisioning'].entries()) await stage.mark(state, `n${index + 1}`);
  const { provider_summaries: offered } = await must(berth.api.get('/allocation_candidates?resources=VCPU:1'));
  expect(Object.keys(offered)).toEqual([stage.uuids.n4]);
  expect((await stage.own('explain?resources=VCPU:1')).summary).toBe(
    '1 of 4 hosts fit: 1 is cordoned, 1 is down, 1 is provisioning',
  );
  expect(await stage.placed(many(2, {}))).toEqual(['n4', 'n4']);
  expect((await claim(berth.api, randomUUID(), { [stage.uuids.n2]: { VCPU: 1 } })).status).toBe(204);
});

describe('a group', () => {
  test('is placed whole or not at all', async () => {
    const stage = await setStage(berth.api, alike(2, { VCPU: 4 }));
    const { status, body } = await stage.place({ a: { VCPU: 3 }, b: { VCPU: 3 }, c: { VCPU: 2 } });
    expect([status, body.errors[0]]).toMatchObject([
      409,
      { code: 'berth.no_fit', outcome: 'impossible', consumer: stage.uuids.c },
    ]);
    expect(body.errors[0].explanation.constraints).toContainEqual({
      constraint: 'resources=VCPU:2',
      reason: 'have too little VCPU',
      removed: 2,
      remaining: 0,
    });
    expect(await stage.whereabouts()).toEqual({});
  });

  test('with one that fits nowhere is explained by that one alone', async () => {
    const stage = await setStage(berth.api, alike(2, { VCPU: 4 }));
    expect((await stage.place({ a: { VCPU: 3 }, b: { VCPU: 3 }, c: { VCPU: 5 } })).detail).toContain(
      '4 free of 5 needed',
    );
  });

  test('takes back an early choice that leaves a later one no room', async () => {
    const stage = await setStage(berth.api, alike(2, { VCPU: 6 }));
    const group = { a: { VCPU: 2 }, b: { VCPU: 2 }, c: { VCPU: 2 }, d: { VCPU: 3 }, e: { VCPU: 3 } };
    expect(await stage.placed(group)).toEqual(['n2', 'n2', 'n2', 'n1', 'n1']);
  });

  test('one larger than the fleet is impossible, without trying every order', async () => {
    const stage = await setStage(berth.api, alike(30, { VCPU: 64 }), { rules: [split] });
    const sized = Object.entries(many(31, {})).map(([name], index) => [
      name,
      { VCPU: index + 1, labels: { app: 'db' } },
    ]);
    expect((await stage.place(Object.fromEntries(sized))).body.errors[0].outcome).toBe('impossible');
  });

  test('a search that runs out of steps says that it gave up', async () => {
    // The total would fit, but no host takes three of them.
    const stage = await setStage(berth.api, alike(12, { VCPU: 300 }));
    const sized = Object.entries(many(25, {})).map(([name], index) => [name, { VCPU: 101 + index }]);
    const { body, detail } = await stage.place(Object.fromEntries(sized));
    expect([body.errors[0].outcome, detail]).toEqual(['gave_up', expect.stringContaining('gave up')]);
  });
});

describe('a repeat', () => {
  const vm = {
    request: { resources: { VCPU: 8, DISK_GB: 1 }, required: ['!HW_CPU_X86_AVX', '!HW_CPU_X86_SSE'] },
    labels: { app: 'db' },
  };
  let stage;
  let first;
  beforeEach(async () => {
    stage = await setStage(berth.api, threeRooms({ VCPU: 8, DISK_GB: 8 }), { rules: [split] });
    first = await must(stage.place({ vm }));
  });

  test('gets the same answer, however it is spelt and whatever has become of the fleet', async () => {
    await stage.mark('cordoned', 'n2', 'n3', 'n4', 'n5', 'n6');
    const respelt = {
      request: { required: '!HW_CPU_X86_SSE,!HW_CPU_X86_AVX', resources: { DISK_GB: 1, VCPU: 8 } },
      labels: vm.labels,
    };
    expect(await must(stage.place({ vm: respelt }))).toEqual(first);
    expect(await must(stage.place({ vm }, { dry_run: true }))).toEqual({ ...first, dry_run: true });
    expect(await usagesOf(berth.api, stage.uuids.n1)).toEqual({ VCPU: 8, DISK_GB: 1 });
  });

  test('among new consumers places only those', async () => {
    expect(await stage.placed({ other: vm, vm })).toEqual(['n2', 'n1']);
  });

  test.each([
    [{ request: { resources: { VCPU: 1 } } }],
    [{ labels: {} }],
    [{ project_id: 'other' }],
    [{ consumer_type: 'X' }],
  ])('with %j is another request', async (change) => {
    expect(await stage.place({ other: {}, vm: { ...vm, ...change } })).toMatchObject({
      status: 409,
      code: 'berth.consumer_exists',
    });
    expect(await stage.whereabouts()).toEqual({ vm: 'n1' });
  });

  test("the request outlasts a move through Placement's routes but not a resize, and the labels outlast a release", async () => {
    const put = (VCPU, generation) =>
      must(
        claim(
          berth.api,
          stage.uuids.vm,
          { [stage.uuids.n2]: { VCPU, DISK_GB: 1 } },
          { consumer_generation: generation },
        ),
      );
    const now = () => stage.own(`consumers/${stage.uuids.vm}`);
    await put(8, 1);
    expect(await now()).toMatchObject({ labels: vm.labels, request: vm.request });
    await put(4, 2);
    expect(await now()).toMatchObject({ labels: vm.labels, request: null });
    await must(berth.api.delete(`/allocations/${stage.uuids.vm}`));
    await put(4, null);
    expect((await now()).labels).toEqual({ app: 'db' });
  });

  test("an audit's undo restores labels and request, and with them the rules", async () => {
    const request = { owners: [randomUUID()], owners_as_of: '2999-01-01T00:00:00Z', min_age_seconds: 0 };
    const { id } = await must(berth.api.post('/berth/v1/audits', request));
    await must(berth.api.post(`/berth/v1/audits/${id}/repair`, { max_deletions: 1 }));
    expect(await holdingsOf(berth.api, stage.uuids.vm)).toEqual({});
    await must(berth.api.post(`/berth/v1/audits/${id}/undo`));
    expect(await must(stage.place({ vm }))).toEqual(first);
    expect(
      (await stage.place({ other: { ...vm, request: { resources: { DISK_GB: 1 }, in_tree: stage.uuids.n1 } } })).detail,
    ).toContain('rule split');
  });
});
