// Whatever a source says, and in whatever order, what people have set is there when the source has nothing to say.
import * as fc from 'fast-check';
import { cordonedByPlan, liftedByPlan, setByPerson, setBySource } from '../../../src/core/fleet/host-state.ts';
import { mergeLabels } from '../../../src/core/sources/labels.ts';

const anyState = fc.constantFrom('active', 'cordoned', 'down');
const SEVERITY = ['active', 'cordoned', 'down'];

test("a host's state is the more severe of the source's and of everybody else's", () => {
  const anyChange = fc.oneof(
    fc.tuple(fc.constantFrom('person', 'source'), anyState),
    fc.tuple(fc.constantFrom('cordon', 'lift')),
  );
  const property = (changes) => {
    let [host, others, isPlans] = [{ state: 'active', stateOrigin: null }, 'active', false];
    for (const [who, state] of changes) {
      if (who === 'person') [host, others, isPlans] = [setByPerson(host, { state, by: 'ann' }), state, false];
      if (who === 'cordon') host = cordonedByPlan(host, 1, 'bob', 'Plan 1');
      if (who === 'cordon' && others === 'active') [others, isPlans] = ['cordoned', true];
      if (who === 'lift') host = liftedByPlan(liftedByPlan(host, 2), 1);
      if (who === 'lift' && isPlans) [others, isPlans] = ['active', false];
      if (who !== 'source') continue;
      host = setBySource(host, { state, by: 'sync' });
      expect(host.state).toBe(SEVERITY[Math.max(SEVERITY.indexOf(state), SEVERITY.indexOf(others))]);
      expect(setBySource(host, { state, by: 'another' })).toEqual(host);
    }
    expect(setBySource(host, { state: 'active', by: 'sync' }).state).toBe(others);
  };
  fc.assert(fc.property(fc.array(anyChange, { maxLength: 12 }), property), { seed: 3, numRuns: 1000 });
});

test("a label is the last person's, or else the source's", () => {
  const anyLabels = (...values) => fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), fc.constantFrom(...values));
  const property = (rounds) => {
    let [labels, own, people] = [{}, {}, {}];
    for (const [typed, given] of rounds) {
      people = { ...people, ...typed };
      ({ labels, own } = mergeLabels({ ...labels, ...typed }, own, given));
      expect(Object.entries(labels).toSorted()).toEqual(Object.entries({ ...given, ...people }).toSorted());
    }
  };
  fc.assert(fc.property(fc.array(fc.tuple(anyLabels('p', 'q'), anyLabels('x', 'y'))), property), {
    seed: 3,
    numRuns: 500,
  });
});
