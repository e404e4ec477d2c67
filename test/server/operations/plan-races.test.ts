import { useBerth } from '../../support/berth.ts';
import { addConsumer, must } from '../../support/ledger.ts';
import { alike, setStage } from '../../support/stage.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { holdOpen, until } from '../../support/waiting.ts';

describeOnPostgres('a host that is removed while the consumers are read', () => {
  const berth = useBerth();
  const plan = (goal) => (api) =>
    api.post('/berth/v1/plans', { goal, select: '@name in (n1, n2)', assume_same_resources: true });
  const get = (path) => (api) => api.get(`/berth/v1/${path}`);

  test.each([
    ['a drain', plan('drain')],
    ['a rebalance', plan('rebalance')],
    ['a roll', plan('roll')],
    ['resilience', get('resilience?by=host&assume_same_resources=true')],
    ['headroom', get('headroom?resources=VCPU:1&survive=host')],
  ])('is left out of %s', async (_, ask) => {
    const { api, store } = berth;
    const { uuids } = await setStage(api, alike(4, { VCPU: 8 }));
    await addConsumer(api, { [uuids.n1]: { VCPU: 2 } });
    // The open steps are read last, in the transaction that reads the consumers.
    const release = await holdOpen(store, 'LOCK steps');
    const asking = ask(api);
    const waiting = `SELECT FROM pg_stat_activity
      WHERE datname = current_database() AND wait_event_type = 'Lock' AND query_start > xact_start + interval '0.1 ms' AND query !~ 'deadline <'`;
    await until(async () => (await store.sql(waiting)).length > 0);
    await must(api.delete(`/resource_providers/${uuids.n2}`));
    await must(api.get('/resource_providers'));
    await release();
    expect(JSON.stringify(await must(asking))).not.toContain(uuids.n2);
  });
});
