import { randomUUID } from 'node:crypto';
import { useReplicas } from '../../support/berth.ts';
import {
  addConsumer,
  addProvider,
  claim,
  claimBody,
  holdingsOf,
  must,
  tally,
  times,
  usagesOf,
} from '../../support/ledger.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { holdOpen, untilBlocked } from '../../support/waiting.ts';

describeOnPostgres('through two processes on one database', () => {
  const api = useReplicas();
  const host = (VCPU) => addProvider(api(0), { inventories: { VCPU } });
  const statuses = async (...pending) => (await Promise.all(pending)).map(({ status }) => status).join();
  const ROUNDS = 40;

  test('64 claimers racing for room for 10 give exactly 10', async () => {
    const uuid = await host(10);
    const answers = await times(64, (n) => claim(api(n), randomUUID(), { [uuid]: { VCPU: 1 } }));
    expect(tally(answers)).toEqual({ 204: 10, 409: 54 });
    expect(answers.filter(({ detail }) => detail?.includes('requested 1, used 10, capacity 10'))).toHaveLength(54);
    expect([await usagesOf(api(0), uuid), await usagesOf(api(1), uuid)]).toEqual([{ VCPU: 10 }, { VCPU: 10 }]);
  });

  test('64 claimers with room for all give 64', async () => {
    const uuid = await host(64);
    expect(tally(await times(64, (n) => claim(api(n), randomUUID(), { [uuid]: { VCPU: 1 } })))).toEqual({ 204: 64 });
    expect(await usagesOf(api(1), uuid)).toEqual({ VCPU: 64 });
  });

  test('claims on two providers in opposite order all succeed', async () => {
    const pair = [await host(64), await host(64)];
    const holdings = (n) => Object.fromEntries((n % 2 ? pair : pair.toReversed()).map((uuid) => [uuid, { VCPU: 1 }]));
    expect(tally(await times(64, (n) => claim(api(n), randomUUID(), holdings(n))))).toEqual({ 204: 64 });
  });

  test('of two first writes for one consumer, one wins and the other gets the consumer conflict', async () => {
    const hosts = [await host(ROUNDS), await host(ROUNDS)];
    for (let round = 0; round < ROUNDS; round++) {
      const consumer = randomUUID();
      const answers = await times(2, (n) => claim(api(n), consumer, { [hosts[n]]: { VCPU: 1 } }));
      const winner = answers.findIndex(({ status }) => status === 204);
      expect(answers[1 - winner].detail).toContain('consumer generation conflict');
      expect(await holdingsOf(api(0), consumer)).toEqual({ [hosts[winner]]: { VCPU: 1 } });
    }
    expect((await usagesOf(api(0), hosts[0])).VCPU + (await usagesOf(api(0), hosts[1])).VCPU).toBe(ROUNDS);
  });

  test('of deleting a provider and claiming on it, one wins', async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const uuid = await host(1);
      expect(['204,400', '409,204']).toContain(
        await statuses(
          api(0).delete(`/resource_providers/${uuid}`),
          claim(api(1), randomUUID(), { [uuid]: { VCPU: 1 } }),
        ),
      );
    }
  });

  test("of two providers made each other's parent, one wins", async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const pair = await times(2, () => addProvider(api(0)));
      const answers = await times(2, (n) =>
        api(n).put(`/resource_providers/${pair[n]}`, { name: pair[n], parent_provider_uuid: pair[1 - n] }),
      );
      expect(tally(answers)).toEqual({ 200: 1, 400: 1 });
    }
  });

  test('of creators of one name, of a deleted parent and its new child, and of a deleted trait and its new user, one wins', async () => {
    for (let round = 0; round < ROUNDS / 2; round++) {
      expect(tally(await times(4, (n) => api(n).post('/resource_providers', { name: `wanted ${round}` })))).toEqual({
        200: 1,
        409: 3,
      });
      const [parent, user, trait] = [await addProvider(api(0)), await addProvider(api(0)), `CUSTOM_${round}`];
      const child = { name: `child ${round}`, parent_provider_uuid: parent };
      expect(['204,400', '409,200']).toContain(
        await statuses(api(0).delete(`/resource_providers/${parent}`), api(1).post('/resource_providers', child)),
      );
      await must(api(0).put(`/traits/${trait}`));
      const traits = { traits: [trait], resource_provider_generation: 0 };
      expect(['204,400', '409,200']).toContain(
        await statuses(api(0).delete(`/traits/${trait}`), api(1).put(`/resource_providers/${user}/traits`, traits)),
      );
    }
  });

  test('what one process acknowledges shows in the next read from the other', async () => {
    await times(8, async (worker) => {
      const [uuid, project_id] = [await host(ROUNDS), `reader ${worker}`];
      for (let count = 1; count <= ROUNDS; count++) {
        await addConsumer(api(count), { [uuid]: { VCPU: 1 } }, { project_id });
        expect(await usagesOf(api(count + 1), uuid)).toEqual({ VCPU: count });
        expect(
          (
            await api(count + 1)
              .at(9)
              .get(`/usages?project_id=${encodeURIComponent(project_id)}`)
          ).body.usages,
        ).toEqual({ VCPU: count });
      }
    });
  });

  test('a write that commits after later ones is not missed, and does not hold them up', async () => {
    const [slow, quick] = [await host(1), await host(1)];
    // The claim gets its transaction id with the provider's lock, and then waits here.
    const release = await holdOpen(api.store(), `SELECT FROM inventories WHERE provider_uuid = '${slow}' FOR UPDATE`);
    const waiting = claim(api(0), randomUUID(), { [slow]: { VCPU: 1 } });
    await untilBlocked(api.store());
    await addConsumer(api(0), { [quick]: { VCPU: 1 } });
    expect([await usagesOf(api(1), quick), await usagesOf(api(1), slow)]).toEqual([{ VCPU: 1 }, { VCPU: 0 }]);
    await release();
    expect((await waiting).status).toBe(204);
    expect(await usagesOf(api(1), slow)).toEqual({ VCPU: 1 });
  });

  test('a consumer that is made, changed, ended and made again by racing requests leaves counters equal to sums', async () => {
    const uuid = await host(1000);
    const consumers = [randomUUID(), randomUUID()];
    await times(200, (n) => {
      const path = `/allocations/${consumers[(n >> 1) % 2]}`;
      const body = claimBody(
        { [uuid]: { VCPU: 1 + (n % 7) } },
        { consumer_generation: undefined, consumer_type: undefined },
      );
      return n % 3 === 0 ? api(n).delete(path) : must(api(n).at(27).put(path, body));
    });
    const held = await Promise.all(consumers.map((consumer) => holdingsOf(api(0), consumer)));
    expect(await usagesOf(api(1), uuid)).toEqual({
      VCPU: held.reduce((sum, holdings) => sum + (holdings[uuid]?.VCPU ?? 0), 0),
    });
  });
});
