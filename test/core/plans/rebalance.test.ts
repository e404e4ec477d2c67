import * as fc from 'fast-check';
import { isActive } from '../../../src/core/fleet/tree.ts';
import { allocationsOf } from '../../../src/core/ledger/consumer.ts';
import { isOverCapacity } from '../../../src/core/ledger/inventory.ts';
import { planRebalance } from '../../../src/core/plans/rebalance.ts';
import { BreachFinder } from '../../../src/core/scheduling/breaches.ts';
import { FleetDraft } from '../../../src/core/scheduling/fleet-draft.ts';
import { solve } from '../../../src/core/scheduling/solver.ts';
import { useBerth } from '../../support/berth.ts';
import { finish } from '../../support/fleets.ts';
import { addConsumer, must } from '../../support/ledger.ts';
import { anyHosts, anyPolicy, anyHostRequests, CHOOSER, fleetUnder } from '../../support/ruled-fleets.ts';
import { alike, setStage, threeRooms } from '../../support/stage.ts';
import { after } from '../scheduling/brute-force.ts';

const berth = useBerth();
const rebalance = { goal: 'rebalance' };
const db = (VCPU = 1) => ({ VCPU, labels: { app: 'db' } });
const split = { name: 'split', kind: 'apart', select: 'app=db' };
const home = { name: 'home', kind: 'locate', select: 'app=db', tiers: ['room=a', 'room=b'] };

test('it evens out load within --max-moves, and then proposes nothing', async () => {
  const stage = await setStage(berth.api, alike(3, { VCPU: 12 }));
  await stage.placeOn('n1', Object.fromEntries([1, 2, 3, 4, 5, 6].map((index) => [`vm${index}`, { VCPU: 2 }])));
  expect(await stage.plan({ ...rebalance, max_moves: 1 })).toMatchObject({
    steps: [{}],
    notes: [expect.stringContaining('limit of 1 move')],
  });
  expect((await stage.plan({ ...rebalance, rules_only: true })).steps).toEqual([]);
  const plan = await stage.carryOut(await stage.plan(rebalance));
  expect([plan.state, plan.steps.length, plan.imbalance]).toEqual(['done', 4, { before: 1, after: 0 }]);
  expect(await stage.plan(rebalance)).toMatchObject({ steps: [], imbalance: { before: 0, after: 0 } });
});

test('a trial that the limit cuts short promises no gain', async () => {
  const stage = await setStage(berth.api, alike(2, { VCPU: 12 }), { strategy: 'pack' });
  await stage.placeOn('n1', { a: { VCPU: 2 }, b: { VCPU: 2 } });
  expect(await stage.plan({ ...rebalance, max_moves: 1 })).toMatchObject({
    steps: [],
    notes: ['The limit of 1 move was reached, and more may help.'],
  });
  expect(await stage.plan(rebalance)).toMatchObject({ steps: [], notes: [] });
});

test('it relieves a host with an evacuated consumer, which still holds its share of the dead host', async () => {
  const stage = await setStage(berth.api, alike(3, { VCPU: 16 }));
  const { n1, n2 } = stage.uuids;
  await addConsumer(berth.api, { [n1]: { VCPU: 8 } });
  await addConsumer(berth.api, { [n1]: { VCPU: 8 }, [n2]: { VCPU: 8 } });
  await stage.mark('down', 'n2');
  expect((await stage.plan({ ...rebalance, assume_same_resources: true })).steps).toHaveLength(1);
});

test('it mends a breach with as few moves as it takes, and says which it cannot', async () => {
  const stage = await setStage(berth.api, alike(2, { VCPU: 64 }));
  await stage.placeOn('n1', { a: db(), b: db() });
  await must(stage.setPolicy({ rules: [split] }));
  expect((await stage.plan(rebalance)).steps).toHaveLength(1);
  await stage.mark('cordoned', 'n2');
  expect((await stage.plan(rebalance)).blockers.map(({ cause }) => cause)).toEqual(['no_fit', 'no_fit']);
});

test('it brings consumers home when their tier is back, and those that must stay together as one', async () => {
  const stage = await setStage(berth.api, threeRooms(), { rules: [home, { ...split, kind: 'together' }] });
  await stage.mark('down', 'n1', 'n2');
  await stage.placed({ a: db(), b: db() });
  expect((await stage.plan(rebalance)).steps).toEqual([]);
  await stage.mark('active', 'n1', 'n2');
  expect(stage.describe(await stage.carryOut(await stage.plan(rebalance)))).toEqual(['a n3>n1 + b n3>n1']);
  expect((await stage.plan(rebalance)).steps).toEqual([]);
});

test('a move into room that another move frees waits for it', async () => {
  const stage = await setStage(berth.api, alike(3, { VCPU: 4 }));
  await stage.placeOn('n1', { first: { VCPU: 4, labels: { likes: 'n3' } } });
  await stage.placeOn('n2', { second: { VCPU: 4, labels: { likes: 'n1' } } });
  const likes = (name) => ({ name, kind: 'locate', select: `likes=${name}`, tiers: [`@name=${name}`], strict: false });
  await must(stage.setPolicy({ rules: [likes('n1'), likes('n3')] }));
  const plan = await stage.start(await stage.plan(rebalance));
  expect(plan.steps).toMatchObject([
    { wave: 0, state: 'pending' },
    { wave: 1, state: 'waiting' },
  ]);
  expect([(await stage.carryOut(plan)).state, await stage.whereabouts()]).toEqual([
    'done',
    { first: 'n3', second: 'n1' },
  ]);
});

test('on random fleets no step overfills a host or adds a breach, nobody moves twice, and a second run finds nothing', async () => {
  let [moves, unfinished] = [0, 0];
  const property = async (providers, policy, hostRequests) => {
    // Packed with no rules, so that there is something to mend.
    const seeding = new FleetDraft(fleetUnder(providers, { strategy: 'pack' }));
    let consumers = hostRequests.flatMap((hostRequest) => {
      const [choice] = Object.values(finish(solve(seeding, [hostRequest], CHOOSER)));
      return choice.allocations
        ? [{ ...hostRequest.subject, allocations: choice.allocations, placement: { request: hostRequest.document } }]
        : [];
    });
    const fleetWith = (held) => {
      const taken = held.flatMap(({ allocations }) =>
        allocations.map((each) => [each.provider, each.resourceClass, each.amount]),
      );
      const fleet = fleetUnder(after(providers, taken), policy);
      for (const consumer of held) fleet.groups.add(fleet.policy, consumer);
      return fleet;
    };
    const propose = (fleet = fleetWith(consumers)) =>
      planRebalance(
        new FleetDraft(fleet),
        { hosts: [...fleet.trees.values()].filter(isActive), consumers, inMotion: new Map(), maxMoves: 100 },
        CHOOSER,
      );
    const breaches = (fleet = fleetWith(consumers)) => {
      const finder = new BreachFinder(fleet, fleet.policy);
      for (const consumer of consumers) finder.see(consumer);
      return finish(finder.finish()).filter(({ strict }) => strict).length;
    };

    const { steps, outline } = await propose();
    const movers = steps.flatMap(({ action }) => action.consumers.map(({ uuid }) => uuid));
    expect(new Set(movers).size).toBe(movers.length);
    for (const wave of new Set(steps.map((step) => step.wave))) {
      const own = steps.filter((step) => step.wave === wave).map(({ action }) => action.consumers);
      const arrivals = own.flat().map(({ uuid, toAllocations }) => ({
        ...consumers.find((each) => each.uuid === uuid),
        allocations: allocationsOf(toAllocations),
      }));
      const whileHeld = [...fleetWith([...consumers, ...arrivals]).providers.values()];
      expect(whileHeld.flatMap(({ inventories }) => [...inventories.values()]).some(isOverCapacity)).toBe(false);
      const before = breaches();
      consumers = consumers.map((consumer) => arrivals.find(({ uuid }) => uuid === consumer.uuid) ?? consumer);
      expect(breaches()).toBeLessThanOrEqual(before);
    }
    // Where one has to step aside first and could then go somewhere better, both cannot hold, and the plan says so.
    const needsSecond = outline.notes.some((note) => note.startsWith('A second rebalance'));
    expect(needsSecond ? [] : (await propose()).steps).toEqual([]);
    unfinished += Number(needsSecond);
    moves += steps.length;
  };
  await fc.assert(fc.asyncProperty(anyHosts, anyPolicy, anyHostRequests(8, 2), property), { seed: 9, numRuns: 1500 });
  expect(moves).toBeGreaterThan(1000);
  expect(unfinished).toBeLessThan(8);
});
