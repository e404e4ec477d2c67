import { randomUUID } from 'node:crypto';
import { fileWith, jsonOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { startFlakyProxy } from '../support/flaky-proxy.ts';
import { addProvider, must } from '../support/ledger.ts';

const berth = useBerth();
const place = (line) => berth.cli(['place', ...line.split(' ')]);
const consumerCount = async () => (await must(berth.api.get('/berth/v1/consumers'))).consumers.length;

beforeAll(async () => {
  await addProvider(berth.api, { name: 'small', inventories: { VCPU: 8 } });
  const parent = await addProvider(berth.api, { name: 'big', inventories: { VCPU: 64 }, traits: ['HW_CPU_X86_AVX2'] });
  await addProvider(berth.api, { parent, inventories: { PGPU: 1 } });
});

test('it prints the host, and why', async () => {
  const { stdout } = await place('--resource VCPU=4 --dry-run');
  expect(stdout).toMatch(
    /^Would place \S+ on small, .*\n.*\nchosen +small .*VCPU 0.500\nrunner-up +big .*VCPU 0.938, strands PGPU/,
  );
  expect(await consumerCount()).toBe(0);
});

test('the flags become the stored consumer', async () => {
  const uuid = randomUUID();
  const request = '--resource vcpu=1 --required HW_CPU_X86_AVX2,HW_CPU_X86_SSE --group _GPU --resource PGPU=1';
  await place(`${request} --uuid ${uuid} --project p --user u --consumer-type job --label app=a=b`);
  expect(await must(berth.api.get(`/berth/v1/consumers/${uuid}`))).toMatchObject({
    project_id: 'p',
    user_id: 'u',
    consumer_type: 'JOB',
    labels: { app: 'a=b' },
    request: { resources: { VCPU: 1 }, required: [['HW_CPU_X86_AVX2', 'HW_CPU_X86_SSE']], resources_GPU: { PGPU: 1 } },
  });
});

test('a refusal prints the funnel, or gives it as JSON', async () => {
  const { code, stdout, stderr } = await place('--resource VCPU=99');
  expect([code, stderr]).toEqual([1, expect.stringContaining('No host can take')]);
  expect(stdout).toMatch(/CONSTRAINT +REMOVED[^]*NEAREST MISSES/);
  expect(JSON.parse((await place('--resource VCPU=99 --json')).stdout)).toMatchObject({ code: 'berth.no_fit' });
});

test('a request whose answer was lost can be repeated as advised', async () => {
  const before = await consumerCount();
  const url = await startFlakyProxy(berth.url, () => 'lose answer');
  const { stderr } = await place(`--resource VCPU=1 --count 2 --url ${url}`);
  expect(await place(`--resource VCPU=1 --count 2 ${/--uuid.*/.exec(stderr)[0]}`)).toMatchObject({ code: 0 });
  expect(await consumerCount()).toBe(before + 2);
});

const requestFile = (amount) =>
  fileWith(`consumers:
  - { uuid: ${randomUUID()}, project_id: p, user_id: u,
      request: { resources: { VCPU: ${amount} } } }`);

test('a file is placed under a draft, and its faults have lines', async () => {
  const draft = fileWith('rules: [{ name: here, kind: locate, select: "@project=p", tiers: ["@name=small"] }]');
  const { placements } = await jsonOf(berth, ['place', requestFile(1), '--dry-run', '--policy', draft]);
  expect(placements).toMatchObject([{ host: { name: 'small' } }]);
  expect((await place(requestFile('many'))).stderr).toContain('line 3');
  expect((await place(`${requestFile(1)} --policy ${draft}`)).stderr).toContain('add --dry-run');
});

test("a draft script's log is shown with its refusal", async () => {
  const script = fileWith('function instance_placement() { log_warn("a\\u001bb"); fail("not today"); }');
  expect(await place(`--resource VCPU=1 --dry-run --script ${script}`)).toEqual({
    code: 1,
    stdout: expect.stringContaining('warn: a\\u001bb'),
    stderr: expect.stringContaining('not today'),
  });
});

test('release frees all that it is given, or none', async () => {
  const uuids = [randomUUID(), randomUUID()];
  await place(`--resource VCPU=1 --uuid ${uuids.join(' --uuid ')}`);
  const before = await consumerCount();
  expect((await berth.cli(['release', ...uuids, randomUUID()])).code).toBe(1);
  expect((await berth.cli(['release', ...uuids, '--dry-run'])).stdout).toContain('Would release 2 consumers');
  expect(await consumerCount()).toBe(before);
  expect((await berth.cli(['release', ...uuids, uuids[0].toUpperCase()])).code).toBe(0);
  expect(await consumerCount()).toBe(before - 2);
});
