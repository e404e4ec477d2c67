import { randomUUID } from 'node:crypto';
import { fileWith, jsonOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { startExecutor } from '../support/executors.ts';
import { must } from '../support/ledger.ts';
import { stageWithTemplates } from '../support/stage.ts';
import { refusal, startGce, ZONE } from '../support/stand-in-gce.ts';
import { until } from '../support/waiting.ts';

const berth = useBerth();
const SYNC = ['sync', 'gce', '--project', 'batch', '--zone', ZONE];
const cli = (args, env) => berth.cli(args, { env: { ...gce.env, ...env } });
const sync = (...flags) => jsonOf(berth, [...SYNC, ...flags], { env: gce.env });
const run = (...flags) => cli(['run', '--platform', 'gce', ...flags]);
const hosts = async () => (await stage.own('hosts')).hosts;
const writes = (method) => gce.requests.filter((each) => each.method === method);
let gce, stage;

beforeAll(async () => (gce = await startGce()));
afterAll(() => {
  gce.close();
  expect(gce.strays).toEqual([]);
});
beforeEach(async () => {
  gce.reset();
  stage = await stageWithTemplates(berth.api, {});
});

function place(count = 1) {
  const wanted = () => ({ uuid: randomUUID(), project_id: 'p', user_id: 'u', request: { resources: { VCPU: 4 } } });
  return berth.api.post('/berth/v1/placements', {
    consumers: Array.from({ length: count }, wanted),
    allow_new_hosts: true,
  });
}

async function queueStarts(count = 1) {
  gce.addTemplate(
    'small',
    { berth: '', team: 'ml' },
    { metadata: { items: [{ key: 'startup-script', value: 'go' }] } },
  );
  await sync();
  await must(place(count));
  return hosts();
}

async function releaseAll() {
  for (const { uuid } of (await stage.own('consumers')).consumers) await must(berth.api.delete(`/allocations/${uuid}`));
}

describe('sync', () => {
  test('labelled templates of all pages and of the region are sized, and priced by labels or flags', async () => {
    gce.addTemplate('other', {});
    gce.addTemplate('plain');
    gce.addTemplate('absent', undefined, { machineType: 'a3-highgpu-8g' });
    gce.addTemplate('flagged', { berth: '', 'berth-cost': '9', 'berth-max-hosts': '2' });
    const gpu = {
      machineType: 'g2-standard-8',
      guestAccelerators: [{ acceleratorType: 'nvidia-l4', acceleratorCount: 1 }],
      disks: [
        { initializeParams: { diskSizeGb: '100' } },
        { type: 'SCRATCH' },
        { source: 'datasets', diskSizeGb: '900' },
      ],
      scheduling: { provisioningModel: 'SPOT' },
    };
    gce.addTemplate('gpu', { berth: 'yes', berth_cost: '0_35', team: 'ml' }, gpu, 'regions/europe-west4');
    const flags = ['--cost', 'flagged=1.5', '--max-hosts', '3'];
    expect((await cli([...SYNC, ...flags, '--dry-run'])).stdout).toMatch(/3 templates changed\. This was a dry run/);
    expect((await stage.own('templates')).templates).toEqual([]);

    expect((await sync(...flags)).skipped).toEqual([`absent: ${ZONE} has no machine type 'a3-highgpu-8g'.`]);
    expect((await stage.own('templates')).templates).toMatchObject([
      { name: 'flagged', cost: 1.5, max_hosts: 2 },
      {
        name: 'gpu',
        cost: 0.35,
        inventories: { VCPU: 8, MEMORY_MB: 32_768, DISK_GB: 475, PGPU: 1 },
        traits: ['CUSTOM_NVIDIA_L4', 'CUSTOM_SPOT'],
        labels: { team: 'ml', 'berth/source': 'gce', 'gce/template': 'regions/europe-west4/instanceTemplates/gpu' },
      },
      { name: 'plain', cost: 6, max_hosts: 3, traits: ['HW_ARCH_X86_64'] },
    ]);
    expect((await sync(...flags)).templates).toEqual([]);
  });

  test("a template that goes is deleted once it has no hosts, and a person's is left alone", async () => {
    await queueStarts();
    await must(berth.api.put('/berth/v1/templates/mine', { max_hosts: 1 }));
    gce.templates.length = 0;
    gce.addTemplate('mine');
    expect(await sync()).toMatchObject({
      templates: ['template small: max_hosts 0'],
      notes: ["The template mine is not this source's, so it stays as it is."],
    });
    await stage.clear();
    expect((await sync()).templates).toEqual(['- template small']);
  });

  test('hosts whose machines are preempted or gone are down, a stray is reported, and another zone is refused', async () => {
    await queueStarts(4);
    await run('--parallel', '4');
    const [preempted, gone, unlisted] = gce.machines;
    Object.assign(preempted, { status: 'TERMINATED', scheduling: { preemptible: true } });
    gce.machines.splice(1, 1, { name: 'stray', status: 'RUNNING', labels: { 'berth-host': randomUUID() } });
    gce.intercept = ({ url }) =>
      url.includes('/instances?') && [200, { items: gce.machines.filter((each) => each !== unlisted) }];
    expect((await sync()).skipped).toEqual([
      expect.stringMatching(/^The machine stray \(RUNNING\) was made for the host/),
    ]);
    const down = (await hosts()).filter(({ state }) => state !== 'active');
    expect(
      Object.fromEntries(down.map(({ name, state, state_reason: reason }) => [name, `${state}: ${reason}`])),
    ).toEqual({
      [preempted.name]: expect.stringMatching(/^down: .*preempted/),
      [gone.name]: 'down: Its machine is gone from Compute Engine.',
    });
    expect((await cli([...SYNC, '--zone', 'us-east1-b'])).stderr).toMatch('Give each zone its own --name');

    await releaseAll();
    expect((await run('--stop-idle', '0', '--parallel', '4')).code).toBe(0);
    expect([await hosts(), gce.machines.map(({ name }) => name)]).toEqual([[], ['stray']]);
  });

  test('a template with a mistyped label is left out, and hides no preemption', async () => {
    await queueStarts();
    await run();
    gce.machines[0].status = 'TERMINATED';
    gce.addTemplate('typo', { berth: '', 'berth-cost': 'cheap' });
    expect(await sync()).toMatchObject({
      templates: [],
      skipped: ['typo: its label berth-cost=cheap is not a number such as 12 or 0_35.'],
    });
    expect(await hosts()).toMatchObject([{ state: 'down' }]);
    expect((await sync('--cost', 'typo=2')).templates).toEqual([expect.stringMatching(/^\+ template typo: .*cost 2,/)]);
  });

  test("a revoked token is replaced, 429 and 503 are tried again, and a service account's key will do", async () => {
    gce.addTemplate('small');
    const faults = [
      refusal(401, 'authError', 'Invalid'),
      refusal(429, 'rateLimitExceeded', 'Slow'),
      refusal(503, 'backendError', 'Away'),
    ];
    gce.intercept = ({ url }) => url.includes('/machineTypes/') && faults.shift();
    expect((await sync()).templates).toHaveLength(1);
    expect(gce.requests.at(-1).token).not.toBe(gce.requests[0].token);
    expect((await cli(SYNC, { GOOGLE_APPLICATION_CREDENTIALS: gce.keyFile() })).code).toBe(0);
    expect(gce.requests.at(-1).token).toMatch(/^Bearer ey/);
  });

  test.each([
    [refusal(401, 'authError', 'Invalid Credentials'), /Google refuses the credentials: Invalid Credentials/],
    [refusal(403, 'forbidden', "Required 'compute.instances.list'"), /Google answered 403: Required/],
    [refusal(503, 'backendError', 'Try later'), /Google answered 503: Try later/],
  ])('a lasting %j gets one line, and nothing is changed', async (answer, pattern) => {
    gce.addTemplate('small');
    gce.intercept = ({ url }) => url.includes('/instances?') && answer;
    const { code, stderr } = await cli(SYNC);
    expect([code, stderr.trimEnd().split('\n')]).toEqual([1, [expect.stringMatching(pattern)]]);
    expect((await stage.own('templates')).templates).toEqual([]);
  });

  test('a broken key file is named, and not shown', async () => {
    const { stderr } = await cli(SYNC, { GOOGLE_APPLICATION_CREDENTIALS: fileWith('{"private_key": hunter2}') });
    expect([stderr.includes('GOOGLE_APPLICATION_CREDENTIALS'), stderr.includes('hunter2')]).toEqual([true, false]);
  });
});

describe('run', () => {
  test('a machine is made once through a lost answer and a killed executor, and knows its host', async () => {
    const [{ name, uuid }] = await queueStarts();
    gce.outcome = () => false;
    gce.intercept = ({ method }) => method === 'POST' && writes('POST').length === 1 && 'lose';
    const flags = ['--platform', 'gce', '--machine-url', 'https://berth.example'];
    const killed = startExecutor(berth.url, [...flags, '--watch', '--lease', '1s'], { env: gce.env });
    await until(() => gce.requests.some(({ url }) => url.includes('/operations/')));
    killed.signal('SIGKILL');
    gce.outcome = () => writes('POST').length === 3;
    expect((await cli(['run', ...flags])).code).toBe(0);
    expect([gce.operations.length, (await hosts())[0].state]).toEqual([1, 'active']);
    const metadata = {
      'startup-script': 'go',
      'berth-host-name': name,
      'berth-host-uuid': uuid,
      'berth-url': flags[3],
    };
    expect(gce.machines).toMatchObject([
      {
        name,
        labels: { berth: '', team: 'ml', 'berth-host': uuid },
        metadata: { items: Object.entries(metadata).map(([key, value]) => ({ key, value })) },
      },
    ]);
  });

  test.each([
    [
      'a zone out of stock',
      { outcome: () => ({ code: 'ZONE_RESOURCE_POOL_EXHAUSTED', message: 'No such VMs now.' }) },
      /No such VMs now/,
    ],
    [
      'a quota',
      { intercept: ({ method }) => method === 'POST' && refusal(403, 'quotaExceeded', "Quota 'CPUS' exceeded.") },
      /Quota 'CPUS'/,
    ],
  ])('%s fails the step with its reason, and the next placement tries another template', async (_, fault, reason) => {
    gce.addTemplate('spare', { berth: '', 'berth-cost': '99', 'berth-max-hosts': '1' });
    await queueStarts();
    Object.assign(gce, fault);
    expect(await run()).toMatchObject({ code: 1, stdout: expect.stringMatching(reason) });
    await sync();
    await must(place());
    expect((await hosts()).map(({ template }) => template)).toEqual(['spare']);
    expect((await place()).body.errors[0]).toMatchObject({
      fits_when_empty: true,
      explanation: { notes: expect.arrayContaining([expect.stringMatching(/^Template small is passed over until /)]) },
    });
    const small = await stage.own('templates/small');
    expect(small.passed_over.reason).toMatch(reason);
    await must(berth.api.put('/berth/v1/templates/small', small));
    await must(place());
  });

  test('a pass-over ends by itself, and another failure causes none', async () => {
    await queueStarts();
    gce.outcome = () => ({ code: 'RESOURCE_NOT_FOUND', message: 'The image was not found.' });
    expect((await run()).code).toBe(1);
    expect((await stage.own('templates/small')).passed_over).toBeUndefined();
    await berth.editDatabase(
      `UPDATE templates SET passed_over = '{"until": "2020-01-01T00:00:00Z", "reason": "Over."}'`,
    );
    stage.api = berth.api;
    await must(place());
  });

  test('an outage leaves the step open, and a machine that starts too slowly is deleted', async () => {
    await queueStarts();
    gce.intercept = ({ method }) => method === 'POST' && refusal(403, 'rateLimitExceeded', 'Rate Limit Exceeded');
    expect((await run()).stdout).toMatch('unfinished');
    expect((await hosts())[0].state).toBe('provisioning');
    gce.outcome = ({ operationType }) => operationType === 'delete';
    // It comes up only after a first attempt to delete it.
    gce.intercept = ({ method }) => {
      if (method === 'DELETE' && writes('DELETE').length === 2) gce.machines[0].status = 'RUNNING';
    };
    expect((await run('--timeout', '2s')).stdout).toMatch(/timed out after 2s\. small-\w+ is PROVISIONING/);
    expect([await hosts(), gce.machines]).toEqual([[], []]);
  });

  test('only machines with the label of their host are deleted', async () => {
    await queueStarts(3);
    await run('--parallel', '3');
    const [foreign, guarded, renamed] = gce.machines;
    foreign.labels = {};
    guarded.deletionProtection = true;
    renamed.name = 'renamed';
    await releaseAll();
    const { code, stdout } = await run('--stop-idle', '0');
    expect([code, stdout]).toEqual([1, expect.stringContaining('so Berth leaves it alone')]);
    expect(gce.machines).toEqual([foreign, guarded]);
    expect((await hosts()).map(({ state }) => state)).toEqual(['cordoned', 'cordoned']);
  });

  test('a dry run names the idle hosts that it would stop', async () => {
    const [{ name }] = await queueStarts();
    await run();
    expect((await run('--stop-idle', '0', '--dry-run')).stdout).toMatch('Would stop 0 idle hosts.');
    await releaseAll();
    expect((await run('--stop-idle', '0', '--dry-run')).stdout).toMatch(`Would stop 1 idle host.\n  ${name}`);
    expect([writes('DELETE'), await hosts()]).toMatchObject([[], [{ state: 'active' }]]);
  });

  test("it takes no step of another source's templates, or of a person's", async () => {
    await queueStarts();
    expect((await run('--name', 'west')).stdout).toMatch('Ran no step.');
    stage = await stageWithTemplates(berth.api, { mine: { max_hosts: 1, inventories: { VCPU: 4 } } });
    await must(place());
    expect((await run()).stdout).toMatch('Ran no step.');
  });
});
