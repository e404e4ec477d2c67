// A consumer's name and a host's alias, wherever a UUID or a name is taken.
import { useBerth } from '../support/berth.ts';
import { must } from '../support/ledger.ts';
import { setPlatform } from '../support/sources.ts';

const berth = useBerth();
const out = async (line) => (await berth.cli(line.split(' '))).stdout;
let lab, stage;

beforeAll(async () => {
  ({ stage } = lab = await setPlatform(berth.api));
  lab.hosts.n1.labels = { 'berth/alias': 'first' };
  const web = lab.add('web', 'n1');
  lab.add('DB', 'n2');
  lab.add('twin', 'n2');
  lab.add('other twin', 'n3', { name: 'twin', project_id: 'other' });
  lab.add('impostor', 'n3', { name: web.uuid });
  await lab.sync();
});

const picked = async (select) =>
  (await stage.own(`consumers?select=${encodeURIComponent(select)}`)).consumers
    .map(({ uuid }) => stage.nameOf(uuid))
    .toSorted();

test('selectors take names and aliases, and a name cannot pass for a UUID', async () => {
  expect(await picked('@name in (web,DB,tw*)')).toEqual(['DB', 'other twin', 'twin', 'web']);
  expect(await picked('@name!=twin, @host!=first')).toEqual(['DB', 'impostor']);
  for (const text of [stage.uuids.web.toUpperCase(), `${stage.uuids.web.slice(0, 20)}*`])
    expect(await picked(`@name=${text}`)).toEqual(['web']);
});

test('an ambiguous name lists its matches, and changes nothing', async () => {
  const { code, stderr } = await berth.cli(['release', 'web', 'twin']);
  expect(code).toBe(1);
  for (const match of [
    `${stage.uuids.twin} (project project, on n2)`,
    `${stage.uuids['other twin']} (project other, on n3)`,
  ])
    expect(stderr).toContain(match);
  expect(await picked('@name=*')).toHaveLength(5);
});

test('a cordon keeps its reason and its author, through a second that has none', async () => {
  await berth.cli(['host', 'cordon', 'first', '--reason', 'new disks']);
  await must(berth.api.as({ 'x-auth-token': 'bob:ops' }).patch('/berth/v1/hosts/n1', { state: 'cordoned' }));
  expect(await out('host show first')).toContain('cordoned\nSet by admin: new disks\n');
  expect(await out('history first')).toContain('state active -> cordoned; reason new disks');
  expect((await berth.api.patch('/berth/v1/hosts/n1', { state_reason: 'alone' })).status).toBe(400);
});

test('plans, findings and history show names, and a hold makes none ambiguous', async () => {
  const { id } = await stage.start(await stage.plan({ goal: 'drain', select: '@name=first' }));
  expect(await out(`plan show ${id}`)).toMatch(/move +web +n1/);
  expect((await stage.own('consumers/web')).uuid).toBe(stage.uuids.web);
  await must(stage.setPolicy({ rules: [{ name: 'home', kind: 'locate', select: '@name=DB', tiers: ['@name=n3'] }] }));
  expect(await out('audit')).toContain(`DB (${stage.uuids.DB})`);
  expect(await out('release DB')).toContain('Released 1 consumer');
  expect(await out('history DB')).toMatch(/consumer\.deleted +DB /);
  expect(await out('history DB --csv')).toContain(`consumer.deleted,${stage.uuids.DB},`);
  expect((await berth.cli(['history', 'nobody'])).stderr).toContain('The nearest names are');
});

test('berth source lists, shows and deletes', async () => {
  expect(await out('source list')).toMatch(/\nlab +\S+ +admin +3 +5 +0\n/);
  expect((await berth.cli(['source', 'show', 'labs'])).stderr).toContain('There is lab.');
  expect(await out('source delete lab')).toContain('Its hosts and consumers stay.');
  expect(await out('source list')).toContain('There are no sources yet.');
});
