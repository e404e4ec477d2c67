import { readFileSync } from 'node:fs';
// A worker thread needs compiled JavaScript.
import { Sandbox } from '../../../dist/server/sandbox/sandbox.js';

const source = readFileSync('examples/placement-script.js', 'utf8');
const sandbox = new Sandbox();
afterAll(() => sandbox.close());

const instance = (location, labels, { project = 'p', memory = 1024 } = {}) => ({
  project,
  instance: { name: 'c0', location, labels, resources: { MEMORY_MB: memory } },
});

/** Unless `free` says otherwise, the best fit is n1, then n2. */
async function place({ labels = {}, memory = 1024, project = {}, instances = [], free = { n2: 9000, n1: 8000 } }) {
  const asked = [];
  const request = {
    name: 'c1',
    project: 'p',
    labels: { owner: 'ann', ...labels },
    resources: { MEMORY_MB: memory },
    reason: 'new',
  };
  const candidates = Object.entries(free).map(([server_name, MEMORY_MB]) => ({
    server_name,
    labels: {},
    free: { MEMORY_MB },
  }));
  const lookups = {
    project: async (name) => ({ name, labels: project }),
    instances: async (filter) => {
      asked.push(filter);
      return instances
        .filter((each) => [undefined, each.project].includes(filter.project))
        .map((each) => each.instance)
        .filter((each) => [undefined, each.location].includes(filter.location));
    },
  };
  return { ...(await sandbox.run({ source, request, candidates }, lookups)), asked };
}

const cap = (size) => ({ 'memory-per-host': size });

test('it passes the check', async () => {
  expect(await sandbox.check(source)).toBeUndefined();
});

test.each([
  ['the least free memory', {}, 'n1'],
  ['then the name', { free: { c: 2000, b: 2000, a: 3000 } }, 'b'],
  ['the same owner shares', { instances: [instance('n1', { owner: 'ann' })] }, 'n1'],
  ['another owner does not', { instances: [instance('n1', { owner: 'bob' })] }, 'n2'],
  ['unless in another project', { instances: [instance('n1', { owner: 'bob' }, { project: 'q' })] }, 'n1'],
  ['CPUs across adjoining ranges', { labels: { cpus: '2-5, 130' }, project: { cpus: '4-7,0-3,128-191' } }, 'n1'],
  ['CPUs side by side', { labels: { cpus: '0-3' }, instances: [instance('n1', { cpus: '4-7' })] }, 'n1'],
  [
    'CPUs pinned by any project',
    { labels: { cpus: '0-3,130' }, instances: [instance('n1', { cpus: '130' }, { project: 'q' })] },
    'n2',
  ],
  ['huge ranges', { labels: { cpus: '0-999999999' }, project: { cpus: '0-9999999999' } }, 'n1'],
  ['the cap counts the project', { project: cap('1.5GiB'), instances: [instance('n1', {})] }, 'n2'],
  ['and no other', { project: cap('1GiB'), instances: [instance('n1', {}, { project: 'q' })] }, 'n1'],
])('%s', async (_, scenario, target) => {
  expect(await place(scenario)).toMatchObject({ target });
});

test.each([
  ['64GiB', 65_536],
  ['64gib', 65_536],
  ['64GB', 61_035],
  ['512 MiB', 512],
  ['512 mb', 488],
  ['0.5TiB', 524_288],
  ['1048576B', 1],
])('a cap of %s admits %d MiB and no more', async (size, memory) => {
  expect((await place({ project: cap(size), memory })).target).toBe('n1');
  expect((await place({ project: cap(size), memory: memory + 1 })).refusal).toMatch(/2 would pass/);
});

test.each([
  [{ labels: { owner: undefined } }, /needs the label "owner"/],
  [{ labels: { cpus: '0-4' }, project: { cpus: '0-3,5' } }, /CPUs 0-4 are not all in the set of project p, 0-3,5/],
  ...['', 'a', '3-1', '1,,2', '1-2-3', '-1'].map((cpus) => [{ labels: { cpus } }, /label "cpus" of consumer c1/]),
  [{ labels: { cpus: '1' }, project: { cpus: 'all' } }, /label "cpus" of project p is "all"/],
  [{ labels: { cpus: '1' }, instances: [instance('n1', { cpus: 'x' })] }, /label "cpus" of consumer c0/],
  ...['', '64', '64G', '-1GB', '64iB'].map((size) => [{ project: cap(size) }, /label "memory-per-host" of project p/]),
])('%j is refused', async (scenario, refusal) => {
  expect((await place(scenario)).refusal).toMatch(refusal);
});

test('a refusal counts the hosts that each check removed', async () => {
  const { refusal } = await place({
    labels: { cpus: '0' },
    project: cap('2GiB'),
    free: { a: 9000, b: 9000, c: 9000, d: 9000 },
    instances: [
      instance('a', { owner: 'bob' }),
      instance('b', { owner: 'bob' }),
      instance('c', {}, { memory: 2048 }),
      instance('d', { cpus: '0-1' }),
    ],
  });
  expect(refusal).toBe(
    'No host qualifies. Of 4 checked: 2 held by another owner in the project; ' +
      "1 would pass the project's memory-per-host of 2GiB; 1 with some of CPUs 0 already pinned.",
  );
});

test('the usual call asks only about the best host', async () => {
  const { asked } = await place({ labels: { cpus: '0' }, project: cap('2GiB') });
  expect(asked).toEqual([{ project: 'p', location: 'n1' }, { location: 'n1' }]);
});

test('a long walk stays within the limit on lookups', async () => {
  const names = Array.from({ length: 1500 }, (_, index) => `n${index}`);
  const free = Object.fromEntries(names.map((name, index) => [name, 2000 + index]));
  const instances = names.slice(0, -1).map((name) => instance(name, { cpus: '0' }));
  expect(await place({ labels: { cpus: '0' }, free, instances })).toMatchObject({ target: 'n1499' });
});
