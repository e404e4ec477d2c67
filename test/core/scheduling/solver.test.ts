import * as fc from 'fast-check';
import { Budget } from '../../../src/core/candidates/budget.ts';
import { FleetDraft } from '../../../src/core/scheduling/fleet-draft.ts';
import { Ranking } from '../../../src/core/scheduling/ranking.ts';
import { documentOf, requestFrom } from '../../../src/core/scheduling/request-document.ts';
import { solve } from '../../../src/core/scheduling/solver.ts';
import { anyProviders, finish } from '../../support/fleets.ts';
import { anyHosts, anyPolicy, anyHostRequests, CHOOSER, fleetUnder } from '../../support/ruled-fleets.ts';
import { bruteForce } from '../candidates/brute-force.ts';
import { anyRequest } from '../candidates/requests.ts';
import { after, hasSolution, mayJoin, waysToHold } from './brute-force.ts';

/** Gives what is wrong with the choices, taken in order. */
function faultsIn(providers, rules, choices) {
  const hosts = providers.filter(({ parentUuid }) => !parentUuid);
  const placed = [];
  return choices.flatMap(({ ranking: { hostRequest }, option, allocations }) => {
    const taken = allocations.map(({ provider, resourceClass, amount }) => [provider, resourceClass, amount]);
    const way = waysToHold(providers, hostRequest.request).find(
      (each) => String(each.taken.toSorted()) === String(taken.toSorted()),
    );
    if (way?.host.uuid !== option.host.root.uuid) return [`${hostRequest.subject.uuid} does not fit`];
    const consumer = { labels: hostRequest.subject.labels, host: way.host };
    const isAllowed = mayJoin(rules, hosts, consumer, placed);
    placed.push(consumer);
    providers = after(providers, taken);
    return isAllowed ? [] : [`${hostRequest.subject.uuid} breaks a rule`];
  });
}

test('no strict rule is broken, and "impossible" is said exactly when brute force finds nothing', () => {
  const seen = { solved: 0, backtracked: 0, impossible: 0 };
  fc.assert(
    fc.property(anyHosts, anyPolicy, anyHostRequests(5), (providers, policy, hostRequests) => {
      const draft = new FleetDraft(fleetUnder(providers, policy));
      const hostsBefore = [...draft.table.hosts];
      const result = finish(solve(draft, hostRequests, CHOOSER));
      const wanted = hostRequests.map(({ subject, request }) => ({ labels: subject.labels, request }));
      const expected = hasSolution(providers, policy.rules, wanted) ? [] : 'impossible';
      expect(result.outcome ?? faultsIn(providers, policy.rules, result)).toEqual(expected);
      draft.rollBack(0);
      expect(draft.table.hosts.every((host, index) => host === hostsBefore[index])).toBe(true);
      seen[result.outcome ?? 'solved']++;
      if (!result.outcome && result.some(({ option, shortlist }) => option !== shortlist[0])) seen.backtracked++;
    }),
    { seed: 6, numRuns: 6500 },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(100);
});

test('a short list is the start of the whole one', () => {
  fc.assert(
    fc.property(
      anyHosts,
      anyPolicy,
      anyHostRequests(3, 2),
      fc.integer({ min: 1, max: 3 }),
      (providers, policy, [hostRequest, ...earlier], count) => {
        const draft = new FleetDraft(fleetUnder(providers, policy));
        finish(solve(draft, earlier, CHOOSER));
        const best = (size) =>
          finish(new Ranking(draft, hostRequest, new Budget(), undefined).best(size)).map(({ host }) => host.root.uuid);
        expect(best(count)).toEqual(best(Infinity).slice(0, count));
      },
    ),
    { seed: 7, numRuns: 1500 },
  );
});

test('a stored request means what was asked', () => {
  fc.assert(
    fc.property(anyProviders, anyRequest, (providers, given) => {
      const request = { ...given, oneProviderPerTree: false };
      const stored = requestFrom(JSON.parse(JSON.stringify(documentOf(request))));
      const isEmpty = ({ resources, traits, aggregates, inTree }) =>
        resources.size + [traits, aggregates].flatMap(Object.values).flat().length === 0 && !inTree;
      fc.pre(!request.groups.some(isEmpty));
      expect(bruteForce(providers, stored).toSorted()).toEqual(bruteForce(providers, request).toSorted());
    }),
    { seed: 8, numRuns: 1000 },
  );
});
