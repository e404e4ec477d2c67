// A fleet's life through the CLI and real executors. The tests follow one another.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileWith, jsonOf } from '../../support/audits.ts';
import { startBerth, useBerth } from '../../support/berth.ts';
import { holdsIn, startExecutor } from '../../support/executors.ts';
import { must } from '../../support/ledger.ts';
import { startMachines } from '../../support/machines.ts';

const FLEET = `
defaults: { inventories: { VCPU: 16 } }
hosts:
  - { name: 'a[1-2]', labels: { room: a } }
  - { name: 'b[1-2]', labels: { room: b } }
  - { name: 'c[1-2]', labels: { room: c } }
`;
const RULES = [
  { name: 'home', kind: 'locate', select: 'app in (db,pair,cache)', tiers: ['room=a', 'room=b'] },
  { name: 'split', kind: 'apart', select: 'app=db' },
  { name: 'zones', kind: 'apart', select: 'app=web', across: 'room' },
  { name: 'near', kind: 'together', select: 'app=pair' },
];
const WORK = { db: 2, pair: 2, web: 2, cache: 4 };
const VCPUS = 2;

const berth = useBerth();
let machines;
/** What happens during the next steps, one entry each. */
let mishaps = [];

beforeAll(async () => {
  machines = await startMachines(async (step, gone) => {
    await expectSoundLedger();
    await mishaps.shift()?.(step, gone);
  });
});

async function cli(...args) {
  const answer = await jsonOf(berth, args);
  expect(answer).toMatchObject({ code: 0 });
  return answer;
}

const consumersNow = async () => (await must(berth.api.get('/berth/v1/consumers'))).consumers;
const guestsAmong = (consumers) => consumers.filter(({ consumer_type }) => consumer_type !== 'BERTH_HOLD');
const hostsOf = (guests, app) => guests.filter(({ labels }) => labels.app === app).map(({ hosts }) => hosts[0].name);
const roomsOf = (guests, ...apps) => new Set(apps.flatMap((app) => hostsOf(guests, app)).map(([room]) => room));

/** Judges one reading, without Berth's help. Each step's command calls it, and so sees what the step before left. */
async function expectSoundLedger() {
  const consumers = await consumersNow();
  const used = {};
  for (const { hosts, allocations } of consumers) {
    expect(Object.values(allocations).map(({ resources }) => resources)).toEqual([{ VCPU: VCPUS }]);
    used[hosts[0].name] = (used[hosts[0].name] ?? 0) + VCPUS;
  }
  expect(Math.max(...Object.values(used))).toBeLessThanOrEqual(16);
  const guests = guestsAmong(consumers);
  for (const [app, count] of Object.entries(WORK)) expect(hostsOf(guests, app)).toHaveLength(count);
  expect(roomsOf(guests, 'db', 'pair', 'cache')).not.toContain('c');
  expect(new Set(hostsOf(guests, 'db')).size).toBe(2);
  expect(roomsOf(guests, 'web').size).toBe(2);
  expect(new Set(hostsOf(guests, 'pair')).size).toBe(1);
}

async function startPlan(...args) {
  const { id, steps } = await cli('plan', ...args);
  expect(steps.length).toBeGreaterThan(1);
  await cli('plan', 'start', String(id));
  return id;
}

const executorFor = (id, ...flags) =>
  startExecutor(berth.url, ['--plan', String(id), '--exec', machines.command, ...flags]);

/** Gives the guests as the plan left them. */
async function expectDone(id, ...executors) {
  const endings = await Promise.all(executors.map(({ ended }) => ended));
  expect(machines.faults).toEqual([]);
  for (const ending of endings) expect(ending).toMatchObject({ code: 0 });
  expect(mishaps).toEqual([]);
  expect(await must(berth.api.get(`/berth/v1/plans/${id}`))).toMatchObject({ state: 'done' });
  await expectSoundLedger();
  expect(await holdsIn(berth.api)).toEqual([]);
  expect((await must(berth.api.post('/berth/v1/audits', {}))).findings).toEqual([]);
  const guests = await consumersNow();
  expect(new Map(guests.map(({ uuid, hosts }) => [uuid, hosts[0].name]))).toEqual(machines.hostOf);
  return guests;
}

test('a fleet of three rooms takes work under its rules', async () => {
  await cli('apply', fileWith(FLEET));
  await must(berth.api.put('/berth/v1/policy', { generation: 0, rules: RULES }));
  for (const [app, count] of Object.entries(WORK)) {
    const { placements } = await cli('place', `--resource=VCPU=${VCPUS}`, `--label=app=${app}`, `--count=${count}`);
    for (const { consumer, host } of placements) machines.hostOf.set(consumer, host.name);
  }
  await expectSoundLedger();
  expect(roomsOf(await consumersNow(), 'db', 'pair', 'cache')).toEqual(new Set('a'));
});

test('a drain survives kill -9 of its executor', async () => {
  const id = await startPlan('drain', '--select', '@name=a1');
  const first = executorFor(id, '--lease', '3s');
  const killed = await new Promise((resolve) => {
    // The command must end with its executor, though nobody has answered it.
    mishaps = [undefined, (step, gone) => (first.signal('SIGKILL'), gone.then(() => resolve(step)))];
  });
  expect(await holdsIn(berth.api)).toContain(killed.consumers[0].hold);
  await expectDone(id, executorFor(id));
  expect(machines.stepIds.filter((each) => each === killed.id)).toHaveLength(2);
  expect([...machines.hostOf.values()]).not.toContain('a1');
  await cli('host', 'uncordon', 'a1');
});

test('the recovery of a room survives kill -9 of Berth', async () => {
  await cli('host', 'down', '--select', 'room=a');
  const id = await startPlan('recover');
  mishaps = [undefined, () => berth.stop('SIGKILL')];
  const executor = executorFor(id);
  await executor.says('Waiting for Berth');
  Object.assign(berth, await startBerth([...berth.store.flags, '--port', new URL(berth.url).port]));
  expect(roomsOf(await expectDone(id, executor), ...Object.keys(WORK))).toEqual(new Set('bc'));
});

test('two executors bring the work home, and never touch one host at once', async () => {
  await cli('host', 'uncordon', 'a1', 'a2');
  const id = await startPlan('rebalance');
  // Slow moves give the other executor its chance to collide.
  mishaps = Array.from({ length: 4 }, () => () => sleep(600));
  const before = machines.stepIds.length;
  const guests = await expectDone(id, executorFor(id, '--parallel', '2'), executorFor(id, '--parallel', '2'));
  expect(roomsOf(guests, 'db', 'pair', 'cache')).toEqual(new Set('a'));
  expect(new Set(machines.stepIds.slice(before)).size).toBe(machines.stepIds.length - before);
  expect((await cli('plan', 'rebalance')).steps).toEqual([]);
});
