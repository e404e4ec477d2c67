// What a scheduler asks beside a placement: another size, several devices, and whether to wait.
import { useBerth } from '../../support/berth.ts';
import { must } from '../../support/ledger.ts';
import { alike, setStage, stageWithTemplates, threeRooms } from '../../support/stage.ts';

const berth = useBerth();
const replace = { replace: true };
const errorOf = async (answer) => (await answer).body.errors[0];

describe('replace', () => {
  let stage;
  const stored = () => stage.own(`consumers/${stage.uuid('job')}`);
  beforeEach(async () => {
    stage = await setStage(berth.api, threeRooms());
    await stage.placeOn('n2', { job: { VCPU: 4, labels: { app: 'db' }, consumer_type: 'JOB' }, other: { VCPU: 2 } });
  });

  test('it stays on its host, needs only the difference, and keeps its labels', async () => {
    expect(await stage.placed({ job: { VCPU: 6 } }, { ...replace, dry_run: true })).toEqual(['n2']);
    expect((await stored()).request).toEqual({ resources: { VCPU: 4 } });
    for (const _ of ['first', 'repeat']) expect(await stage.placed({ job: { VCPU: 6 } }, replace)).toEqual(['n2']);
    expect(await stored()).toMatchObject({
      request: { resources: { VCPU: 6 } },
      labels: { app: 'db' },
      consumer_type: 'JOB',
      generation: 2,
    });
  });

  test.each([
    [7, { fits_elsewhere: true, fits_when_empty: true, detail: expect.stringContaining('n1 would do.') }],
    [9, { fits_elsewhere: false, fits_when_empty: false }],
  ])('if %i does not fit, nothing changes', async (VCPU, expected) => {
    expect(await errorOf(stage.place({ other: { VCPU: 1 }, job: { VCPU: VCPU + 1 } }, replace))).toMatchObject({
      code: 'berth.no_fit',
    });
    expect(await errorOf(stage.place({ job: { VCPU } }, replace))).toMatchObject({ code: 'berth.no_fit', ...expected });
    expect((await stage.own('hosts/n2')).resources.VCPU.used).toBe(6);
  });

  test('the rules and the script bind it', async () => {
    const script = 'function instance_placement(request) { if (request.resources.VCPU === 5) fail("Odd."); }';
    await must(
      stage.setPolicy({ script, rules: [{ name: 'home', kind: 'locate', select: 'app=web', tiers: ['room=b'] }] }),
    );
    expect((await stage.place({ job: { VCPU: 5 } }, replace)).code).toBe('berth.script_refused');
    expect((await stage.place({ job: { VCPU: 4, labels: { app: 'web' } } }, replace)).detail).toContain('rule home');
  });

  test('it can shrink in breach of a rule, through the command too, and takes the labels given', async () => {
    await must(stage.setPolicy({ rules: [{ name: 'home', kind: 'locate', select: 'app=db', tiers: ['room=b'] }] }));
    expect((await berth.cli(['place', '--replace', '--uuid', stage.uuid('job'), '--resource', 'VCPU=3'])).code).toBe(0);
    await must(berth.api.patch(`/berth/v1/consumers/${stage.uuid('job')}`, { labels: { app: 'web' } }));
    await must(stage.setPolicy({}));
    await stage.placed({ job: { VCPU: 3, labels: { app: 'db' } } }, replace);
    expect((await stored()).labels).toEqual({ app: 'db' });
  });

  test('on a host that is cordoned and over capacity it can shrink, and not grow', async () => {
    await must(
      berth.api.put('/berth/v1/fleet', { hosts: [{ name: 'n2', state: 'cordoned', inventories: { VCPU: 4 } }] }),
    );
    expect([
      (await stage.place({ job: { VCPU: 5 } }, replace)).code,
      await stage.placed({ job: { VCPU: 3 } }, replace),
    ]).toEqual(['berth.no_fit', ['n2']]);
  });

  test("one that is being moved, or is somebody else's, is refused", async () => {
    expect((await stage.place({ job: { project_id: 'another' } }, replace)).code).toBe('berth.consumer_exists');
    await stage.start(await stage.plan({ goal: 'drain', select: '@name=n2' }));
    expect((await stage.place({ job: {} }, replace)).code).toBe('berth.consumer_moving');
  });

  test('of several at once each sees the one before', async () => {
    const answers = await Promise.all([1, 2, 3, 5, 6].map((VCPU) => stage.place({ job: { VCPU } }, replace)));
    const { request, allocations, generation } = await stored();
    expect([answers.map(({ status }) => status), generation]).toEqual([Array(5).fill(200), 6]);
    expect(Object.values(allocations)[0].resources).toEqual(request.resources);
  });
});

describe('several devices', () => {
  const card = { parent: 'gpu', inventories: { PGPU: 1 } };
  const request = (count) => ({ request: { resources: { VCPU: 1 }, resources_GPU: { PGPU: 1 }, count_GPU: count } });
  let stage;
  beforeEach(
    async () => (stage = await setStage(berth.api, { gpu: { inventories: { VCPU: 8 } }, a: card, b: card, c: card })),
  );

  test('a count takes one from each, and a resize keeps those that it has', async () => {
    const cardsOf = async (answer) =>
      Object.keys((await must(answer)).placements[0].allocations)
        .map(stage.nameOf)
        .toSorted();
    expect((await stage.place({ job: { request: { resources: { PGPU: 2 } } } })).detail).toContain('count_DEVICE');
    await stage.placed({ first: request(1) });
    const cards = await cardsOf(stage.place({ job: request(2) }));
    await must(berth.api.delete(`/allocations/${stage.uuid('first')}`));
    const larger = { request: { ...request(2).request, resources: { VCPU: 2 } } };
    expect([cards, await cardsOf(stage.place({ job: larger }, replace))]).toEqual([['b', 'c', 'gpu'], cards]);
  });

  test('a resize keeps one on each card, though one card has room for all', async () => {
    const wide = { parent: 'gpu', inventories: { PGPU: 4 } };
    stage = await setStage(berth.api, { gpu: { inventories: { VCPU: 8 } }, a: wide, b: wide, c: wide });
    await stage.placed({ job: { request: { ...request(3).request, group_policy: 'isolate' } } });
    const { placements } = await must(stage.place({ job: request(3) }, replace));
    expect(Object.keys(placements[0].allocations)).toHaveLength(4);
  });

  test('the flag works wherever a request does, and a count needs its group', async () => {
    const flags = '--group _GPU --resource PGPU=1 --group-count 3'.split(' ');
    expect((await berth.cli(['headroom', ...flags])).stdout).toMatch(/^1 more fits/);
    expect((await berth.cli(['place', ...flags])).stdout).toMatch(/^Placed \S+ on gpu/);
    expect((await stage.place({ job: { request: { resources: { VCPU: 1 }, count_X: 2 } } })).detail).toContain(
      'needs a group',
    );
  });
});

test('fits_when_empty tells later from never', async () => {
  const rules = [{ name: 'split', kind: 'apart', select: 'app=db' }];
  const stage = await stageWithTemplates(
    berth.api,
    {},
    { ...alike(2, { VCPU: 8 }), big: { inventories: { VCPU: 12 }, state: 'cordoned' } },
    { rules },
  );
  const db = { VCPU: 6, labels: { app: 'db' } };
  await stage.placed({ a: db, b: db });
  const later = async (consumers) => (await errorOf(stage.place(consumers))).fits_when_empty;
  expect([
    await later({ c: { VCPU: 8 } }),
    await later({ c: { VCPU: 12 } }),
    await later({ c: db, d: db, e: db }),
  ]).toEqual([true, true, true]);
  expect([await later({ c: { VCPU: 13 } }), await later({ c: db, d: db, e: db, f: db })]).toEqual([false, false]);
  expect(await later({ c: { request: { resources: { VCPU: 1 }, required: ['HW_CPU_X86_AVX2'] } } })).toBe(false);
});

test('a dry run of a plan stores none', async () => {
  const stage = await setStage(berth.api, alike(2, { VCPU: 8 }));
  await stage.placed({ a: {} });
  const request = { goal: 'drain', select: '@name=n1' };
  const [stored, { plans }] = [await stage.plan(request), await stage.own('plans')];
  const expected = {
    ...stored,
    id: 0,
    created_at: expect.any(String),
    steps: [{ ...stored.steps[0], id: 0, plan: 0 }],
    dry_run: true,
  };
  expect([
    await stage.plan({ ...request, dry_run: true }),
    await must(berth.api.post('/berth/v1/plans?dry_run=true', request)),
  ]).toEqual([expected, expected]);
  expect((await berth.cli(['plan', 'scale-in', '--dry-run'])).stdout).toContain('dry run');
  expect((await stage.own('plans')).plans).toEqual(plans);
});
