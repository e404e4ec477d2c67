import { randomUUID } from 'node:crypto';
import { startBerth } from '../../support/berth.ts';
import { startCluster } from '../../support/cluster.js';
import { startFloatingAddress } from '../../support/floating-address.js';
import { addConsumer, addProvider, claim, must, times, usagesOf } from '../../support/ledger.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { until } from '../../support/waiting.ts';

describeOnPostgres('when the database is replaced under running replicas', () => {
  let undoSteps, primary, address, apis, host;

  async function addCluster(options) {
    const cluster = await startCluster(options);
    undoSteps.push(cluster.remove);
    return cluster;
  }

  async function addReplica() {
    const berth = await startBerth(['--database-url', address.url]);
    undoSteps.push(berth.stop);
    return berth.api;
  }

  beforeEach(async () => {
    undoSteps = [];
    primary = await addCluster();
    address = await startFloatingAddress(primary);
    undoSteps.push(address.close);
    apis = await times(2, addReplica);
    host = await addProvider(apis[0], { inventories: { VCPU: 1_000_000 } });
  });
  afterEach(async () => {
    for (const undo of undoSteps.toReversed()) await undo();
  });

  const oneVcpu = () => ({ [host]: { VCPU: 1 } });

  async function switchTo(cluster) {
    address.moveTo(cluster);
    for (const api of apis) await until(async () => (await api.get('/resource_providers')).status === 200);
  }

  /** Every consumer holds one VCPU of the only host. */
  async function expectConsumers(count) {
    for (const api of apis) {
      const { resource_providers: providers } = await must(api.get('/resource_providers'));
      const { usages } = await must(api.get('/usages?project_id=project'));
      const { provider_summaries: summaries } = await must(api.get('/allocation_candidates?resources=VCPU:1'));
      expect(providers.map(({ uuid }) => uuid)).toEqual([host]);
      expect(await usagesOf(api, host)).toEqual({ VCPU: count });
      expect(usages).toEqual({ INSTANCE: { VCPU: count, consumer_count: count } });
      expect(summaries[host].resources.VCPU.used).toBe(count);
    }
  }

  async function expectNewWritesCountedOnce(consumers) {
    for (let added = 1; added <= 4; added++) {
      await addConsumer(apis[added % 2], oneVcpu());
      await expectConsumers(consumers + added);
    }
  }

  test('promoting a synchronous standby loses no acknowledged write', async () => {
    const standby = await addCluster({ standbyOf: primary });
    await primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
    await primary.sql('SELECT pg_reload_conf()');
    await until(async () => (await primary.sql("SELECT FROM pg_stat_replication WHERE sync_state = 'sync'")).length);

    const [acknowledged, unknown] = [[], []];
    const claimUntilFailure = async (client) => {
      for (;;) {
        const consumer = randomUUID();
        const { status } = await claim(apis[client % 2], consumer, oneVcpu());
        (status === 204 ? acknowledged : unknown).push(consumer);
        if (status !== 204) return status;
      }
    };
    const failures = times(8, claimUntilFailure);
    await until(() => acknowledged.length >= 100);
    await primary.crash();
    address.moveTo(undefined);
    expect(new Set(await failures)).toEqual(new Set([503]));
    await standby.promote();
    await switchTo(standby);

    const stored = (await standby.sql('SELECT uuid FROM consumers')).map(({ uuid }) => uuid);
    expect(new Set(stored.filter((uuid) => !unknown.includes(uuid)))).toEqual(new Set(acknowledged));
    await expectConsumers(stored.length);
    await expectNewWritesCountedOnce(stored.length);
  });

  test('a standby gives 503 rather than stale answers, until it is promoted', async () => {
    const standby = await addCluster({ standbyOf: primary });
    await standby.sql('SELECT pg_wal_replay_pause()');
    await until(async () => (await standby.sql("SELECT WHERE pg_get_wal_replay_pause_state() = 'paused'")).length);
    const consumer = await addConsumer(apis[0], oneVcpu());
    address.moveTo(standby);

    const paths = [
      `/resource_providers/${host}/usages`,
      '/usages?project_id=project',
      '/allocation_candidates?resources=VCPU:1',
      `/allocations/${consumer}`,
      `/resource_providers/${host}/allocations`,
    ];
    const answered = [];
    // The first round may fail only because the old connections were dropped.
    for (const path of [...paths, ...paths]) if ((await apis[0].get(path)).status !== 503) answered.push(path);
    expect(answered).toEqual([]);
    expect((await claim(apis[0], randomUUID(), oneVcpu())).status).toBe(503);

    await standby.promote();
    await switchTo(standby);
    await expectNewWritesCountedOnce((await standby.sql('SELECT FROM consumers')).length);
  });

  describe('a reader of the event feed', () => {
    const cursor = async () => (await must(apis[0].get('/berth/v1/events?latest=true&limit=1'))).next;
    const after = (next) => apis[0].get(`/berth/v1/events?after=${next}`);
    const claimSome = async (count) => {
      for (let done = 0; done < count; done++) await addConsumer(apis[0], oneVcpu());
    };

    test.each([
      ['a standby that was behind is promoted', true, 3],
      ['a physical backup is restored', false, 3],
      ['only its transaction ids are handed out again', false, 0],
    ])('gets 410 after %s, however much has been written since', async (_, isStandby, lost) => {
      const kept = await cursor();
      const copy = await addCluster({ standbyOf: primary });
      await (isStandby ? copy.promote() : copy.restartAsPrimary());
      await claimSome(lost);
      await primary.sql('DO $$ BEGIN FOR n IN 1..3 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$');
      const stale = await cursor();
      await switchTo(copy);
      await claimSome(20);
      expect(await after(stale)).toMatchObject({ status: 410, code: 'berth.cursor_expired' });
      expect((await must(after(kept))).events).toHaveLength(20);
    });

    test('carries on after a crash, with a cursor from format version 1 too', async () => {
      const next = await cursor();
      const old = Buffer.from(Buffer.from(next, 'base64url').toString().split(' ').slice(0, 5).join(' ')).toString(
        'base64url',
      );
      await primary.crashAndRecover();
      await switchTo(primary);
      await claimSome(2);
      for (const each of [next, old]) expect((await must(after(each))).events).toHaveLength(2);
    });
  });

  const nextTransactionId = async (cluster) => Number((await cluster.sql('SELECT pg_current_xact_id() AS id'))[0].id);
  const useUpTransactionIds = (cluster) =>
    cluster.sql('DO $$ BEGIN FOR n IN 1..5000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$');

  test.each(['lower', 'higher'])(
    'an older dump, restored into a cluster with %s transaction ids, replaces the old picture',
    async (direction) => {
      const restored = await addCluster();
      await useUpTransactionIds(direction === 'lower' ? primary : restored);
      await times(3, () => addConsumer(apis[0], oneVcpu()));
      const dump = await primary.dump();
      await times(2, () => addConsumer(apis[1], oneVcpu()));
      await expectConsumers(5);
      const forgotten = await addProvider(apis[0]);
      await must(apis[1].get(`/resource_providers/${forgotten}`));

      await restored.restore(dump);
      const [oldId, newId] = await Promise.all([primary, restored].map(nextTransactionId));
      expect(newId < oldId ? 'lower' : 'higher').toBe(direction);
      await switchTo(restored);
      await expectConsumers(3);
      await expectNewWritesCountedOnce(3);

      // A cluster that began lower now passes the ids in the restored journal.
      await useUpTransactionIds(restored);
      await expectNewWritesCountedOnce(7);
    },
  );
});
