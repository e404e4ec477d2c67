import { randomUUID } from 'node:crypto';
import { auditOf, verdictsOf } from '../../support/audits.ts';
import { useBerth } from '../../support/berth.ts';
import {
  addConsumer,
  addProvider,
  claim,
  holdingsOf,
  must,
  replacePart,
  times,
  usagesOf,
} from '../../support/ledger.ts';
import { describeOnPostgres } from '../../support/store.ts';

const berth = useBerth();
const CPU = { VCPU: 1 };
const host = (name, fields) => addProvider(berth.api, { name, inventories: { VCPU: 200 }, ...fields });
const repair = (id, body) => berth.api.post(`/berth/v1/audits/${id}/repair`, body);
const undo = (id) => berth.api.post(`/berth/v1/audits/${id}/undo`);
const outcomesOf = ({ findings }) => Object.fromEntries(findings.map(({ consumer, outcome }) => [consumer, outcome]));

// A list cannot be empty, and one of strangers stops a repair.
let bystander;
beforeAll(async () => (bystander = await addConsumer(berth.api, { [await host()]: CPU })));

/** Each test audits a project of its own. */
function project() {
  const project_id = randomUUID();
  return {
    add: (holdings, fields) => addConsumer(berth.api, holdings, { project_id, ...fields }),
    audit: (owners, fields) => auditOf(berth.api, [bystander, ...owners], { project_id, ...fields }),
    project_id,
  };
}

describe('a consumer on a and on b', () => {
  let hosts;
  beforeAll(async () => {
    const [a, b, c] = [await host('a.example.org'), await host('b.example.org'), await host('c.example.org')];
    const pool = await addProvider(berth.api, { inventories: { DISK_GB: 99 }, traits: ['MISC_SHARES_VIA_AGGREGATE'] });
    hosts = {
      a,
      b,
      c,
      pool,
      gpu: await addProvider(berth.api, { name: 'b.gpu', parent: b, inventories: { PGPU: 99 } }),
    };
  });
  const holdings = () => ({ [hosts.a]: CPU, [hosts.b]: CPU, [hosts.gpu]: { PGPU: 1 }, [hosts.pool]: { DISK_GB: 1 } });

  test.each([
    ['no host', [{}], []],
    ['the name of a', [{ host: 'a.example.org' }], [['leftover', 'trim']]],
    ['the first label of a, in capitals', [{ host: 'A' }], [['leftover', 'trim']]],
    ['a host that matches nothing', [{ host: 'a.elsewhere.org' }], [['wrong_host', 'none']]],
    ['c', [{ host: 'c' }], [['wrong_host', 'none']]],
    ['a, but in transition', [{ host: 'a' }, { in_transition: true }], []],
    ['a, with no host known to be left', [{ host: 'a', left_hosts: [] }], [['leftover', 'none']]],
    [
      'a in one list and b in another',
      [{ host: 'a' }, { host: 'b' }],
      [
        ['leftover', 'none'],
        ['leftover', 'none'],
      ],
    ],
  ])('whose owner gives %s', async (_, entries, expected) => {
    const { add, audit } = project();
    const uuid = await add(holdings());
    const { findings } = await audit(entries.map((entry) => ({ uuid, ...entry })));
    expect(findings.map(({ kind, action }) => [kind, action])).toEqual(expected);
  });

  test('loses the whole share on b, children included, keeps its shared disk, and gets it back', async () => {
    const { add, audit } = project();
    const uuid = await add(holdings());
    const { id, findings } = await audit([{ uuid, host: hosts.a }]);
    expect(findings).toMatchObject([{ provider: hosts.b, allocations: { [hosts.b]: CPU, [hosts.gpu]: { PGPU: 1 } } }]);
    expect(await holdingsOf(berth.api, uuid)).toEqual(holdings());
    await must(repair(id));
    expect(await holdingsOf(berth.api, uuid)).toEqual({ [hosts.a]: CPU, [hosts.pool]: { DISK_GB: 1 } });
    await must(undo(id));
    expect(await holdingsOf(berth.api, uuid)).toEqual(holdings());
  });

  test('is not trimmed when all it holds at home is shared disk, or when the other tree gives it another class', async () => {
    const { add, audit } = project();
    const disk = await addProvider(berth.api, {
      parent: hosts.a,
      inventories: { DISK_GB: 9 },
      traits: ['MISC_SHARES_VIA_AGGREGATE'],
    });
    const [away, licensed] = [
      await add({ [disk]: { DISK_GB: 1 }, [hosts.b]: CPU }),
      await add({ [hosts.a]: CPU, [hosts.gpu]: { PGPU: 1 } }),
    ];
    const found = await audit([away, licensed].map((uuid) => ({ uuid, host: 'a' })));
    expect(verdictsOf(found)).toEqual([
      ['leftover', licensed, 'none'],
      ['wrong_host', away, 'none'],
    ]);
  });

  test('with a share on c as well loses both', async () => {
    const { add, audit } = project();
    const uuid = await add({ [hosts.a]: CPU, [hosts.b]: CPU, [hosts.c]: CPU });
    await must(repair((await audit([{ uuid, host: 'a' }])).id));
    expect(await holdingsOf(berth.api, uuid)).toEqual({ [hosts.a]: CPU });
  });
});

test('an orphan is deleted whatever it holds, and undo puts back the consumer as it was', async () => {
  const { add, audit } = project();
  await must(berth.api.put('/resource_classes/CUSTOM_ODD'));
  const provider = await addProvider(berth.api, { inventories: { CUSTOM_ODD: 4 } });
  const [kept, orphan] = [
    await add({ [provider]: { CUSTOM_ODD: 1 } }),
    await add({ [provider]: { CUSTOM_ODD: 2 } }, { consumer_type: 'POD' }),
  ];
  const read = async () => ({ ...(await berth.api.get(`/berth/v1/consumers/${orphan}`)).body, updated_at: undefined });
  const before = await read();
  const found = await audit([kept.toUpperCase()]);
  expect(verdictsOf(found)).toEqual([['orphan', orphan, 'delete']]);
  expect((await undo(found.id)).code).toBe('berth.nothing_to_undo');
  await must(repair(found.id));
  expect(await usagesOf(berth.api, provider)).toEqual({ CUSTOM_ODD: 1 });
  expect((await repair(found.id)).code).toBe('berth.already_repaired');
  expect(outcomesOf(await must(undo(found.id)))).toEqual({ [orphan]: 'restored' });
  expect(await read()).toEqual(before);
});

test('undo says what no longer fits, restores the rest, and can be tried again', async () => {
  const { add, audit } = project();
  const provider = await addProvider(berth.api, { inventories: { VCPU: 4 } });
  const [small, large] = [await add({ [provider]: CPU }), await add({ [provider]: { VCPU: 3 } })];
  const { id } = await audit([]);
  await must(repair(id));
  const newcomer = await addConsumer(berth.api, { [provider]: { VCPU: 4 } });
  expect((await must(undo(id))).undone_at).toBeNull();
  await must(claim(berth.api, newcomer, { [provider]: { VCPU: 2 } }, { consumer_generation: 1 }));
  const partly = await must(undo(id));
  expect(outcomesOf(partly)).toEqual({ [small]: 'restored', [large]: 'not_restored' });
  expect(partly.findings.find(({ consumer }) => consumer === large).reason).toMatch(
    /no longer fits.*requested 3, used [23], capacity 4/,
  );
  await must(berth.api.delete(`/allocations/${newcomer}`));
  expect(outcomesOf(await must(undo(id)))).toEqual({ [small]: 'restored', [large]: 'restored' });
});

test('a repair skips a consumer that changed, went, or was made again with the same generation', async () => {
  const { add, audit, project_id } = project();
  const holdings = { [await host()]: CPU };
  const [changed, released, reborn, untouched] = await times(4, () => add(holdings));
  const { id } = await audit([]);
  await must(claim(berth.api, changed, holdings, { project_id, consumer_generation: 1 }));
  for (const uuid of [released, reborn]) await must(berth.api.delete(`/allocations/${uuid}`));
  await must(claim(berth.api, reborn, holdings, { project_id }));
  expect(outcomesOf(await must(repair(id)))).toEqual({
    [changed]: 'skipped',
    [released]: 'skipped',
    [reborn]: 'skipped',
    [untouched]: 'repaired',
  });
  expect(await holdingsOf(berth.api, reborn)).toEqual(holdings);
});

test('a consumer is judged only if it was old enough when the owners were listed', async () => {
  const { add, audit } = project();
  await add({ [await host()]: CPU });
  const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();
  for (const fields of [
    { min_age_seconds: undefined },
    { owners_as_of: inHours(-24) },
    { owners_as_of: inHours(24), min_age_seconds: 60 },
  ]) {
    expect(await audit([], fields)).toMatchObject({
      findings: [],
      counts: { too_young: 1 },
      notes: [expect.stringContaining('1 consumer was too young')],
    });
  }
});

test('more deletions than the cap stop the repair, until the cap is raised', async () => {
  const { add, audit } = project();
  const provider = await host();
  await times(51, () => add({ [provider]: CPU }));
  const { id } = await audit([]);
  expect(await repair(id)).toMatchObject({
    status: 409,
    code: 'berth.repair_stopped',
    detail: expect.stringMatching(/51 deletions.*cap is 50/),
  });
  expect(await usagesOf(berth.api, provider)).toEqual({ VCPU: 51 });
  await must(repair(id, { max_deletions: 51 }));
  expect(await usagesOf(berth.api, provider)).toEqual({ VCPU: 0 });
});

test.each([
  [{ owners: [], owners_as_of: '2026-01-01T00:00:00Z' }, 'owners: it cannot be empty'],
  [{ owners: [randomUUID()] }, "'owners_as_of' is required"],
  [{ owners: ['web-1'], owners_as_of: '2026-01-01T00:00:00Z' }, "'web-1' is not a UUID"],
  [{ owners: [randomUUID()], owners_as_of: '2026-01-01 00:00' }, "owners_as_of: '2026-01-01 00:00' is not"],
])('the request %j is refused', async (body, named) => {
  expect(await berth.api.post('/berth/v1/audits', body)).toMatchObject({
    status: 400,
    code: 'berth.bad_request',
    detail: expect.stringContaining(named),
  });
});

test('evidence that is partial, unconfirmed, foreign or incomplete removes nothing', async () => {
  const { add, audit } = project();
  const uuid = await add({ [await host()]: CPU });
  const heir = randomUUID();
  for (const fields of [
    { owners_complete: false },
    { confirmed_gone: [] },
    { known_hosts: [] },
    { confirmed_gone: [{ uuid, held_for: heir }] },
  ]) {
    expect(verdictsOf(await audit([heir], fields))).toEqual([['orphan', uuid, 'none']]);
  }
  expect(await audit([], { known_types: ['MIGRATION'] })).toMatchObject({ findings: [], counts: { other_type: 1 } });
  const blind = await audit([], { incomplete: ['A cell is down.'] });
  expect(blind).toMatchObject({ findings: [], owners_checked: false });
  expect((await repair(blind.id)).detail).toContain('A cell is down.');
});

test('without owners it finds over-capacity and broken unit rules, and says that orphans were not checked', async () => {
  const provider = await host('shrunk');
  const uuid = await addConsumer(berth.api, { [provider]: { VCPU: 9 } });
  await must(replacePart(berth.api, provider, 'inventories', { VCPU: { total: 8, step_size: 2 } }));
  expect(await must(berth.api.post('/berth/v1/audits', { resource_provider: 'shrunk' }))).toMatchObject({
    notes: ['Orphans were not checked, because no owners were given.'],
    findings: [
      { kind: 'over_capacity', provider, consumer: null, action: 'none', figures: { used: 9, capacity: 8 } },
      { kind: 'unit_violation', provider, consumer: uuid, action: 'none', figures: { amount: 9, step_size: 2 } },
    ],
  });
});

test('a counter that a manual edit left wrong is found, and counted again with later claims included', async () => {
  const provider = await host();
  const [removed] = await times(2, () => addConsumer(berth.api, { [provider]: { VCPU: 5 } }));
  await berth.editDatabase(`DELETE FROM consumers WHERE uuid = '${removed}'`);
  const { id, findings } = await must(berth.api.post('/berth/v1/audits', { resource_provider: provider }));
  expect(findings).toMatchObject([{ kind: 'counter_drift', action: 'recount', figures: { counter: 10, sum: 5 } }]);
  await addConsumer(berth.api, { [provider]: CPU });
  await must(repair(id));
  expect(await usagesOf(berth.api, provider)).toEqual({ VCPU: 6 });
});

describeOnPostgres('after a manual edit behind a running server', () => {
  test('an audit notices that memory is out of date, and has it reloaded', async () => {
    const provider = await host('before the edit');
    await usagesOf(berth.api, provider);
    await berth.store.sql(`UPDATE providers SET name = 'after the edit' WHERE uuid = '${provider}'`);
    const audit = () => must(berth.api.post('/berth/v1/audits', { resource_provider: provider }));
    expect((await audit()).notes).toContainEqual(expect.stringContaining('Every replica now reloads'));
    expect((await berth.api.get(`/resource_providers/${provider}`)).body.name).toBe('after the edit');
    expect((await audit()).notes).toHaveLength(1);
  });
});

test('heal creates what it can know, says why it skips the rest, and a dry run changes nothing', async () => {
  const root = await addProvider(berth.api, { name: 'healed', inventories: { VCPU: 4 } });
  await times(2, () => addProvider(berth.api, { parent: root, inventories: { PGPU: 1 } }));
  const owners_as_of = new Date().toISOString();
  const released = await addConsumer(berth.api, { [root]: CPU });
  await must(berth.api.delete(`/allocations/${released}`));
  const owners = [
    { resources: { VCPU: 3 }, unknown_needs: 'Its flavor has devices.', project_id: 'p', user_id: 'u' },
    { resources: { VCPU: 3 } },
    { resources: { PGPU: 1 } },
    {},
    { resources: CPU, uuid: released },
    { resources: CPU, in_transition: true },
  ].map((fields) => ({ uuid: randomUUID(), host: 'healed', ...fields }));
  const heal = async (dry_run) =>
    (await must(berth.api.post('/berth/v1/heal', { owners, owners_as_of, dry_run }))).results.map(
      ({ outcome, reason }) => reason ?? outcome,
    );
  const reasons = [/exceed the capacity/, /PGPU could be on any of/, /resources are not stated/, /released after/].map(
    (pattern) => expect.stringMatching(pattern),
  );
  expect(await heal(true)).toEqual(['would_create', ...reasons]);
  expect(await usagesOf(berth.api, root)).toEqual({ VCPU: 0 });
  expect(await heal(false)).toEqual(['created', ...reasons]);
  expect((await berth.api.get(`/allocations/${owners[0].uuid}`)).body).toMatchObject({
    project_id: 'p',
    allocations: { [root]: { resources: { VCPU: 3 } } },
  });
  expect(await heal(false)).toEqual(reasons);
});
