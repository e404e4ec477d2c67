import * as fc from 'fast-check';
import { NO_FILTER } from '../../../src/core/fleet/filters.ts';
import { AGGREGATES, CLASSES, mostly, TRAITS } from '../../support/fleets.ts';

export const groupOf = (suffix, resources, fields = {}) => ({
  suffix,
  resources: new Map(Object.entries(resources)),
  traits: NO_FILTER,
  aggregates: NO_FILTER,
  inTree: undefined,
  ...fields,
});

export const requestOf = (groups, fields = {}) => ({
  groups,
  isolate: false,
  sameSubtree: [],
  rootTraits: NO_FILTER,
  oneProviderPerTree: false,
  limit: undefined,
  ...fields,
});

const anyFilter = (names) =>
  mostly(
    NO_FILTER,
    fc.record({
      required: fc.array(fc.subarray(names, { minLength: 1 }), { maxLength: 2 }),
      forbidden: mostly([], fc.subarray(names, { maxLength: 1 })),
    }),
  );

const anyGroup = (minKeys) =>
  fc.record({
    resources: fc.dictionary(fc.constantFrom(...CLASSES), mostly(1, fc.constantFrom(2, 3)), { minKeys, maxKeys: 2 }),
    traits: anyFilter(TRAITS),
    aggregates: anyFilter(AGGREGATES),
    inTree: mostly(undefined, fc.constantFrom(undefined, 'p0', 'p1', 'p2', 'nowhere')),
  });

export const anyRequest = fc
  .record({
    unsuffixed: fc.option(anyGroup(1), { freq: 2 }),
    suffixed: fc.array(anyGroup(0), { maxLength: 2 }),
    // Identical groups are what the search's shortcuts are for.
    copies: fc.constantFrom(0, 0, 1, 2),
    subtrees: fc.array(fc.subarray([0, 1, 2, 3], { minLength: 2 }), { maxLength: 2 }),
    isolate: mostly(false, fc.constant(true)),
    rootTraits: anyFilter(TRAITS),
    oneProviderPerTree: mostly(false, fc.boolean()),
  })
  .map(({ unsuffixed, suffixed, copies, subtrees, ...fields }) => {
    const drafts = [...suffixed, ...suffixed.slice(0, 1).flatMap((first) => Array(copies).fill(first))];
    const groups = drafts.map(({ resources, ...rest }, index) => groupOf(`_${index}`, resources, rest));
    const sameSubtree = subtrees
      .map((indexes) => indexes.flatMap((index) => groups[index]?.suffix ?? []))
      .filter((list) => list.length > 0);
    if (unsuffixed)
      groups.push({ ...unsuffixed, suffix: '', resources: new Map(Object.entries(unsuffixed.resources)) });
    return requestOf(groups, { ...fields, sameSubtree });
  })
  .filter(({ groups }) => groups.some(({ resources }) => resources.size > 0));
