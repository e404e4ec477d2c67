// The same promise as for Placement's routes: an answer, and never a 5xx.
import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { berthApi } from '../../../../src/server/http/berth/api.ts';
import { useBerth } from '../../../support/berth.ts';
import { fuzz } from '../../../support/fuzz.ts';
import { anyDamage, damaged } from '../../../support/fuzzed-bodies.ts';
import { awkwardText } from '../../../support/fuzzed-queries.ts';
import { must } from '../../../support/ledger.ts';
import { setStage, threeRooms } from '../../../support/stage.ts';

const berth = useBerth();
const aggregate = randomUUID();
const labels = { room: 'a', app: 'db' };
const tree = {
  inventories: { VCPU: { total: 8, reserved: 1, allocation_ratio: 1.5 }, DISK_GB: 10 },
  traits: ['CUSTOM_FAST'],
  aggregates: [aggregate],
  children: [{ name: '{host}-gpu', inventories: { PGPU: 1 } }],
};
const rules = [
  {
    name: 'home',
    kind: 'locate',
    select: 'app in (db)',
    tiers: ['room=a', '@name=n*'],
    overflow: false,
    strict: false,
  },
  { name: 'split', kind: 'apart', select: 'app=db', per: 'app', across: 'room', strict: false },
];
const attempt = { started_at: '2026-01-01T00:00:00Z', duration_ms: 1, exit_status: 0, error: null, output: 'done' };
let stage;
let taken;

beforeAll(async () => {
  stage = await setStage(berth.api, threeRooms({ VCPU: 100_000 }));
  await stage.placeOn('n6', { moving: {} });
  await stage.placed({ vm: {} });
  await stage.start(await stage.plan({ goal: 'drain', select: '@name=n6' }));
  taken = await stage.lease({ lease_seconds: 3600 });
});

const VALID_BODIES = {
  'PATCH hosts/n5': () => ({ state: 'active', labels }),
  'PATCH consumers/{vm}': () => ({ labels }),
  'PATCH projects/project': () => ({ labels }),
  'POST labels': () => ({ kind: 'consumers', select: '@project=p*', search: 'a', labels, dry_run: true }),
  'PUT fleet?dry_run=true': () => ({
    defaults: { labels },
    hosts: [{ name: 'rack[1-2]', state: 'active', ...tree }, { name: 'n1' }],
  }),
  'PUT fleet': () => ({ hosts: [{ name: randomUUID(), uuid: randomUUID(), labels, ...tree }] }),
  'PUT templates/small': () => ({ ...tree, labels, cost: 1, max_hosts: 50, start_timeout_seconds: 900 }),
  'PUT sources/fuzzed': () => ({
    as_of: new Date().toISOString(),
    incomplete: [],
    hosts: [
      { name: 'fed', state: 'cordoned', state_reason: 'why', labels, inventories: { VCPU: 8 }, traits: ['CUSTOM_FED'] },
    ],
    consumers: [
      {
        uuid: stage.uuid('guest'),
        name: 'guest',
        project_id: 'p',
        user_id: 'u',
        consumer_type: 'VM',
        host: 'fed',
        resources: { VCPU: 1 },
        labels,
        request: { required: ['CUSTOM_FED'] },
      },
    ],
    unread: [{ name: 'other', project_id: 'p' }],
    rules,
  }),
  'PUT policy': async () => ({
    generation: (await stage.own('policy')).generation,
    strategy: 'pack',
    weights: { VCPU: 2 },
    rules,
  }),
  'POST placements': () => ({
    allow_new_hosts: true,
    consumers: [
      {
        uuid: randomUUID(),
        project_id: 'p',
        user_id: 'u',
        consumer_type: 'VM',
        labels,
        request: {
          resources: { VCPU: 1 },
          required: ['!HW_CPU_X86_AVX'],
          member_of: `!${aggregate}`,
          root_required: [],
        },
      },
    ],
  }),
  'POST plans': () => ({ goal: 'rebalance', select: 'room', max_moves: 2, assume_same_resources: true }),
  'POST steps/lease': () => ({ executor: 'x', plan: taken.step.plan, lease_seconds: 5 }),
  'POST steps/{step}/renew': () => ({ lease: taken.lease, attempt }),
  'POST steps/{step}/result': () => ({ lease: taken.lease, outcome: 'failed', note: 'why', attempt }),
};

test.each(Object.keys(VALID_BODIES))('any body for %s is accepted or refused', async (line) => {
  const [method, path] = line.replace('{vm}', stage.uuids.vm).replace('{step}', taken.step.id).split(' ');
  const send = async (spoil) => berth.api[method.toLowerCase()](`/berth/v1/${path}`, spoil(await VALID_BODIES[line]()));
  await must(send((body) => body));
  expect(
    await fuzz(80, [anyDamage([stage.uuids.n1, stage.uuids.vm])], (damage) => send((body) => damaged(body, damage))),
  ).toContain(4);
  // What was accepted must also be readable.
  for (const list of ['fleet', 'consumers', 'plans', 'templates', 'sources', 'events?latest=true'])
    await stage.own(list);
});

test('any text in a path or a parameter is answered or refused', async () => {
  const reads = berthApi.routes.filter(({ method }) => method === 'GET');
  const targets = reads.flatMap(({ method, path }) => [
    ...(path.includes('{') ? [path.replace(/\{\w+\}/, '\0')] : []),
    ...(berthApi.description.operation(method, path, 0).parameters ?? []).map(({ name }) => `${path}?${name}=\0`),
  ]);
  const text = fc
    .tuple(fc.constantFrom('', '', 'room=', 'label:'), awkwardText)
    .map((parts) => encodeURIComponent(parts.join('').toWellFormed()));
  const classes = await fuzz(500, [fc.constantFrom(...targets), text], (target, value) =>
    berth.api.get(target.replace('\0', () => value)),
  );
  expect(classes).toEqual(new Set([2, 4]));
});
