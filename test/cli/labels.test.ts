import { describeEvent } from '../../src/frontend/describe-event.ts';
import { jsonOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { addConsumer, addProvider } from '../support/ledger.ts';

const berth = useBerth();
const run = (line) => berth.cli(line.split(' '));
const out = async (line) => (await run(line)).stdout;
const states = async () => (await jsonOf(berth, ['hosts'])).hosts.map(({ state }) => state).join(' ');
let consumer;

beforeAll(async () => {
  const first = await addProvider(berth.api, { name: 'n1', inventories: { VCPU: 4 } });
  for (const name of ['n2', 'n3']) await addProvider(berth.api, { name, inventories: { VCPU: 4 } });
  await addProvider(berth.api, { name: 'card', parent: first });
  consumer = await addConsumer(berth.api, { [first]: { VCPU: 1 } });
});

test('hosts are labelled, and then shown, picked and summed by label', async () => {
  expect(await out('label hosts --select @name!=n3 room=a --dry-run')).toBe(
    'HOST  LABELS\nn1    room=a\nn2    room=a\n\nWould change 2 of 2 matching hosts.\n',
  );
  expect(await out('hosts --select room')).toBe('No hosts match.\n');
  await run('label hosts --select @name!=n3 room=a note=x=y-');
  expect(await out('label hosts --select @name=n2 note-')).toContain('Changed 1 of 1 matching host.');
  expect(await out('hosts --select note')).toMatch(/\nn1 +active +1\/4 +- +note=x=y-, room=a\n$/);
  expect(await out('hosts --csv')).toMatch(
    /free,state,labels,available,out_of_service\n.*,active,"note=x=y-, room=a",3,0\n/,
  );
  expect(await out('host show n2')).toMatch(/^n2 .* active\nLabels: room=a\n/);
  expect(await out('usage --by label:room --csv')).toBe(
    'label:room,class,used,capacity,free,available,out_of_service\n(no room),VCPU,0,4,4,4,0\na,VCPU,1,8,7,7,0\n',
  );
  expect(await out('history n2 --limit 1')).toMatch(/host.labels +n2 +-note=x=y-\n/);
});

test("a consumer's labels stay text", async () => {
  await run('label consumers --select @host=n1 app=\u001b[2J');
  expect(await out('consumers --select app')).toContain('VCPU 1  app=\\u001b[2J\n');
  expect(await out('consumers --select !app')).toBe('No consumers match.\n');
  expect(await out(`history ${consumer}`)).toContain('VCPU 1 on n1; +app=\\u001b[2J\n');
});

test("a project's labels are changed and shown", async () => {
  expect(await out('label project web')).toBe('Project web: no labels\n');
  await run('label project web tier=gold');
  expect(await out('label project web')).toBe('Project web: tier=gold\n');
});

test('hosts are cordoned, marked down and brought back', async () => {
  expect(await out('host down n1 n2 --dry-run')).toBe('Would mark 2 hosts down:\n  n1\n  n2\n');
  expect(await out('host down n3')).toBe('Marked 1 host down:\n  n3\n');
  expect(await out('host cordon --select @name=*')).toBe(
    'Marked 2 hosts cordoned:\n  n1\n  n2\n1 host unchanged: already cordoned, or down or provisioning (add @state=down to the selector to change those that are down).\n',
  );
  await run('host uncordon n2 n3');
  expect(await states()).toBe('cordoned active active');
  expect(await out('history n3 --limit 1')).toContain('state down -> active');
});

test.each([
  ['host down', 'Give either hosts or --select'],
  ['host down n2 --select room', 'Give either hosts or --select'],
  ['host down n2 n4', 'nearest names'],
  ['host down n2 card', 'part of n1'],
  ['label hosts room=b', '--select'],
  ['label hosts --select room room', "'room' is not a change"],
  ['label hosts --select room @name=x', "'@name' is not a label's key"],
  ['label hosts --select room room=b room-', 'two different changes'],
  ['usage --by room', 'label:KEY'],
])('"berth %s" says why not, and changes nothing', async (line, cause) => {
  expect(await run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect(await states()).toBe('cordoned active active');
});

test.each([
  ['host.labels', { a: '1' }, { a: '2', constructor: '' }, null, 'a=1 -> 2; +constructor='],
  ['project.labels', { id: 'web', labels: {} }, { id: 'web', labels: { a: '1' } }, null, 'project web: +a=1'],
  ['policy.updated', null, { generation: 1, rules: [] }, null, 'generation 1'],
  ['template.deleted', { name: 'big', inventories: {} }, null, null, 'template big'],
  ['step.failed', null, { plan: 2, step: 7, note: null }, null, 'plan 2; step 7'],
  ['host.state', { state: 'active' }, { state: 'cordoned' }, 'plan 2', 'state active -> cordoned (plan 2)'],
])('%s is described', (kind, before, after, cause, expected) => {
  expect(describeEvent({ kind, before, after, cause, consumer: null, providers: [] })).toBe(expected);
});

test('a cordon that picks no host fails', async () => {
  expect(await berth.cli(['host', 'cordon', '--select', 'rom=a'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('picks no host'),
  });
});
