import { randomUUID } from 'node:crypto';
import { useBerth } from '../../../support/berth.ts';
import { addConsumer, addProvider, claimBody, must, times } from '../../../support/ledger.ts';

const berth = useBerth(['--randomize-candidates']);
const ask = (query, version = 39) => must(berth.api.at(version).get(`/allocation_candidates?${query}`));
const rack = randomUUID();
let root, cell, pool;

beforeAll(async () => {
  root = await addProvider(berth.api, { inventories: { MEMORY_MB: 1024 }, aggregates: [rack] });
  cell = await addProvider(berth.api, { parent: root, inventories: { VCPU: 8, PCPU: 2 }, traits: ['HW_NUMA_ROOT'] });
  pool = await addProvider(berth.api, {
    inventories: { DISK_GB: 100 },
    traits: ['MISC_SHARES_VIA_AGGREGATE'],
    aggregates: [rack],
  });
});

test('a candidate can be claimed as it is, and the next answer shows the claim', async () => {
  const query = 'resources=MEMORY_MB:256,DISK_GB:10,VCPU:1&resources_CPU=VCPU:2&required_CPU=HW_NUMA_ROOT';
  const { allocation_requests: requests } = await ask(query);
  expect(requests).toEqual([
    {
      allocations: {
        [root]: { resources: { MEMORY_MB: 256 } },
        [pool]: { resources: { DISK_GB: 10 } },
        [cell]: { resources: { VCPU: 3 } },
      },
      mappings: { '': [root, pool, cell], _CPU: [cell] },
    },
  ]);
  await must(berth.api.put(`/allocations/${randomUUID()}`, claimBody({}, requests[0])));
  const { provider_summaries: summaries } = await ask(query);
  expect(summaries[pool].resources).toEqual({ DISK_GB: { capacity: 100, used: 10 } });
  expect(summaries[cell]).toEqual({
    resources: { VCPU: { capacity: 8, used: 3 }, PCPU: { capacity: 2, used: 0 } },
    traits: ['HW_NUMA_ROOT'],
    parent_provider_uuid: root,
    root_provider_uuid: root,
  });
});

test('the answer has the described shape at every microversion, and sees trees from 1.29', async () => {
  for (let version = 10; version <= 39; version++) {
    const { provider_summaries: summaries } = await ask('resources=PCPU:1', version);
    expect(Object.keys(summaries)).toEqual(version >= 29 ? [root, cell] : [cell]);
    expect(Object.keys(summaries[cell].resources).toSorted()).toEqual(version >= 27 ? ['PCPU', 'VCPU'] : ['PCPU']);
    expect((await ask('resources=PCPU:1,MEMORY_MB:1', version)).allocation_requests).toHaveLength(
      version >= 29 ? 1 : 0,
    );
  }
});

test('before 1.39 the last of several required parameters wins', async () => {
  const query = 'resources=PCPU:1&required=STORAGE_DISK_SSD&required=HW_NUMA_ROOT';
  expect((await ask(query, 38)).allocation_requests).toHaveLength(1);
  expect((await ask(query, 39)).allocation_requests).toHaveLength(0);
});

test.each([
  ['group_policy=none', 'placement.query.missing_value'],
  ['resources=VCPU:1&required1=HW_NUMA_ROOT', 'placement.query.bad_value'],
  ['resources=VCPU:1&same_subtree=_NONE', 'placement.query.bad_value'],
  ['resources=VCPU:1&root_required=HW_NUMA_ROOT&root_required=HW_NUMA_ROOT', 'placement.query.duplicate_key'],
  [`resources=VCPU:1&in_tree=${randomUUID()}&required=CUSTOM_NONE`, 'placement.undefined_code'],
  [
    `group_policy=none&${Array.from({ length: 129 }, (_, n) => `resources_${n}=VCPU:1`).join('&')}`,
    'placement.query.bad_value',
  ],
])('query %# is refused with its code', async (query, code) => {
  expect(await berth.api.get(`/allocation_candidates?${query}`)).toMatchObject({ status: 400, code });
});

test('a suffix that is special in JavaScript is an ordinary suffix', async () => {
  const [{ mappings }] = (await ask('resources__proto__=PCPU:1')).allocation_requests;
  expect(Object.entries(mappings)).toEqual([['__proto__', [cell]]]);
});

describe('a host of twelve GPUs', () => {
  const asking = (count) =>
    `group_policy=isolate&${Array.from({ length: count }, (_, n) => `resources${n + 1}=PGPU:1`).join('&')}`;
  let gpus;
  beforeAll(async () => {
    const parent = await addProvider(berth.api);
    gpus = await times(12, () => addProvider(berth.api, { parent, inventories: { PGPU: 1 } }));
  });

  test('below 1.34, candidates that differ only in their hidden mappings repeat', async () => {
    expect((await ask(asking(2), 33)).allocation_requests).toHaveLength(12 * 11);
  });

  test('an answer of many megabytes is whole', async () => {
    expect((await ask(asking(4))).allocation_requests).toHaveLength(12 * 11 * 10 * 9);
  });

  test('too many candidates are refused with advice, and a limit gets an answer', async () => {
    expect(await berth.api.get(`/allocation_candidates?${asking(10)}`)).toMatchObject({
      status: 400,
      code: 'berth.search_too_large',
      detail: expect.stringContaining('Add a limit'),
    });
    expect((await ask(`${asking(10)}&limit=7`)).allocation_requests).toHaveLength(7);
  });

  test('--randomize-candidates makes a limit a sample, of what is free', async () => {
    await addConsumer(berth.api, { [gpus[0]]: { PGPU: 1 } });
    const seen = new Set(
      await times(
        60,
        async () => Object.keys((await ask('resources=PGPU:1&limit=1')).allocation_requests[0].allocations)[0],
      ),
    );
    expect(seen.size).toBeGreaterThan(4);
    expect(seen).not.toContain(gpus[0]);
  });
});
