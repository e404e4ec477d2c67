import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { json } from 'node:stream/consumers';
import { useBerth } from './support/berth.ts';
import { expectGuideToRun } from './support/guides.ts';
import { addConsumer, addProvider, claim, must } from './support/ledger.ts';
import { setPlatform } from './support/sources.ts';
import { startCloud } from './support/stand-in-cloud.ts';
import { startGce, ZONE } from './support/stand-in-gce.ts';
import { startIncus } from './support/stand-in-incus.ts';
import { startProxmox } from './support/stand-in-proxmox.ts';
import { createStore } from './support/store.ts';

const NODE = 'OS-EXT-SRV-ATTR:hypervisor_hostname';
const RUN_ELSEWHERE = { 'troubleshooting.md': 'test/cli/admin.test.ts' };
const guides = [];
const cleanUps = [];

afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

/** Starting a server for each guide would double the time, so each empties the one that they share. */
function guidesOn(berth) {
  return (name, body) => {
    guides.push(name);
    test(name, async () => {
      try {
        await body((options) => expectGuideToRun(name, berth, options));
      } finally {
        await setPlatform(berth.api);
      }
    });
  };
}

async function standIn(starting) {
  const platform = await starting;
  cleanUps.push(() => platform.close());
  return platform;
}

/** Two computes, and a server on the first that Nova will move when asked. */
async function startNova(api) {
  const cloud = await standIn(startCloud());
  for (const host of ['compute1', 'compute2']) {
    const id = await addProvider(api, { name: `${host}.test`, inventories: { VCPU: 8 }, traits: ['COMPUTE_NODE'] });
    cloud.hypervisors.push({ id, hypervisor_hostname: `${host}.test`, service: { host } });
    cloud.services.push({ id: host, host, zone: 'nova', status: 'enabled', state: 'up', forced_down: false });
  }
  const [from, to] = cloud.hypervisors;
  const id = await addConsumer(api, { [from.id]: { VCPU: 1 } });
  const flavor = { vcpus: 1, ram: 0, disk: 0, ephemeral: 0, swap: 0, extra_specs: {} };
  cloud.servers.push({
    id,
    name: 'web',
    status: 'ACTIVE',
    'OS-EXT-STS:vm_state': 'active',
    flavor,
    [NODE]: from.hypervisor_hostname,
  });
  cloud.intercept = async ({ pathname }, request) => {
    const service = cloud.services.find((each) => pathname === `/os-services/${each.id}`);
    if (service) return [200, { service: Object.assign(service, await json(request)) }];
    if (!pathname.endsWith('/action')) return undefined;
    await must(claim(api, id, { [to.id]: { VCPU: 1 } }, { consumer_generation: 1 }));
    cloud.servers[0][NODE] = to.hypervisor_hostname;
    cloud.migrations = [{ id: 1, uuid: 'm', migration_type: 'live-migration', status: 'completed' }];
    return [202, {}];
  };
  return cloud;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

describe('from an empty Berth', () => {
  const berth = useBerth();
  const guide = guidesOn(berth);
  const consumers = async () => (await berth.api.get('/berth/v1/consumers')).body.consumers;

  // First, since its policy has the generation 0.
  guide('drain-a-host.md', async (run) => {
    await run({ promises: 2 });
    expect((await consumers()).map(({ hosts }) => hosts[0].name).toSorted()).toEqual(['n2', 'n3']);
  });

  guide('first-claim.md', (run) => run({ promises: 3 }));

  guide('patch-a-fleet.md', (run) => run({ promises: 2 }));

  guide('write-a-scheduler.md', async (run) => {
    await run({ promises: 3 });
    expect(await consumers()).toMatchObject([{ uuid: expect.stringMatching(/^bbbbbbbb/) }]);
  });

  guide('incus.md', async (run) => {
    const incus = await standIn(startIncus());
    incus.reset();
    const instance = incus.add('web');
    await run({ env: incus.env, promises: 1 });
    expect(instance).toMatchObject({ location: 'n2', status: 'Running' });
  });

  guide('proxmox.md', async (run) => {
    const proxmox = await standIn(startProxmox());
    proxmox.reset();
    const guest = proxmox.add('web', { node: 'n2' });
    await run({ env: proxmox.env, promises: 1 });
    expect(guest.node).toBe('n1');
  });

  guide('nova.md', async (run) => {
    const cloud = await startNova(berth.api);
    await run({ env: cloud.env, promises: 1 });
    expect([cloud.servers[0][NODE], cloud.services[0].status]).toEqual(['compute2.test', 'enabled']);
  });

  // The shared server plays Placement, and takes the token that Keystone issues for its admin's.
  guide('moving-from-placement.md', async (run) => {
    const cloud = await startNova(berth.api);
    cloud.issued = 'admin';
    const expires_at = new Date(Date.now() + 3_600_000).toISOString();
    cloud.tokens.admin = { user: { id: 'ann' }, project: { id: 'admin' }, roles: [{ name: 'admin' }], expires_at };
    const [store, port] = [await createStore(), await freePort()];
    cleanUps.push(store.drop);
    const env = {
      ...cloud.env,
      PLACEMENT_URL: berth.url,
      BERTH_DATABASE_URL: store.url,
      BERTH_DATA_DIR: store.url ? undefined : store.flags[1],
      BERTH_HOST: '127.0.0.1',
      BERTH_PORT: port,
      BERTH_URL: `http://127.0.0.1:${port}/placement`,
    };
    expect(await run({ env, promises: 1 })).toMatch(/ann \(keystone\).*compute2\.test/s);
  });

  guide('gce.md', async (run) => {
    const gce = await standIn(startGce());
    gce.reset();
    gce.addTemplate('small');
    await run({ env: { ...gce.env, PROJECT: 'batch', ZONE }, promises: 1 });
    expect([gce.operations.length, gce.machines, gce.strays]).toEqual([2, [], []]);
  });
});

describe('from the demo', () => {
  const guide = guidesOn(useBerth());

  // First, since only a new Berth gets the demo's history.
  guide('watch-usage.md', (run) => run({ promises: 3 }));

  guide('clean-up-orphans.md', (run) => run({ promises: 1 }));
});

test('every guide is run, and has no block of commands that is left out', () => {
  expect(readdirSync('docs/guides').toSorted()).toEqual([...guides, ...Object.keys(RUN_ELSEWHERE)].toSorted());
  for (const [name, file] of Object.entries(RUN_ELSEWHERE))
    expect(readFileSync(file, 'utf8')).toContain(`docs/guides/${name}`);
  const unrun = readdirSync('docs/guides').flatMap((name) =>
    [...readFileSync(`docs/guides/${name}`, 'utf8').matchAll(/^( *```\w*)\n.*?```/gms)]
      .filter(([, fence]) => !['```text', name in RUN_ELSEWHERE ? '```console' : '```sh'].includes(fence))
      .map(([block]) => `${name}: ${block}`),
  );
  expect(unrun).toEqual([]);
});
