// Rolls, with the test as the executor.
import { randomUUID } from 'node:crypto';
import { useBerth } from '../../support/berth.ts';
import { claim, must } from '../../support/ledger.ts';
import { alike, setStage, threeRooms } from '../../support/stage.ts';

const berth = useBerth();
const kinds = ['move', 'stop', 'start', 'maintain_host'];
const pinned = { labels: { 'berth/move': 'never' } };
let stage;

const roll = (options) => stage.plan({ goal: 'roll', rebalance: false, ...options });
const post = (path) => berth.api.post(`/berth/v1/${path}`);
const now = ({ id }) => stage.own(`plans/${id}`);
const closedHosts = async () =>
  (await stage.own('hosts')).hosts
    .filter(({ state }) => state !== 'active')
    .map(({ name, state }) => `${name} ${state}`);
const wordsFor = ({ kind, host, consumers: [first] }) =>
  host ? `maintain ${host.name}` : `${kind} ${stage.nameOf(first.uuid)}${first.to ? `>${first.to.name}` : ''}`;
const stagesOf = ({ domains }) => domains.flatMap(({ hosts }) => hosts.map((host) => host.stage));

/** Runs steps until none is offered, and gives them in words. Those in `failing` fail. */
async function run({ id }, ...failing) {
  const ran = [];
  for (let taken; (taken = await stage.lease({ plan: id, kinds })).step;) {
    ran.push(wordsFor(taken.step));
    await must(stage.report(taken, failing.includes(ran.at(-1)) ? 'failed' : 'succeeded'));
  }
  return ran;
}

async function oneOnEach(count = 3) {
  stage = await setStage(berth.api, alike(count, { VCPU: 8 }));
  for (let index = 1; index <= count; index++) await stage.placeOn(`n${index}`, { [`vm${index}`]: { VCPU: 4 } });
}

test('guests go to hosts that are done, the run is the preview, and the load is evened out', async () => {
  await oneOnEach();
  const plan = await roll({ rebalance: true });
  const previewed = plan.steps.map(wordsFor);
  expect(previewed.slice(0, 2)).toEqual(['move vm1>n2', 'maintain n1']);
  expect(previewed.slice(2, 5).toSorted()).toEqual(['maintain n2', 'move vm1>n1', 'move vm2>n1']);
  expect(plan.steps.slice(5).map(({ goal, kind }) => `${goal} ${kind}`)).toEqual([
    'roll move',
    'roll maintain_host',
    'rebalance move',
  ]);
  expect([await closedHosts(), stagesOf(await stage.start(plan)), await closedHosts()]).toEqual([
    [],
    ['draining', 'waiting', 'waiting'],
    ['n1 cordoned'],
  ]);
  expect(await run(plan)).toEqual(previewed);
  const ended = await now(plan);
  expect(ended.steps.map(({ id }) => id)).toEqual(plan.steps.map(({ id }) => id));
  expect([ended.state, ended.goal_holds, await closedHosts()]).toEqual(['done', true, []]);
  expect((await stage.own('hosts/n2')).last_maintenance).toMatchObject({
    plan: plan.id,
    executor: 'test',
    outcome: 'succeeded',
  });
});

test('a batch keeps to one domain, and shrinks to the room there is', async () => {
  stage = await setStage(berth.api, threeRooms());
  const batches = async () => {
    const steps = (await roll({ by: 'label:room', batch: 3 })).steps.filter(({ host }) => host);
    return [...new Set(steps.map(({ wave }) => wave))].map((wave) => steps.filter((step) => step.wave === wave).length);
  };
  expect(await batches()).toEqual([2, 2, 2]);
  await stage.placed(Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`vm${index}`, { VCPU: 4 }])));
  expect(await batches()).toEqual([1, 1, 1, 1, 1, 1]);
});

test('each batch is planned again, so one who came since the preview is moved too', async () => {
  await oneOnEach();
  const plan = await stage.start(await roll({ select: '@name in (n1,n3)' }));
  await stage.placeOn('n3', { late: {} });
  expect(await run(plan)).toContain('move late>n1');
  expect((await now(plan)).state).toBe('done');
});

describe('a command never runs on an occupied host', () => {
  const intrude = () => must(claim(berth.api, stage.uuid('intruder'), { [stage.uuids.n1]: { VCPU: 1 } }));

  test('one who claims it while it is drained is moved first', async () => {
    await oneOnEach();
    const plan = await stage.start(await roll({ select: '@name=n1', assume_same_resources: true }));
    await intrude();
    expect(await run(plan)).toEqual(['move vm1>n2', 'move intruder>n3', 'maintain n1']);
  });

  test('one who claims it at the last moment fails the step', async () => {
    stage = await setStage(berth.api, alike(2, { VCPU: 8 }));
    const plan = await stage.start(await roll());
    await intrude();
    expect(await run(plan)).toEqual([]);
    expect(await now(plan)).toMatchObject({
      state: 'paused',
      pause_reason: expect.stringContaining('n1 is not empty'),
    });
  });

  test('a move that fails does too, and a retry of the move takes the host again', async () => {
    await oneOnEach();
    const plan = await stage.start(await roll({ select: '@name=n1' }));
    expect([await run(plan, 'move vm1>n2'), (await now(plan)).state]).toEqual([['move vm1>n2'], 'paused']);
    await must(post(`steps/${plan.steps[0].id}/retry`));
    expect([await run(plan), (await now(plan)).state]).toEqual([['move vm1>n2', 'maintain n1'], 'done']);
  });
});

describe('after a failure', () => {
  let plan;
  beforeEach(async () => {
    stage = await setStage(berth.api, alike(3, { VCPU: 8 }));
    plan = await stage.start(await roll());
    await run(plan, 'maintain n2');
  });

  test('the host stays cordoned with the reason, and the plan is paused', async () => {
    const paused = await now(plan);
    expect([paused.state, stagesOf(paused)]).toEqual(['paused', ['done', 'failed', 'waiting']]);
    expect(await stage.own('hosts/n2')).toMatchObject({
      state: 'cordoned',
      state_reason: expect.stringContaining(`Plan ${plan.id} (roll) failed here`),
      last_maintenance: { outcome: 'failed' },
    });
    expect(await stage.lease({ kinds })).toEqual({ step: null, lease: null, open: 0 });
    await must(post(`plans/${plan.id}/cancel`));
    expect([(await now(plan)).state, await closedHosts()]).toEqual(['cancelled', ['n2 cordoned']]);
  });

  test.each([
    ['resume', () => `plans/${plan.id}/resume`],
    ['retry', () => `steps/${plan.steps[1].id}/retry`],
  ])('a %s takes it again', async (_, path) => {
    await must(post(path()));
    expect(await run(plan)).toEqual(['maintain n2', 'maintain n3']);
    expect([(await now(plan)).state, await closedHosts()]).toEqual(['done', []]);
  });

  test('skipping goes on without it, and it can be retried after the end', async () => {
    await must(post(`plans/${plan.id}/resume?skip=true`));
    expect(await run(plan)).toEqual(['maintain n3']);
    expect(await now(plan)).toMatchObject({ state: 'incomplete', unmet: 'n2 is not maintained.' });
    expect([await closedHosts(), (await post(`steps/${plan.steps[0].id}/retry`)).code]).toEqual([
      ['n2 cordoned'],
      'berth.step_not_failed',
    ]);
    await must(post(`steps/${plan.steps[1].id}/retry`));
    expect([await run(plan), (await now(plan)).state]).toEqual([['maintain n2'], 'done']);
  });
});

test('it pauses only when --max-failures is reached', async () => {
  stage = await setStage(berth.api, alike(4, { VCPU: 8 }));
  const plan = await stage.start(await roll({ max_failures: 2 }));
  await run(plan, 'maintain n1', 'maintain n3');
  expect(stagesOf(await now(plan))).toEqual(['failed', 'done', 'failed', 'waiting']);
});

describe('a guest that cannot move', () => {
  beforeEach(async () => {
    stage = await setStage(berth.api, alike(2, { VCPU: 8 }));
    await stage.placeOn('n1', { fixed: pinned, free: {} });
  });

  test('has its host skipped untouched, in the preview as in the run', async () => {
    const plan = await roll({ batch: 2 });
    expect([plan.steps.map(wordsFor), plan.blockers]).toMatchObject([['maintain n2'], [{ cause: 'never_move' }]]);
    expect(await run(await stage.start(plan))).toEqual(['maintain n2']);
    const ended = await now(plan);
    expect([ended.state, ended.blockers, stagesOf(ended), await closedHosts()]).toEqual([
      'incomplete',
      plan.blockers,
      ['done', 'skipped'],
      [],
    ]);
  });

  test('or is stopped, and started again once the maintenance has succeeded', async () => {
    const plan = await stage.start(await roll({ select: '@name=n1', stop_blocked: true }));
    expect(await run(plan, 'maintain n1')).toEqual(['move free>n2', 'stop fixed', 'maintain n1']);
    await must(post(`plans/${plan.id}/resume`));
    expect([await run(plan), (await now(plan)).state]).toEqual([['maintain n1', 'start fixed'], 'done']);
  });

  test('is not stopped once a move off its host has failed', async () => {
    const plan = await stage.start(await roll({ select: '@name=n1', stop_blocked: true }));
    expect(await run(plan, 'move free>n2')).toEqual(['move free>n2']);
    await must(post(`plans/${plan.id}/resume`));
    expect(await run(plan)).toEqual(['move free>n2', 'stop fixed', 'maintain n1', 'start fixed']);
  });

  test('is owed its start even if it could move by the next attempt', async () => {
    const plan = await stage.start(await roll({ select: '@name=n1', stop_blocked: true }));
    await run(plan, 'maintain n1');
    await must(berth.api.patch(`/berth/v1/consumers/${stage.uuid('fixed')}`, { labels: { 'berth/move': null } }));
    await must(post(`plans/${plan.id}/resume`));
    expect(await run(plan)).toEqual(['maintain n1', 'start fixed']);
  });

  test('pauses the roll if it does not start, and only that is tried again', async () => {
    const plan = await stage.start(await roll({ select: '@name=n1', stop_blocked: true }));
    await run(plan, 'start fixed');
    expect((await now(plan)).state).toBe('paused');
    await must(post(`plans/${plan.id}/resume`));
    expect([await run(plan), (await now(plan)).state]).toEqual([['start fixed'], 'done']);
  });

  test('is started again if the roll is cancelled before the command', async () => {
    const plan = await stage.start(await roll({ select: '@name=n1', stop_blocked: true }));
    for (let taken; (taken = await stage.lease()).step;) await must(stage.report(taken));
    await must(post(`plans/${plan.id}/cancel`));
    expect([await run(plan), (await now(plan)).state, await closedHosts()]).toEqual([['start fixed'], 'cancelled', []]);
  });
});

test('a host that was cordoned or down stays so, as does one that somebody cordons meanwhile', async () => {
  stage = await setStage(berth.api, alike(4, { VCPU: 8 }));
  await stage.mark('cordoned', 'n2');
  await stage.mark('down', 'n3');
  const plan = await stage.start(await roll());
  await stage.mark('cordoned', 'n1');
  expect(await run(plan)).toEqual(['maintain n1', 'maintain n2', 'maintain n4']);
  expect([(await now(plan)).state, await closedHosts()]).toEqual(['done', ['n1 cordoned', 'n2 cordoned', 'n3 down']]);
});

test('a host that is drained or marked down during its turn is left so', async () => {
  stage = await setStage(berth.api, alike(2, { VCPU: 8 }));
  const plan = await stage.start(await roll({ batch: 2 }));
  await stage.start(await stage.plan({ goal: 'drain', select: '@name=n1' }));
  await stage.mark('down', 'n2');
  expect([await run(plan), await closedHosts()]).toEqual([['maintain n1'], ['n1 cordoned', 'n2 down']]);
});

test('a destination that closes before its move has begun costs no failure', async () => {
  await oneOnEach();
  const plan = await stage.start(await roll({ select: '@name=n1' }));
  await stage.mark('cordoned', 'n2');
  expect([await run(plan), (await now(plan)).state]).toEqual([['move vm1>n3', 'maintain n1'], 'done']);
});

test.each([3, 4])('with groups of %i kept apart across four racks, most guests still move once', async (size) => {
  stage = await setStage(
    berth.api,
    {},
    { rules: [{ name: 'split', kind: 'apart', select: 'set', per: 'set', across: 'rack' }] },
  );
  const hosts = Array.from({ length: 40 }, (_, index) => ({
    name: `h${index}`,
    labels: { rack: `r${index % 4}` },
    inventories: { VCPU: 10 },
  }));
  await must(berth.api.put('/berth/v1/fleet', { hosts }));
  await stage.placed(
    Object.fromEntries(
      Array.from({ length: 280 }, (_, index) => [`vm${index}`, { labels: { set: String(Math.floor(index / size)) } }]),
    ),
  );
  const { steps, blockers } = await roll({ by: 'label:rack', batch: 3 });
  expect([blockers, steps.filter(({ kind }) => kind === 'move').length <= 1.25 * 280]).toEqual([[], true]);
});

test('without draining, nothing is moved or cordoned', async () => {
  await oneOnEach(2);
  const plan = await stage.start(await roll({ drain: false, rebalance: true }));
  expect([await closedHosts(), await run(plan, 'maintain n2'), await closedHosts()]).toEqual([
    [],
    ['maintain n1', 'maintain n2'],
    [],
  ]);
});

test('two rolls never share a host', async () => {
  stage = await setStage(berth.api, alike(3, { VCPU: 8 }));
  const [first, second] = [await roll({ select: '@name in (n1,n2)' }), await roll({ select: '@name in (n2,n3)' })];
  await stage.start(first);
  expect((await post(`plans/${second.id}/start`)).detail).toContain(`Plan ${first.id} is rolling n2 too`);
  await run(first);
  expect((await stage.start(second)).state).toBe('running');
});

test('an executor that names no kinds gets no maintenance', async () => {
  stage = await setStage(berth.api, alike(1, { VCPU: 8 }));
  await stage.start(await roll());
  expect((await stage.lease()).step).toBeNull();
});

test('any plan can be paused, and a failed move of it retried', async () => {
  await oneOnEach(2);
  const plan = await stage.start(await stage.plan({ goal: 'drain', select: '@name=n1' }));
  expect([(await must(post(`plans/${plan.id}/pause`))).state, await run(plan)]).toEqual(['paused', []]);
  await must(post(`plans/${plan.id}/resume`));
  await run(plan, 'move vm1>n2');
  expect([(await now(plan)).state, (await post(`plans/${plan.id}/pause`)).code]).toEqual([
    'incomplete',
    'berth.plan_ended',
  ]);
  await must(post(`steps/${plan.steps[0].id}/retry`));
  expect([await run(plan), (await now(plan)).state]).toEqual([['move vm1>n2'], 'done']);
});

test.each([
  { by: 'rack' },
  { by: 'label:rak' },
  { batch: 0 },
  { drain: false, stop_blocked: true },
  { max_moves: 1 },
  { select: randomUUID() },
])('a roll with a mistake is refused: %#', async (options) => {
  stage = await setStage(berth.api, threeRooms());
  expect((await berth.api.post('/berth/v1/plans', { goal: 'roll', ...options })).status).toBe(400);
});
