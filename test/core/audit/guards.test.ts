import { createHash, randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { limitsOf, parseOwners } from '../../../src/frontend/owners-file/parse.ts';
import { auditOf, ledgerOf, verdictsOf } from '../../support/audits.ts';
import { useBerth } from '../../support/berth.ts';
import { addConsumer, addProvider, claim, must, replacePart, times } from '../../support/ledger.ts';
import { FORMS } from '../../support/owners-forms.ts';

const berth = useBerth();
const post = (id, verb, body) => berth.api.post(`/berth/v1/audits/${id}/${verb}`, body);
const guardsIn = ({ guards }) => guards.map(({ guard }) => guard);
const COUNT = 24;
const uuids = Array.from({ length: COUNT }, (_, index) => `cccccccc-0000-4000-8000-${`${index}`.padStart(12, '0')}`);
const NAMES = ['node-1', 'node-12', 'node-2'];
const isEvacuating = (index) => index % 6 === 4;
let hosts;

// node-1 is over capacity, all on node-2 break its units, and some on node-12 are being evacuated to node-1.
beforeAll(async () => {
  hosts = await times(3, (index) => addProvider(berth.api, { name: NAMES[index], inventories: { VCPU: 99 } }));
  for (const [index, uuid] of uuids.entries()) {
    const holdings = { [hosts[index % 3]]: { VCPU: 3 }, ...(isEvacuating(index) && { [hosts[0]]: { VCPU: 3 } }) };
    await must(claim(berth.api, uuid, holdings));
  }
  await must(replacePart(berth.api, hosts[0], 'inventories', { VCPU: { total: 10 } }));
  await must(replacePart(berth.api, hosts[2], 'inventories', { VCPU: { total: 99, max_unit: 2 } }));
});

test('an owners file cut at any byte is refused, stopped, or stays under the guard, and an undo restores all', async () => {
  const rows = uuids.map((uuid, index) => [uuid, NAMES[index % 3], isEvacuating(index) ? 'rebuilding' : null]);
  const files = Object.values(FORMS).map((write) => write(['uuid', 'host', 'task_state'], rows));
  const before = await ledgerOf(berth.api);
  const seen = new Set();
  async function endOf(text) {
    let file;
    try {
      file = parseOwners(text);
    } catch (error) {
      if ('exitCode' in error) return 'refused';
      throw error;
    }
    const { id } = await auditOf(berth.api, file.owners, limitsOf([file], true));
    const { code, body } = await post(id, 'repair');
    if (code === 'berth.repair_stopped') return 'stopped';
    const after = await ledgerOf(berth.api);
    const survivors = Object.keys(after);
    expect(COUNT - survivors.length).toBeLessThanOrEqual(COUNT / 4);
    expect(survivors).toEqual(file.owners.map(({ uuid }) => uuid));
    expect(before).toMatchObject(after);
    expect(body.findings.map(({ action }) => action)).not.toContain('trim');
    if (survivors.length < COUNT) await must(post(id, 'undo'));
    return 'under';
  }
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...files), fc.noBias(fc.nat()), async (text, at) => {
      const end = await endOf(text.slice(0, at % text.length));
      seen.add(end);
      if (end !== 'refused') expect(await ledgerOf(berth.api)).toEqual(before);
    }),
    { seed: 1, numRuns: 600 },
  );
  expect(seen).toEqual(new Set(['refused', 'stopped', 'under']));
});

test('a last row that is cut in its task state is not trimmed', async () => {
  const audit = (text) => auditOf(berth.api, [...uuids, ...parseOwners(text).owners], { project_id: 'project' });
  const leftovers = async (text) => verdictsOf(await audit(text)).filter(([kind]) => kind === 'leftover');
  const row = `uuid,host,task_state\n${uuids[4]},node-12,`;
  expect(await leftovers(`${row}\n`)).toEqual([['leftover', uuids[4], 'trim']]);
  expect(await leftovers(row)).toEqual([['leftover', uuids[4], 'none']]);
  expect(await leftovers(`${row}rebuilding\n`)).toEqual([]);
  const actions = (await leftovers(`uuid,host\n${uuids[4]},node-1`)).map(([, , action]) => action);
  expect(actions).toEqual(['none', 'none']);
});

const strangers = (count) => Array.from({ length: count }, () => randomUUID());
const gone = uuids.map((uuid) => ({ uuid }));
const file = { kind: 'file', name: 'containers.csv', owners: 1 };
test.each([
  ['6 of 24 missing', uuids.slice(6), {}, []],
  ['7 of 24 missing', uuids.slice(7), {}, ['share_deleted']],
  ['5 of the 8 in scope missing', uuids.slice(15), { resource_provider: 'node-2' }, []],
  ['6 of the 8 in scope missing', uuids.slice(18), { resource_provider: 'node-2' }, ['share_deleted']],
  ['half unknown', [...uuids.slice(1), ...strangers(23)], {}, []],
  ['most unknown', [...uuids.slice(1), ...strangers(24)], {}, ['unknown_owners']],
  ['most unknown, and nothing to delete', [...uuids, ...strangers(30)], {}, []],
  ["another cloud's owners", strangers(9), {}, ['share_deleted', 'unknown_owners']],
  ['orphans that Nova confirmed', strangers(1), { confirmed_gone: gone }, []],
  ['those, and a file', uuids.slice(7), { confirmed_gone: gone, owners_sources: [file] }, ['share_deleted']],
])('a list with %s', async (_, owners, fields, expected) => {
  const audit = await auditOf(berth.api, owners, fields);
  expect([guardsIn(audit), guardsIn(await must(post(audit.id, 'repair?dry_run=true')))]).toEqual([expected, expected]);
});

test('a stopped repair says why, max_deletions lifts it, and previews change nothing', async () => {
  const before = await ledgerOf(berth.api);
  const events = async () => (await must(berth.api.get('/berth/v1/events?limit=10000'))).events;
  const outcomes = ({ findings }) => findings.filter(({ kind }) => kind === 'orphan').map(({ outcome }) => outcome);
  const { id } = await auditOf(berth.api, strangers(9));
  expect(await post(id, 'repair')).toMatchObject({
    code: 'berth.repair_stopped',
    detail: expect.stringMatching(/delete 24 of the 24 consumers judged.*unknown to the ledger: 9 of 9/),
  });
  const lifted = { max_deletions: COUNT };
  let journal = await events();
  expect(outcomes(await must(post(id, 'repair?dry_run=true', lifted)))).toEqual(uuids.map(() => 'would_repair'));
  expect(await events()).toEqual(journal);
  await must(post(id, 'repair', lifted));
  journal = await events();
  expect(outcomes(await must(post(id, 'undo?dry_run=true')))).toEqual(uuids.map(() => 'would_restore'));
  expect([await events(), await ledgerOf(berth.api)]).toEqual([journal, {}]);
  await must(post(id, 'undo'));
  expect(await ledgerOf(berth.api)).toEqual(before);
});

test('an audit keeps who gave which owners, and when', async () => {
  const sources = [{ ...file, listed_at: '2026-01-31T09:00:00.000Z' }];
  const { id } = await auditOf(berth.api, [uuids[0].toUpperCase()], { owners_sources: sources });
  expect(await must(berth.api.get(`/berth/v1/audits/${id}`))).toMatchObject({
    actor: 'admin',
    owners_sources: sources,
    owners_sha256: createHash('sha256').update(`${uuids[0]}\n`).digest('hex'),
    counts: { judged: COUNT, owners: 1, unknown_owners: 0 },
  });
});

test('a migration is deleted only on the word of a list that names migrations, or of Nova', async () => {
  const fields = { consumer_type: 'MIGRATION' };
  const [one, other] = await times(2, () => addConsumer(berth.api, { [hosts[1]]: { VCPU: 1 } }, fields));
  const actionFor = async (owners, more) =>
    (await auditOf(berth.api, owners, more)).findings.find(({ consumer }) => consumer === one).action;
  expect(await actionFor(uuids)).toBe('none');
  expect(await actionFor(uuids, fields)).toBe('none');
  expect(await actionFor([...uuids, other])).toBe('delete');
  expect(await actionFor(uuids, { confirmed_gone: [{ uuid: one }] })).toBe('delete');
});
