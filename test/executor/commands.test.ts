// What `berth run` does with the operator's command.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { useBerth } from '../support/berth.ts';
import { holdsIn, isRunning, linesIn, startedDrain } from '../support/executors.ts';
import { scratchFolder } from '../support/store.ts';

const berth = useBerth();
let cwd;
beforeEach(() => (cwd = scratchFolder()));

async function run(plan, command, flags = [], env = {}) {
  const result = await berth.cli(['run', ...plan.flags, '--exec', command, ...flags], { cwd, env });
  const { steps } = await plan.now();
  return { ...result, steps, states: steps.map(({ state }) => state), attempts: steps[0].attempts };
}

test('the step arrives on standard input, and no shell reads its text', async () => {
  const labels = { name: `$(touch spliced); '"\`touch spliced\``, more: '\nSTEP\ntouch spliced\n\\n $HOME é' };
  const plan = await startedDrain(berth.api, 1, labels);
  const { code, stdout, states } = await run(plan, 'cat /dev/stdin > step', ['--json']);
  expect(JSON.parse(linesIn(cwd, 'step')[0])).toMatchObject({ plan: plan.id, kind: 'move', consumers: [{ labels }] });
  expect(existsSync(join(cwd, 'spliced'))).toBe(false);
  expect([code, states]).toEqual([0, ['succeeded']]);
  expect(JSON.parse(stdout).steps).toEqual([{ step: plan.steps[0].id, plan: plan.id, state: 'succeeded', note: null }]);
});

test('of a flood of binary the end is kept, and shown escaped', async () => {
  const plan = await startedDrain(berth.api);
  const command = String.raw`head -c 100000000 /dev/zero; printf '\377\n\033[2Jthe end' >&2; exit 7`;
  const { code, stdout, attempts } = await run(plan, command);
  expect(code).toBe(1);
  expect(attempts).toMatchObject([{ exit_status: 7, output: '\n\u001b[2Jthe end'.padStart(4096, '\uFFFD') }]);
  expect(await holdsIn(berth.api)).toEqual([]);
  const shown = (await berth.cli(['plan', 'show', String(plan.id)])).stdout;
  expect(shown).toMatch(/Exit status 7\.\n.*\n {4}\| \\u001b\[2Jthe end\n/);
  expect(stdout + shown).not.toContain('\u001b');
});

test('secrets reach the command, and nothing that Berth stores', async () => {
  const env = { PVE_PASSWORD: 'hunter-one', DB: 'mysql://me:hunter-two@db/x', UNPRINTED: 'hunter-three' };
  const plan = await startedDrain(berth.api);
  const command = 'echo "$DB" admin; echo "$PVE_PASSWORD" | tee seen; exit 1 # hunter-four';
  const { attempts, stdout } = await run(plan, command, ['--token', 'admin'], env);
  expect(linesIn(cwd, 'seen')).toEqual(['hunter-one']);
  expect(attempts[0].output).toBe('mysql://me:***@db/x ***\n***\n');
  const stored = [await plan.now(), (await berth.api.get('/berth/v1/events?limit=1000')).body, berth.log, stdout];
  expect(JSON.stringify(stored)).not.toContain('hunter');
});

test('a time-out ends the whole process group, and is a failure whatever the exit status', async () => {
  const command = `trap 'exit 0' TERM; (trap '' TERM; exec sleep 600) & echo $! > child; wait`;
  const { code, attempts } = await run(await startedDrain(berth.api), command, ['--timeout', '1s']);
  expect([code, attempts]).toMatchObject([1, [{ exit_status: null, error: 'It timed out after 1s.' }]]);
  expect(isRunning(linesIn(cwd, 'child')[0])).toBe(false);
});

test('what a command leaves in the background does not hold up its result', async () => {
  const { code } = await run(await startedDrain(berth.api), 'sleep 600 & echo $! > child');
  const [child] = linesIn(cwd, 'child');
  expect([code, isRunning(child)]).toEqual([0, true]);
  process.kill(Number(child));
});

const FAILS_ONCE = '[ -e tried ] || { touch tried; echo VM is locked; exit 2; }';

test.each([
  ['--retries-on-error 1', FAILS_ONCE, [2, 0]],
  ['--retry-on locked$', FAILS_ONCE, [2, 0]],
  ['--retry-on busy --retries-on-error 5', FAILS_ONCE, [2]],
  ['--retry-on status.75 --retries-on-error 1', 'exit 75', [75, 75]],
])('retries with %s', async (flags, command, statuses) => {
  const { code, attempts } = await run(await startedDrain(berth.api), command, flags.split(' '));
  expect(attempts.map(({ exit_status }) => exit_status)).toEqual(statuses);
  expect(code).toBe(statuses.at(-1) === 0 ? 0 : 1);
});

test('--parallel runs commands side by side', async () => {
  const meet = 'echo >> here; until [ $(wc -l < here) = 3 ]; do sleep 0.05; done';
  expect(await run(await startedDrain(berth.api, 3), meet, ['--parallel', '3'])).toMatchObject({ code: 0 });
});

test('--max-failures leaves the other steps for later', async () => {
  const { code, states } = await run(await startedDrain(berth.api, 3), 'false', ['--max-failures', '2']);
  expect([code, states]).toEqual([1, ['failed', 'failed', 'pending']]);
});

test.each([
  [['--exec', ' '], '--exec is empty'],
  [['--exec', 'true', '--retry-on', '('], 'Invalid regular expression'],
  [['--exec', 'true', '--lease', '0'], 'from 1s to 1d'],
  [['--exec', 'true', '--plan', '999'], 'no plan 999'],
])('%j is refused', async (flags, message) => {
  expect(await berth.cli(['run', ...flags])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});
