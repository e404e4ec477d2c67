// berth plan, resilience and headroom, on one small fleet. The tests follow one another.
import { randomUUID } from 'node:crypto';
import { jsonOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { addProvider, holdingsOf, must } from '../support/ledger.ts';

const berth = useBerth();
const [pinned, free] = [randomUUID(), randomUUID()];
const cli = (line) => berth.cli(line.split(' '));
let spare;

beforeAll(async () => {
  await addProvider(berth.api, { name: 'n1', inventories: { VCPU: 8 } });
  const rules = [{ name: 'licence', kind: 'locate', select: 'app=erp', tiers: ['@name=n1'] }];
  await must(berth.api.put('/berth/v1/policy', { generation: 0, rules }));
  const wanted = { project_id: 'p', user_id: 'u', request: { resources: { VCPU: 2 } } };
  const consumers = [
    { uuid: pinned, labels: { app: 'erp' }, ...wanted },
    { uuid: free, ...wanted },
  ];
  await must(berth.api.post('/berth/v1/placements', { consumers }));
  spare = await addProvider(berth.api, { name: 'n2', inventories: { VCPU: 8 } });
});

test('a drain names the pinned guest and its rule at once', async () => {
  const { code, stdout } = await cli('plan drain --select @name=n1');
  expect(code).toBe(3);
  expect(stdout).toContain(`${pinned} (app=erp) on n1, under rule licence`);
  expect(stdout).toMatch(new RegExp(`move +${free} +n1 +n2`));
  expect(stdout).toContain('Next: berth plan start 1');
});

test('resilience says who would be stranded', async () => {
  const { code, stdout } = await cli('resilience --by host');
  expect([code, stdout]).toEqual([3, expect.stringContaining(`Stranded without n1:\n  ${pinned}`)]);
});

test('headroom counts how many more fit', async () => {
  expect((await cli('headroom --resource VCPU=4')).stdout).toBe('3 more fit, on 2 hosts. VCPU runs out first.\n');
});

test('a rebalance shows the imbalance before and after', async () => {
  expect((await cli('plan rebalance --max-moves 1')).stdout).toContain('Imbalance: 50% before, 0% after.');
});

test('a plan is started, resolved by hand, cancelled and listed', async () => {
  const { code, id, steps } = await jsonOf(berth, ['plan', 'drain', '--select', '@name=n1', '--stop-blocked']);
  expect([code, steps.map(({ kind }) => kind)]).toEqual([0, ['move', 'stop']]);
  expect((await cli(`plan start ${id}`)).stdout).toContain(`Next: berth run --plan ${id} --exec`);
  expect(await cli(`plan resolve ${steps[0].id}`)).toMatchObject({ code: 1 });
  expect(await cli(`plan resolve ${steps[0].id} --succeeded`)).toMatchObject({ code: 0 });
  expect(await holdingsOf(berth.api, free)).toEqual({ [spare]: { VCPU: 2 } });
  expect((await cli(`plan cancel ${id}`)).stdout).toContain('is cancelled: 1 moved, 1 remaining, 0 blocked');
  expect((await cli('plan list')).stdout.split('\n')[1]).toMatch(/drain +@name=n1 +cancelled/);
});
