import { randomUUID } from 'node:crypto';
import { startBerth } from '../../support/berth.ts';
import { addConsumer, addProvider, claim, holdingsOf, tally, times, usagesOf } from '../../support/ledger.ts';
import { startRelay } from '../../support/relay.js';
import { createStore, describeOnPostgres } from '../../support/store.ts';
import { holdOpen, until, untilBlocked } from '../../support/waiting.ts';

describeOnPostgres('when things break', () => {
  let store, relay, berth, host;
  const start = async (...flags) => (berth = await startBerth(['--database-url', relay.url, ...flags]));
  const claimOne = (consumer, fields) => claim(berth.api, consumer, { [host]: { VCPU: 1 } }, fields);

  beforeEach(async () => {
    store = await createStore();
    relay = await startRelay(store.url);
    await start();
    host = await addProvider(berth.api, { inventories: { VCPU: 100 } });
  });
  afterEach(async () => {
    await berth.stop();
    await relay.close();
    await store.drop();
  });

  /** Resolves when a claim has written its consumer and waits to write its allocations. */
  async function claimHalfWay(consumer) {
    const release = await holdOpen(store, 'LOCK TABLE allocations IN SHARE MODE');
    const answer = claimOne(consumer).catch((error) => error);
    await untilBlocked(store);
    return { answer, release };
  }

  test('an unreachable database gives 503 with Retry-After, never an old answer, and Berth recovers by itself', async () => {
    relay.refusing = true;
    relay.cut();
    for (const answer of [await berth.api.get('/resource_providers'), await claimOne(randomUUID())]) {
      expect(answer).toMatchObject({
        status: 503,
        code: 'berth.database_unavailable',
        headers: { 'retry-after': '1' },
      });
    }
    expect([(await berth.api.get('/healthz')).status, (await berth.api.get('/readyz')).status]).toEqual([200, 503]);
    expect((await berth.api.get('/metrics')).body).toMatch(/outcome="failed"} 1\n[^]*berth_database_up 0/);
    relay.refusing = false;
    expect((await claimOne(randomUUID())).status).toBe(204);
    expect(await usagesOf(berth.api, host)).toEqual({ VCPU: 1 });
  });

  test('a commit whose answer is lost gives 503, and is not replayed', async () => {
    const consumer = randomUUID();
    await until(
      async () =>
        (await store.sql("SELECT FROM pg_stat_activity WHERE datname = current_database() AND state <> 'idle'"))
          .length === 1,
    );
    relay.loseAnswerTo = '"kind":"consumer.created"';
    const unconditional = { consumer_generation: undefined, consumer_type: undefined };
    expect((await claim(berth.api.at(27), consumer, { [host]: { VCPU: 1 } }, unconditional)).status).toBe(503);
    await until(async () => (await usagesOf(berth.api, host)).VCPU === 1);
    expect((await berth.api.get(`/allocations/${consumer}`)).body.consumer_generation).toBe(1);
  });

  test('a process killed half-way through a claim leaves nothing to block the retry', async () => {
    const consumer = randomUUID();
    const { release } = await claimHalfWay(consumer);
    await berth.stop('SIGKILL');
    await store.sql(
      "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
    );
    await release();
    await start();
    expect(await store.sql('SELECT FROM consumers')).toEqual([]);
    expect((await claimOne(consumer)).status).toBe(204);
  });

  test('a database that ends the session half-way through a claim leaves nothing either', async () => {
    const consumer = randomUUID();
    const { answer, release } = await claimHalfWay(consumer);
    await store.sql(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
    );
    expect((await answer).status).toBe(503);
    await release();
    expect((await claimOne(consumer)).status).toBe(204);
  });

  test('SIGTERM finishes the requests in flight', async () => {
    const { answer, release } = await claimHalfWay(randomUUID());
    const exit = berth.stop();
    await until(() => berth.log.some(({ message }) => message.startsWith('Received SIGTERM')));
    await release();
    expect([(await answer).status, await exit]).toEqual([204, 0]);
  });

  test('past the limit of requests in flight, load is shed with 503 and nothing is written for it', async () => {
    await berth.stop();
    await start('--max-in-flight', '3');
    const release = await holdOpen(store, 'SELECT FROM providers FOR UPDATE');
    const answered = [];
    const all = times(10, async () => answered.push(await claimOne(randomUUID())));
    await until(() => answered.length === 7);
    expect((await berth.api.get('/healthz')).status).toBe(200);
    await release();
    await all;
    expect(tally(answered)).toEqual({ 204: 3, 503: 7 });
    expect(answered[0]).toMatchObject({ code: 'berth.overloaded', headers: { 'retry-after': '1' } });
    expect(await usagesOf(berth.api, host)).toEqual({ VCPU: 3 });
  });

  test('writers that are stuck leave room for reads, and end in the server as well as in Berth', async () => {
    const release = await holdOpen(store, 'SELECT FROM providers FOR UPDATE');
    const backends = (condition) =>
      store.sql(
        `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'berth' AND ${condition}`,
      );
    const waiting = async () => (await backends("wait_event_type = 'Lock'")).length;
    const writes = times(40, (n) => berth.api.patch(`/berth/v1/hosts/${host}`, { labels: { n: String(n) } }));
    await until(async () => (await waiting()) === 12);
    const reads = await times(20, (n) => berth.api.get(n % 2 ? '/resource_providers' : '/berth/v1/consumers'));
    const before = await backends('true');
    expect([tally(reads), await waiting()]).toEqual([{ 200: 20 }, 12]);

    const answers = await writes;
    expect([tally(answers), answers[0].detail]).toEqual([{ 503: 40 }, expect.stringContaining('holds a lock')]);
    expect([await waiting(), await backends('true')]).toEqual([0, expect.arrayContaining(before)]);
    await release();
    expect((await claimOne(randomUUID())).status).toBe(204);
  });

  test('a backend that waits for a lock ends with its connection', async () => {
    const { answer, release } = await claimHalfWay(randomUUID());
    relay.cut();
    await answer;
    await until(
      async () =>
        (
          await store.sql(
            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
          )
        ).length === 0,
    );
    await release();
    expect(await store.sql('SELECT FROM consumers')).toEqual([]);
  });

  test('an error in one claim of a batch fails only that claim', async () => {
    await store.sql("ALTER TABLE consumers ADD CHECK (user_id <> 'poison')");
    const answers = await times(30, (n) => claimOne(randomUUID(), { user_id: n === 15 ? 'poison' : 'user' }));
    expect(tally(answers)).toEqual({ 204: 29, 500: 1 });
    expect(answers[15].detail).not.toContain('poison');
    expect(await usagesOf(berth.api, host)).toEqual({ VCPU: 29 });
  });

  test('a replica that pruning has overtaken loads the fleet again', async () => {
    await usagesOf(berth.api, host);
    process.kill(berth.pid, 'SIGSTOP');
    const other = await startBerth(store.flags);
    const consumer = await addConsumer(other.api, { [host]: { VCPU: 7 } });
    await other.stop();
    const pruner = await startBerth([...store.flags, '--journal-days', '0']);
    await until(async () => (await store.sql('SELECT FROM journal')).length === 0);
    await pruner.stop();
    process.kill(berth.pid, 'SIGCONT');
    expect(await usagesOf(berth.api, host)).toEqual((await holdingsOf(berth.api, consumer))[host]);
  });
});
