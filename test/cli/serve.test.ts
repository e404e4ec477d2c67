import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { startBerth } from '../support/berth.ts';
import { addConsumer, addProvider, holdingsOf, times } from '../support/ledger.ts';
import { launchBerth, runBerth } from '../support/process.js';
import { createStore, describeOnPostgres, scratchFolder } from '../support/store.ts';

test('SIGTERM stops it while it waits for its database', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume());
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  const child = launchBerth(['serve', '--database-url', `postgresql://berth@127.0.0.1:${silent.address().port}/berth`]);
  await once(silent, 'connection');
  child.kill('SIGTERM');
  // Not the signal's default action, which a container's first process does not get.
  expect(await once(child, 'exit')).toEqual([0, null]);
  silent.close();
});

test('with no flags it keeps its data in ./berth-data, says so, locks the folder, and survives kill -9', async () => {
  const cwd = scratchFolder();
  const first = await startBerth([], { cwd });
  const host = await addProvider(first.api, { inventories: { VCPU: 4 } });
  const consumer = await addConsumer(first.api, { [host]: { VCPU: 3 } });
  const rival = await runBerth(['serve', '--port', '0'], { cwd });
  await first.stop('SIGKILL');
  expect(existsSync(join(cwd, 'berth-data'))).toBe(true);
  expect(first.log[0].message).toMatch(/embedded database in .*berth-data.*power cut/);
  expect(rival).toMatchObject({ code: 1, stderr: expect.stringContaining('Another process has ./berth-data open') });

  const second = await startBerth([], { cwd });
  const held = await holdingsOf(second.api, consumer);
  expect(await second.stop()).toBe(0);
  expect(held).toEqual({ [host]: { VCPU: 3 } });
});

test.each([
  [['--host', '0.0.0.0'], {}, '--allow-remote-noauth'],
  [[], { BERTH_HOST: '::', BERTH_ALLOW_REMOTE_NOAUTH: 'false' }, '--allow-remote-noauth'],
  [['--port', '70000'], {}, 'from 0 to 65535'],
  [[], { BERTH_PREFIX: '/a b' }, 'plain path'],
  [['--data-dir', '/dev/null/data'], {}, 'Choose another --data-dir'],
  [['--standard-traits', 'CUSTOM_A'], {}, 'not a standard name'],
  [['--database-url', 'mysql://root:hunter2@127.0.0.1/placement'], {}, 'must look like postgresql://'],
])('serve %j with %j is refused, and says what to do', async (flags, env, advice) => {
  const { code, stdout, stderr } = await runBerth(['serve', ...flags], { env, cwd: scratchFolder() });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(advice) });
  expect(stdout + stderr).not.toContain('hunter2');
});

test('db status and db migrate take a database from empty to current, and one that is newer is refused', async () => {
  const store = await createStore({ migrated: false });
  const berth = (...args) => runBerth([...args, ...store.flags]);
  expect(await berth('db', 'status')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('pending  001_ledger.sql'),
  });
  expect(await berth('db', 'migrate')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Applied 001_ledger.sql'),
  });
  expect(JSON.parse((await berth('db', 'status', '--json')).stdout)).toMatchObject({ pending: [], unknown: [] });

  await store.sql("INSERT INTO knex_migrations (name, batch) VALUES ('999_future.sql', 2)");
  for (const args of [
    ['serve', '--port', '0'],
    ['db', 'migrate'],
  ]) {
    expect(await berth(...args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/newer than this Berth.*999_future/),
    });
  }
  await store.drop();
});

describeOnPostgres('on a server', () => {
  test('replicas that start together on an empty database migrate it once', async () => {
    const store = await createStore({ migrated: false });
    const replicas = await times(3, () => startBerth([], { env: { BERTH_DATABASE_URL: store.url } }));
    for (const replica of replicas) await replica.stop();
    await store.drop();
    expect(replicas.flatMap(({ log }) => log).filter(({ message }) => message.includes('001_ledger.sql'))).toHaveLength(
      1,
    );
  });

  test('a user that may not create tables is told so', async () => {
    const store = await createStore({ migrated: false });
    const url = new URL(store.url);
    url.searchParams.set('options', '-c role=pg_monitor');
    const { code, stderr } = await runBerth(['db', 'migrate', '--database-url', url.href]);
    await store.drop();
    expect({ code, stderr }).toEqual({
      code: 1,
      stderr: expect.stringMatching(/^berth: The database user lacks a privilege/),
    });
  });

  test('a database that is not there is named, and its password is not', async () => {
    const store = await createStore();
    await store.drop();
    const url = new URL(store.url);
    url.password ||= 'hunter2';
    const { code, stderr } = await runBerth(['serve', '--database-url', url.href]);
    expect({ code, stderr }).toEqual({
      code: 1,
      stderr: expect.stringMatching(/^berth: Cannot use the database: .*does not exist/),
    });
    expect(stderr).not.toContain(`:${url.password}@`);
  });
});
