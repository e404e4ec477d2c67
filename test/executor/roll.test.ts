// Rolls, through the commands and with real executors.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startBerth, useBerth } from '../support/berth.ts';
import { firstLineIn, linesIn, shellWaitFor, startExecutor } from '../support/executors.ts';
import { must } from '../support/ledger.ts';
import { alike, setStage } from '../support/stage.ts';
import { createStore, scratchFolder } from '../support/store.ts';

const berth = useBerth();
let cwd;
beforeEach(() => (cwd = scratchFolder()));

const cli = (line, ...more) => berth.cli([...line.split(' '), ...more], { cwd, env: { MY_TOKEN: 'hunter-one' } });
const touch = (name) => writeFileSync(join(cwd, name), '');
const movesIn = (steps) =>
  steps.flatMap(({ consumers }) => consumers.map(({ uuid, from, to }) => `${uuid} ${from.name} ${to.name}`)).toSorted();

async function startRoll(flags = '') {
  const plan = JSON.parse((await cli(`plan roll --json${flags}`)).stdout);
  await cli(`plan start ${plan.id}`);
  return plan;
}

test('40 hosts in four racks, 70% full, under an apart rule', async () => {
  const hosts = Array.from({ length: 40 }, (_, index) => ({
    name: `h${index}`,
    labels: { rack: `r${index % 4}` },
    inventories: { VCPU: 20 },
  }));
  const stage = await setStage(berth.api, {}, { rules: [{ name: 'split', kind: 'apart', select: 'set', per: 'set' }] });
  await must(berth.api.put('/berth/v1/fleet', { hosts }));
  const guests = Array.from({ length: 140 }, (_, index) => [
    `vm${index}`,
    { VCPU: 2 + (index % 5), labels: { set: String(index % 47) } },
  ]);
  const homes = await stage.placed(Object.fromEntries(guests));
  const { next: after } = await stage.own('events?latest=true');
  const plan = await startRoll(' --by label:rack --batch 3');

  const { code, stdout } = await cli(
    `run --plan ${plan.id} --parallel 3`,
    '--exec',
    'cat >>steps',
    '--maintain',
    'cat >>steps',
  );
  expect([
    code,
    stdout.match(/^h\d+ +succeeded +1 +[\d.]+s$/gm).length,
    (await cli(`plan wait ${plan.id}`)).code,
  ]).toEqual([0, 40, 0]);
  const ran = linesIn(cwd, 'steps').map((line) => JSON.parse(line));
  expect(movesIn(ran)).toEqual(movesIn(plan.steps));
  expect(movesIn(ran.filter(({ goal }) => goal === 'roll')).length).toBeLessThanOrEqual(1.25 * guests.length);

  const places = new Map(
    guests.map(([name, { labels }], index) => [stage.uuid(name), { set: labels.set, host: homes[index] }]),
  );
  for (const {
    host,
    consumers: [mover],
  } of ran) {
    const there = [...places.values()].filter((each) => each.host === (host ?? mover.to).name);
    expect(there.filter(({ set }) => host || set === mover.labels.set)).toEqual([]);
    if (mover) places.get(mover.uuid).host = mover.to.name;
  }
  expect(new Set([...places.values()].map(({ host }) => host)).size).toBe(40);

  const [closed, sizes] = [new Set(), new Set()];
  const { events } = await stage.own(`events?after=${after}&limit=5000`);
  for (const { providers, after: standing } of events.filter(({ kind }) => kind === 'host.state')) {
    closed[standing.state === 'active' ? 'delete' : 'add'](Number(providers[0].name.slice(1)));
    expect(new Set([...closed].map((index) => index % 4)).size).toBeLessThan(2);
    sizes.add(closed.size);
  }
  expect([closed.size, Math.max(...sizes)]).toEqual([0, 3]);
}, 180_000);

test('the check is repeated until it passes, and the log has all output but secrets', async () => {
  await setStage(berth.api, { 'a/b $(touch spliced)': { inventories: { VCPU: 1 } } });
  const { id } = await startRoll();
  const maintain = 'seq 5000; echo "$BERTH_HOST $MY_TOKEN"';
  const check = 'echo >>looks; test "$(wc -l <looks)" = 3';
  expect((await cli(`run --plan ${id} --log-dir logs/new`, '--maintain', maintain, '--check', check)).code).toBe(0);
  const log = linesIn(cwd, `logs/new/${encodeURIComponent('a/b $(touch spliced)')}.log`);
  expect([log[1], log[5001], log.filter((line) => line.endsWith(': check')).length]).toEqual([
    '1',
    'a/b $(touch spliced) ***',
    3,
  ]);
  expect(linesIn(cwd, 'spliced')).toEqual([]);
});

test('a host whose check never passes pauses the roll, which goes on without it', async () => {
  await setStage(berth.api, alike(3, { VCPU: 1 }));
  const { id } = await startRoll();
  const run = () =>
    cli(`run --plan ${id} --timeout 2s --maintain true`, '--check', 'echo no route; test $BERTH_HOST != n2');
  const { code, stdout } = await run();
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/n1 +succeeded.*\nn2 +failed[^]*is paused.*before the check had passed.*no route/),
  ]);
  expect((await cli('host show n2')).stdout).toMatch(/cordoned[^]*Last maintenance: .*, failed\. It timed out/);
  expect(await cli(`plan show ${id} --follow`)).toMatchObject({
    stdout: expect.stringMatching(/all +\[#{6}\.{14}\] 1\/3 +failed n2/),
  });
  expect([
    (await cli(`plan wait ${id}`)).code,
    (await cli(`plan resume ${id} --skip`)).code,
    (await run()).code,
  ]).toEqual([3, 0, 0]);
  expect((await cli(`plan wait ${id}`)).stdout).toContain('n2 is not maintained.');
});

test('a pause lets the running command finish, and --follow shows the rest after the resume', async () => {
  await setStage(berth.api, alike(2, { VCPU: 1 }));
  const { id } = await startRoll();
  const flags = ['--plan', String(id), '--maintain', `echo $BERTH_HOST >>began; ${shellWaitFor('go')}`];
  const first = startExecutor(berth.url, flags, { cwd });
  await firstLineIn(cwd, 'began');
  await cli(`plan pause ${id}`);
  touch('go');
  expect([(await first.ended).code, linesIn(cwd, 'began')]).toEqual([0, ['n1']]);
  await cli(`plan resume ${id}`);
  const [followed] = await Promise.all([
    cli(`plan show ${id} --follow`),
    startExecutor(berth.url, flags, { cwd }).ended,
  ]);
  expect([followed.code, followed.stdout]).toEqual([0, expect.stringMatching(/is done[^]*#{20}\] 2\/2/)]);
});

test('it outlasts kill -9 of the executor, and of Berth', async () => {
  const store = await createStore();
  let own = await startBerth(store.flags);
  const stage = await setStage(own.api, alike(3, { VCPU: 4 }));
  await stage.placed({ a: { VCPU: 2 }, b: { VCPU: 2 }, c: { VCPU: 2 } });
  const { id } = await stage.start(await stage.plan({ goal: 'roll' }));
  const maintain = `echo $BERTH_HOST >>began; ${shellWaitFor('go-$BERTH_HOST')}`;
  const start = (lease) =>
    startExecutor(own.url, ['--exec', 'true', '--maintain', maintain, '--lease', lease], { cwd });
  const first = start('2s');
  await firstLineIn(cwd, 'began');
  first.signal('SIGKILL');
  await first.ended;

  const second = start('1m');
  for (const name of ['go-n1', 'go-n3']) touch(name);
  await second.says('maintain_host n2');
  await own.stop('SIGKILL');
  touch('go-n2');
  own = await startBerth([...store.flags, '--port', new URL(own.url).port]);
  expect([(await second.ended).code, (await own.cli(['plan', 'wait', String(id)])).code]).toEqual([0, 0]);
  expect(linesIn(cwd, 'began').toSorted()).toEqual(['n1', 'n1', 'n2', 'n3']);
  await own.stop();
  await store.drop();
}, 120_000);

test.each([
  [['--check', 'true', '--exec', 'true'], '--check follows'],
  [['--maintain', ' '], '--maintain is empty'],
  [['--maintain', 'true', '--log-dir', '/dev/null/logs'], 'cannot be used (ENOTDIR)'],
])('%j is refused', async (flags, words) => {
  expect(await cli('run', ...flags)).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
});
