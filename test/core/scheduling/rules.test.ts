import { useBerth } from '../../support/berth.ts';
import { claim, must } from '../../support/ledger.ts';
import { alike, setStage, threeRooms } from '../../support/stage.ts';

const berth = useBerth();

const home = { name: 'home', kind: 'locate', select: 'app=db', tiers: ['room=a', 'room=b', 'room=c'] };
const split = { name: 'split', kind: 'apart', select: 'app=db' };
const near = { name: 'near', kind: 'together', select: 'pair', per: 'pair' };
const firstTwo = { name: 'first-two', kind: 'locate', select: 'app=db', tiers: ['@name in (n1,n2)'] };
const db = (VCPU = 1, labels = {}) => ({ VCPU, labels: { app: 'db', ...labels } });
const pair = (value, VCPU = 1) => ({ VCPU, labels: { pair: value } });

// `earlier` are placed while every host is active. Then `down` go down, and `wanted` are placed one by one.
// An outcome is a host's name, or the words that the refusal must hold.
const SCENARIOS = [
  {
    title: 'two apart databases take the first room',
    rules: [home, split],
    wanted: [db(), db()],
    outcomes: ['n1', 'n2'],
  },
  {
    title: 'with room a down, the second',
    rules: [home, split],
    down: ['n1', 'n2'],
    wanted: [db(), db()],
    outcomes: ['n3', 'n4'],
  },
  {
    title: 'with b down too, the third',
    rules: [home, split],
    down: ['n1', 'n2', 'n3', 'n4'],
    wanted: [db(), db()],
    outcomes: ['n5', 'n6'],
  },
  { title: 'a full room overflows', rules: [home], wanted: [db(8), db(8), db(8)], outcomes: ['n1', 'n2', 'n3'] },
  {
    title: 'without overflow, a room that is merely full refuses',
    rules: [{ ...home, overflow: false }],
    wanted: [db(8), db(8), db(8)],
    outcomes: [
      'n1',
      'n2',
      ['4 are in a tier that rule home keeps shut while room=a has an active host', '2 have too little VCPU'],
    ],
  },
  {
    title: 'without overflow, a room that is down gives way',
    rules: [{ ...home, overflow: false }],
    down: ['n1', 'n2'],
    wanted: [db(8)],
    outcomes: ['n3'],
  },
  {
    title: 'a preference yields to apart',
    rules: [{ ...firstTwo, strict: false }, split],
    earlier: [db()],
    down: ['n2'],
    wanted: [db()],
    outcomes: ['n3'],
  },
  {
    title: 'made strict, it is refused in the name of both rules',
    rules: [firstTwo, split],
    earlier: [db()],
    down: ['n2'],
    wanted: [db()],
    outcomes: [['1 is down, 4 are outside the tiers of rule first-two, 1 has another member of rule split']],
  },
  {
    title: 'per makes a group for each value, and none for those without the label',
    rules: [firstTwo, { ...split, per: 'cluster' }],
    wanted: [
      db(1, { cluster: 'x' }),
      db(1, { cluster: 'y' }),
      db(1, { cluster: 'x' }),
      db(1, { cluster: 'y' }),
      db(),
      db(1, { cluster: 'x' }),
    ],
    outcomes: ['n1', 'n2', 'n2', 'n1', 'n1', ['rule split']],
  },
  {
    title: 'across counts a room as one',
    rules: [{ ...split, across: 'room' }],
    wanted: [db(), db(), db(), db()],
    outcomes: ['n1', 'n3', 'n5', ['6 are in the same room as another member of rule split']],
  },
  {
    title: 'a host without the label is its own domain',
    rules: [{ ...split, across: 'rack' }],
    wanted: [db(), db()],
    outcomes: ['n1', 'n2'],
  },
  {
    title: 'a rule that is not strict is relaxed last',
    rules: [{ ...split, across: 'room', strict: false }],
    wanted: [db(), db(), db(), db()],
    outcomes: ['n1', 'n3', 'n5', 'n2'],
  },
  {
    title: 'a tier counts before a relaxed rule',
    rules: [home, { ...split, across: 'room', strict: false }],
    wanted: [db(), db()],
    outcomes: ['n1', 'n2'],
  },
  {
    title: 'together follows the first member until its host is full',
    rules: [near],
    wanted: [pair('x', 4), pair('y'), pair('x', 4), pair('x')],
    outcomes: ['n1', 'n2', 'n1', ['5 are not with the other members of rule near', '1 has too little VCPU']],
  },
  {
    title: 'together in a room and apart within it',
    rules: [
      { ...near, across: 'room' },
      { ...split, select: 'pair' },
    ],
    wanted: [pair('x'), pair('x'), pair('x')],
    outcomes: ['n1', 'n2', ['rule near', 'rule split']],
  },
  {
    title: 'pack fills a host before the next',
    strategy: 'pack',
    wanted: [db(3), db(3), db(3), db(2)],
    outcomes: ['n1', 'n1', 'n2', 'n1'],
  },
];

test.each(SCENARIOS)('$title', async ({ rules, strategy, earlier = [], down = [], wanted, outcomes }) => {
  const stage = await setStage(berth.api, threeRooms(), { rules, strategy });
  for (const [index, consumer] of earlier.entries()) await stage.placed({ [`old${index}`]: consumer });
  await stage.mark('down', ...down);
  const seen = [];
  for (const [index, consumer] of wanted.entries()) {
    const { code, detail, body } = await stage.place({ [`vm${index}`]: consumer });
    seen.push(
      code === 'berth.no_fit'
        ? [outcomes[index]].flat().filter((words) => detail.includes(words))
        : body.placements[0].host.name,
    );
  }
  expect(seen).toEqual(outcomes);
});

test('weights say which class matters', async () => {
  const hosts = {
    cpus: { inventories: { VCPU: 64, MEMORY_MB: 1024 } },
    memory: { inventories: { VCPU: 4, MEMORY_MB: 8192 } },
  };
  const stage = await setStage(berth.api, hosts, { weights: { VCPU: 0 } });
  const vm = { request: { resources: { VCPU: 2, MEMORY_MB: 256 } } };
  expect(await stage.placed({ vm }, { dry_run: true })).toEqual(['memory']);
  await must(stage.setPolicy({ weights: { MEMORY_MB: 0 } }));
  expect(await stage.placed({ vm }, { dry_run: true })).toEqual(['cpus']);
});

test('a consumer joins and leaves its rules by its labels, however it was claimed', async () => {
  const stage = await setStage(berth.api, alike(1, { VCPU: 8 }));
  await must(claim(berth.api, stage.uuid('direct'), { [stage.uuids.n1]: { VCPU: 1 } }));
  const relabel = (app) => must(berth.api.patch(`/berth/v1/consumers/${stage.uuid('direct')}`, { labels: { app } }));
  const status = async () => (await stage.place({ vm: db() }, { dry_run: true })).status;
  await relabel('db');
  await must(stage.setPolicy({ rules: [split] }));
  expect(await status()).toBe(409);
  await relabel(null);
  expect(await status()).toBe(200);
  await must(stage.setPolicy({ rules: [{ ...split, select: '!app-less', per: '@project' }] }));
  expect(await status()).toBe(409);
  await must(berth.api.delete(`/allocations/${stage.uuid('direct')}`));
  expect(await status()).toBe(200);
});
