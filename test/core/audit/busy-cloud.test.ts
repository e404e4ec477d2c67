import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { auditOf } from '../../support/audits.ts';
import { useBerth } from '../../support/berth.ts';
import { addConsumer, addProvider, claim, holdingsOf, must, times } from '../../support/ledger.ts';

const berth = useBerth();
const CPU = { VCPU: 1 };

test('audits and repairs amid claims, moves and releases take orphans, and nothing from a live owner', async () => {
  const { api } = berth;
  const hosts = await times(4, () => addProvider(api, { inventories: { VCPU: 10_000 } }));
  // The scheduler's own record: a server is listed before it claims, and is in transition while it moves.
  const servers = new Map();
  const auditing = { rounds: 0, repaired: 0 };

  async function live(uuid, worker, turn) {
    const [from, to] = [hosts[(worker + turn) % 4], hosts[(worker + turn + 1) % 4]];
    const steps = [{ [from]: CPU }, { [from]: CPU, [to]: CPU }, { [to]: CPU }];
    for (const [index, holdings] of steps.entries()) {
      servers.set(uuid, { uuid, in_transition: true });
      await must(claim(api, uuid, holdings, { consumer_generation: index || null }));
      if (index !== 1) servers.set(uuid, { uuid, host: Object.keys(holdings)[0] });
      await sleep((worker * 7 + turn * 3) % 25);
      expect(await holdingsOf(api, uuid)).toEqual(holdings);
    }
    await must(api.delete(`/allocations/${uuid}`));
    servers.delete(uuid);
  }

  const clients = times(8, async (worker) => {
    // Each uses its UUID again, so consumers are made anew with generations that an audit has seen before.
    const uuid = randomUUID();
    for (let turn = 0; auditing.rounds < 25 && turn < 5000; turn++) await live(uuid, worker, turn);
  });
  const audits = (async () => {
    for (; auditing.rounds < 25; auditing.rounds++) {
      const orphan = await addConsumer(api, { [hosts[0]]: CPU });
      await sleep(2);
      const owners = [randomUUID(), ...servers.values()];
      const owners_as_of = new Date(Date.now() - 1).toISOString();
      // The list goes stale before it is used, as an export does.
      await sleep(20);
      const { id, notes } = await auditOf(api, owners, { owners_as_of });
      const { findings } = await must(api.post(`/berth/v1/audits/${id}/repair`, { max_deletions: 50 }));
      expect(findings.filter(({ outcome }) => outcome === 'repaired').map(({ consumer }) => consumer)).toEqual([
        orphan,
      ]);
      expect(findings.map(({ kind }) => kind)).not.toContain('counter_drift');
      expect(notes.join()).not.toContain('memory');
      auditing.repaired++;
    }
  })().finally(() => (auditing.rounds = Infinity));
  await Promise.all([clients, audits]);
  expect(auditing.repaired).toBe(25);
});
