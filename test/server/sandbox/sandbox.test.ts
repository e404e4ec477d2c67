import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
// A worker thread needs compiled JavaScript.
import { Refusal } from '../../../dist/core/ledger/refusal.js';
import { Sandbox } from '../../../dist/server/sandbox/sandbox.js';

const request = { name: 'c1', project: 'p', labels: { app: 'db' }, resources: { VCPU: 2 }, reason: 'new' };
const hosts = [
  { server_name: 'n1', labels: { room: 'a' }, free: { VCPU: 4 } },
  { server_name: 'n2', labels: { room: 'é "b" 😀' }, free: { VCPU: 8 } },
];
const answers = {
  project: async (name) => ({ name, labels: { tier: 'gold' } }),
  instances: async (filter) => [{ name: 'c0', location: 'n1', labels: filter, resources: {} }],
  hostResources: async (name) => {
    if (name !== 'n1') throw new Refusal(404, `No host is named ${name}.`);
    return { VCPU: { capacity: 8, used: 4, free: 4 } };
  },
};
const NATIVE_LOOP = 'Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)';

const sandbox = new Sandbox();
afterAll(() => sandbox.close());

/** The body starts on line 2. */
const script = (body) => `function instance_placement(request, candidate_members) {\n${body}\n}`;
const run = (body, { candidates = hosts, lookups = {}, runner = sandbox } = {}) =>
  runner.run({ source: script(body), request, candidates }, { ...answers, ...lookups });
const valueOf = async (expression) => JSON.parse((await run(`log_info([${expression}])`)).log[0].message)[0];

describe('choosing', () => {
  test('the script gets the request and the candidates, as ordinary objects', async () => {
    expect(await valueOf('request')).toEqual(request);
    expect(await valueOf('candidate_members')).toEqual(hosts);
    expect(await valueOf('candidate_members.reverse().map((host) => ({ ...host }))')).toEqual(hosts.toReversed());
    expect(await valueOf('candidate_members.map((host) => (host.labels = 1, host.labels))')).toEqual([1, 1]);
  });

  test.each([
    ['', {}],
    ['set_target("n1"); set_target("n2")', { target: 'n2' }],
    ['set_target("n1"); fail("no \\"room\\"")', { refusal: 'no "room"' }],
    ['try { fail("first") } catch { log_info("x") } finally { fail("second") }', { refusal: 'first' }],
    ['for (;;) try { fail("no") } catch {}', { refusal: 'no' }],
    [`try { fail("no") } catch { ${NATIVE_LOOP} }`, { refusal: 'no' }],
    ['fail()', { refusal: 'The script called fail() without a message.' }],
    ['fail("x".repeat(5000))', { refusal: `${'x'.repeat(1000)}...` }],
  ])('%s', async (body, outcome) => {
    expect(await run(body)).toEqual({ ...outcome, log: [] });
  });

  test.each([
    'set_target("n9")',
    'set_target()',
    'set_target(candidate_members[0])',
    'try { set_target("n9") } catch {} set_target("n1")',
    'candidate_members[0].server_name = "n9"; set_target("n9")',
  ])('%s is refused', async (body) => {
    const refusal = expect.stringMatching(/on line 2, but that is not the server_name of a candidate/);
    expect(await run(body)).toEqual({ refusal, log: [] });
  });

  test('10,000 candidates with 10 labels each fit, with room to spare', async () => {
    const candidates = Array.from({ length: 10_000 }, (_, index) => ({
      server_name: `n${index}`,
      labels: Object.fromEntries([...'abcdefghij'].map((key) => [`label-${key}`, `value-${key}-${index}`])),
      free: { VCPU: 4, MEMORY_MB: 1024, DISK_GB: 100 },
    }));
    const body = `const spare = new ArrayBuffer(24 << 20);
      set_target(candidate_members.find((host) => host.labels['label-j'] === 'value-j-9999').server_name)`;
    expect(await run(body, { candidates })).toEqual({ target: 'n9999', log: [] });
  });
});

describe('logging', () => {
  test('lines keep their level, and show any value', async () => {
    const { log } = await run(`log_info("a", 1, { b: [2] }); log_warn(undefined, null, 1n);
      const loop = {}; loop.loop = loop; log_error(new RangeError("x"), loop)`);
    expect(log).toEqual([
      { level: 'info', message: 'a 1 {"b":[2]}' },
      { level: 'warn', message: 'undefined null 1' },
      { level: 'error', message: 'RangeError: x [object Object]' },
    ]);
  });

  test('lines are bounded in number and length', async () => {
    const { log } = await run('for (let i = 0; i < 200; i++) log_info("x".repeat(2000))');
    expect(log).toHaveLength(101);
    expect(log[0].message).toHaveLength(1003);
    expect(log[100].message).toMatch(/left out/);
  });
});

describe('lookups', () => {
  test.each([
    ['get_project("p")', { name: 'p', labels: { tier: 'gold' } }],
    ['get_instances({ project: "p", location: "n1" })[0].labels', { project: 'p', location: 'n1' }],
    ['get_instances({ project: undefined })[0].labels', {}],
    ['get_instances()[0].labels', {}],
    ['get_cluster_member_resources("n1").VCPU.free', 4],
  ])('%s', async (expression, value) => {
    expect(await valueOf(expression)).toEqual(value);
  });

  test.each([
    'get_project()',
    'get_project("a\\0")',
    'get_cluster_member_resources(7)',
    'get_instances("p")',
    'get_instances(null)',
    'get_instances({ host: "n1" })',
    'get_instances({ project: 7 })',
  ])('%s is a TypeError', async (call) => {
    expect((await run(call)).refusal).toMatch(/on line 2: TypeError: get_\w+ takes /);
  });

  test('a refusal can be caught', async () => {
    const outcome = await run('try { get_cluster_member_resources("n9") } catch (error) { fail(error.message) }');
    expect(outcome.refusal).toBe('No host is named n9.');
  });

  test('any other error ends the run', async () => {
    const lookups = { project: () => Promise.reject(new Error('connection lost')) };
    await expect(run('try { get_project("p") } catch {}', { lookups })).rejects.toThrow('connection lost');
    expect((await run('set_target("n1")')).target).toBe('n1');
  });

  test('waiting does not count as running', async () => {
    const lookups = { project: () => sleep(3000, {}) };
    const body = 'get_project("p"); for (let i = 0; i < 1e5; i++); set_target("n1")';
    expect(await run(body, { lookups })).toEqual({ target: 'n1', log: [] });
  });

  test('waiting has a limit of its own', async () => {
    const lookups = { project: () => new Promise(() => {}) };
    expect((await run('get_project("p")', { lookups })).refusal).toMatch(/lookups ran past their time limit/);
  });
});

describe('a faulty script is refused, and the next run is unharmed', () => {
  test.each([
    ['\nnull.x', /on line 3: TypeError/],
    ['throw "text"', /failed: text/],
    ['throw { get stack() { for (;;); } }', /time limit/],
    ['let i = 1;\nwhile (i) i++', /time limit .* near line 3/],
    ['let i = 1; if (request) i++;\nwhile (i) i++', /time limit .* near line 3/],
    ['for (let i = 0; ; i++) Math.sqrt(i);\nlet n = 2;\nwhile (n > 0) n--;', /time limit .* near line 2/],
    ['\n\nwhile (true) {}', /time limit .* near line 4/],
    ['for (;;) try { while (request); } catch {}', /time limit .* near line 2/],
    ['/(a+)+$/.test("a".repeat(50) + "b")', /time limit .* near line 2/],
    [NATIVE_LOOP, /time limit .* cannot be interrupted/],
    ['const down = () => down() + 1; down()', /on line 2: InternalError: stack overflow/],
    ['JSON.parse("[".repeat(1e5))', /on line 2: .*stack overflow/],
    ['eval("(".repeat(1e5))', /on line 2: .*stack overflow/],
    ['const all = [];\nfor (;;) all.push([{}, {}, {}, new ArrayBuffer(500)])', /memory limit .* near line 3/],
    ['const all = [];\nfor (;;) all.push(new ArrayBuffer(1e6))', /memory limit .* near line 3/],
    ['try { new ArrayBuffer(1e9) } catch {}', /memory limit/],
    ['for (;;) get_project("p")', /limit of 1000 lookups on line 2/],
    ['return Promise.resolve()', /must be synchronous/],
    ['(async () => { await 1; fail("late") })()', /must be synchronous/],
  ])('%s', async (body, refusal) => {
    expect(await run(`log_info("before"); set_target("n1"); ${body}`)).toEqual({
      refusal: expect.stringMatching(refusal),
      log: [{ level: 'info', message: 'before' }],
    });
    expect(await run('set_target("n2")')).toEqual({ target: 'n2', log: [] });
  });
});

describe('isolation', () => {
  test('nothing is kept between calls', async () => {
    await run('globalThis.kept = 1; Object.prototype.stain = 1; JSON.parse = null');
    expect(await valueOf('[typeof kept, typeof {}.stain]')).toEqual(['undefined', 'undefined']);
  });

  test('each call has random numbers of its own, spread evenly from 0 to 1', async () => {
    expect(await valueOf('Math.random()')).not.toBe(await valueOf('Math.random()'));
    const tenths = await valueOf(
      'Array.from({ length: 20000 }, Math.random).reduce((counts, x) => (counts[Math.floor(10 * x)]++, counts), Array(10).fill(0))',
    );
    expect(tenths.map((count) => Math.round(count / 1000))).toEqual(Array(10).fill(2));
  });

  test('a call that has grown the memory leaves nothing behind, and no less room', async () => {
    for (let round = 0; round < 6; round++) {
      const body =
        'log_info(typeof kept); globalThis.kept = Array.from({ length: 30 }, () => new Uint8Array(2 ** 20).fill(7))';
      expect(await run(body)).toEqual({ log: [{ level: 'info', message: 'undefined' }] });
    }
  });

  test.each(['process', 'require', 'fetch', 'std', 'os', 'setTimeout', 'host'])('there is no %s', async (name) => {
    expect(await valueOf(`log_info.constructor("return typeof ${name}")()`)).toBe('undefined');
  });
});

describe('check', () => {
  test.each([script('fail("never run")'), 'const instance_placement = () => {}'])('accepts %s', async (source) => {
    expect(await sandbox.check(source)).toBeUndefined();
  });

  test.each([
    [script('let x = ;'), /on line 2: SyntaxError/],
    [`${script('')}\nmissing()`, /on line 4: ReferenceError/],
    [`${script('')}\nlet i = Number(1); while (i) i++`, /time limit .* near line 4/],
    [`${script('')}\nget_project("p")`, /on line 4: TypeError: get_project can be called only while/],
    ['', /must define the function instance_placement/],
    ['var instance_placement = 1', /must define/],
    [`async ${script('')}`, /must be synchronous/],
    ['function* instance_placement() {}', /must be synchronous/],
  ])('refuses %s', async (source, reason) => {
    expect(await sandbox.check(source)).toMatch(reason);
  });
});

describe('the pool', () => {
  test('a looping script does not hold up another', async () => {
    let released = false;
    const lookups = { project: () => sleep(20, { released }) };
    const looping = run('while (!get_project("p").released); set_target("n1")', { lookups });
    expect((await run('set_target("n2")')).target).toBe('n2');
    released = true;
    expect((await looping).target).toBe('n1');
  });

  test('runs at once each get their own answers', async () => {
    const names = Array.from({ length: 40 }, (_, index) => `p${index}`);
    const outcomes = await Promise.all(names.map((name) => run(`fail(get_project("${name}").name)`)));
    expect(outcomes.map((outcome) => outcome.refusal)).toEqual(names);
  });

  test('the queue is bounded, and closing refuses what is left', async () => {
    const options = { runner: new Sandbox(), lookups: { project: () => new Promise(() => {}) } };
    const held = Array.from({ length: 260 }, () => run('get_project("p")', options).catch((error) => error.status));
    await expect(run('', options)).rejects.toMatchObject({ status: 503, code: 'berth.overloaded' });
    await options.runner.close();
    expect(new Set(await Promise.all(held))).toEqual(new Set([503]));
  });

  test('an idle worker does not keep the process alive', () => {
    const program = `import { Sandbox } from './dist/server/sandbox/sandbox.js';
      console.log(await new Sandbox().check(''))`;
    const output = execFileSync(process.execPath, ['--input-type=module', '-e', program], { timeout: 60_000 });
    expect(String(output)).toMatch(/must define/);
  });
});
