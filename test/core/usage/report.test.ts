import * as fc from 'fast-check';
import { boundsOf, parsePeriod, timeIn } from '../../../src/core/usage/period.ts';
import { Report } from '../../../src/core/usage/report.ts';
import { extended, summaryOf } from '../../../src/core/usage/segments.ts';
import { SeriesChanges } from '../../../src/core/usage/series.ts';

const END_MS = 2000;
const moment = fc.integer({ min: 0, max: END_MS });
const anyClaim = fc.record({
  span: fc.tuple(moment, fc.integer({ min: 0, max: 300 })),
  amount: fc.integer({ min: 1, max: 9 }),
  projectId: fc.constantFrom('p', 'q'),
  team: fc.constantFrom('red', 'blue', undefined),
});

/** As rounds of the recorder would store them. */
function stored(claims, roundEvery) {
  const changes = claims.flatMap((claim) => [
    [claim.span[0], 1, claim],
    [claim.span[0] + claim.span[1], -1, claim],
  ]);
  const [gathered, bySeries] = [new SeriesChanges(), new Map()];
  const save = () => {
    for (const { changes: added, ...series } of gathered.take()) {
      const key = JSON.stringify(series);
      const own = bySeries.get(key) ?? [];
      bySeries.set(key, [...own.slice(0, -1), ...extended(own.at(-1), added).map((each) => ({ ...series, ...each }))]);
    }
  };
  for (const [index, [atMs, sign, { amount, projectId, team }]] of changes.toSorted((a, b) => a[0] - b[0]).entries()) {
    const allocations = [{ provider: 'h', resourceClass: 'VCPU', amount }];
    gathered.add({ projectId, labels: team ? { team } : {}, allocations }, sign, atMs);
    if (index % roundEvery === 0) save();
  }
  save();
  return [...bySeries.values()].flat().toSorted((a, b) => a.firstMs - b.firstMs);
}

function finished(computation) {
  for (;;) {
    const { done, value } = computation.next();
    if (done) return value;
  }
}

const GROUPINGS = [
  [{ by: 'project' }, ['project'], ({ projectId }) => projectId],
  [{ by: 'consumer-label', key: 'team' }, ['fleet', 'consumer-label:team'], ({ team }) => team ?? '(no team)'],
];

test.each(GROUPINGS)('by %j, each step equals a count at every millisecond', (grouping, scopes, groupOf) => {
  const anyBounds = fc.uniqueArray(moment, { minLength: 2, maxLength: 4 }).map((it) => it.toSorted((a, b) => a - b));
  const anyClaims = fc.array(anyClaim, { maxLength: 600, size: 'max' });
  const property = fc.property(anyClaims, fc.integer({ min: 1, max: 300 }), anyBounds, (claims, roundEvery, bounds) => {
    const stepOf = (ms) => bounds.findLastIndex((bound) => bound <= ms);
    const segments = stored(claims, roundEvery)
      .filter(({ scope, firstMs, endedMs }) => scopes.includes(scope) && endedMs > bounds[0] && firstMs < bounds.at(-1))
      .map((each) => {
        const isWhole = grouping.by === 'project' && stepOf(each.firstMs) === stepOf(each.endedMs - 1);
        return { ...each, ...summaryOf(each), changes: isWhole ? null : each.changes };
      });
    const report = new Report({ grouping }, bounds, []);
    finished(report.add(segments));
    const found = finished(report.rows(bounds.map(String))).map(({ group, series }) => [
      group,
      series.map((point) => [Math.round(point.unit_hours * 3_600_000), point.peak]),
    ]);

    const held = {};
    for (const { span, amount, ...claim } of claims)
      for (let ms = span[0]; ms < span[0] + span[1]; ms++)
        (held[groupOf(claim)] ??= new Int32Array(END_MS))[ms] += amount;
    const expected = Object.entries(held).map(([group, amounts]) => [
      group,
      bounds
        .slice(1)
        .map((end, step) => amounts.subarray(bounds[step], end))
        .map((part) => [part.reduce((sum, amount) => sum + amount, 0), Math.max(...part)]),
    ]);
    expect(Object.fromEntries(found)).toEqual(
      Object.fromEntries(expected.filter(([, steps]) => steps.some(([, peak]) => peak > 0))),
    );
  });
  fc.assert(property, { seed: 19, numRuns: 60 });
});

test.each([
  ['Europe/Berlin', '2026-10-24', '2026-10-27', 'day', [24, 25, 24]],
  ['America/Santiago', '2026-09-05', '2026-09-08', 'day', [24, 23, 24]],
  ['Europe/Berlin', '2026-10-24T23:30:00Z', '2026-10-25T03:00:00Z', 'hour', [0.5, 1, 1, 1]],
  ['Asia/Kolkata', '2026-11-01T00:00:00Z', '2026-11-01T02:00:00Z', 'hour', [0.5, 1, 0.5]],
])('steps follow the calendar of %s from %s', (zone, from, to, step, hours) => {
  const period = parsePeriod({ from, to, zone, step });
  const bounds = boundsOf({ firstMs: period.fromMs, endedMs: period.toMs }, period);
  expect(bounds.slice(1).map((end, index) => (end - bounds[index]) / 3_600_000)).toEqual(hours);
  expect(Date.parse(timeIn(zone, bounds[1]))).toBe(bounds[1]);
});
