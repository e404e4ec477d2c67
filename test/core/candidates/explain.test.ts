import * as fc from 'fast-check';
import { explain } from '../../../src/core/candidates/explain.ts';
import { search } from '../../../src/core/candidates/search.ts';
import { anyProviders, finish, fleetOf, providerOf } from '../../support/fleets.ts';
import { anyRequest, groupOf, requestOf } from './requests.ts';

const explained = (providers, request) => finish(explain(fleetOf(providers), request));
const requiring = (name) => ({ required: [[name]], forbidden: [] });

test('it agrees with the search, and accounts for every host', () => {
  fc.assert(
    fc.property(anyProviders, anyRequest, (providers, request) => {
      const { hosts, fitting, constraints, nearest } = explained(providers, request);
      expect(fitting > 0).toBe(finish(search(fleetOf(providers), { ...request, limit: 1 })).candidates.length > 0);
      expect(constraints.reduce((sum, { removed }) => sum + removed, fitting)).toBe(hosts);
      expect(nearest).toHaveLength(Math.min(5, hosts - fitting));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('it counts hosts by cause, and names the nearest with its figures', () => {
  const providers = Array.from({ length: 228 }, (_, n) =>
    providerOf(`h${n}`, {
      inventories: { VCPU: { total: 8, used: n === 210 ? 5 : 7 } },
      traits: n >= 200 ? ['CUSTOM_A'] : [],
    }),
  );
  expect(explained(providers, requestOf([groupOf('', { VCPU: 4 }, { traits: requiring('CUSTOM_A') })])).summary).toBe(
    '0 of 228 hosts fit: 200 lack CUSTOM_A, 28 have too little VCPU; nearest name of h210, 3 free of 4 needed',
  );
});

test('it names an aggregate that has no members', () => {
  const request = requestOf([groupOf('', { VCPU: 1 }, { aggregates: requiring('north') })]);
  expect(explained([providerOf('h', { inventories: { VCPU: { total: 8 } } })], request).notes).toEqual([
    'Aggregate north has no members.',
  ]);
});

describe('on a tree of two cells', () => {
  const providers = [
    providerOf('h'),
    providerOf('left', { parent: 'h', inventories: { VCPU: { total: 8, max_unit: 6 } } }),
    providerOf('right', { parent: 'h', inventories: { PGPU: { total: 2 } } }),
  ];
  const gpus = (count) => Array.from({ length: count }, (_, n) => groupOf(`${n + 1}`, { PGPU: 1 }));

  test.each([
    [
      requestOf([groupOf('', { VCPU: 7 })]),
      'VCPU 8 free, but 7 breaks its unit rules (min_unit 1, max_unit 6, step_size 1)',
    ],
    [requestOf([groupOf('', { VCPU: 9, PGPU: 3 })]), 'VCPU 8 free of 9 needed; PGPU 2 free of 3 needed'],
    [requestOf(gpus(3)), 'PGPU 2 free of 3 needed'],
    [requestOf(gpus(2), { isolate: true }), 'cannot give each group its own provider'],
    [
      requestOf([...gpus(1), groupOf('_cpu', { VCPU: 1 })], { sameSubtree: [['1', '_cpu']] }),
      'cannot keep 1, _cpu in one subtree',
    ],
  ])('request %# misses for its own reason', (request, reason) => {
    expect(explained(providers, request).nearest).toMatchObject([{ host: { uuid: 'h' }, reason }]);
  });
});
