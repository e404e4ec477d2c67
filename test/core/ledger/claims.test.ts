import * as fc from 'fast-check';
import { applyClaims, applyRelease } from '../../../src/core/ledger/claims.ts';
import { capacityOf, inventorySpec } from '../../../src/core/ledger/inventory.ts';
import { Refusal } from '../../../src/core/ledger/refusal.ts';

test.each([
  [{ total: 100, allocation_ratio: 1.15 }, 114],
  [{ total: 10, reserved: 3, allocation_ratio: 1.5 }, 10],
  [{ total: 8, reserved: 8 }, 0],
])('the capacity of %j is %i', (given, capacity) => {
  expect(capacityOf(inventorySpec(given))).toBe(capacity);
});

test('a run of claims and releases agrees with a plain table of who holds what', () => {
  const TOTAL = 6;
  const providers = ['a', 'b'];
  const anyHoldings = fc.dictionary(fc.constantFrom(...providers), fc.integer({ min: 1, max: 5 }));
  const anyStep = fc.oneof(
    fc.constantFrom('x', 'y', 'z'),
    fc.dictionary(fc.constantFrom('x', 'y', 'z'), anyHoldings, { minKeys: 1 }),
  );
  const usedOn = (table, provider) => Object.values(table).reduce((sum, held) => sum + (held[provider] ?? 0), 0);
  const claimsOf = (step) =>
    Object.entries(step).map(([uuid, held]) => ({
      uuid,
      allocations: Object.entries(held).map(([provider, amount]) => ({ provider, resourceClass: 'VCPU', amount })),
    }));

  fc.assert(
    fc.property(fc.array(anyStep, { minLength: 20 }), (steps) => {
      const ledgerProvider = (uuid) => ({
        uuid,
        name: uuid,
        generation: 0,
        inventories: new Map([['VCPU', { ...inventorySpec({ total: TOTAL }), used: 0 }]]),
      });
      const ledger = {
        consumers: new Map(),
        formerConsumers: new Map(),
        reservations: new Map(),
        quotas: [],
        providers: new Map(providers.map((uuid) => [uuid, ledgerProvider(uuid)])),
        resourceClasses: new Set(['VCPU']),
      };
      let table = {};
      for (const step of steps) {
        const isRelease = typeof step === 'string';
        const next = Object.fromEntries(
          Object.entries({ ...table, ...(isRelease ? { [step]: {} } : step) }).filter(
            ([, held]) => Object.keys(held).length > 0,
          ),
        );
        const allowed = isRelease ? step in table : providers.every((provider) => usedOn(next, provider) <= TOTAL);
        let refused = false;
        try {
          if (isRelease) applyRelease(ledger, step);
          else applyClaims(ledger, claimsOf(step));
        } catch (error) {
          refused = error instanceof Refusal;
        }
        expect(refused).toBe(!allowed);
        if (allowed) table = next;
        expect([...ledger.consumers.keys()].toSorted()).toEqual(Object.keys(table).toSorted());
        expect(providers.map((uuid) => ledger.providers.get(uuid).inventories.get('VCPU').used)).toEqual(
          providers.map((uuid) => usedOn(table, uuid)),
        );
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
