// Small random fleets, rules and consumers, for property tests of scheduling and plans.
import * as fc from 'fast-check';
import { policyFrom } from '../../src/core/policy/policy.ts';
import { hostRequestFor } from '../../src/core/scheduling/host-request.ts';
import { BACKTRACKING_STEPS } from '../../src/core/scheduling/solver.ts';
import { finish, fleetOf, mostly, providerOf } from './fleets.ts';

const size = (max) => fc.integer({ min: 1, max });
const some = (key, ...values) =>
  fc.option(fc.constantFrom(...values), { nil: undefined }).map((value) => (value ? { [key]: value } : {}));
const merged = (...parts) => fc.tuple(...parts).map((list) => Object.assign({}, ...list));

export const anyHosts = fc
  .array(
    fc.record({
      total: fc.integer({ min: 2, max: 8 }),
      cards: fc.array(size(3), { maxLength: 2 }),
      labels: some('room', 'a', 'b', 'c'),
      state: mostly('active', fc.constantFrom('active', 'down')),
    }),
    { minLength: 2, maxLength: 4 },
  )
  .map((hosts) =>
    hosts.flatMap(({ total, cards, labels, state }, index) => [
      { ...providerOf(`h${index}`, { inventories: { VCPU: { total } } }), labels, state },
      ...cards.map((each, card) =>
        providerOf(`h${index}-${card}`, { parent: `h${index}`, inventories: { PGPU: { total: each } } }),
      ),
    ]),
  );

const common = fc.record({ select: fc.constantFrom('app=db', 'app=web'), strict: mostly(true, fc.constant(false)) });
const anyRule = fc.oneof(
  merged(
    common,
    fc.record({
      kind: fc.constant('locate'),
      overflow: fc.boolean(),
      tiers: fc.shuffledSubarray(['room=a', 'room=b', 'room=c'], { minLength: 1 }),
    }),
  ),
  ...['apart', 'together'].map((kind) =>
    merged(
      common,
      fc.constantFrom({ kind }, { kind }, { kind, ...(kind === 'apart' && { max_per_place: 2 }) }),
      fc.constantFrom({}, { per: 'set' }),
      fc.constantFrom({}, { across: 'room' }),
    ),
  ),
);
export const anyPolicy = fc.record({
  strategy: fc.constantFrom('spread', 'pack'),
  rules: fc
    .array(anyRule, { maxLength: 3 })
    .map((rules) => rules.map((rule, index) => ({ ...rule, name: `r${index}` }))),
});

export const anyHostRequests = (maxLength, largest = 4) =>
  fc
    .array(
      fc.record({
        VCPU: size(largest),
        PGPU: mostly(0, size(2)),
        labels: merged(some('app', 'db', 'web'), some('set', 'x', 'y')),
      }),
      { minLength: 2, maxLength, size: 'max' },
    )
    .map((drafts) =>
      drafts.map(({ VCPU, PGPU, labels }, index) => {
        const subject = { uuid: String(index).padStart(8, '0'), projectId: 'p', type: 'BERTH', labels };
        return hostRequestFor(subject, { resources: { VCPU, ...(PGPU && { PGPU }) } });
      }),
    );

export function fleetUnder(providers, policy) {
  return Object.assign(fleetOf(providers), { policy: policyFrom({ generation: 1, ...policy }) });
}

export const CHOOSER = {
  pace: async (computation) => finish(computation),
  shortlistSize: 4,
  backtrackingSteps: BACKTRACKING_STEPS,
};
