import { randomUUID } from 'node:crypto';
import { useBerth } from '../../support/berth.ts';
import { claim, holdingsOf, must, usagesOf } from '../../support/ledger.ts';
import { alike, setStage, threeRooms } from '../../support/stage.ts';

const berth = useBerth();
const drain = (select, more) => ({ goal: 'drain', select, ...more });
const reasons = (stage, { blockers }) =>
  Object.fromEntries(blockers.map(({ consumer, cause }) => [stage.nameOf(consumer), cause]));

test('a preview changes nothing, and never moves work onto a host that is being emptied', async () => {
  const stage = await setStage(berth.api, { ...alike(2, { VCPU: 64 }), small: { inventories: { VCPU: 8 } } });
  await stage.placed({ a: { VCPU: 3 }, b: { VCPU: 2 } });
  const { next } = await stage.own('events?latest=true&limit=1');
  const plan = await stage.plan(drain('@name=n*'));
  expect([plan.state, stage.describe(plan), plan.blockers]).toEqual(['proposed', ['a n1>small', 'b n2>small'], []]);
  expect((await stage.own(`events?after=${next}`)).events).toEqual([]);
  expect((await berth.api.post('/berth/v1/steps/lease', { executor: 'x', plan: plan.id })).code).toBe(
    'berth.plan_not_started',
  );

  expect(await stage.carryOut(plan)).toMatchObject({ state: 'done', progress: { moved: 2, remaining: 0, blocked: 0 } });
  expect(await stage.whereabouts()).toEqual({ a: 'small', b: 'small' });
  expect((await stage.own('hosts')).hosts.map(({ state }) => state)).toEqual(['cordoned', 'cordoned', 'active']);
  expect((await stage.own(`consumers/${stage.uuids.a}`)).request).toEqual({ resources: { VCPU: 3 } });
});

test('a stored plan is answered with 201 and its address, and a dry run with 200 and none', async () => {
  await setStage(berth.api, alike(2, { VCPU: 8 }));
  const stored = await berth.api.post('/berth/v1/plans', drain('@name=n1'));
  expect([stored.status, stored.headers.location]).toEqual([201, `${berth.url}/berth/v1/plans/${stored.body.id}`]);
  const dry = await berth.api.post('/berth/v1/plans?dry_run=true', drain('@name=n1'));
  expect([dry.status, dry.headers.location]).toEqual([200, undefined]);
});

test.each([
  [{ goal: 'drain' }, 'needs a selector'],
  [drain('room=z'), 'picks no host'],
  [drain('room=a', { max_moves: 3 }), 'max_moves: a plan to drain does not take it'],
])('%j is refused', async (request, words) => {
  expect(await berth.api.post('/berth/v1/plans', request)).toMatchObject({
    status: 400,
    detail: expect.stringContaining(words),
  });
});

describe('who cannot move', () => {
  let stage;
  beforeEach(async () => {
    const rules = [{ name: 'licence', kind: 'locate', select: 'pinned', tiers: ['@name=n1'] }];
    stage = await setStage(
      berth.api,
      { n1: { inventories: { VCPU: 32 } }, n2: { inventories: { VCPU: 8 } } },
      { rules },
    );
    await stage.placeOn('n1', {
      pinned: { labels: { pinned: 'yes' } },
      big: { VCPU: 9 },
      free: {},
      kept: { labels: { 'berth/move': 'never' } },
    });
    await must(claim(berth.api, stage.uuid('direct'), { [stage.uuids.n1]: { VCPU: 2 } }));
  });

  test('is named at once, with the rule or the shortage', async () => {
    const plan = await stage.plan(drain('@name=n1'));
    expect(reasons(stage, plan)).toEqual({ pinned: 'no_fit', big: 'no_fit', kept: 'never_move', direct: 'no_request' });
    const blocker = (name) => plan.blockers.find(({ consumer }) => consumer === stage.uuids[name]);
    expect(blocker('pinned')).toMatchObject({
      rules: ['licence'],
      detail: expect.stringContaining('1 is being emptied, 1 is outside the tiers of rule licence'),
    });
    expect(blocker('big')).toMatchObject({
      rules: [],
      detail: expect.stringContaining('too little VCPU; nearest n2, 8 free of 9 needed'),
    });
    expect(await stage.carryOut(plan)).toMatchObject({ state: 'incomplete', progress: { moved: 1, blocked: 4 } });
  });

  test('is stopped only if that is asked for, and keeps its allocation', async () => {
    const plan = await stage.plan(drain('@name=n1', { stop_blocked: true, assume_same_resources: true }));
    expect(stage.describe(plan).toSorted()).toEqual([
      'big n1>stop',
      'direct n1>n2',
      'free n1>n2',
      'kept n1>stop',
      'pinned n1>stop',
    ]);
    expect((await stage.carryOut(plan)).state).toBe('done');
    expect(await stage.whereabouts()).toEqual({ pinned: 'n1', big: 'n1', kept: 'n1', free: 'n2', direct: 'n2' });
  });
});

test('those that must stay together move in one step, or not at all', async () => {
  const rules = [{ name: 'near', kind: 'together', select: 'pair', per: 'pair' }];
  const stage = await setStage(
    berth.api,
    { n1: { inventories: { VCPU: 32 } }, n2: { inventories: { VCPU: 4 } }, n3: { inventories: { VCPU: 4 } } },
    { rules },
  );
  const member = (pair, VCPU, more) => ({ VCPU, labels: { pair, ...more } });
  await stage.placeOn('n1', {
    x1: member('x', 2),
    x2: member('x', 2),
    y1: member('y', 3),
    y2: member('y', 3),
    z1: member('z', 1),
    z2: member('z', 1, { 'berth/move': 'never' }),
  });
  const plan = await stage.plan(drain('@name=n1'));
  expect(stage.describe(plan)).toEqual(['x1 n1>n2 + x2 n1>n2']);
  expect(reasons(stage, plan)).toEqual({ y1: 'no_fit', y2: 'no_fit', z1: 'no_fit', z2: 'never_move' });
  expect((await stage.start(plan)).progress).toMatchObject({ steps: 1, remaining: 2 });
  // The move may fail, so a newcomer can be neither here nor there.
  expect((await stage.place({ x3: member('x', 1) })).detail).toContain('rule near both before and after their move');
});

test('one that another plan has moved between the drained hosts is not forgotten', async () => {
  const stage = await setStage(berth.api, alike(3, { VCPU: 8 }));
  await stage.placed({ a: {} });
  const both = await stage.plan(drain('@name in (n1,n2)'));
  await stage.carryOut(await stage.plan(drain('@name=n1')));
  expect(await stage.start(both)).toMatchObject({
    state: 'incomplete',
    blockers: [{ cause: 'arrived', host: { name: 'n2' } }],
  });
});

test('a stop is not run on one that another plan is moving', async () => {
  const stage = await setStage(berth.api, alike(2, { VCPU: 8 }));
  await stage.placed({ a: {} });
  await stage.mark('cordoned', 'n2');
  const stopping = await stage.plan(drain('@name=n1', { stop_blocked: true }));
  await stage.mark('active', 'n2');
  await stage.start(await stage.plan(drain('@name=n1')));
  expect((await stage.carryOut(stopping)).steps).toMatchObject([{ kind: 'stop', state: 'failed' }]);
});

test('it finds an arrangement that taking them in turn would miss', async () => {
  const stage = await setStage(berth.api, { old: { inventories: { VCPU: 12 } }, ...alike(2, { VCPU: 6 }) });
  await stage.placeOn('old', { a: { VCPU: 3 }, b: { VCPU: 3 }, c: { VCPU: 2 }, d: { VCPU: 2 }, e: { VCPU: 2 } });
  expect((await stage.carryOut(await stage.plan(drain('@name=old')))).progress).toMatchObject({ moved: 5, blocked: 0 });
});

test('an unchanged share of a full pool is not held twice, and two GPUs stay two', async () => {
  const aggregates = [randomUUID()];
  const pool = { inventories: { DISK_GB: 10 }, traits: ['MISC_SHARES_VIA_AGGREGATE'], aggregates };
  const card = (parent) => ({ parent, inventories: { PGPU: 1 } });
  const stage = await setStage(berth.api, {
    pool,
    n1: { inventories: { VCPU: 4 }, aggregates },
    n2: { inventories: { VCPU: 4, DISK_GB: 100 }, aggregates },
    a: card('n1'),
    b: card('n1'),
    c: card('n2'),
    d: card('n2'),
  });
  const { uuids } = stage;
  const cards = (...names) => Object.fromEntries(names.map((name) => [uuids[name], { PGPU: 1 }]));
  await must(
    claim(berth.api, stage.uuid('vm'), { [uuids.n1]: { VCPU: 1 }, [uuids.pool]: { DISK_GB: 10 }, ...cards('a', 'b') }),
  );
  const plan = await stage.start(await stage.plan(drain('@name=n1', { assume_same_resources: true })));
  expect(await holdingsOf(berth.api, plan.steps[0].consumers[0].hold)).toEqual({
    [uuids.n2]: { VCPU: 1 },
    ...cards('c', 'd'),
  });
  await stage.carryOut(plan);
  expect(await holdingsOf(berth.api, uuids.vm)).toEqual({
    [uuids.n2]: { VCPU: 1 },
    [uuids.pool]: { DISK_GB: 10 },
    ...cards('c', 'd'),
  });
  expect(await usagesOf(berth.api, uuids.pool)).toEqual({ DISK_GB: 10 });
});

test('the script is asked, and told why', async () => {
  const script = `function instance_placement(request, hosts) {
    if (request.reason === 'evacuation') request.labels.stay ? fail('not today') : set_target(hosts.at(-1).server_name);
  }`;
  const stage = await setStage(berth.api, alike(3, { VCPU: 8 }), { script });
  await stage.placeOn('n1', { goes: {}, stays: { labels: { stay: 'yes' } } });
  const plan = await stage.carryOut(await stage.plan(drain('@name=n1')));
  expect([stage.describe(plan), plan.blockers[0].detail]).toEqual([
    ['goes n1>n3'],
    'The placement script refused: not today',
  ]);
});

test('recover moves only what is on hosts marked down, and stops if one is back', async () => {
  const rules = [
    { name: 'home', kind: 'locate', select: 'app', tiers: ['room=a', 'room=b'], overflow: false },
    { name: 'split', kind: 'apart', select: 'app' },
  ];
  const stage = await setStage(berth.api, threeRooms(), { rules });
  await stage.placed({ a: { VCPU: 2, labels: { app: 'db' } }, b: { labels: { app: 'db' } } });
  expect(await stage.plan({ goal: 'recover' })).toMatchObject({
    steps: [],
    notes: [expect.stringContaining('never guesses')],
  });
  await stage.mark('down', 'n1', 'n2');
  const plan = await stage.start(await stage.plan({ goal: 'recover' }));
  expect(stage.describe(plan)).toEqual(['a n1>n3', 'b n2>n4']);
  await stage.mark('active', 'n2');
  expect((await stage.carryOut(plan)).steps.map(({ note }) => note)).toEqual([null, 'n2 is no longer marked down.']);
  expect(await stage.whereabouts()).toEqual({ a: 'n3', b: 'n2' });
});
