// A worker thread needs compiled JavaScript.
import { Sandbox } from '../../../dist/server/sandbox/sandbox.js';
import { useBerth } from '../../support/berth.ts';
import { must } from '../../support/ledger.ts';
import { setStage } from '../../support/stage.ts';

const sandbox = new Sandbox();
afterAll(() => sandbox.close());

const hostAt = (index) => ({
  server_name: `n${index}`,
  labels: Object.fromEntries([...'abcdefg'].slice(0, index % 8).map((key) => [key, `${key}${index}`])),
  free: { VCPU: (index * 7) % 11, MEMORY_MB: 2 ** index },
});
const HOSTS = Array.from({ length: 40 }, (_, index) => hostAt(index));

/** Hands the hosts over four at a time. `handed` is how many that came to. */
async function run(body, hosts = HOSTS, request = {}) {
  let handed = 4;
  const moreCandidates = async (all) => ({
    hosts: hosts.slice(handed, (handed = all ? hosts.length : handed + 4)),
    isLast: handed >= hosts.length,
  });
  const source = `function instance_placement(request, c) { ${body} }`;
  const outcome = await sandbox.run({ source, request, candidates: hosts.slice(0, 4) }, { moreCandidates });
  return { ...outcome, handed };
}

/** Compares inside the script, since a log line is too short for the value. Gives how many hosts were handed over. */
async function expectAsInNode(expression, hosts = HOSTS) {
  // oxlint-disable-next-line no-new-func -- A plain array in Node is the reference.
  const expected = JSON.stringify([new Function('c', `return ${expression}`)(JSON.parse(JSON.stringify(hosts)))]);
  const body = `const got = JSON.stringify([${expression}]); if (got !== request.expected) fail(got)`;
  const { handed, ...outcome } = await run(body, hosts, { expected });
  expect(outcome).toEqual({ log: [] });
  return handed;
}

test.each([
  ['c[0]', 4],
  ['c[5]', 8],
  ['c.at(5)', 8],
  ['Array.isArray(c) && c instanceof Array && Object.prototype.toString.call(c)', 4],
  ['c.slice(1, 4)', 4],
  ['(([a, b]) => [a, b])(c)', 4],
  ['c.find((host, index, all) => all === c && host.labels.f)', 8],
  ['c.findIndex(function (host) { return host.server_name === this.name }, { name: "n9" })', 12],
  ['[c.some((host) => host.labels.a), c.every((host) => !host.labels.b)]', 4],
  ['(() => { for (const [index, host] of c.entries()) if (index === 6) return host })()', 8],
])('%s reads only %i candidates', async (expression, count) => {
  expect(await expectAsInNode(expression)).toBe(count);
});

test.each([
  'c',
  'c.length',
  '[c[39], c[40], c[-1], c[1.5], c.at(-1)]',
  '[...c]',
  '({ ...c })',
  '[Object.keys(c), 39 in c, 40 in c, c.hasOwnProperty(20)]',
  '(() => { const keys = []; for (const key in c) keys.push(key); return keys })()',
  '[c.slice(), c.slice(-2), c.slice(3, -30), c.slice(38, 50), c.slice(0, 0)]',
  '[[].concat(c), [c].flat(), Array.from(c), [...new Set(c)], Array.of.apply(null, c)]',
  'c.filter((host) => host.labels.e).map((host) => ({ ...host }))',
  '[c.sort((a, b) => a.free.VCPU - b.free.VCPU) === c, c]',
  'c.toSorted((a, b) => b.free.MEMORY_MB - a.free.MEMORY_MB)',
  '[c.find(() => false), c.findIndex(() => false), c.some(() => 0), c.every(() => 1), c.findLast(() => true)]',
  '[c.shift(), c.pop(), c.push(1), c.splice(2, 3), c]',
  '[c[0] === c.reverse()[39], c.indexOf(c[7])]',
  '(c[0].free.VCPU = -1, c[7].labels.z = 1, c[20] = 0, delete c[21], c)',
  '(c.length = 2, [...c])',
  '[Object.isFrozen(Object.freeze(c)), c]',
  'c.findIndex((host, index) => (index === 1 && c.push("late"), host === "late"))',
  'c.every((host, index) => (index === 1 && c.splice(5), host.free))',
  '(() => { const seen = []; for (const host of c) seen.push(host, c.shift()); return seen })()',
  '(() => { const each = c.values(); for (const host of each) break; return [...each] })()',
  'c.find.call([1, 2], (item) => item > 1)',
])('%s is as with a plain array', async (expression) => {
  await expectAsInNode(expression);
});

test('a method that the script has replaced is the one called', async () => {
  expect((await run('Array.prototype.find = () => "mine"; fail(c.find(() => true))')).refusal).toBe('mine');
});

test('a candidate can be chosen unread, and the rest read afterwards', async () => {
  expect(await run('set_target("n30"); log_info(c[31].server_name)')).toMatchObject({
    target: 'n30',
    log: [{ message: 'n31' }],
  });
  expect((await run('set_target("n40")')).refusal).toMatch(/not the server_name of a candidate/);
});

test('a worker that keeps hosts between runs shows neither old figures nor what a script did to them', async () => {
  let hosts = HOSTS;
  for (let round = 0; round < 24; round++) {
    const changed = (round * 7) % hosts.length;
    if (round % 3 === 0) hosts = hosts.with(changed, { ...hosts[changed], free: { VCPU: 100 + round } });
    const shown = round % 5 === 0 ? hosts.slice(0, 30) : [...hosts.slice(0, 4), ...hosts.slice(4).toReversed()];
    await expectAsInNode('[JSON.stringify(c), c.map((host) => (host.free.VCPU++, host.labels.a = 0))]', shown);
  }
});

test('any JSON value crosses unchanged', async () => {
  const request = JSON.parse('{"__proto__": 1, "7": [null, true, false, -1, 0.5, 1073741824, 1e300], "é😀": "ÿ"}');
  request.text = `a\0\ud800${'x'.repeat(300)}`;
  expect((await run('fail(request)', HOSTS, request)).refusal).toBe(JSON.stringify(request));
});

describe('through the API', () => {
  const berth = useBerth();

  test('a script gets every host once and in order, however it reads them', async () => {
    const sizes = Array.from({ length: 140 }, (_, index) => 200 - index);
    const hosts = Object.fromEntries(sizes.map((VCPU) => [`n${VCPU}`, { inventories: { VCPU } }]));
    const stage = await setStage(berth.api, hosts);
    for (const names of ['[...c].map(name)', 'c.map(name)', '(c[20], c.map(name))']) {
      const script = `const name = (host) => host.server_name;
        function instance_placement(request, c) { log_info(${names}.join()); set_target('n61') }`;
      const { placements, log } = await must(stage.place({ vm: {} }, { dry_run: true, policy: { script } }));
      expect([placements[0].host.name, log[0].message]).toEqual(['n61', Object.keys(hosts).join()]);
    }
  });
});
