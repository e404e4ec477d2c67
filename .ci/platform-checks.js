// What the checks on real platforms share. They drive the built command, as an operator does.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBerth, runBerth } from '../test/support/process.js';

export async function berth(expectedCode, ...args) {
  const { code, stdout, stderr } = await runBerth([...args.map(String), '--json']);
  assert.equal(code, expectedCode, `berth ${args.join(' ')}: ${stdout}${stderr}`);
  return JSON.parse(stdout);
}

export async function until(what, condition) {
  for (let look = 0; !(await condition()); look++) {
    assert.ok(look < 600, `it never came about that ${what}`);
    await sleep(100);
  }
}

export const consumer = async (name) => (await berth(0, 'consumers', '--select', `@name=${name}`)).consumers[0];
export const host = (name) => berth(0, 'host', 'show', name);

/** `whereabouts` gives each guest's host by its name, on the platform. */
export function checksFor(platform, whereabouts) {
  const sync = () => berth(0, 'sync', platform);

  /** Berth and the platform agree with no sync, and a sync then reports nothing. A dead host's leftovers do not count. */
  async function assertAgreement(when) {
    const dead = (await berth(0, 'hosts', '--select', '@state=down')).hosts.map(({ name }) => name);
    const living = (hosts) =>
      hosts.map(({ name }) => name).filter((name) => hosts.length === 1 || !dead.includes(name));
    const { consumers } = await berth(0, 'consumers');
    assert.deepEqual(
      consumers.map(({ labels, hosts }) => `${labels.name} ${living(hosts).join()}`).toSorted(),
      Object.entries(await whereabouts())
        .map((pair) => pair.join(' '))
        .toSorted(),
      when,
    );
    const { hosts, consumers: changed, rules, platform: switched } = await sync();
    assert.deepEqual([hosts, changed, rules, switched], [[], [], [], []], `a sync ${when}`);
  }

  async function start(...request) {
    const plan = await berth(0, 'plan', ...request);
    assert.ok(plan.steps.length > 0, `the ${request[0]} has steps`);
    await berth(0, 'plan', 'start', plan.id);
    return plan;
  }

  /** Runs whatever has been started, and gives the plan as it ends. */
  async function finish({ id }, outcome, ...flags) {
    await berth(outcome === 'succeeded' ? 0 : 1, 'run', '--platform', platform, ...flags);
    const ended = await berth(outcome === 'succeeded' ? 0 : 3, 'plan', 'wait', id);
    await assertAgreement(`after plan ${id}`);
    return ended;
  }

  /** Kills an executor in its first step, once `isMoving` says that the platform has the move. */
  async function killExecutor(isMoving) {
    const child = launchBerth(['run', '--platform', platform, '--lease', '2s']);
    const closed = once(child, 'close');
    for await (const line of createInterface({ input: child.stdout })) if (line.startsWith('Step')) break;
    await until('the move began', isMoving);
    child.kill('SIGKILL');
    assert.equal((await closed)[1], 'SIGKILL');
  }

  /** Rolls every host. The moves must be the preview's. */
  async function roll(maintain, ...flags) {
    const plan = await start('roll', ...flags);
    const ended = await finish(plan, 'succeeded', '--maintain', maintain, '--check', 'true');
    const [previewed, made] = [plan, ended].map(({ steps }) =>
      steps.flatMap(({ kind, consumers }) => consumers.map(({ uuid, to }) => `${kind} ${uuid} ${to?.name}`)).toSorted(),
    );
    assert.deepEqual(made, previewed);
    assert.deepEqual((await berth(0, 'hosts', '--select', '@state!=active')).hosts, []);
    return ended;
  }

  return { sync, assertAgreement, start, finish, roll, killExecutor };
}

export async function assertOneLine(args, env, pattern) {
  const before = await berth(0, 'source', 'list');
  const { code, stdout, stderr } = await runBerth(args, { env });
  assert.deepEqual([code, stdout, stderr.trimEnd().split('\n').length], [1, '', 1], stderr);
  assert.match(stderr, pattern);
  assert.deepEqual(await berth(0, 'source', 'list'), before);
}
