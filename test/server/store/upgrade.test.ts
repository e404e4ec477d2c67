import { readdirSync, readFileSync } from 'node:fs';
import { startBerth } from '../../support/berth.ts';
import { must } from '../../support/ledger.ts';
import { createStore, describeOnPostgres } from '../../support/store.ts';

const [host, consumer] = ['a', 'b'].map((digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`);
const MIGRATIONS = readdirSync('db/migrations').toSorted();

// Written for the first migration's tables, and so valid after any.
const LEDGER = `
  INSERT INTO resource_classes (name) VALUES ('VCPU');
  INSERT INTO providers (uuid, name) VALUES ('${host}', 'old');
  INSERT INTO inventories VALUES ('${host}', 'VCPU', 8, 0, 1, 8, 1, 1, 2);
  INSERT INTO consumers (uuid, project_id, user_id, generation) VALUES ('${consumer}', 'p', 'u', 3);
  INSERT INTO allocations VALUES ('${consumer}', '${host}', 2, 'VCPU')`;

// Three plans as format version 1 stored them: one done, one with a failed step, and one whose step is running.
const ACTION = JSON.stringify({
  kind: 'stop_host',
  consumers: [],
  host: { uuid: host, name: 'old', state: 'active', labels: {}, template: null },
});
const PLANS = `
  INSERT INTO plans (goal, actor, started_at, request, outline)
  SELECT 'scale-in', 'admin', now(), '{}', '{"hosts": [{"uuid": "${host}", "name": "old"}], "blockers": [], "imbalance": null, "notes": []}'
  FROM generate_series(1, 3);
  INSERT INTO steps (plan_id, state, wave, host_uuids, action)
  SELECT plan, state, 0, '{}', '${ACTION}' FROM unnest('{succeeded,failed,running}'::text[]) WITH ORDINALITY AS step (state, plan)`;

async function storeUpTo(last) {
  const store = await createStore({ migrated: false });
  await store.sql(
    'CREATE TABLE knex_migrations (id serial PRIMARY KEY, name text, batch integer, migration_time timestamptz)',
  );
  for (const name of MIGRATIONS.filter((each) => each <= last)) {
    await store.sql(
      `${readFileSync(`db/migrations/${name}`, 'utf8')}; INSERT INTO knex_migrations (name, batch) VALUES ('${name}', 1)`,
    );
  }
  await store.sql(LEDGER);
  return store;
}

describeOnPostgres('a database that has had', () => {
  test('plans in format version 1 keeps their states', async () => {
    const store = await storeUpTo('005_plans.sql');
    await store.sql(PLANS);
    const berth = await startBerth(store.flags);
    try {
      const { plans } = await must(berth.api.get('/berth/v1/plans'));
      expect(plans.map(({ state }) => state)).toEqual(['running', 'incomplete', 'done']);
    } finally {
      await berth.stop();
      await store.drop();
    }
  });

  test.each(MIGRATIONS.slice(0, -1))('the migrations up to %s opens whole', async (last) => {
    const store = await storeUpTo(last);
    const berth = await startBerth(store.flags);
    try {
      expect(await must(berth.api.get('/berth/v1/hosts/old'))).toMatchObject({
        state: 'active',
        labels: {},
        resources: { VCPU: { used: 2 } },
      });
      expect(await must(berth.api.get(`/berth/v1/consumers/${consumer}`))).toMatchObject({
        generation: 3,
        labels: {},
        request: null,
      });
    } finally {
      await berth.stop();
      await store.drop();
    }
  });
});
