import { randomUUID } from 'node:crypto';
import { auditOf, ledgerOf } from '../../support/audits.ts';
import { useBerth } from '../../support/berth.ts';
import { addConsumer, addProvider, claim, holdingsOf, must, replacePart, times } from '../../support/ledger.ts';

const berth = useBerth();
const heal = (owners, fields, query = '') =>
  must(berth.api.post(`/berth/v1/heal${query}`, { owners, owners_as_of: new Date().toISOString(), ...fields }));
const mend = (owners, fields) => heal(owners, { mend: true, ...fields });
const undo = (id) => must(berth.api.post(`/berth/v1/audits/${id}/undo`));
const outcomesOf = ({ results }) => results.map(({ outcome, reason }) => reason ?? outcome);
const hosts = {};
const on = (holdings) => Object.fromEntries(Object.entries(holdings).map(([name, amounts]) => [hosts[name], amounts]));

beforeAll(async () => {
  const aggregates = [randomUUID()];
  const inventories = { VCPU: 999, PCPU: 99, MEMORY_MB: 9999 };
  for (const name of ['a', 'b', 'b2']) hosts[name] = await addProvider(berth.api, { name, inventories, aggregates });
  const traits = ['MISC_SHARES_VIA_AGGREGATE'];
  hosts.pool = await addProvider(berth.api, { inventories: { DISK_GB: 999 }, traits, aggregates });
});

const HELD = { a: { VCPU: 2, MEMORY_MB: 64 }, pool: { DISK_GB: 10 } };
const ALL = { VCPU: 2, MEMORY_MB: 64, DISK_GB: 10 };
test.each([
  ['an amount', { host: 'a', resources: { VCPU: 4 } }, ['wrong_resources'], { ...HELD, a: { VCPU: 4, MEMORY_MB: 64 } }],
  ['shared disk, with no host', { resources: { DISK_GB: 5 } }, ['wrong_resources'], { ...HELD, pool: { DISK_GB: 5 } }],
  ['a host', { host: 'b', resources: ALL }, ['wrong_host'], { b: HELD.a, pool: HELD.pool }],
  ['a host, with no resources', { host: 'b' }, ['wrong_host'], { b: HELD.a, pool: HELD.pool }],
  [
    'both, for one class',
    { host: 'b', resources: { VCPU: 4 } },
    ['wrong_host', 'wrong_resources'],
    { ...HELD, a: { MEMORY_MB: 64 }, b: { VCPU: 4 } },
  ],
])('%s is reported, previewed, mended and put back', async (_, fields, kinds, expected) => {
  const project_id = randomUUID();
  const uuid = await addConsumer(berth.api, on(HELD), { project_id });
  const owners = [{ uuid, ...fields }];
  const { findings } = await auditOf(berth.api, owners, { project_id });
  expect(findings.map(({ kind, action }) => [kind, action])).toEqual(kinds.map((kind) => [kind, 'none']));
  expect((await heal(owners)).results).toEqual([]);
  expect(await heal(owners, { mend: true }, '?dry_run=true')).toMatchObject({
    audit_id: null,
    results: [{ outcome: 'would_mend', allocations: on(expected) }],
  });
  expect(await holdingsOf(berth.api, uuid)).toEqual(on(HELD));
  const { audit_id } = await mend(owners);
  expect(await holdingsOf(berth.api, uuid)).toEqual(on(expected));
  expect(await mend(owners)).toMatchObject({ audit_id: null, results: [] });
  await undo(audit_id);
  expect(await holdingsOf(berth.api, uuid)).toEqual(on(HELD));
});

test.each([
  ['is in transition', [{ host: 'b', resources: { VCPU: 4 }, in_transition: true }], HELD],
  ['is pinned by its image', [{ resources: { VCPU: 2 } }], { a: { PCPU: 2 } }],
  ['was cut in its last amount', [{ resources: { MEMORY_MB: 6 }, may_be_cut: 'resources' }], HELD],
  ['was cut in its host', [{ host: 'b', may_be_cut: 'host' }], HELD, 'could be any of b, b2'],
  ['was cut in its state', [{ host: 'b', may_be_cut: 'state' }], HELD, 'may be cut short'],
  ['names an unknown host', [{ host: 'z', resources: { VCPU: 4 } }], HELD, 'matches no provider'],
  ['is listed with two sizes', [{ resources: { VCPU: 4 } }, { resources: { VCPU: 2 } }], HELD, 'listed twice'],
  ['holds two hosts', [{ host: 'b2' }], { a: { VCPU: 1 }, b: { VCPU: 1 } }, 'may be moving'],
  ['does not fit', [{ resources: { VCPU: 5000 } }], HELD, 'exceed the capacity'],
])('an owner that %s is left alone', async (...[, entries, held, reason]) => {
  const uuid = await addConsumer(berth.api, on(held));
  const answer = await mend(entries.map((entry) => ({ uuid, ...entry })));
  expect(outcomesOf(answer)).toEqual(reason ? [expect.stringContaining(reason)] : []);
  expect(await holdingsOf(berth.api, uuid)).toEqual(on(held));
});

test('so is one that changed after the list was made, or that Nova or a plan may be moving', async () => {
  const project_id = randomUUID();
  const uuid = await addConsumer(berth.api, on({ b: { VCPU: 1 } }), { project_id });
  const owners = [{ uuid, host: 'a' }];
  expect(outcomesOf(await mend(owners, { owners_as_of: '2026-01-01T00:00:00Z' }))[0]).toContain('changed after');
  const migration = await addConsumer(berth.api, on({ a: { VCPU: 1 } }), { project_id, consumer_type: 'MIGRATION' });
  expect(outcomesOf(await mend(owners))[0]).toContain(migration);

  const drained = await addProvider(berth.api, { name: 'drained', inventories: { VCPU: 1 } });
  const planned = await addConsumer(berth.api, { [drained]: { VCPU: 1 } });
  const request = { goal: 'drain', select: '@name=drained', assume_same_resources: true };
  const { id } = await must(berth.api.post('/berth/v1/plans', request));
  await must(berth.api.post(`/berth/v1/plans/${id}/start`));
  expect(outcomesOf(await mend([{ uuid: planned, host: 'b2' }]))).toEqual(['A plan is moving it.']);
});

test('an undo takes back a chain of mends and what they created, but no later claim', async () => {
  const [full, spare] = await times(2, () => addProvider(berth.api, { inventories: { VCPU: 2, MEMORY_MB: 9 } }));
  const [leaves, grows] = await times(2, () => addConsumer(berth.api, { [full]: { VCPU: 1, MEMORY_MB: 3 } }));
  await must(replacePart(berth.api, full, 'inventories', { VCPU: { total: 2 }, MEMORY_MB: { total: 9, max_unit: 2 } }));
  const before = await ledgerOf(berth.api);
  const chain = await mend([
    { uuid: leaves, host: spare },
    { uuid: randomUUID(), host: full, resources: { VCPU: 1 } },
  ]);
  expect(outcomesOf(chain)).toEqual(['mended', 'created']);
  await undo(chain.audit_id);
  expect(await ledgerOf(berth.api)).toEqual(before);

  // Its memory breaks the unit rules, and is not listed.
  await must(berth.api.delete(`/allocations/${leaves}`));
  const grown = await mend([{ uuid: grows, resources: { VCPU: 2 } }]);
  expect(outcomesOf(grown)).toEqual(['mended']);
  await must(claim(berth.api, grows, { [spare]: { VCPU: 2 } }, { consumer_generation: 2 }));
  expect((await undo(grown.audit_id)).findings).toMatchObject([{ outcome: 'not_restored' }]);
  expect(await holdingsOf(berth.api, grows)).toEqual({ [spare]: { VCPU: 2 } });
});
