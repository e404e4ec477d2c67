import { useBerth } from '../../support/berth.ts';
import { must, tally, times } from '../../support/ledger.ts';
import { alike, setStage, threeRooms } from '../../support/stage.ts';

const berth = useBerth();
const rule = (name, kind, select, more) => ({ name, kind, select, ...more });

test('a write needs the current generation, and gives the next', async () => {
  const empty = { strategy: 'spread', weights: {}, rules: [], script: null };
  expect(await must(berth.api.get('/berth/v1/policy'))).toEqual({ generation: 0, ...empty });
  expect(await must(berth.api.put('/berth/v1/policy', { generation: 0, strategy: 'pack' }))).toEqual({
    ...empty,
    generation: 1,
    strategy: 'pack',
  });
  expect(await berth.api.put('/berth/v1/policy', { generation: 0 })).toMatchObject({
    status: 409,
    code: 'berth.policy_generation_conflict',
  });
  expect(await berth.api.put('/berth/v1/policy', {})).toMatchObject({
    status: 400,
    detail: expect.stringContaining('generation'),
  });
  expect((await must(berth.api.get('/berth/v1/policy'))).strategy).toBe('pack');
});

test.each([
  [[rule('a', 'locate', 'x')], ['rules', 0, 'tiers'], 'needs tiers'],
  [[rule('a', 'apart', 'x', { overflow: false })], ['rules', 0, 'overflow'], 'takes no overflow'],
  [[rule('a', 'apart', 'x'), rule('a', 'apart', 'y')], ['rules', 1, 'name'], 'two rules are named a'],
  [[rule('a', 'apart', 'x in (')], ['rules', 0, 'select'], 'ends too soon'],
  [[rule('a', 'apart', '@host=n1')], ['rules', 0, 'select'], 'what it decides'],
  [[rule('a', 'locate', 'x', { tiers: ['room=a', '@project=p'] })], ['rules', 0, 'tiers', 1], '@project'],
  [[rule('a', 'apart', 'x', { across: 'room=a' })], ['rules', 0, 'across'], "a host's label"],
])('the rules %j are refused at their field', async (rules, field, words) => {
  const { body } = await berth.api.put('/berth/v1/policy?dry_run=true', { rules });
  expect(body.errors[0]).toMatchObject({ status: 400, field, detail: expect.stringContaining(words) });
});

const tiers = (...list) => ({ tiers: list });
test.each([
  [true, rule('a', 'apart', 'app=db'), rule('b', 'together', 'app = db')],
  [true, rule('a', 'apart', 'app'), rule('b', 'together', 'app=db,gold', { per: 'pair' })],
  [true, rule('a', 'together', 'app=db'), rule('b', 'apart', 'app=db', { across: 'room', per: 'cluster' })],
  [
    true,
    rule('a', 'locate', 'app=db', tiers('room=a')),
    rule('b', 'locate', 'app in (db,web)', tiers('room=b', 'room!=a')),
  ],
  [false, rule('a', 'apart', 'app=db'), rule('b', 'together', 'app=db', { strict: false })],
  [false, rule('a', 'apart', 'app=db'), rule('b', 'together', 'app=db', { across: 'room' })],
  [false, rule('a', 'apart', 'app=db', { per: 'role' }), rule('b', 'together', 'app=db', { per: 'pair' })],
  [false, rule('a', 'apart', 'app=db', { per: 'cluster' }), rule('b', 'together', 'pair', { per: 'pair' })],
  [false, rule('a', 'locate', 'app=db', tiers('room=a')), rule('b', 'locate', 'app=db', tiers('room=b', 'rack=1'))],
  [false, rule('a', 'locate', 'app=db', tiers('@trait=A')), rule('b', 'locate', 'app=db', tiers('@trait=B'))],
  [false, rule('a', 'locate', 'app=db', tiers('room=a*')), rule('b', 'locate', 'app=db', tiers('room=*b'))],
])('contradiction is %s of %j and %j', async (contradicts, ...rules) => {
  const { code, detail } = await berth.api.put('/berth/v1/policy?dry_run=true', { rules });
  expect([code, detail?.includes('the rules a and b contradict')]).toEqual(
    contradicts ? ['berth.rules_contradict', true] : [undefined, undefined],
  );
});

test('a dry run lists who would be in breach, and the audit reports the strict rules once they are in force', async () => {
  const stage = await setStage(berth.api, threeRooms());
  await stage.placeOn('n1', {
    db1: { labels: { app: 'db' } },
    db2: { labels: { app: 'db' } },
    x1: { labels: { pair: 'x' } },
    x2: { labels: { pair: 'x' } },
  });
  await stage.placeOn('n3', { x3: { labels: { pair: 'x' }, project_id: 'other' } });
  const rules = [
    rule('wish', 'locate', 'pair', { ...tiers('room=a'), strict: false }),
    rule('split', 'apart', 'app=db'),
    rule('near', 'together', 'pair', { per: 'pair', across: 'room' }),
  ];
  const summarise = (list) => list.map((each) => `${each.rule} ${stage.nameOf(each.consumer)}`).toSorted();
  const { breaches, generation } = await must(berth.api.put('/berth/v1/policy?dry_run=true', { rules }));
  expect(summarise(breaches)).toEqual(['near x3', 'split db1', 'split db2', 'wish x3']);
  expect(await stage.own('policy')).toMatchObject({ generation, rules: [] });

  await must(stage.setPolicy({ rules }));
  const findings = async (scope) => (await must(berth.api.post('/berth/v1/audits', scope))).findings;
  expect(summarise(await findings({}))).toEqual(['near x3', 'split db1', 'split db2']);
  expect(await findings({ project_id: 'other' })).toMatchObject([
    {
      kind: 'rule_breach',
      action: 'none',
      provider_name: 'n3',
      detail: 'It breaks the together rule near: it is on room=b, and its group on room=a.',
    },
  ]);
});

test('a breach calls consumers by their names', async () => {
  const stage = await setStage(berth.api, threeRooms());
  await stage.placeOn('n1', { a: { labels: { app: 'db', name: 'first' } }, b: { labels: { app: 'db' } } });
  const rules = [rule('split', 'apart', 'app=db')];
  const { breaches } = await must(berth.api.put('/berth/v1/policy?dry_run=true', { rules }));
  const [named, unnamed] = ['a', 'b'].map((key) => breaches.find(({ consumer }) => stage.nameOf(consumer) === key));
  expect([named.consumer_name, unnamed.consumer_name]).toEqual(['first', unnamed.consumer]);
  expect(unnamed.detail).toBe('It breaks the apart rule split: it shares n1 with first.');
});

test('a dry run points out labels and tiers that no host has', async () => {
  await setStage(berth.api, threeRooms());
  const rules = [rule('a', 'apart', 'x', { across: 'rooom' }), rule('b', 'locate', 'x', tiers('room=a', 'n1'))];
  expect((await must(berth.api.put('/berth/v1/policy?dry_run=true', { rules }))).notes).toEqual([
    "Rule a: no host has the label 'rooom', so each host counts by itself.",
    "Rule b: the tier 'n1' picks no host.",
  ]);
});

describe('the script', () => {
  const script = (body) => `function instance_placement(request, candidate_members) {\n${body}\n}`;
  const said = ({ log }) => log.map(({ message }) => JSON.parse(message));

  test('sees the hosts that pass the strict rules, ranked, and the earlier choices of the request', async () => {
    const source = script(`
      log_info(JSON.stringify([request, candidate_members, get_instances({project: request.project}), get_project(request.project),
        get_cluster_member_resources('n2')]));
      set_target(candidate_members.at(-1).server_name);`);
    const stage = await setStage(berth.api, alike(2, { VCPU: 8 }), {
      script: source,
      rules: [rule('split', 'apart', 'app')],
    });
    await must(berth.api.patch('/berth/v1/projects/seen', { labels: { tier: 'gold' } }));
    const vm = { VCPU: 2, labels: { app: 'db' }, project_id: 'seen' };
    const answer = await must(stage.place({ a: vm, b: vm }));
    expect(answer.placements.map(({ host, explanation }) => [host.name, explanation.chosen_by])).toEqual([
      ['n2', 'script'],
      ['n1', 'script'],
    ]);
    expect(said(answer)[1]).toEqual([
      { name: stage.uuids.b, project: 'seen', labels: vm.labels, resources: { VCPU: 2 }, reason: 'new' },
      [{ server_name: 'n1', labels: {}, free: { VCPU: 8 } }],
      [{ name: stage.uuids.a, location: 'n2', labels: vm.labels, resources: { VCPU: 2 } }],
      { name: 'seen', labels: { tier: 'gold' } },
      { VCPU: { capacity: 8, used: 2, free: 6 } },
    ]);
  });

  test('that sets no target leaves the choice to the search, and runs once for each consumer', async () => {
    const stage = await setStage(berth.api, alike(2, { VCPU: 4 }), { script: script('log_info(1)') });
    const answer = await must(stage.place({ a: { VCPU: 2 }, b: { VCPU: 2 }, c: { VCPU: 4 } }));
    expect([answer.placements.map(({ host }) => host.name), said(answer)]).toEqual([
      ['n2', 'n2', 'n1'],
      [1, 1, 1],
    ]);
  });

  test.each([
    ['log_warn("why"); fail("no owner")', /^no owner$/],
    ['log_warn("why"); set_target("n2")', /n2/],
    ['log_warn("why"); null.x', /line 2/],
    ['log_warn("why"); for (;;);', /line 2/],
  ])('%s refuses the whole request, and can be replaced', async (body, words) => {
    const stage = await setStage(berth.api, alike(2, { VCPU: 4 }), {
      script: script(`if (request.labels.bad) { ${body} }`),
    });
    await stage.mark('cordoned', 'n2');
    const [refused, innocent] = await Promise.all([
      stage.place({ a: {}, b: { labels: { bad: 'yes' } } }),
      stage.place({ c: {} }),
    ]);
    expect(refused.body.errors[0]).toMatchObject({
      status: 409,
      code: 'berth.script_refused',
      detail: expect.stringMatching(words),
      log: [{ consumer: stage.uuids.b, level: 'warn', message: 'why' }],
    });
    expect([innocent.status, await stage.whereabouts()]).toEqual([200, { c: 'n1' }]);
    expect((await stage.setPolicy({})).status).toBe(200);
  });

  test('that reads does not stall while labels change and many projects place', async () => {
    const stage = await setStage(berth.api, alike(2, { VCPU: 64 }), {
      script: script('get_instances({project: request.project})'),
    });
    const answers = await times(36, (index) =>
      index % 3 === 0
        ? berth.api.patch('/berth/v1/hosts/n1', { labels: { turn: String(index) } })
        : stage.place({ [`vm${index}`]: { project_id: `p${index}` } }),
    );
    expect(tally(answers)).toEqual({ 200: 36 });
  });

  test('is checked when it is set, and a draft is tried without being set', async () => {
    const stage = await setStage(berth.api, alike(2, { VCPU: 4 }));
    expect(await stage.setPolicy({ script: '\nfunction (' })).toMatchObject({
      code: 'berth.bad_script',
      detail: expect.stringContaining('line 2'),
    });
    await stage.placed({ old: { labels: { app: 'db' } } });
    const policy = {
      strategy: 'pack',
      rules: [rule('split', 'apart', 'app')],
      script: script('log_info(candidate_members.length)'),
    };
    const answer = await must(stage.place({ vm: { labels: { app: 'db' } } }, { dry_run: true, policy }));
    expect([answer.placements[0].host.name, said(answer)]).toEqual(['n2', [1]]);
    expect((await stage.place({ vm: {} }, { policy })).status).toBe(400);
    expect([await stage.whereabouts(), (await stage.own('policy')).script]).toEqual([{ old: 'n1' }, null]);
  });
});
