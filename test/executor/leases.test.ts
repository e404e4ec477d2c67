// How `berth run` keeps, loses and hands back its leases.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useBerth } from '../support/berth.ts';
import { firstLineIn, holdsIn, isRunning, shellWaitFor, startedDrain, startExecutor } from '../support/executors.ts';
import { startFlakyProxy } from '../support/flaky-proxy.ts';
import { must } from '../support/ledger.ts';
import { scratchFolder } from '../support/store.ts';
import { until } from '../support/waiting.ts';

const berth = useBerth();
let cwd;
beforeEach(() => (cwd = scratchFolder()));

const GATED = `echo $$ >> started; ${shellWaitFor('go')}`;
const openGate = () => writeFileSync(join(cwd, 'go'), '');
const statesOf = async (plan) => (await plan.now()).steps.map(({ state }) => state);
const start = (plan, flags, url = berth.url) => startExecutor(url, [...plan.flags, '--exec', GATED, ...flags], { cwd });

test('a lease is renewed for as long as the command runs', async () => {
  const plan = await startedDrain(berth.api);
  const executor = start(plan, ['--lease', '2s']);
  await firstLineIn(cwd, 'started');
  const expiry = async () => Date.parse((await plan.now()).steps[0].lease_expires_at);
  const first = await expiry();
  await until(async () => (await expiry()) > first + 2000);
  openGate();
  expect(await executor.ended).toMatchObject({ code: 0 });
});

test('503s are ridden out, and a result whose answer was lost is sent again', async () => {
  const plan = await startedDrain(berth.api);
  const faults = { lease: ['unavailable'], result: ['unavailable', 'lose answer'] };
  const url = await startFlakyProxy(berth.url, (path) => faults[path.split('/').at(-1)]?.shift());
  openGate();
  expect(await start(plan, [], url).ended).toMatchObject({ code: 0, output: expect.stringContaining('answers again') });
  expect((await plan.now()).steps).toMatchObject([{ state: 'succeeded', attempts: [{ exit_status: 0 }] }]);
});

test('a late result is refused, and changes nothing', async () => {
  const plan = await startedDrain(berth.api);
  let isCutOff = true;
  const url = await startFlakyProxy(berth.url, (path) => isCutOff && !path.endsWith('lease') && 'unavailable');
  const late = startExecutor(url, [...plan.flags, '--lease', '2s', '--exec', 'false']);
  await late.says('Waiting for Berth');
  expect(await berth.cli(['run', ...plan.flags, '--exec', 'true'])).toMatchObject({ code: 0 });
  isCutOff = false;
  const { code, output } = await late.ended;
  expect([code, output]).toEqual([1, expect.stringMatching(/has not accepted that\. .*the step is succeeded/)]);
  expect(await statesOf(plan)).toEqual(['succeeded']);
});

test("an admin's result takes the lease away, which ends the command", async () => {
  const plan = await startedDrain(berth.api);
  const executor = start(plan, ['--lease', '3s']);
  const pid = await firstLineIn(cwd, 'started');
  await must(berth.api.post(`/berth/v1/steps/${plan.steps[0].id}/result`, { outcome: 'failed', force: true }));
  expect(await executor.ended).toMatchObject({ code: 1, output: expect.stringContaining('the step is failed') });
  expect(isRunning(pid)).toBe(false);
});

test('a lease that runs out in silence ends the command, and the step is run again', async () => {
  const plan = await startedDrain(berth.api);
  let isSilent = true;
  const url = await startFlakyProxy(berth.url, (path) => isSilent && path.endsWith('renew') && 'unavailable');
  const executor = start(plan, ['--lease', '2s'], url);
  const pid = await firstLineIn(cwd, 'started');
  await executor.says('The lease ran out');
  expect(isRunning(pid)).toBe(false);
  isSilent = false;
  openGate();
  expect(await executor.ended).toMatchObject({ code: 0, output: expect.stringContaining('1 step: 1 succeeded.') });
});

test('Ctrl-C lets the running command finish, and takes no further step', async () => {
  const plan = await startedDrain(berth.api, 2);
  const executor = start(plan, []);
  await firstLineIn(cwd, 'started');
  executor.signal('SIGINT');
  await executor.says('Stopping after 1 running step');
  openGate();
  expect(await executor.ended).toMatchObject({ code: 0 });
  expect(await statesOf(plan)).toEqual(['succeeded', 'pending']);
  await must(berth.api.post(`/berth/v1/plans/${plan.id}/cancel`));
});

test('a second Ctrl-C ends the command, and its step keeps its hold for the next executor', async () => {
  const plan = await startedDrain(berth.api);
  const executor = start(plan, ['--lease', '1h']);
  const pid = await firstLineIn(cwd, 'started');
  await until(() => (executor.signal('SIGINT'), !isRunning(pid)));
  expect((await executor.ended).output).toContain('unfinished. The executor was stopped.');
  expect(await holdsIn(berth.api)).toEqual([plan.steps[0].consumers[0].hold]);
  openGate();
  expect(await start(plan, []).ended).toMatchObject({ code: 0 });
  expect(await holdsIn(berth.api)).toEqual([]);
});

test('--watch takes the steps of plans that start later', async () => {
  const executor = startExecutor(berth.url, ['--watch', '--exec', 'true']);
  await executor.says('Waiting for steps');
  const plan = await startedDrain(berth.api);
  await until(async () => (await plan.now()).state === 'done');
  executor.signal('SIGTERM');
  expect(await executor.ended).toMatchObject({ code: 0 });
});
