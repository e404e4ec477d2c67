import { LOCK_SPACE } from '../../../src/server/store/locks.ts';
import { useReplicas } from '../../support/berth.ts';
import { addConsumer, addProvider, must, times } from '../../support/ledger.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { holdOpen, untilBlocked } from '../../support/waiting.ts';

describeOnPostgres('labelling through two processes', () => {
  const api = useReplicas();
  const subjects = {};

  beforeAll(async () => {
    subjects.hosts = await addProvider(api(0), { inventories: { VCPU: 8 } });
    subjects.consumers = await addConsumer(api(0), { [subjects.hosts]: { VCPU: 1 } });
    subjects.projects = 'web';
  });

  test.each(['hosts', 'consumers', 'projects'])('changes to different labels of %s all last', async (kind) => {
    const path = `/berth/v1/${kind}/${subjects[kind]}`;
    await times(20, (n) => must(api(n).patch(path, { labels: { [`k${n}`]: 'v' } })));
    for (const n of [0, 1]) expect(Object.keys((await must(api(n).get(path))).labels)).toHaveLength(20);
  });

  test.each([
    ['hosts', 'providers'],
    ['consumers', 'consumers'],
  ])('%s that stop matching while their lock is awaited are left alone', async (kind, table) => {
    const uuid = subjects[kind];
    await must(api(0).patch(`/berth/v1/${kind}/${uuid}`, { labels: { old: '' } }));
    const commit = await holdOpen(
      api.store(),
      `SELECT pg_advisory_xact_lock(${LOCK_SPACE.consumer}, uuid_hash('${uuid}') & 4095);
       UPDATE ${table} SET labels = '{}' WHERE uuid = '${uuid}'`,
    );
    const pending = api(1).post('/berth/v1/labels', { kind, select: 'old', labels: { retiring: '' } });
    await untilBlocked(api.store());
    await commit();
    expect(await must(pending)).toMatchObject({ matched: 0, changed: [] });
  });
});
