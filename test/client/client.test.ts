import { randomUUID } from 'node:crypto';
import { build } from 'esbuild';
import { BerthClient, BerthError, NoAnswer } from '../../src/client/client.ts';
import { useBerth } from '../support/berth.ts';
import { closedPort, startFlakyProxy } from '../support/flaky-proxy.ts';

const berth = useBerth();
const clientOn = (url, options) => new BerthClient({ url, token: 'admin', ...options });
const wanted = (VCPU, labels) => ({
  uuid: randomUUID(),
  project_id: 'p',
  user_id: 'u',
  labels,
  request: { resources: { VCPU } },
});
const failureOf = (call) => call.then(() => 'no failure').catch((error) => error);

async function all(items) {
  const taken = [];
  for await (const item of items) taken.push(item);
  return taken;
}

/** A client whose first requests meet these faults, and the paths that it sent. */
async function behind(faults, options) {
  const paths = [];
  const url = await startFlakyProxy(berth.url, (path) => faults[paths.push(path) - 1]);
  return { client: clientOn(url, options), paths, url };
}

let direct;
beforeAll(async () => {
  direct = clientOn(berth.url);
  await direct.applyFleet({ hosts: [{ name: 'n[1-5]', inventories: { VCPU: 16 } }] });
});

test("a scheduler lists candidates, claims, reads and releases through Placement's routes", async () => {
  const uuid = randomUUID();
  const { allocation_requests: requests } = await direct.listCandidates({ resources: 'VCPU:3', limit: 2 });
  expect(requests).toHaveLength(2);
  const identity = { project_id: 'p', user_id: 'u', consumer_type: 'INSTANCE' };
  await direct.claim(uuid, { ...requests[0], ...identity, consumer_generation: null });
  expect(await direct.getAllocations(uuid)).toMatchObject({ allocations: requests[0].allocations, ...identity });
  await direct.release(uuid);
  expect(await direct.getAllocations(uuid)).toEqual({ allocations: {} });
});

test('a refusal is a BerthError with its code and its explanation', async () => {
  const error = await failureOf(direct.place({ consumers: [wanted(17)] }));
  expect(error).toBeInstanceOf(BerthError);
  expect(error).toMatchObject({ status: 409, code: 'berth.no_fit', explanation: { hosts: 5, fitting: 0 } });
});

test('a name stays one segment of the path', async () => {
  await direct.applyFleet({ hosts: [{ name: 'a/b?c#d' }] });
  expect((await direct.getHost('a/b?c#d')).name).toBe('a/b?c#d');
  await direct.retireHost('a/b?c#d');
  for (const name of ['', '.', '..'])
    expect(await failureOf(direct.getHost(name))).toMatchObject({ code: 'berth.bad_request' });
});

test.each([undefined, [], 'berth.example.org', 'http://user:secret@127.0.0.1'])('%j is refused as a URL', (url) => {
  expect(() => clientOn(url)).toThrow('`url` must be a URL such as');
});

describe('iterators', () => {
  test('a list is read page by page, and no further than the loop goes', async () => {
    const { client, paths } = await behind([]);
    expect((await all(client.hosts({ limit: 2 }))).map(({ name }) => name)).toEqual(['n1', 'n2', 'n3', 'n4', 'n5']);
    expect(paths).toHaveLength(3);
    for await (const { name } of client.hosts({ limit: 2, select: '@name!=n1' })) if (name === 'n3') break;
    expect(paths).toHaveLength(4);
  });

  test('events go on from a checkpoint, and can be followed until a signal ends them', async () => {
    let cursor;
    const past = await all(direct.events({ limit: 3, checkpoint: (next) => (cursor = next) }));
    expect(past).toEqual((await direct.listEvents()).events);

    const ending = new AbortController();
    const events = direct.events({ after: cursor, follow: true, signal: ending.signal });
    const [next, consumer] = [events.next(), wanted(1)];
    await direct.place({ consumers: [consumer] });
    expect((await next).value.consumer).toBe(consumer.uuid);
    ending.abort(new Error('enough'));
    await expect(all(events)).rejects.toThrow('enough');
  });
});

describe('repeats', () => {
  test('a read is repeated after a lost answer and after a 503', async () => {
    const { client, paths } = await behind(['lose answer', 'unavailable']);
    expect((await client.getHost('n1')).name).toBe('n1');
    expect(paths).toHaveLength(3);
  });

  test('a placement whose answer was lost is repeated, and made once', async () => {
    const { client, paths } = await behind(['lose answer']);
    const { placements } = await client.place({ consumers: [wanted(2, { test: 'once' })] });
    expect(paths).toHaveLength(2);
    const { consumers } = await client.listConsumers({ select: 'test=once' });
    expect(consumers.map(({ hosts }) => hosts[0].name)).toEqual([placements[0].host.name]);
  });

  test.each([
    ['lose answer', NoAnswer],
    ['unavailable', BerthError],
  ])('a write that may have been done is not repeated after "%s", but its dry run is', async (fault, kind) => {
    const { client, paths } = await behind([fault, fault]);
    const request = { goal: 'drain', select: '@name=n1' };
    expect(await failureOf(client.createPlan(request))).toBeInstanceOf(kind);
    expect(paths).toHaveLength(1);
    expect((await client.setPolicy({}, { dry_run: true })).dry_run).toBe(true);
    expect(paths).toHaveLength(3);
  });

  test('any write is repeated when the server says that it did nothing', async () => {
    const { client, paths } = await behind(['overloaded']);
    expect((await client.createPlan({ goal: 'drain', select: '@name=n2' })).state).toBe('proposed');
    expect(paths).toHaveLength(2);
  });

  test('a Retry-After that ends past the time-out is not waited for', async () => {
    const { client, paths } = await behind(['overloaded for an hour']);
    expect(await failureOf(client.whoami())).toMatchObject({ status: 503, code: 'berth.overloaded' });
    expect(paths).toHaveLength(1);
  });

  test('a refusal is not repeated, and `retries` bounds the rest', async () => {
    const { client, paths } = await behind([undefined, ...Array(9).fill('unavailable')], { retries: 2 });
    expect(await failureOf(client.getHost('n9'))).toMatchObject({ status: 404 });
    expect(await failureOf(client.getHost('n1'))).toMatchObject({ status: 503 });
    expect(paths).toHaveLength(1 + 3);
  });
});

describe('replicas', () => {
  test('any write goes to the next if the first takes no connection', async () => {
    const client = clientOn([await closedPort(), berth.url], { retries: 0 });
    expect((await client.createPlan({ goal: 'drain', select: '@name=n3' })).state).toBe('proposed');
  });

  test('calls leave one that hangs, and stay with the next', async () => {
    const hanging = await behind(['hang']);
    const client = clientOn([hanging.url, berth.url], { attemptTimeoutMs: 2000 });
    for (const name of ['n1', 'n2']) expect((await client.getHost(name)).name).toBe(name);
    expect(hanging.paths).toHaveLength(1);
  });

  test('if none answers, the error names one and says why', async () => {
    const url = await closedPort();
    const error = await failureOf(clientOn(url, { retries: 1 }).whoami());
    expect(error).toMatchObject({ code: 'berth.no_answer', message: `No answer from ${url} (ECONNREFUSED).` });
  });
});

test('a call ends at its time-out, or with the reason of its signal', async () => {
  const { client, url } = await behind(['hang', 'hang']);
  expect((await failureOf(client.whoami({ timeoutMs: 50 }))).message).toBe(`No answer from ${url} (timed out).`);
  const ending = new AbortController();
  const call = failureOf(client.whoami({ signal: ending.signal }));
  ending.abort('not wanted');
  expect(await call).toBe('not wanted');
});

test('berth/client loads no other package, and nothing that a browser lacks', async () => {
  const { metafile } = await build({
    entryPoints: ['dist/client/client.js'],
    bundle: true,
    write: false,
    metafile: true,
  });
  const folders = Object.keys(metafile.inputs).map((path) => path.replace(/\/[^/]+$/, ''));
  expect(new Set(folders)).toEqual(new Set(['dist/api', 'dist/client']));
});
