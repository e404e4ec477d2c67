import * as fc from 'fast-check';
import { ProjectUsage, sumUsage } from '../../../src/core/ledger/project-usage.ts';
import { AGGREGATES, anyProviders, CLASSES, fleetOf, TRAITS } from '../../support/fleets.ts';

const sorted = (items) => [...items].toSorted();
const uuids = (providers) => sorted(providers.map(({ uuid }) => uuid));

const pictureOf = (fleet) => ({
  providers: sorted(fleet.providers.keys()).map((uuid) => {
    const { name, tree, parent } = fleet.providers.get(uuid);
    return [
      uuid,
      fleet.named(name)?.uuid,
      parent?.uuid,
      uuids(tree.providers),
      fleet.trees.get(tree.root.uuid) === tree,
    ];
  }),
  roots: sorted(fleet.trees.keys()),
  classes: CLASSES.map((name) => [sorted(fleet.byClass.rootsWith(name)), uuids(fleet.sharers(name))]),
  traits: TRAITS.map((name) => sorted(fleet.byTrait.rootsWith(name))),
  aggregates: AGGREGATES.map((name) => sorted(fleet.byAggregate.rootsWith(name))),
});

test('a fleet that takes in changes equals one loaded whole, through moves, swapped names and deletions', () => {
  fc.assert(
    fc.property(
      anyProviders,
      anyProviders,
      fc.array(fc.boolean(), { minLength: 7 }),
      fc.boolean(),
      (before, drafts, keep, swap) => {
        const after = drafts.map((draft, index) =>
          swap ? { ...draft, name: drafts.at(-1 - index).name } : ((keep[index] ? before[index] : undefined) ?? draft),
        );
        const fleet = fleetOf(before);
        pictureOf(fleet);
        fleet.update(
          after.filter((provider) => !before.includes(provider)).toReversed(),
          uuids(before.slice(after.length)),
        );
        expect(pictureOf(fleet)).toEqual(pictureOf(fleetOf(after)));
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test('project totals do not depend on the order in which changes are counted', () => {
  const record = (allocations) => ({ project_id: 'p', user_id: 'u', consumer_type: null, allocations });
  const [small, large, other] = [
    record({ a: { VCPU: 1 } }),
    record({ a: { VCPU: 2 }, b: { VCPU: 3 } }),
    record({ a: { PGPU: 1 } }),
  ];
  const steps = [
    [small, 1],
    [small, -1],
    [large, 1],
    [other, 1],
    [other, -1],
  ];
  fc.assert(
    fc.property(fc.shuffledSubarray(steps, { minLength: steps.length }), (order) => {
      const usage = new ProjectUsage();
      for (const [consumer, sign] of order) usage.count(consumer, sign);
      expect(sumUsage(usage.of('p'))).toEqual({ consumers: 1, resources: new Map([['VCPU', 5]]) });
    }),
    { seed: 1 },
  );
});
