// Situations that go wrong in schedulers that decide one consumer, or one class, at a time.
import { useBerth } from '../../support/berth.ts';
import { must } from '../../support/ledger.ts';
import { alike, setStage, stageWithTemplates } from '../../support/stage.ts';

const berth = useBerth();
const rebalance = { goal: 'rebalance' };
const drain = (name, options) => ({ goal: 'drain', select: `@name=${name}`, ...options });
const grow = { allow_new_hosts: true };
const sizes = (VCPU, MEMORY_MB, DISK_GB) => ({ VCPU, MEMORY_MB, ...(DISK_GB && { DISK_GB }) });
const asking = (resources) => ({ request: { resources } });
const replica = (VCPU = 1) => ({ VCPU, labels: { app: 'db' } });
const spreadOut = (fields) => ({
  rules: [{ name: 'split', kind: 'apart', select: 'app=db', strict: false, ...fields }],
});
const several = (count, prefix, consumer) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}${index + 1}`, consumer]));

/** How many there are of each, the most first. */
function countsOf(names) {
  return [...new Set(names)].map((name) => names.filter((each) => each === name).length).toSorted((a, b) => b - a);
}
const countsByHost = async (stage) => countsOf(Object.values(await stage.whereabouts()));

/** `residents` maps hosts to their consumers. */
async function stageOf(hosts, residents, policy = {}) {
  const stage = await setStage(berth.api, hosts);
  for (const [host, consumers] of Object.entries(residents)) await stage.placeOn(host, consumers);
  await must(stage.setPolicy(policy));
  return stage;
}

describe('load is about the class that runs out first', () => {
  test('a rebalance relieves memory, though the mean of the classes is even', async () => {
    const stage = await stageOf(alike(2, sizes(128, 128, 2000)), {
      n1: several(8, 'a', asking(sizes(2, 15, 20))),
      n2: several(8, 'b', asking(sizes(4, 7, 40))),
    });
    const plan = await stage.carryOut(await stage.plan(rebalance));
    expect([plan.steps.length, plan.peaks.MEMORY_MB]).toEqual([2, { before: 0.9375, after: 0.7031 }]);
    expect((await stage.plan(rebalance)).steps).toEqual([]);
  });

  test('a rebalance never raises the peak', async () => {
    const stage = await stageOf(alike(2, sizes(40, 100, 1000)), {
      n1: several(4, 'a', asking(sizes(5, 17, 170))),
      n2: several(3, 'b', asking(sizes(10, 4, 20))),
    });
    const { peaks } = await stage.plan(rebalance);
    expect(Math.max(...Object.values(peaks).map(({ after }) => after))).toBeLessThanOrEqual(0.75);
  });

  test('a placement avoids the host whose memory is nearly gone', async () => {
    const stage = await stageOf(alike(2, sizes(100, 100, 100)), {
      n1: { a: asking(sizes(5, 85, 5)) },
      n2: { b: asking(sizes(45, 45, 45)) },
    });
    expect(await stage.placed({ c: asking(sizes(5, 5, 5)) })).toEqual(['n2']);
  });

  test('of two that help as much, the smaller moves', async () => {
    const stage = await stageOf(alike(2, sizes(16, 100)), {
      n1: { large: asking(sizes(8, 40)), small: asking(sizes(8, 4)) },
    });
    expect(stage.describe(await stage.plan(rebalance))).toEqual(['small n1>n2']);
  });
});

describe('a relaxed apart rule still spreads evenly', () => {
  const zone = (name, VCPU) => ({ inventories: { VCPU }, labels: { zone: name } });
  const zones = { a1: zone('a', 64), a2: zone('a', 64), a3: zone('a', 64), b1: zone('b', 8), c1: zone('c', 8) };
  const byZone = (hosts) => countsOf(hosts.map(([letter]) => letter));

  test('in a placement', async () => {
    const stage = await setStage(berth.api, zones, spreadOut({ across: 'zone' }));
    expect(byZone(await stage.placed(several(9, 'r', replica())))).toEqual([3, 3, 3]);
  });

  test('in a rebalance', async () => {
    const residents = { a1: several(7, 'r', replica()), b1: { b: replica() }, c1: { c: replica() } };
    const stage = await stageOf(zones, residents, spreadOut({ across: 'zone' }));
    await stage.carryOut(await stage.plan(rebalance));
    expect(byZone(Object.values(await stage.whereabouts()))).toEqual([3, 3, 3]);
  });

  test('in a drain under pack', async () => {
    const stage = await setStage(berth.api, alike(4, { VCPU: 16 }), { strategy: 'pack', ...spreadOut() });
    await stage.placed(several(12, 'r', replica()));
    await stage.carryOut(await stage.plan(drain('n1')));
    expect(await countsByHost(stage)).toEqual([4, 4, 4]);
  });

  test('when a larger consumer would take the only room that keeps it', async () => {
    const residents = {
      n1: { a: { VCPU: 6 } },
      n2: { first: replica(7) },
      n3: { large: { VCPU: 8 }, second: replica(4) },
    };
    const stage = await stageOf(alike(3, { VCPU: 16 }), residents, spreadOut());
    expect(stage.describe(await stage.plan(drain('n3'))).toSorted()).toEqual(['large n3>n2', 'second n3>n1']);
  });
});

describe('making room', () => {
  const residents = {
    n1: { six: { VCPU: 6 }, four: { VCPU: 4 } },
    n2: { ten: { VCPU: 10 } },
    n3: { eight: { VCPU: 8 } },
  };

  test.each([
    ['drain', 'active'],
    ['recover', 'down'],
  ])('a %s first moves the smallest that is enough, as a rebalance', async (goal, state) => {
    const stage = await stageOf(alike(3, { VCPU: 16 }), residents);
    await stage.mark(state, 'n3');
    const request = { goal, select: '@name=n3' };
    expect(await stage.plan({ ...request, make_room: false })).toMatchObject({
      steps: [],
      blockers: [{ cause: 'no_fit' }],
    });
    const plan = await stage.start(await stage.plan(request));
    expect(stage.describe(plan)).toEqual(['four n1>n2', 'eight n3>n1']);
    expect(plan.steps).toMatchObject([
      { goal: 'rebalance', wave: 0, state: 'pending' },
      { goal, wave: 1, state: 'waiting' },
    ]);
    expect((await stage.carryOut(plan)).state).toBe('done');
  });

  test('resilience counts on it too', async () => {
    const stage = await stageOf(alike(3, { VCPU: 16 }), residents);
    const { domains } = await stage.own('resilience');
    expect(domains.find(({ name }) => name === 'n3').stranded_count).toBe(0);
  });

  test('if the move that makes room fails, so does the one that waits for it', async () => {
    const stage = await stageOf(alike(3, { VCPU: 16 }), residents);
    const plan = await stage.start(await stage.plan(drain('n3')));
    await must(stage.report(await stage.lease(), 'failed'));
    const { state, steps } = await stage.carryOut(plan);
    expect([state, steps.map((step) => step.state)]).toEqual(['incomplete', ['failed', 'failed']]);
    expect(await stage.whereabouts()).toEqual({ six: 'n1', four: 'n1', ten: 'n2', eight: 'n3' });
  });

  test('many small ones leave for a large one, but never one that may not move', async () => {
    const pinned = { labels: { 'berth/move': 'never' } };
    const stage = await stageOf(alike(4, { VCPU: 16 }), {
      n1: several(10, 'a', {}),
      n2: several(9, 'b', pinned),
      n3: several(11, 'c', {}),
      n4: { large: { VCPU: 15 } },
    });
    const plan = await stage.carryOut(await stage.plan(drain('n4')));
    expect([plan.state, plan.steps.length, (await stage.whereabouts()).large]).toEqual(['done', 10, 'n1']);
  });

  test('room is made in one cell, though the host as a whole has enough', async () => {
    const cell = (parent) => ({ parent, inventories: { VCPU: 8 } });
    const hosts = {
      n1: {},
      'n1-0': cell('n1'),
      'n1-1': cell('n1'),
      n2: { inventories: { VCPU: 5 } },
      n3: { inventories: { VCPU: 8 } },
    };
    const stage = await stageOf(hosts, { n1: { a: { VCPU: 5 }, b: { VCPU: 4 } }, n3: { c: { VCPU: 6 } } });
    const plan = await stage.carryOut(await stage.plan(drain('n3')));
    expect([plan.state, plan.steps.length]).toEqual(['done', 2]);
  });

  test('a group that must share a rack leaves it as a whole', async () => {
    const rack = (name) => ({ inventories: { VCPU: 8 }, labels: { rack: name } });
    const rules = [{ name: 'near', kind: 'together', select: 'app=db', across: 'rack' }];
    const hosts = { a1: rack('a'), a2: rack('a'), b1: rack('b'), b2: rack('b') };
    const stage = await stageOf(hosts, { a1: { x: replica(6) }, a2: { y: replica(6) } }, { rules });
    expect(stage.describe(await stage.carryOut(await stage.plan(drain('a1'))))).toEqual(['x a1>b1 + y a2>b2']);
  });

  test('a rebalance makes room for one that breaks a rule', async () => {
    const stage = await stageOf(
      alike(3, { VCPU: 8 }),
      { n1: { first: replica(4), second: replica(4) }, n2: { a: { VCPU: 3 }, b: { VCPU: 3 } }, n3: { c: { VCPU: 5 } } },
      spreadOut({ strict: true }),
    );
    const plan = await stage.carryOut(await stage.plan({ ...rebalance, rules_only: true }));
    expect([plan.state, plan.steps.length]).toEqual(['done', 2]);
  });
});

describe('scarce classes stay usable', () => {
  const hosts = { gpu: { inventories: { VCPU: 32, PGPU: 4 } }, ...alike(2, { VCPU: 32 }) };

  test.each(['spread', 'pack'])('under %s, plain jobs leave the GPUs their VCPU', async (strategy) => {
    const stage = await setStage(berth.api, hosts, { strategy });
    for (const [name, job] of Object.entries(several(8, 'plain', { VCPU: 8 }))) await stage.placed({ [name]: job });
    expect((await stage.plan(rebalance)).steps).toEqual([]);
    const { placements } = await must(stage.place({ ninth: { VCPU: 8 } }, { dry_run: true }));
    expect(placements[0].explanation.strands).toEqual(['PGPU']);
    expect(await stage.placed(several(4, 'train', asking({ VCPU: 8, PGPU: 1 })))).toEqual(Array(4).fill('gpu'));
  });

  test('one plain host among many with GPUs is filled first', async () => {
    const stage = await setStage(berth.api, {
      ...alike(4, { VCPU: 32, PGPU: 4 }),
      plain: { inventories: { VCPU: 32 } },
    });
    expect(await stage.placed(several(4, 'job', { VCPU: 8 }))).toEqual(Array(4).fill('plain'));
  });

  test.each(['spread', 'pack'])('under %s, a rebalance takes plain jobs off the GPU host', async (strategy) => {
    const stage = await stageOf(
      hosts,
      { gpu: several(4, 'job', { VCPU: 8 }), n1: { a: { VCPU: 8 } }, n2: { b: { VCPU: 8 } } },
      { strategy },
    );
    await stage.carryOut(await stage.plan(rebalance));
    expect([Object.values(await stage.whereabouts()).includes('gpu'), (await stage.plan(rebalance)).steps]).toEqual([
      false,
      [],
    ]);
  });

  test('a weight of 0 makes a class count for nothing', async () => {
    const stage = await setStage(berth.api, hosts, { weights: { PGPU: 0 } });
    expect(countsOf(await stage.placed(several(3, 'plain', { VCPU: 8 })))).toEqual([1, 1, 1]);
  });
});

describe('new hosts are chosen for the whole request', () => {
  const template = (VCPU, MEMORY_MB, cost) => ({ inventories: { VCPU, MEMORY_MB }, cost, max_hosts: 20 });
  const sized = { small: template(4, 8, 1), large: template(24, 48, 4) };
  const job = asking(sizes(3, 6));
  const started = async (stage) => (await stage.own('hosts')).hosts.map((host) => host.template).toSorted();

  test.each([
    [sized, several(8, 'job', job), ['large']],
    [sized, several(3, 'job', job), ['small', 'small', 'small']],
    [sized, several(9, 'job', job), ['large', 'small']],
    [{ five: template(15, 30, 4), six: template(18, 36, 5) }, several(16, 'job', job), ['five', 'five', 'six']],
    [
      { cpu: template(16, 16, 2), memory: template(4, 64, 2) },
      { ...several(4, 'c', asking(sizes(4, 4))), ...several(4, 'm', asking(sizes(1, 16))) },
      ['cpu', 'memory'],
    ],
  ])('case %#', async (templates, consumers, expected) => {
    const stage = await stageWithTemplates(berth.api, templates);
    await stage.placed(consumers, grow);
    expect(await started(stage)).toEqual(expected);
  });

  test('the room that there is goes to the one whose host would cost the most', async () => {
    const stage = await stageWithTemplates(
      berth.api,
      { lean: template(8, 8, 1), rich: template(8, 64, 10) },
      alike(1, sizes(8, 64)),
    );
    await stage.placed({ a: asking(sizes(8, 8)), b: asking(sizes(2, 32)) }, grow);
    expect(await started(stage)).toEqual(['lean', null]);
  });

  test('under a script too', async () => {
    const script = 'function instance_placement(request, hosts) { if (hosts[0].server_name === "n1") fail("No."); }';
    const stage = await stageWithTemplates(berth.api, sized, alike(1, sizes(64, 64)), { script });
    await stage.placed(several(8, 'job', job), grow);
    expect(await started(stage)).toEqual(['large', null]);
  });

  test('a script that refuses every active host is offered new ones', async () => {
    const script = `function instance_placement(request, hosts) {
      const host = hosts.find(({ server_name }) => server_name.startsWith('large'));
      host ? set_target(host.server_name) : fail('None is large.');
    }`;
    const stage = await stageWithTemplates(berth.api, sized, alike(1, sizes(64, 64)), { script });
    expect((await stage.place({ a: job })).code).toBe('berth.script_refused');
    const hosts = await stage.placed({ a: job, b: job }, grow);
    expect(hosts).toEqual([expect.stringMatching(/^large/), hosts[0]]);
  });

  test('under pack, a rebalance frees hosts for a scale-in', async () => {
    const stage = await stageWithTemplates(berth.api, { node: template(16, 16, 1) });
    const hosts = await stage.placed(several(3, 'filler', { VCPU: 16 }), grow);
    for (let taken; (taken = await stage.lease()).step;) await must(stage.report(taken));
    for (const name of Object.keys(several(3, 'filler')))
      await must(berth.api.delete(`/allocations/${stage.uuid(name)}`));
    for (const [index, count] of [1, 3, 1].entries())
      await stage.placeOn(hosts[index], several(count, `on${index}-`, { VCPU: 2 }));
    await must(stage.setPolicy({ strategy: 'pack' }));
    expect((await stage.carryOut(await stage.plan(rebalance))).steps).toHaveLength(2);
    await stage.carryOut(await stage.plan({ goal: 'scale-in', empty_for_seconds: 0 }));
    expect((await stage.own('hosts')).hosts.map(({ name }) => name)).toEqual([hosts[1]]);
  });
});

describe('under pack', () => {
  const small = { inventories: { VCPU: 8 } };
  const pair = (name) => several(2, name, { VCPU: 3 });

  test.each([[{ big: { lone: { VCPU: 2 } } }], [{}]])(
    'small hosts are emptied into a large one: %j',
    async (residents) => {
      const hosts = { big: { inventories: { VCPU: 64 } }, s1: small, s2: small, s3: small };
      const stage = await stageOf(
        hosts,
        { ...residents, s1: pair('a'), s2: pair('b'), s3: pair('c') },
        { strategy: 'pack' },
      );
      expect((await stage.carryOut(await stage.plan(rebalance))).steps).toHaveLength(6);
      expect([await countsByHost(stage), (await stage.plan(rebalance)).steps]).toEqual([[expect.any(Number)], []]);
    },
  );

  test('a group that should stay together goes where all of it fits', async () => {
    const rules = [{ name: 'near', kind: 'together', select: 'app=db', strict: false }];
    const stage = await stageOf(
      alike(3, { VCPU: 16 }),
      { n1: { a: { VCPU: 10 } }, n2: { b: { VCPU: 6 } } },
      { strategy: 'pack', rules },
    );
    expect(await stage.placed(several(4, 'r', replica(4)))).toEqual(Array(4).fill('n3'));
  });
});

test("spread uses a host's cells evenly", async () => {
  const cell = { parent: 'n1', inventories: { VCPU: 8 } };
  const stage = await setStage(berth.api, { n1: {}, a: cell, b: cell });
  const { placements } = await must(stage.place(several(4, 'vm', { VCPU: 2 })));
  expect(countsOf(placements.flatMap(({ allocations }) => Object.keys(allocations)))).toEqual([2, 2]);
});
