import { readFileSync } from 'node:fs';
import { useReplicas } from '../../support/berth.ts';
import { claim, must, tally, times } from '../../support/ledger.ts';
import { alike, setStage, threeRooms } from '../../support/stage.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { holdOpen, untilBlocked } from '../../support/waiting.ts';

const EXAMPLE = readFileSync(new URL('../../../examples/placement-script.js', import.meta.url), 'utf8');
const split = { name: 'split', kind: 'apart', select: 'app=db' };
const db = { labels: { app: 'db' } };
const ROUNDS = [1, 2, 3];

describeOnPostgres('through two replicas at once', () => {
  const replica = useReplicas();
  const race = (stage, count, consumerFor, fields) =>
    times(count, (index) => stage.place({ [`vm${index}`]: consumerFor(index) }, fields, replica(index)));
  const hostsUsed = async (stage) => Object.values(await stage.whereabouts()).toSorted();

  test.each(ROUNDS)('20 members of an apart group get the 10 hosts, round %i', async () => {
    const hosts = alike(10, { VCPU: 64 });
    const stage = await setStage(replica(0), hosts, { rules: [split], strategy: 'pack' });
    expect(tally(await race(stage, 20, () => db))).toEqual({ 200: 10, 409: 10 });
    expect(await hostsUsed(stage)).toEqual(Object.keys(hosts).toSorted());
  });

  test.each(ROUNDS)('or the 3 rooms, round %i', async () => {
    const hosts = threeRooms({ VCPU: 64 });
    const stage = await setStage(replica(0), hosts, { rules: [{ ...split, across: 'room' }] });
    expect(tally(await race(stage, 20, (index) => ({ ...db, VCPU: 1 + index })))).toEqual({ 200: 3, 409: 17 });
    expect((await hostsUsed(stage)).map((name) => hosts[name].labels.room)).toEqual(['a', 'b', 'c']);
  });

  test('members of a together group agree on one host, though each would choose another', async () => {
    const hosts = { n1: { inventories: { VCPU: 64, DISK_GB: 32 } }, n2: { inventories: { VCPU: 32, DISK_GB: 64 } } };
    const stage = await setStage(replica(0), hosts, { rules: [{ ...split, kind: 'together' }] });
    const consumerFor = (index) => ({ ...db, request: { resources: { [index % 2 ? 'VCPU' : 'DISK_GB']: 1 } } });
    expect(tally(await race(stage, 20, consumerFor))).toEqual({ 200: 20 });
    expect(new Set(await hostsUsed(stage)).size).toBe(1);
  });

  test("the example script's memory cap is reached and never passed", async () => {
    const stage = await setStage(replica(0), alike(3, { MEMORY_MB: 65_536 }), { script: EXAMPLE });
    await must(replica(1).patch('/berth/v1/projects/project', { labels: { 'memory-per-host': '4GiB' } }));
    const answers = await race(stage, 20, () => ({
      labels: { owner: 'ops' },
      request: { resources: { MEMORY_MB: 2048 } },
    }));
    expect(answers.filter(({ code }) => code === 'berth.script_refused')).toHaveLength(14);
    expect(await hostsUsed(stage)).toEqual(['n1', 'n1', 'n2', 'n2', 'n3', 'n3']);
  });

  test('nobody is refused while there is room, though all want the same host', async () => {
    const stage = await setStage(replica(0), alike(20, { VCPU: 3 }), { strategy: 'pack' });
    expect(tally(await race(stage, 70, () => ({})))).toEqual({ 200: 60, 409: 10 });
  });

  test('the same request from everywhere makes one consumer', async () => {
    const stage = await setStage(replica(0), alike(3, { VCPU: 1 }), { rules: [split] });
    const answers = await times(12, (index) => stage.place({ vm: db }, {}, replica(index)));
    expect(answers.map(({ body }) => body)).toEqual(answers.map(() => answers[0].body));
    expect(await stage.whereabouts()).toEqual({ vm: 'n1' });
  });

  test('a new policy counts from the next request on', async () => {
    const stage = await setStage(replica(0), alike(1, { VCPU: 64 }));
    await stage.placed({ first: db });
    for (const [rules, status] of [
      [[split], 409],
      [[], 200],
      [[split], 409],
    ]) {
      await must(stage.setPolicy({ rules }));
      expect((await stage.place({ vm: db }, { dry_run: true }, replica(1))).status).toBe(status);
    }
  });

  test.each([
    ['cordoned', "UPDATE providers SET state = 'cordoned' WHERE name = 'n1'"],
    [
      'filled',
      "SELECT FROM providers WHERE name = 'n1' FOR UPDATE; UPDATE inventories SET total = 1 FROM providers WHERE uuid = provider_uuid AND name = 'n1'",
    ],
  ])('a host that is %s between the choice and the commit is not used', async (_, sql) => {
    const stage = await setStage(replica(0), alike(2, { VCPU: 4 }));
    const journal = `INSERT INTO journal (epoch, kind, actor, provider_uuids) VALUES (journal_epoch(), 'provider.updated', 'test', '{${stage.uuids.n1}}')`;
    const commit = await holdOpen(replica.store(), `${sql}; ${journal}`);
    const placing = stage.placed({ vm: { VCPU: 2 } });
    await untilBlocked(replica.store());
    await commit();
    expect(await placing).toEqual(['n2']);
  });

  const AGGREGATE = '11111111-1111-4111-8111-111111111111';
  test.each([
    ['a trait', '@trait!=HW_CPU_X86_AVX', "INSERT INTO provider_traits VALUES (:n1, 'HW_CPU_X86_AVX')"],
    ['a trait on a child', '@trait!=HW_CPU_X86_AVX', "INSERT INTO provider_traits VALUES (:card, 'HW_CPU_X86_AVX')"],
    ['an aggregate', `@aggregate!=${AGGREGATE}`, `INSERT INTO provider_aggregates VALUES (:n1, '${AGGREGATE}')`],
    ['another name', '@name=n*', "UPDATE providers SET name = 'banned' WHERE uuid = :n1"],
    ['a label', '!banned', `UPDATE providers SET labels = '{"banned": ""}' WHERE uuid = :n1`],
  ])('a host that gets %s between the choice and the commit is held to the rules again', async (_, tier, change) => {
    const rules = [{ name: 'only', kind: 'locate', select: 'app=db', tiers: [tier] }];
    const stage = await setStage(replica(0), { ...alike(2, { VCPU: 4 }), card: { parent: 'n1' } }, { rules });
    const [, name] = /:(n1|card)/.exec(change);
    const uuid = `'${stage.uuids[name]}'`;
    const commit = await holdOpen(
      replica.store(),
      `SELECT FROM providers WHERE uuid = ${uuid} FOR UPDATE; ${change.replace(`:${name}`, uuid)};
       INSERT INTO journal (epoch, kind, actor, provider_uuids) VALUES (journal_epoch(), 'provider.updated', 'test', ARRAY[${uuid}::uuid])`,
    );
    const placing = stage.placed({ vm: db });
    await untilBlocked(replica.store());
    await commit();
    expect(await placing).toEqual(['n2']);
  });

  test('placements and direct claims together never overfill a host', async () => {
    const stage = await setStage(replica(0), alike(1, { VCPU: 30 }));
    const direct = times(30, (index) =>
      claim(replica(index), stage.uuid(`direct${index}`), { [stage.uuids.n1]: { VCPU: 1 } }),
    );
    const counts = tally((await Promise.all([race(stage, 30, () => ({})), direct])).flat());
    expect([counts[409], (await hostsUsed(stage)).length]).toEqual([30, 30]);
  });
});
