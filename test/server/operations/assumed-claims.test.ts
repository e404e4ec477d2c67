// A first claim is decided on the fleet in memory. An edit by hand bypasses the journal, so memory stays wrong.
import { randomUUID } from 'node:crypto';
import { useBerth } from '../../support/berth.ts';
import { addProvider, claim, claimBody, holdingsOf, must } from '../../support/ledger.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { holdOpen, untilBlocked } from '../../support/waiting.ts';

describeOnPostgres('a first claim, when memory is behind the database', () => {
  const berth = useBerth();

  async function knownHost() {
    const host = await addProvider(berth.api, { inventories: { VCPU: 10, DISK_GB: 100 } });
    await must(berth.api.get(`/resource_providers/${host}/usages`));
    return host;
  }
  const editVcpu = (host, change) =>
    berth.store.sql(`UPDATE inventories SET ${change} WHERE provider_uuid = '${host}' AND resource_class = 'VCPU'`);
  const stored = () =>
    berth.store
      .sql(`SELECT (SELECT count(*) FROM consumers) AS consumers, (SELECT count(*) FROM allocations) AS allocations,
      (SELECT count(*) FROM journal) AS journal, (SELECT sum(used) FROM inventories) AS used,
      (SELECT sum(generation) FROM providers) AS generations`);

  test.each([
    ['used = 7', 'requested 4, used 7, capacity 10'],
    ['total = 3', 'capacity 3'],
    ['reserved = 8', 'capacity 2'],
    ['allocation_ratio = 0.3', 'capacity 3'],
    ['min_unit = 5', 'min_unit 5'],
    ['max_unit = 3', 'max_unit 3'],
    ['step_size = 3', 'step_size 3'],
  ])('is refused with the stored figures after %s, and writes nothing', async (change, figures) => {
    const [host, other] = [await knownHost(), await knownHost()];
    await editVcpu(host, change);
    const before = await stored();
    const answer = await berth.api.post('/allocations', {
      [randomUUID()]: claimBody({ [other]: { VCPU: 1 } }),
      [randomUUID()]: claimBody({ [host]: { DISK_GB: 1, VCPU: 4 } }),
    });
    expect(answer).toMatchObject({ status: 409, detail: expect.stringContaining(figures) });
    expect(await stored()).toEqual(before);
  });

  test.each([
    ['others have left exactly enough', 'used = 6', 4, 10],
    ['there is more room than memory has', 'total = 20', 15, 15],
  ])('is added to the stored counter if %s', async (_, change, VCPU, used) => {
    const host = await knownHost();
    await editVcpu(host, change);
    await must(claim(berth.api, randomUUID(), { [host]: { VCPU } }));
    const { body } = await berth.api.get(`/resource_providers/${host}/usages`);
    expect(body).toEqual({ usages: { VCPU: used, DISK_GB: 0 }, resource_provider_generation: 2 });
  });

  test('leaves no counter below zero, where it would be room for more claims', async () => {
    const host = await knownHost();
    await editVcpu(host, 'used = -50');
    await must(claim(berth.api, randomUUID(), { [host]: { VCPU: 1 } }));
    await must(claim(berth.api, randomUUID(), { [host]: { VCPU: 10 } }));
    expect((await claim(berth.api, randomUUID(), { [host]: { VCPU: 1 } })).status).toBe(409);
  });

  test('meets a limit that memory does not have', async () => {
    const host = await knownHost();
    await berth.store.sql(`INSERT INTO quotas VALUES ('limited', '{"VCPU": 1}', '{}', '{}', '{}')`);
    const answer = await claim(berth.api, randomUUID(), { [host]: { VCPU: 2 } }, { project_id: 'limited' });
    expect(answer.body.errors[0].code).toBe('berth.over_quota');
  });

  test('is refused on a provider that is deleted while it waits for the lock', async () => {
    const [host, consumer] = [await knownHost(), randomUUID()];
    const commit = await holdOpen(berth.store, `DELETE FROM providers WHERE uuid = '${host}'`);
    const claiming = claim(berth.api, consumer, { [host]: { VCPU: 1 } });
    await untilBlocked(berth.store);
    await commit();
    expect((await claiming).status).toBe(400);
    expect(await holdingsOf(berth.api, consumer)).toEqual({});
  });

  test('does not count on a provider that was made anew while it waited, and that another claim is filling', async () => {
    const [host, other] = [await knownHost(), await knownHost()];
    await berth.store.sql(`DELETE FROM providers WHERE uuid = '${host}'`);
    const unlock = await holdOpen(berth.store, `SELECT FROM providers WHERE uuid = '${other}' FOR UPDATE`);
    const claiming = claim(berth.api, randomUUID(), { [host]: { VCPU: 4 }, [other]: { VCPU: 1 } });
    await untilBlocked(berth.store);
    await berth.store.sql(`INSERT INTO providers (uuid, name) VALUES ('${host}', 'anew');
      INSERT INTO inventories VALUES ('${host}', 'VCPU', 10, 0, 1, 2147483647, 1, 1, 0)`);
    const fill = await holdOpen(
      berth.store,
      `SELECT FROM providers WHERE uuid = '${host}' FOR UPDATE; UPDATE inventories SET used = 10 WHERE provider_uuid = '${host}'`,
    );
    await unlock();
    await untilBlocked(berth.store);
    await fill();
    expect(await claiming).toMatchObject({ status: 409, detail: expect.stringContaining('used 10, capacity 10') });
  });
});
