import * as fc from 'fast-check';
import { policyFrom } from '../../../src/core/policy/policy.ts';
import { Regrouping } from '../../../src/core/policy/regrouping.ts';
import { useReplicas } from '../../support/berth.ts';
import { must } from '../../support/ledger.ts';
import { setPlatform } from '../../support/sources.ts';
import { alike, setStage } from '../../support/stage.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { holdOpen } from '../../support/waiting.ts';

const split = { name: 'split', kind: 'apart', select: 'app', per: 'app' };
const db = { labels: { app: 'db' } };

test('a consumer ends in its last group, whichever version the scan saw, and whenever', () => {
  const anyVersion = fc.option(
    fc.record({ app: fc.constantFrom('a', 'b'), provider: fc.constantFrom('n1', 'n2') }).map(({ app, provider }) => ({
      uuid: 'vm',
      labels: { app },
      allocations: [{ provider }],
    })),
  );
  const policy = policyFrom({ generation: 1, rules: [split] });
  const property = fc.property(fc.array(anyVersion, { minLength: 1 }), fc.nat(), fc.nat(), (versions, seen, when) => {
    const [regrouping, expected] = [new Regrouping(policy), new Regrouping(policy)];
    const scanned = versions[seen % versions.length];
    for (const [index, version] of versions.entries()) {
      if (index > 0 && versions[index - 1]) regrouping.follow(versions[index - 1], false);
      if (index > 0 && version) regrouping.follow(version, true);
      if (index === when % versions.length && scanned) regrouping.addScanned(scanned);
    }
    if (versions.at(-1)) expected.addScanned(versions.at(-1));
    for (const key of ['group split\na', 'group split\nb'])
      expect(regrouping.groups.membersOf(key)).toEqual(expected.groups.membersOf(key));
  });
  fc.assert(property);
});

describeOnPostgres('while the groups of a new rule are being found', () => {
  const replica = useReplicas();
  const holdUpScans = () => holdOpen(replica.store(), 'LOCK TABLE allocations');

  async function stageWithMember(policy) {
    const stage = await setStage(replica(0), alike(2, { VCPU: 8 }), { strategy: 'pack', ...policy });
    await must(stage.place({ first: db }, {}, replica(1)));
    return stage;
  }

  test('reads go on and are fresh, and a placement waits and keeps the rule', async () => {
    const stage = await stageWithMember();
    const release = await holdUpScans();
    await must(stage.setPolicy({ strategy: 'pack', rules: [split] }));
    const placing = stage.place({ second: db }, {}, replica(1));
    for (const api of [replica(0), replica(1)]) {
      expect((await must(api.get('/berth/v1/policy'))).rules).toEqual([split]);
      const { allocation_requests: found } = await must(api.get('/allocation_candidates?resources=VCPU:8'));
      expect(found).toHaveLength(1);
    }
    await release();
    await must(placing);
    expect(await stage.whereabouts()).toEqual({ first: 'n1', second: 'n2' });
  });

  test.each([
    ['to a third', [], [{ ...split, select: 'other' }], [split]],
    ['back', [split], [{ ...split, select: 'other' }], [split]],
  ])('the rule may change %s', async (_, rules, ...changes) => {
    const stage = await stageWithMember({ rules });
    const release = await holdUpScans();
    for (const changed of changes) {
      await must(stage.setPolicy({ strategy: 'pack', rules: changed }));
      await must(replica(1).get('/berth/v1/policy'));
    }
    await release();
    for (const [name, status] of Object.entries({ second: 200, third: 409 }))
      expect((await stage.place({ [name]: db }, {}, replica(1))).status).toBe(status);
  });

  test("a source's new rule counts the guests that it had before", async () => {
    const platform = await setPlatform(replica(0));
    for (const host of ['n1', 'n2', 'n3']) platform.add(`on-${host}`, host, db);
    await platform.sync();
    await must(platform.stage.place({ vm: db }, { dry_run: true }, replica(1)));
    await platform.sync({ rules: [split] });
    expect((await platform.stage.place({ vm: db }, {}, replica(1))).status).toBe(409);
  });
});
