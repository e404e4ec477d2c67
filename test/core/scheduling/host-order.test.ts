import * as fc from 'fast-check';
import { Budget } from '../../../src/core/candidates/budget.ts';
import { takesWork } from '../../../src/core/fleet/tree.ts';
import { SHARING_TRAIT } from '../../../src/core/ledger/provider.ts';
import { FleetDraft } from '../../../src/core/scheduling/fleet-draft.ts';
import { hostRequestFor } from '../../../src/core/scheduling/host-request.ts';
import { explainStuck } from '../../../src/core/scheduling/no-fit.ts';
import { Ranking } from '../../../src/core/scheduling/ranking.ts';
import { solve } from '../../../src/core/scheduling/solver.ts';
import { firstOpenTier, tierOf } from '../../../src/core/scheduling/tiers.ts';
import { finish, mostly, providerOf } from '../../support/fleets.ts';
import { anyHosts, anyHostRequests, anyPolicy, CHOOSER, fleetUnder } from '../../support/ruled-fleets.ts';

const AGGREGATE = '00000000-0000-0000-0000-00000000000a';
const anyIndex = fc.nat(1000);

/** Up to 48 hosts, of which those of every other part can borrow from one small pool. */
const anyProviders = fc
  .tuple(fc.array(anyHosts, { minLength: 1, maxLength: 12 }), fc.boolean())
  .map(([parts, hasPool]) => {
    const hosts = parts.flatMap((providers, part) =>
      providers.map((provider) => ({
        ...provider,
        uuid: `${provider.uuid}.${part}`,
        name: `${provider.name}.${part}`,
        parentUuid: provider.parentUuid && `${provider.parentUuid}.${part}`,
        aggregates: new Set(part % 2 ? [] : [AGGREGATE]),
      })),
    );
    const pool = providerOf('pool', {
      inventories: { PGPU: { total: 3 } },
      traits: [SHARING_TRAIT],
      aggregates: [AGGREGATE],
    });
    return hasPool ? [...hosts, pool] : hosts;
  });

const anyStep = fc.record({
  action: mostly('place', fc.constantFrom('roll back', 'cordon', 'relabel', 'commit')),
  draft: fc.nat(1),
  index: anyIndex,
  count: fc.integer({ min: 1, max: 5 }),
});

const rankingOf = (draft, hostRequest) => new Ranking(draft, hostRequest, new Budget(), undefined);
const plain = (options) => options.map(({ host, ...rank }) => ({ host: host.root.name, ...rank }));

test('a walk finds what a scan finds, while two drafts and their fleet change', () => {
  fc.assert(
    fc.property(
      anyProviders,
      anyPolicy,
      anyHostRequests(3),
      fc.array(anyStep, { minLength: 40, maxLength: 80 }),
      (providers, policy, kinds, steps) => {
        const fleet = fleetUnder(providers, policy);
        const drafts = [new FleetDraft(fleet), new FleetDraft(fleet)];
        for (const [turn, { action, index, count, draft: which }] of steps.entries()) {
          const draft = drafts[which];
          const host = draft.table.hosts[index % draft.table.hosts.length];
          const { subject, document } = kinds[index % kinds.length];
          const hostRequest = {
            ...hostRequestFor(
              { ...subject, uuid: String(turn).padStart(8, '0') },
              { ...document, ...(index % 5 === 0 && { member_of: [AGGREGATE] }) },
            ),
            ...(index % 7 === 0 && { avoids: ({ root }) => root.labels.room !== 'a' }),
          };
          const scanned = finish(rankingOf(draft, hostRequest).best(Infinity));
          expect(plain(finish(rankingOf(draft, hostRequest).best(count)))).toEqual(plain(scanned.slice(0, count)));

          for (const rule of fleet.policy.rules.filter(({ kind }) => kind === 'locate')) {
            const open = draft.table.hosts.filter(takesWork).map((each) => tierOf(rule, each));
            expect(firstOpenTier(draft.table, rule)).toBe(Math.min(rule.tiers.length, ...open));
          }

          if (action === 'place') finish(solve(draft, [hostRequest], CHOOSER));
          if (action === 'roll back') draft.rollBack(0);
          if (action === 'cordon') draft.setState(host, 'cordoned');
          if (action === 'relabel') fleet.update([{ ...host.root, labels: { room: 'abc'[count % 3] } }], []);
          if (action === 'commit')
            fleet.update(
              draft.table.hosts.flatMap((each) => each.providers),
              [],
            );
          if (action === 'relabel' || action === 'commit') drafts[which] = new FleetDraft(fleet);
        }
      },
    ),
    { seed: 21, numRuns: 250 },
  );
});

test('an explanation is the same with what earlier ones found, while hosts and pools fill up', () => {
  fc.assert(
    fc.property(anyProviders, anyPolicy, anyHostRequests(12, 2), (providers, policy, hostRequests) => {
      const draft = new FleetDraft(fleetUnder(providers, policy));
      const known = new Map();
      for (const hostRequest of hostRequests) {
        const explained = (terms) => finish(explainStuck(draft, { before: [], hostRequest }, terms));
        expect(explained({ known })).toEqual(explained({}));
        finish(solve(draft, [hostRequest], CHOOSER));
      }
    }),
    { seed: 22, numRuns: 150 },
  );
});

test.each([
  ['with room', 8, {}, 4],
  ['that is full', 1, {}, 0],
  ['in which its group has every room', 8, { across: 'room' }, 0],
])('a ranking looks at only a few hosts of a fleet %s', (_, total, rule, found) => {
  const providers = Array.from({ length: 1000 }, (__, index) => ({
    ...providerOf(`h${index}`, { inventories: { VCPU: { total } } }),
    labels: { room: `r${index % 2}` },
  }));
  const rules = [{ name: 'apart', kind: 'apart', select: 'app=db', ...rule }];
  const draft = new FleetDraft(fleetUnder(providers, { rules }));
  const member = (uuid) =>
    hostRequestFor({ uuid, projectId: 'p', type: 'BERTH', labels: { app: 'db' } }, { resources: { VCPU: 2 } });
  for (const uuid of ['00000001', '00000002']) finish(solve(draft, [member(uuid)], CHOOSER));

  const read = new Set();
  const get = (hosts, key) => (read.add(key), hosts[key]);
  draft.table.hosts = new Proxy(draft.table.hosts, { get });
  expect(finish(rankingOf(draft, member('00000003')).best(4))).toHaveLength(found);
  expect(read.size).toBeLessThan(20);
});
