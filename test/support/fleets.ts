// Fleets in memory, for tests of the pure parts.
import * as fc from 'fast-check';
import { Fleet } from '../../src/core/fleet/fleet.ts';
import { inventorySpec } from '../../src/core/ledger/inventory.ts';
import { PLAIN_HOST, SHARING_TRAIT } from '../../src/core/ledger/provider.ts';

export const CLASSES = ['VCPU', 'DISK_GB', 'PGPU'];
export const TRAITS = ['CUSTOM_A', 'CUSTOM_B'];
export const AGGREGATES = ['east', 'west'];

const names = (list) => new Map(list.map((name) => [name, 0]));

export const fleetOf = (providers) =>
  new Fleet({ resource_class: names(CLASSES), trait: names([...TRAITS, SHARING_TRAIT]) }, providers);

export const providerOf = (uuid, { parent = null, inventories = {}, traits = [], aggregates = [] } = {}) => ({
  ...PLAIN_HOST,
  uuid,
  name: `name of ${uuid}`,
  parentUuid: parent,
  generation: 0,
  updatedAtMs: 0,
  inventories: new Map(
    Object.entries(inventories).map(([name, given]) => [name, { ...inventorySpec(given), used: given.used ?? 0 }]),
  ),
  traits: new Set(traits),
  aggregates: new Set(aggregates),
});

export const mostly = (usual, other) =>
  fc.oneof({ weight: 4, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: other });

const anyInventory = fc.record({
  total: fc.integer({ min: 1, max: 6 }),
  used: mostly(0, fc.integer({ min: 1, max: 4 })),
  min_unit: mostly(1, fc.constant(2)),
  max_unit: mostly(9, fc.integer({ min: 1, max: 3 })),
  step_size: mostly(1, fc.constant(2)),
  allocation_ratio: mostly(1, fc.constantFrom(0.5, 1.5)),
});

/** Flat hosts, trees and sharing providers, some of which have parents. */
export const anyProviders = fc
  .array(
    fc.record({
      parentIndex: fc.option(fc.nat(), { freq: 3 }),
      inventories: fc.dictionary(fc.constantFrom(...CLASSES), anyInventory, { minKeys: 1, maxKeys: 3 }),
      traits: fc.subarray(TRAITS),
      shares: mostly(false, fc.constant(true)),
      aggregates: fc.subarray(AGGREGATES),
    }),
    { minLength: 2, maxLength: 7, size: 'max' },
  )
  .map((drafts) =>
    drafts.map(({ parentIndex, shares, traits, ...rest }, index) =>
      providerOf(`p${index}`, {
        ...rest,
        parent: parentIndex === null || index === 0 ? null : `p${parentIndex % index}`,
        traits: shares ? [...traits, SHARING_TRAIT] : traits,
      }),
    ),
  );

/** Runs a computation that yields to its end. */
export function finish(computation) {
  for (;;) {
    const { done, value } = computation.next();
    if (done) return value;
  }
}
