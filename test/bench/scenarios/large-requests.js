// What the stalls scenario sends. Each group gets an empty Berth, and `time(name, status, 'METHOD path', body)`.
import { numbered, uuidOf } from '../fleet/plan.js';

const own = (line) => line.replace(' ', ' /berth/v1/');
const declare = (api, hosts, defaults) => api.call('PUT', '/berth/v1/fleet', { body: { defaults, hosts } });
const wanted = (name, fields) => ({
  uuid: uuidOf(name),
  project_id: 'p',
  user_id: 'u',
  request: { resources: { VCPU: 1 } },
  ...fields,
});
const claimsOn = (provider, count, resources) =>
  Object.fromEntries(
    numbered(count, (index) => [
      uuidOf(`claim-${count}-${index}`),
      { allocations: { [provider]: { resources } }, project_id: 'p', user_id: 'u', consumer_generation: null },
    ]),
  );

async function bodies(api, time) {
  const audits = own('POST audits');
  await time('16 MB of [', 400, audits, '['.repeat(16e6));
  await time('100 MB of [', 400, audits, '['.repeat(100e6));
  await time('100 MB of {},', 413, audits, `{"owners":[${'{},'.repeat(33e6)}{}]}`);
  await time('100 MB of 0,', 413, audits, `{"owners":[${'0,'.repeat(50e6)}0]}`);
  await time('One text of 100 MB', 413, audits, `{"owners_as_of":"${'x'.repeat(100e6)}"}`);
  await time('A map of a million keys', 413, audits, `{${numbered(1e6, (index) => `"${index}x":0`).join()}}`);
  await time('8 MB of 0, as a claim', 400, 'POST /allocations', `[${'0,'.repeat(4e6)}0]`);
  await declare(api, [{ name: 'h', inventories: { VCPU: 1 } }]);
  const resources = Object.fromEntries(numbered(10_000, (index) => [`CUSTOM_${index}`, 1]));
  await time('An audit of 450 owners of 10,000 classes', 201, audits, {
    owners: numbered(450, (index) => ({ uuid: uuidOf(`${index}`), host: 'h', resources })),
    owners_as_of: new Date().toISOString(),
  });
  const owners = numbered(2e6, (index) => ({
    uuid: `${index.toString(16).padStart(8, '0')}-0000-4000-8000-000000000000`,
    host: 'h',
  }));
  const evidence = { owners, owners_as_of: new Date().toISOString() };
  await time('An audit of 2,000,000 owners', 201, audits, evidence);
  await time('A heal of 2,000,000 owners', 400, own('POST heal'), evidence);
}

async function claims(api, time) {
  const uuid = uuidOf('pool');
  await declare(api, [{ name: 'pool', uuid, inventories: { VCPU: 1e9, MEMORY_MB: 1e9, DISK_GB: 1e9 } }]);
  await time('35,000 claims in one', 413, 'POST /allocations', claimsOn(uuid, 35_000, { VCPU: 1 }));
  await time(
    '5,000 claims of three classes in one',
    204,
    'POST /allocations',
    claimsOn(uuid, 5000, { VCPU: 1, MEMORY_MB: 1, DISK_GB: 1 }),
  );
  for (const count of [7499, 7501])
    await api.call('POST', '/allocations', { body: claimsOn(uuid, count, { VCPU: 1 }) });
  await time('Labelling 20,000 consumers', 200, own('POST labels'), {
    kind: 'consumers',
    select: '@name=*',
    labels: { a: 'b' },
  });
  await time('Listing 10,000 consumers', 200, own('GET consumers?limit=10000'));
  const aggregates = (count) => ({
    resource_provider_generation: 1,
    aggregates: numbered(count, (index) => uuidOf(`${index}`)),
  });
  await time('200,000 aggregates', 400, `PUT /resource_providers/${uuid}/aggregates`, aggregates(200_000));
  const request = { resources: { VCPU: 1 }, required: numbered(400, () => ['HW_NUMA_ROOT']) };
  const consumers = numbered(1000, (index) => wanted(`picky-${index}`, { request }));
  await time('1,000 placements of 400 traits', 409, own('POST placements'), { consumers });
}

async function headroom(api, time) {
  const vast = { VCPU: { total: 8, allocation_ratio: 3e38 } };
  await declare(api, [
    { name: 'vast', inventories: vast, children: [{ name: 'child', inventories: vast }] },
    { name: 'wide', children: [{ name: 'card-[1-5000]', inventories: { PGPU: 1 } }] },
  ]);
  await time('Applying a host of 9,000 children', 200, own('PUT fleet'), {
    hosts: [{ name: 'wider', children: [{ name: 'port-[1-9000]', inventories: { SRIOV_NET_VF: 1 } }] }],
  });
  await time('Headroom at a ratio of 3e38', 200, own('GET headroom?resources=VCPU:1'));
  await time('Headroom on a host of 5,000 children', 400, own('GET headroom?resources=PGPU:1'));
}

async function policies(api, time) {
  const traits = numbered(100, (index) => `CUSTOM_T${index}`);
  await declare(api, [{ name: 'h[1-2000]', labels: { room: 'a' } }], { inventories: { VCPU: 64 }, traits });
  const locate = (count, overflow) =>
    numbered(count, (rule) => ({
      name: `r${rule}`,
      kind: 'locate',
      select: 'app=db',
      overflow,
      tiers: [...numbered(31, (tier) => `room=r${rule}-${tier}`), 'room=a'],
    }));
  const check = own('PUT policy?dry_run=true');
  await time('Checking 300 rules of 32 tiers', 200, check, { rules: locate(300) });
  await time('Setting 1,000 rules of 32 tiers', 200, own('PUT policy'), { generation: 0, rules: locate(1000, false) });
  await api.call('PUT', '/berth/v1/policy', { body: { generation: 1, rules: locate(300, false) } });
  const db = { labels: { app: 'db' } };
  await time('A placement under 300 of them', 200, own('POST placements'), { consumers: [wanted('db', db)] });
  await time('A refusal under them', 409, own('POST placements'), {
    consumers: [wanted('huge', { ...db, request: { resources: { VCPU: 65 } } })],
  });
  const apart = numbered(1000, (rule) => ({ name: `r${rule}`, kind: 'apart', select: `app=*-${rule}` }));
  await time('Setting 1,000 apart rules', 200, own('PUT policy'), { generation: 2, rules: apart });
  const { uuid } = await api.get('/berth/v1/hosts/h1');
  await declare(api, [{ name: 'h1', inventories: { VCPU: 1e6 } }]);
  await api.call('POST', '/allocations', { body: claimsOn(uuid, 10_000, { VCPU: 1 }) });
  await api.call('POST', '/berth/v1/labels', { body: { kind: 'consumers', select: '@name=*', labels: { app: 'x' } } });
  await time('Catching up on 10,000 consumers under them', 200, own('GET hosts?limit=1'));
  await time('An audit under them', 201, own('POST audits'), {});
  const select = encodeURIComponent(`@trait in (${numbered(256, (index) => `*X${index}`).join()})`);
  await time('A selector of 256 wildcards', 200, own(`GET hosts?select=${select}`));
}

async function plans(api, time) {
  const defaults = { inventories: { VCPU: 64 } };
  await declare(api, [{ name: 'old[1-1000]' }], defaults);
  for (let batch = 0; batch < 10; batch++) {
    const consumers = numbered(1000, (index) => wanted(`${batch}-${index}`));
    await api.call('POST', '/berth/v1/placements', { body: { consumers } });
  }
  await time('Applying 9,000 hosts', 200, own('PUT fleet'), { defaults, hosts: [{ name: 'new[1-9000]' }] });
  const { id } = await time('Previewing a drain of 10,000 steps', 201, own('POST plans'), {
    goal: 'drain',
    select: '@name=old*',
  });
  await time('Previewing its start', 200, own(`POST plans/${id}/start?dry_run=true`));
  const starting = time('Starting it', 200, own(`POST plans/${id}/start`));
  let taken;
  do taken = (await api.call('POST', '/berth/v1/steps/lease', { body: { executor: 'bench' } })).body;
  while (!taken.step);
  await time('A result meanwhile', 200, own(`POST steps/${taken.step.id}/result`), {
    lease: taken.lease,
    outcome: 'succeeded',
  });
  await starting;
  await time('Cancelling it', 200, own(`POST plans/${id}/cancel`));
}

export const LARGE_REQUESTS = [bodies, claims, headroom, policies, plans];
