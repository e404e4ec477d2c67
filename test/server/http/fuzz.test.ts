// Whatever a client sends, it gets an answer, and never a 5xx. A hang fails by the test's time limit.
import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { placementApi } from '../../../src/server/http/placement/api.ts';
import { LATEST } from '../../../src/server/http/placement/microversions.ts';
import { useBerth } from '../../support/berth.ts';
import { fuzz } from '../../support/fuzz.ts';
import { anyDamage, damaged } from '../../support/fuzzed-bodies.ts';
import { anyQuery, awkwardText } from '../../support/fuzzed-queries.ts';
import { addConsumer, addProvider, claimBody, generationOf, must } from '../../support/ledger.ts';

const berth = useBerth();

const [host, gpu, pool, edited, aggregate] = [1, 2, 3, 4, 5].map((n) => `abcdef00-0000-4000-8000-00000000000${n}`);
const anyVersion = fc.noBias(fc.integer({ min: 0, max: LATEST }));
/** Half of the requests use the latest version, which refuses the fewest outright. */
const oftenLatest = fc.oneof(fc.constant(LATEST), anyVersion);

beforeAll(async () => {
  const { api } = berth;
  await must(api.put('/traits/CUSTOM_FAST'));
  const aggregates = [aggregate];
  const inventories = { VCPU: 100_000 };
  await addProvider(api, { uuid: host, name: 'host', inventories, traits: ['HW_CPU_X86_AVX'], aggregates });
  await addProvider(api, { uuid: gpu, parent: host, inventories: { PGPU: 4 }, traits: ['CUSTOM_FAST'] });
  await addProvider(api, {
    uuid: pool,
    inventories: { DISK_GB: 99 },
    traits: ['MISC_SHARES_VIA_AGGREGATE'],
    aggregates,
  });
  await addProvider(api, { uuid: edited });
  await addConsumer(api, { [host]: { VCPU: 1 } });
});

test.each([
  ['/allocation_candidates', 600],
  ['/resource_providers', 250],
  ['/usages', 100],
  ['/traits', 100],
])('any query of %s is answered or refused', async (path, runs) => {
  const queries = anyQuery(path, { providers: [host, gpu, pool], aggregate });
  const classes = await fuzz(runs, [oftenLatest, queries], (version, query) => berth.api.at(version).get(query));
  expect(classes).toEqual(new Set([2, 4]));
});

const PROVIDER = '/resource_providers/{uuid}';
const spec = { total: 8, reserved: 1, min_unit: 1, max_unit: 4, step_size: 1, allocation_ratio: 1.5 };
const current = async (fields) => ({ ...fields, resource_provider_generation: await generationOf(berth.api, edited) });
const customName = () => `CUSTOM_${randomUUID().slice(0, 8).toUpperCase()}`;

function claimAt(version) {
  const { allocations, project_id, user_id, consumer_generation, consumer_type } = claimBody({ [host]: { VCPU: 1 } });
  return {
    allocations: version >= 12 ? allocations : [{ resource_provider: { uuid: host }, resources: { VCPU: 1 } }],
    ...(version >= 8 && { project_id, user_id }),
    ...(version >= 28 && { consumer_generation }),
    ...(version >= 34 && { mappings: { _GPU: [host] } }),
    ...(version >= 38 && { consumer_type }),
  };
}

/** Each makes a body that its route would accept now, at this version. */
const VALID_BODIES = {
  'POST /resource_providers': (version) => ({
    name: randomUUID(),
    uuid: randomUUID(),
    ...(version >= 14 && { parent_provider_uuid: pool }),
  }),
  [`PUT ${PROVIDER}`]: (version) => ({ name: 'edited', ...(version >= 14 && { parent_provider_uuid: host }) }),
  [`POST ${PROVIDER}/inventories`]: async () => {
    await must(berth.api.delete(`/resource_providers/${edited}/inventories`));
    return { ...spec, resource_class: 'VCPU' };
  },
  [`PUT ${PROVIDER}/inventories`]: () => current({ inventories: { VCPU: spec, DISK_GB: { total: 1 } } }),
  [`PUT ${PROVIDER}/inventories/{resource_class}`]: async () => {
    await berth.api.post(`/resource_providers/${edited}/inventories`, { total: 1, resource_class: 'VCPU' });
    return current(spec);
  },
  [`PUT ${PROVIDER}/traits`]: () => current({ traits: ['CUSTOM_FAST', 'HW_CPU_X86_AVX'] }),
  [`PUT ${PROVIDER}/aggregates`]: (version) => (version >= 19 ? current({ aggregates: [aggregate] }) : [aggregate]),
  'PUT /allocations/{consumer_uuid}': claimAt,
  'POST /allocations': (version) => ({ [randomUUID()]: claimAt(version), [randomUUID()]: claimAt(version) }),
  'POST /reshaper': async (version) => ({
    inventories: { [edited]: await current({ inventories: { VCPU: spec } }) },
    allocations: { [randomUUID()]: claimAt(version) },
  }),
  'POST /resource_classes': () => ({ name: customName() }),
  'PUT /resource_classes/{name}': async () => {
    await must(berth.api.put('/resource_classes/CUSTOM_RENAMED'));
    return { name: customName() };
  },
};

const PATH_VALUES = { uuid: edited, resource_class: 'VCPU', name: 'CUSTOM_RENAMED' };
const filled = (path) => path.replace(/\{(\w+)\}/g, (_, name) => PATH_VALUES[name] ?? randomUUID());

test('every route that takes a body is fuzzed', () => {
  const { routes, description } = placementApi;
  const withBodies = routes.filter(({ method, path }) =>
    [2, LATEST].some((version) => description.operation(method, path, version)?.requestBody),
  );
  expect(new Set(Object.keys(VALID_BODIES))).toEqual(
    new Set(withBodies.map(({ method, path }) => `${method} ${path}`)),
  );
});

test.each(Object.keys(VALID_BODIES))('any body for %s is accepted or refused', async (line) => {
  const [method, path] = line.split(' ');
  // This route takes a body only at 1.2 to 1.6.
  const [validAt, versions] = line === 'PUT /resource_classes/{name}' ? [6, fc.constant(6)] : [LATEST, oftenLatest];
  const send = async (version, spoil) =>
    berth.api.at(version)[method.toLowerCase()](filled(path), spoil(await VALID_BODIES[line](version)));

  expect((await send(validAt, (body) => body)).status).toBeLessThan(300);
  const classes = await fuzz(80, [versions, anyDamage([host, gpu, edited])], (version, damage) =>
    send(version, (body) => damaged(body, damage)),
  );
  expect(classes).toContain(4);
  // What was accepted must also be readable.
  expect((await berth.api.get('/allocation_candidates?resources=VCPU:1')).status).toBe(200);
});

test('any text in a path is answered or refused', async () => {
  const lines = placementApi.routes.map(({ method, path }) => `${method} ${path}`).filter((line) => line.includes('{'));
  const segment = awkwardText.map((text) => encodeURIComponent(text.toWellFormed()));
  const classes = await fuzz(300, [fc.constantFrom(...lines), oftenLatest, segment], (line, version, text) => {
    const [method, path] = line.split(' ');
    const body = method === 'PUT' || method === 'POST' ? {} : undefined;
    return berth.api.at(version)[method.toLowerCase()](filled(path.replace(/\{\w+\}(?!.*\{)/, text)), body);
  });
  expect(classes).toContain(4);
});

test('a path that cannot be decoded is refused in the version asked for', async () => {
  const { status, headers } = await berth.api.get('/allocations/%ff');
  expect([status, headers['openstack-api-version']]).toEqual([400, `placement 1.${LATEST}`]);
});
