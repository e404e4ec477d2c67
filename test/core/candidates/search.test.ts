import * as fc from 'fast-check';
import { search } from '../../../src/core/candidates/search.ts';
import { applyClaims } from '../../../src/core/ledger/claims.ts';
import { holdingsOf } from '../../../src/core/ledger/consumer.ts';
import { SHARING_TRAIT } from '../../../src/core/ledger/provider.ts';
import { anyProviders, CLASSES, finish, fleetOf, providerOf } from '../../support/fleets.ts';
import { bruteForce, describeCandidate } from './brute-force.ts';
import { anyRequest, groupOf, requestOf } from './requests.ts';

const run = (providers, request, shuffle) => finish(search(fleetOf(providers), request, { shuffle }));

function found(providers, request, shuffle) {
  const { slots, candidates } = run(providers, request, shuffle);
  const amounts = ({ demands }) =>
    Object.fromEntries(demands.map(({ resourceClass, amount }) => [resourceClass, amount]));
  return candidates.map((picks) =>
    describeCandidate(slots.map((slot) => [slot.group.suffix, picks[slot.index].uuid, amounts(slot)])),
  );
}

const picksOf = (providers, request) =>
  run(providers, request).candidates.map((picks) => picks.map(({ uuid }) => uuid).join('+'));
const range = (count) => Array.from({ length: count }, (_, index) => index);

describe('on random fleets and requests', () => {
  test('finds exactly what brute force finds, each once', () => {
    let answered = 0;
    fc.assert(
      fc.property(anyProviders, anyRequest, (providers, request) => {
        const expected = bruteForce(providers, request).toSorted();
        expect(found(providers, request).toSorted()).toEqual(expected);
        if (expected.length > 0) answered++;
      }),
      { seed: 1, numRuns: 4000 },
    );
    expect(answered).toBeGreaterThan(1000);
  });

  test('a limit keeps that many of them, shuffled or not', () => {
    fc.assert(
      fc.property(
        anyProviders,
        anyRequest,
        fc.integer({ min: 1, max: 5 }),
        fc.boolean(),
        (providers, request, limit, shuffled) => {
          const all = found(providers, request);
          const some = found(providers, { ...request, limit }, shuffled ? (items) => items.toReversed() : undefined);
          expect(new Set(some).size).toBe(Math.min(limit, all.length));
          expect(all).toEqual(expect.arrayContaining(some));
        },
      ),
      { seed: 2, numRuns: 1000 },
    );
  });

  test('every candidate can be claimed, and claims just what was asked for', () => {
    const sum = (pairs, name) => pairs.reduce((total, [key, amount]) => total + (key === name ? amount : 0), 0);
    fc.assert(
      fc.property(anyProviders, anyRequest, (providers, request) => {
        const { slots, candidates } = run(providers, { ...request, limit: 50 });
        for (const picks of candidates) {
          const holdings = holdingsOf(
            slots.flatMap(({ index, demands }) =>
              demands.map((demand) => ({ provider: picks[index].uuid, ...demand })),
            ),
          );
          const allocations = Object.entries(holdings).flatMap(([provider, resources]) =>
            Object.entries(resources).map(([resourceClass, amount]) => ({ provider, resourceClass, amount })),
          );
          const ledgerProviders = new Map(
            providers.map((each) => [each.uuid, { ...each, inventories: new Map(each.inventories) }]),
          );
          const ledger = {
            consumers: new Map(),
            providers: ledgerProviders,
            resourceClasses: new Set(CLASSES),
            formerConsumers: new Map(),
            reservations: new Map(),
            quotas: [],
          };
          const [{ after }] = applyClaims(ledger, [{ uuid: 'c', projectId: 'p', userId: 'u', allocations }]);
          const held = after.allocations.map(({ resourceClass, amount }) => [resourceClass, amount]);
          const asked = request.groups.flatMap(({ resources }) => [...resources]);
          expect(CLASSES.map((name) => sum(held, name))).toEqual(CLASSES.map((name) => sum(asked, name)));
        }
      }),
      { seed: 3, numRuns: 1000 },
    );
  });

  test('an unknown name is refused, whatever else matches', () => {
    const unknownTrait = { required: [], forbidden: ['CUSTOM_NONE'] };
    const additions = fc.constantFrom(
      groupOf('_x', { CUSTOM_NONE: 1 }),
      groupOf('_x', { VCPU: 1 }, { traits: unknownTrait }),
    );
    fc.assert(
      fc.property(anyProviders, anyRequest, additions, (providers, request, group) => {
        expect(() => run(providers, { ...request, groups: [...request.groups, group] })).toThrow(
          /No such .*CUSTOM_NONE/,
        );
      }),
      { seed: 4, numRuns: 300 },
    );
  });
});

test('a shared pool that serves the whole unsuffixed group is joined to every tree that it shares with', () => {
  const providers = [
    providerOf('pool', { inventories: { DISK_GB: { total: 9 } }, traits: [SHARING_TRAIT], aggregates: ['east'] }),
    ...['a', 'b', 'c'].map((uuid) => providerOf(uuid, { inventories: { VCPU: { total: 1 } }, aggregates: ['east'] })),
  ];
  const request = requestOf([groupOf('', { DISK_GB: 1 }), groupOf('1', { VCPU: 1 })]);
  expect(picksOf(providers, request)).toEqual(['pool+a', 'pool+b', 'pool+c']);
});

test('a resourceless group honours in_tree, and may consist of a forbidden trait alone', () => {
  const providers = ['a', 'b'].flatMap((root) => [
    providerOf(root),
    providerOf(`${root}1`, { parent: root, inventories: { VCPU: { total: 1 } }, traits: ['CUSTOM_A'] }),
  ]);
  const top = groupOf('_top', {}, { inTree: 'b1', traits: { required: [], forbidden: ['CUSTOM_A'] } });
  expect(
    picksOf(providers, requestOf([top, groupOf('_cpu', { VCPU: 1 })], { sameSubtree: [['_top', '_cpu']] })),
  ).toEqual(['b+b1']);
});

describe('hosts of one-unit GPUs', () => {
  const gpu = (uuid, parent) => providerOf(uuid, { parent, inventories: { PGPU: { total: 1 } } });
  const hosts = (count, gpus) =>
    range(count).flatMap((host) => [
      providerOf(`h${host}`),
      ...range(gpus).map((n) => gpu(`h${host}-${n}`, `h${host}`)),
    ]);
  const asking = (gpus, fields) =>
    requestOf(
      range(gpus).map((n) => groupOf(`_${n}`, { PGPU: 1 })),
      fields,
    );

  test('a limit spreads over hosts', () => {
    const roots = run(hosts(5, 4), asking(2, { limit: 5 })).candidates.map(([first]) => first.tree.root.uuid);
    expect(roots).toEqual(['h0', 'h1', 'h2', 'h3', 'h4']);
  });

  describe.each([false, true])('with isolate %s', (isolate) => {
    test('9 of 8 and 17 of 16 have no candidates, within the budget', () => {
      expect(run(hosts(500, 8), asking(9, { isolate })).candidates).toEqual([]);
      expect(run(hosts(500, 16), asking(17, { isolate })).candidates).toEqual([]);
    });

    test('16 of 16 is answered with a limit, and without one is refused with that advice', () => {
      expect(run(hosts(3, 16), asking(16, { isolate, limit: 1000 })).candidates).toHaveLength(1000);
      expect(() => run(hosts(3, 16), asking(16, { isolate }))).toThrow(/Add a limit/);
    });
  });

  test('9 under one cell, where each of two cells has 8, has no candidates, within the budget', () => {
    const providers = range(20).flatMap((host) => [
      providerOf(`h${host}`),
      ...['x', 'y'].flatMap((cell) => [
        providerOf(`h${host}${cell}`, { parent: `h${host}`, traits: ['CUSTOM_A'] }),
        ...range(8).map((n) => gpu(`h${host}${cell}${n}`, `h${host}${cell}`)),
      ]),
    ]);
    const groups = [...asking(9).groups, groupOf('_cell', {}, { traits: { required: [['CUSTOM_A']], forbidden: [] } })];
    expect(run(providers, requestOf(groups, { sameSubtree: [groups.map(({ suffix }) => suffix)] })).candidates).toEqual(
      [],
    );
  });

  test('a search that no shortcut helps pauses as it goes, and is stopped at the budget', () => {
    // No two of these amounts fit in one provider, and no count shows it.
    const providers = [
      providerOf('h'),
      ...range(14).map((n) => providerOf(`d${n}`, { parent: 'h', inventories: { DISK_GB: { total: 100 } } })),
    ];
    const groups = [...range(15).map((n) => groupOf(`_${n}`, { DISK_GB: 51 + n })), groupOf('_small', { DISK_GB: 1 })];
    let pauses = 0;
    expect(() => {
      for (const _ of search(fleetOf(providers), requestOf(groups, { limit: 1 }))) pauses++;
    }).toThrow(/stopped after 5000000 steps. Add a limit/);
    expect(pauses).toBeGreaterThan(900);
  });
});
