// Plans are kept for as long as their connection, and nothing ever analyses the embedded database.
import { randomUUID } from 'node:crypto';
import { useBerth } from '../../support/berth.ts';
import { addConsumer, addProvider, claim, must } from '../../support/ledger.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { until } from '../../support/waiting.ts';

const ROWS = 20_000;
const TABLES = ['allocations', 'consumers', 'inventories', 'journal', 'providers'];

describeOnPostgres('plans that were made for empty tables', () => {
  const berth = useBerth();

  test('do not read them through once they are full', async () => {
    const { api, store } = berth;
    await store.sql(TABLES.map((name) => `ALTER TABLE ${name} SET (autovacuum_enabled = false)`).join(';'));
    const host = await addProvider(api, { inventories: { VCPU: 99 } });
    const round = async () => {
      const [claimed, placed] = [await addConsumer(api, { [host]: { VCPU: 1 } }), randomUUID()];
      await must(claim(api, claimed, { [host]: { VCPU: 2 } }, { consumer_generation: 1 }));
      const wanted = { uuid: placed, project_id: 'p', user_id: 'u', request: { resources: { VCPU: 1 } } };
      await must(api.post('/berth/v1/placements', { consumers: [wanted] }));
      const reads = ['/allocation_candidates?resources=VCPU:1', `/resource_providers/${host}/allocations`];
      for (const path of [...reads, `/allocations/${claimed}`]) await must(api.get(path));
      for (const uuid of [claimed, placed]) await must(api.delete(`/allocations/${uuid}`));
    };
    await round();
    const each = `FROM generate_series(1, ${ROWS}) AS n, CAST(md5(n::text) AS uuid) AS id`;
    await store.sql(`SET session_replication_role = replica;
      INSERT INTO providers (uuid, name) SELECT id, id ${each};
      INSERT INTO inventories SELECT id, 'VCPU', 1, 0, 1, 1, 1, 1, 1 ${each};
      INSERT INTO consumers (uuid, project_id, user_id, generation) SELECT id, 'p', 'u', 1 ${each};
      INSERT INTO allocations SELECT id, id, 1, 'VCPU' ${each};
      INSERT INTO journal (epoch, xid, kind, actor, provider_uuids) SELECT journal_epoch(), '3', 'trait.created', 'test', '{}' ${each}`);
    for (let count = 0; count < 20; count++) await round();

    // A session reports what it has read when it ends.
    await berth.stop();
    await until(
      async () => (await store.sql('SELECT FROM pg_stat_activity WHERE datname = current_database()')).length === 1,
    );
    const heavy = await store.sql(`
      SELECT relname FROM pg_stat_user_tables AS tables
      WHERE seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = tables.relid) > ${5 * ROWS}`);
    expect(heavy).toEqual([]);
  });
});
