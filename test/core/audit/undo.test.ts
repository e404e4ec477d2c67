import { randomUUID } from 'node:crypto';
import { auditOf } from '../../support/audits.ts';
import { useBerth } from '../../support/berth.ts';
import { addConsumer, addProvider, holdingsOf, must, replacePart, times, usagesOf } from '../../support/ledger.ts';

const berth = useBerth();
const undo = (id, body, query = '') => must(berth.api.post(`/berth/v1/audits/${id}/undo${query}`, body));
const outcomesOf = ({ findings }) => findings.flatMap(({ outcome }) => outcome ?? []).toSorted();
const resize = (host, inventory) => must(replacePart(berth.api, host, 'inventories', { VCPU: inventory }));

async function repaired(host, owners = []) {
  const { id } = await auditOf(berth.api, [randomUUID(), ...owners], { resource_provider: host });
  await must(berth.api.post(`/berth/v1/audits/${id}/repair`, { max_deletions: 500 }));
  return id;
}

/** Three orphans of 4 each, on a host of 8. */
async function overfull() {
  const host = await addProvider(berth.api, { inventories: { VCPU: 12 } });
  await times(3, () => addConsumer(berth.api, { [host]: { VCPU: 4 } }));
  await resize(host, { total: 8 });
  return host;
}

test('it fills a host as far as before the repair, and further only by force', async () => {
  const host = await overfull();
  const id = await repaired(host);
  await addConsumer(berth.api, { [host]: { VCPU: 3 } });
  expect(outcomesOf(await undo(id, {}, '?dry_run=true'))).toEqual(['not_restored', 'would_restore', 'would_restore']);
  const { findings } = await undo(id);
  expect(findings.flatMap(({ reason }) => reason ?? [])).toEqual([
    expect.stringContaining('requested 4, used 11, capacity 8; 12 were used before the repair'),
  ]);
  expect(outcomesOf(await undo(id, { force: true }))).toEqual(['restored', 'restored', 'restored']);
  expect(await usagesOf(berth.api, host)).toEqual({ VCPU: 15 });
});

test('a trim comes back although both shares break the unit rules', async () => {
  const [home, left] = await times(2, () => addProvider(berth.api, { inventories: { VCPU: 9 } }));
  const holdings = { [home]: { VCPU: 3 }, [left]: { VCPU: 3 } };
  const uuid = await addConsumer(berth.api, holdings);
  for (const host of [home, left]) await resize(host, { total: 2, step_size: 2 });
  expect(outcomesOf(await undo(await repaired(left, [{ uuid, host: home }])))).toEqual(['restored']);
  expect(await holdingsOf(berth.api, uuid)).toEqual(holdings);
});

test('a repair of several batches comes back whole, from before its counter was corrected too', async () => {
  const host = await addProvider(berth.api, { inventories: { VCPU: 205 } });
  await times(205, () => addConsumer(berth.api, { [host]: { VCPU: 1 } }));
  await resize(host, { total: 2 });
  await berth.editDatabase(`UPDATE inventories SET used = 1 WHERE provider_uuid = '${host}'`);
  await undo(await repaired(host));
  expect(await usagesOf(berth.api, host)).toEqual({ VCPU: 205 });
});

test("a repair that kept no record of use is undone by its audit's figures", async () => {
  const host = await overfull();
  const id = await repaired(host);
  await berth.editDatabase(
    `UPDATE audit_findings SET undo = (undo::jsonb - 'used_before')::json WHERE audit_id = ${id}`,
  );
  expect(outcomesOf(await undo(id))).toEqual(['restored', 'restored', 'restored']);
});

test('force overwrites no live claim, and cannot bring back an inventory', async () => {
  const host = await addProvider(berth.api, { inventories: { VCPU: 9, DISK_GB: 9 } });
  const reborn = await addConsumer(berth.api, { [host]: { VCPU: 1 } });
  await addConsumer(berth.api, { [host]: { DISK_GB: 1 } });
  const id = await repaired(host);
  await resize(host, { total: 9 });
  const owners = [{ uuid: reborn, host, resources: { VCPU: 2 } }];
  await must(berth.api.post('/berth/v1/heal', { owners, owners_as_of: new Date(Date.now() + 1000).toISOString() }));
  expect(outcomesOf(await undo(id, { force: true }))).toEqual(['not_restored', 'not_restored']);
  expect(await holdingsOf(berth.api, reborn)).toEqual({ [host]: { VCPU: 2 } });
});

test('it reports the rule that it breaks, in its preview too, and no older breach', async () => {
  const [host, other] = await times(2, () => addProvider(berth.api, { inventories: { VCPU: 9 } }));
  const member = (on) => addConsumer(berth.api, { [on]: { VCPU: 1 } }, { project_id: 'db' });
  const rules = [{ name: 'db-apart', kind: 'apart', select: '@project=db' }];
  await must(berth.api.put('/berth/v1/policy', { generation: 0, rules }));
  await times(2, () => member(other));
  const orphan = await member(host);
  const id = await repaired(host);
  const newcomer = await member(host);
  for (const query of ['?dry_run=true', '']) {
    const { breaches } = await undo(id, {}, query);
    expect(breaches.map(({ rule, consumer }) => [rule, consumer]).toSorted()).toEqual(
      [orphan, newcomer].toSorted().map((uuid) => ['db-apart', uuid]),
    );
  }
  expect(await usagesOf(berth.api, host)).toEqual({ VCPU: 2 });
});
