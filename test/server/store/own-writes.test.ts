// One replica takes its own writes into memory without reading them back. The other learns of them from the journal.
import { randomUUID } from 'node:crypto';
import { useReplicas } from '../../support/berth.ts';
import { addConsumer, addProvider, claim, must, replacePart, times } from '../../support/ledger.ts';
import { describeOnPostgres } from '../../support/store.ts';

describeOnPostgres('the replica that wrote and the one that did not', () => {
  const api = useReplicas();

  async function memoryOf(replica, hosts) {
    const paths = hosts.flatMap((host) => ['', '/usages'].map((part) => `/resource_providers/${host}${part}`));
    const answers = await Promise.all([...paths, '/usages?project_id=project'].map((path) => replica.get(path)));
    return answers.map(({ body, headers }, index) => [
      body,
      index % 2 === 0 && index < paths.length && headers['last-modified'],
    ]);
  }

  test.each([
    ['alone', () => {}],
    ['between claims of the other', (host) => addConsumer(api(1), { [host]: { VCPU: 1 } })],
    [
      'between changes to the provider',
      (host, round) => replacePart(api(0), host, 'traits', round % 2 ? ['COMPUTE_NODE'] : []),
    ],
  ])('agree after every kind of claim, %s', async (_, interfere) => {
    const hosts = await times(3, () => addProvider(api(0), { inventories: { VCPU: 500, DISK_GB: 500 } }));
    for (let round = 0; round < 12; round++) {
      await times(6, async (n) => {
        const [from, to] = [hosts[n % 3], hosts[(n + round) % 3]];
        const consumer = await addConsumer(api(0), { [from]: { VCPU: 1 + n } });
        expect((await claim(api(0), randomUUID(), { [from]: { VCPU: 501 } })).status).toBe(409);
        if (n % 2) await must(claim(api(0), consumer, { [to]: { DISK_GB: 2 } }, { consumer_generation: 1 }));
        if (n % 3) await must(api(0).delete(`/allocations/${consumer}`));
        const wanted = { uuid: randomUUID(), project_id: 'project', user_id: 'user' };
        await must(
          api(0).post('/berth/v1/placements', { consumers: [{ ...wanted, request: { resources: { DISK_GB: 1 } } }] }),
        );
      });
      if (round % 3 === 2) await interfere(hosts[0], round);
      expect(await memoryOf(api(0), hosts)).toEqual(await memoryOf(api(1), hosts));
    }
  });
});
