// Every write route previews a dry run or refuses it.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { APIS } from '../../../src/server/http/app.ts';
import { auditOf, fileWith } from '../../support/audits.ts';
import { addConsumer, addProvider, claimBody, generationOf, must } from '../../support/ledger.ts';
import { useBerthWithTokens } from '../../support/tokens.ts';

const berth = useBerthWithTokens();
const [host, spare, empty, consumer, placed] = Array.from({ length: 5 }, () => randomUUID());
const own = (path) => `/berth/v1/${path}`;
const on = (part = '') => `/resource_providers/${spare}${part}`;
const labels = { labels: { tried: 'yes' } };
let api;
let secret;
let audit;
let taken;

beforeAll(async () => {
  secret = await berth.issue({ name: 'walker', roles: ['admin', 'service'] });
  api = berth.api.as({ 'x-auth-token': secret });
  for (const [name, uuid] of Object.entries({ host, empty }))
    await addProvider(api, { uuid, name, inventories: { VCPU: uuid === host ? 64 : 8 } });
});

const current = async (fields) => ({ ...fields, resource_provider_generation: await generationOf(api, spare) });
const owners = (list) => ({ owners: list, owners_as_of: new Date().toISOString() });
const held = (VCPU, generation) => claimBody({ [host]: { VCPU } }, { consumer_generation: generation });
const wanted = { uuid: placed, project_id: 'p', user_id: 'u', ttl_seconds: 3600, request: { resources: { VCPU: 1 } } };
const drain = { goal: 'drain', select: '@name=host', assume_same_resources: true };

/** For each route, a request that changes something. They follow one another. */
const WRITES = {
  'POST /resource_providers': () => ['/resource_providers', { uuid: spare, name: 'spare' }],
  'PUT /resource_providers/{uuid}': () => [on(), { name: 'renamed' }],
  'PUT /resource_providers/{uuid}/inventories': async () => [
    on('/inventories'),
    await current({ inventories: { VCPU: { total: 1 } } }),
  ],
  'POST /resource_providers/{uuid}/inventories': () => [on('/inventories'), { resource_class: 'DISK_GB', total: 1 }],
  'PUT /resource_providers/{uuid}/inventories/{resource_class}': async () => [
    on('/inventories/VCPU'),
    await current({ total: 2 }),
  ],
  'DELETE /resource_providers/{uuid}/inventories/{resource_class}': () => [on('/inventories/VCPU')],
  'POST /reshaper': async () => [
    '/reshaper',
    { inventories: { [spare]: await current({ inventories: { PGPU: { total: 1 } } }) }, allocations: {} },
  ],
  'DELETE /resource_providers/{uuid}/inventories': () => [on('/inventories')],
  'PUT /resource_providers/{uuid}/aggregates': async () => [on('/aggregates'), await current({ aggregates: [empty] })],
  'PUT /resource_providers/{uuid}/traits': async () => [on('/traits'), await current({ traits: ['COMPUTE_NODE'] })],
  'DELETE /resource_providers/{uuid}/traits': () => [on('/traits')],
  'DELETE /resource_providers/{uuid}': () => [on()],
  'PUT /traits/{name}': () => ['/traits/CUSTOM_T'],
  'DELETE /traits/{name}': () => ['/traits/CUSTOM_T'],
  'POST /resource_classes': () => ['/resource_classes', { name: 'CUSTOM_A' }],
  'PUT /resource_classes/{name}': () => ['/resource_classes/CUSTOM_B'],
  'DELETE /resource_classes/{name}': () => ['/resource_classes/CUSTOM_B'],
  'PUT /allocations/{consumer_uuid}': () => [`/allocations/${consumer}`, held(1, null)],
  'POST /allocations': () => ['/allocations', { [consumer]: held(2, 1) }],
  'PATCH /berth/v1/consumers/{uuid}': () => [own(`consumers/${consumer}`), labels],
  'DELETE /allocations/{consumer_uuid}': () => [`/allocations/${consumer}`],
  'PATCH /berth/v1/hosts/{host}': () => [own('hosts/host'), labels],
  'PATCH /berth/v1/projects/{id}': () => [own('projects/p'), labels],
  'POST /berth/v1/labels': () => [own('labels'), { kind: 'hosts', select: '@name=*', ...labels }],
  'PUT /berth/v1/fleet': () => [own('fleet'), { hosts: [{ name: 'applied' }] }],
  'DELETE /berth/v1/hosts/{host}': () => [own('hosts/applied')],
  'PUT /berth/v1/templates/{name}': () => [own('templates/t'), { max_hosts: 1, inventories: { CUSTOM_NEW: 1 } }],
  'DELETE /berth/v1/templates/{name}': () => [own('templates/t')],
  'PUT /berth/v1/sources/{name}': () => [
    own('sources/s'),
    { as_of: new Date().toISOString(), hosts: [{ name: 'empty' }], consumers: [] },
  ],
  'DELETE /berth/v1/sources/{name}': () => [own('sources/s')],
  'PUT /berth/v1/policy': () => [own('policy'), { generation: 0, weights: { VCPU: 2 } }],
  'POST /berth/v1/placements': () => [own('placements'), { consumers: [wanted] }],
  'POST /berth/v1/consumers/renew': async () => {
    // The first heartbeat after there was nothing to expire sets the claim's time anew.
    await sleep(1500);
    return [own('consumers/renew'), { consumers: [placed] }];
  },
  'POST /berth/v1/heal': async () => {
    await must(api.delete(`/allocations/${placed}`));
    return [own('heal'), owners([{ uuid: randomUUID(), host: 'host', resources: { VCPU: 1 } }])];
  },
  'POST /berth/v1/audits': () => [own('audits'), {}],
  'POST /berth/v1/audits/{id}/repair': async () => {
    const living = (await must(api.get(own('consumers')))).consumers.map(({ uuid }) => uuid);
    await addConsumer(api, { [empty]: { VCPU: 1 } });
    audit = await auditOf(api, living, { owners_as_of: new Date(Date.now() + 1).toISOString() });
    return [own(`audits/${audit.id}/repair`), {}];
  },
  'POST /berth/v1/audits/{id}/undo': () => [own(`audits/${audit.id}/undo`)],
  'POST /berth/v1/plans': () => [own('plans'), drain],
  'POST /berth/v1/plans/{id}/start': () => [own('plans/1/start')],
  'POST /berth/v1/plans/{id}/pause': () => [own('plans/1/pause')],
  'POST /berth/v1/plans/{id}/resume': () => [own('plans/1/resume')],
  'POST /berth/v1/steps/lease': () => [own('steps/lease'), { executor: 'test' }],
  'POST /berth/v1/steps/{id}/renew': () => [
    own(`steps/${taken.step.id}/renew`),
    { lease: taken.lease, lease_seconds: 900 },
  ],
  'POST /berth/v1/steps/{id}/result': () => [
    own(`steps/${taken.step.id}/result`),
    { lease: taken.lease, outcome: 'failed' },
  ],
  'POST /berth/v1/steps/{id}/retry': () => [own(`steps/${taken.step.id}/retry`)],
  'POST /berth/v1/plans/{id}/cancel': () => [own('plans/1/cancel')],
  'POST /berth/v1/usage/backfill': () => {
    const period = { from: '2025-01-01T00:00:00Z', to: '2025-01-02T00:00:00Z' };
    return [
      own('usage/backfill'),
      { note: 'n', claims: [{ ...period, project_id: 'p', allocations: { [host]: { VCPU: 1 } } }] },
    ];
  },
  'POST /berth/v1/tokens': () => [own('tokens'), { name: 'brief', roles: ['reader'] }],
  'DELETE /berth/v1/tokens/{name}': () => [own('tokens/brief')],
};

/** The journal's end, and what is stored without an event. */
async function picture() {
  const read = async (path) => (await api.get(own(path))).body;
  const [{ events }, { plans }, { steps }, { audits }, { expires_at: expiry }, { notes }] = await Promise.all(
    ['events?latest=true&limit=1', 'plans', 'plans/1', 'audits', `consumers/${placed}`, 'usage?from=2020-01-01'].map(
      read,
    ),
  );
  return JSON.stringify({ events, plans, steps, audits, expiry, notes });
}

test('the walk has a request for each write in the OpenAPI documents', () => {
  const described = APIS.flatMap(({ description }) =>
    Object.entries(description.document.paths).flatMap(([path, item]) =>
      ['post', 'put', 'patch', 'delete']
        .filter((method) => item[method])
        .map((method) => `${method.toUpperCase()} ${path}`),
    ),
  );
  expect(Object.keys(WRITES).toSorted()).toEqual(described.toSorted());
});

test.each(Object.keys(WRITES))('%s changes nothing with dry_run, and something without', async (route) => {
  const method = route.split(' ')[0].toLowerCase();
  const [path, body] = await WRITES[route]();
  const before = await picture();
  const attempts = [
    ...['dry_run=true', 'dry_run=1', 'dry_run', 'dry-run=true', 'dry_run=true&dry_run=false'].map((query) => [
      `${path}?${query}`,
      body,
    ]),
    [path, { ...body, dry_run: true }],
    [path, { ...body, dryRun: true }],
  ];
  for (const [url, payload] of attempts) {
    // Node sends no length of its own with a DELETE.
    const length = payload && { 'content-length': Buffer.byteLength(JSON.stringify(payload)) };
    const answer = await berth.api.as({ 'x-auth-token': secret, ...length })[method](url, payload);
    expect([url, answer.status === 400 ? /dry.?run/i.test(answer.detail) : answer.body.dry_run]).toEqual([url, true]);
  }
  expect(await picture()).toBe(before);

  const real = await must(api[method](path, body));
  if (route.endsWith('/lease')) taken = real;
  expect(await picture()).not.toBe(before);
});

test('the preview of a start shows what has become of the steps', async () => {
  const { id, steps } = await must(api.post(own('plans'), drain));
  await must(api.patch(own('hosts/empty'), { state: 'cordoned' }));
  const late = await addConsumer(api, { [host]: { VCPU: 1 } });
  expect(await must(api.post(own(`plans/${id}/start?dry_run=true`)))).toMatchObject({
    state: 'proposed',
    blockers: [{ consumer: late, cause: 'arrived' }],
    steps: steps.map(() => ({ state: 'failed', note: expect.stringContaining('empty can no longer take it') })),
  });
  await must(api.patch(own('hosts/empty'), { state: 'active' }));
});

test('each destructive command has --dry-run', async () => {
  await must(api.put(own('templates/kept'), { max_hosts: 1, inventories: { VCPU: 1 } }));
  const started = await must(api.post(own(`plans/${(await must(api.post(own('plans'), drain))).id}/start`)));
  const before = await picture();
  const lines = {
    'plan start 2': 'nothing has changed',
    [`plan cancel ${started.id}`]: 'is cancelled',
    [`plan resolve ${started.steps[0].id} --succeeded`]: 'succeeded.',
    'run --exec false': 'Would run 2 steps',
    'template delete kept': 'Would delete template kept',
    [`template set ${fileWith('name: kept\nmax_hosts: 9\ninventories: {VCPU: 1}')}`]: 'Would save template kept',
    [`policy set ${fileWith('generation: 1\nstrategy: spread')}`]: 'Would replace the policy of generation 1',
    'label project p tried-': 'would have: no labels',
    'token revoke walker': 'Would revoke the token walker',
  };
  for (const [line, words] of Object.entries(lines)) {
    const { code, stdout, stderr } = await berth.cli([...line.split(' '), '--dry-run', '--token', secret]);
    expect([line, code, stderr, stdout]).toEqual([line, 0, '', expect.stringContaining(words)]);
  }
  expect(await picture()).toBe(before);
});
