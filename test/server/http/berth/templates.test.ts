import { randomUUID } from 'node:crypto';
import { hostFrom } from '../../../../src/core/fleet/host-spec.ts';
import { useBerth } from '../../../support/berth.ts';
import { addProvider, must } from '../../../support/ledger.ts';

const berth = useBerth();
const AGGREGATE = 'abcdef00-0000-4000-8000-000000000001';
const path = (name) => `/berth/v1/templates/${name}`;

test('a template is stored ready to start hosts from, counts them, and is journalled', async () => {
  const { api } = berth;
  const children = [{ name: '{host}-gpu[0-1]', inventories: { CUSTOM_GPU: 1 }, traits: ['CUSTOM_BIG'] }];
  const aggregates = [AGGREGATE.toUpperCase(), AGGREGATE];
  const saved = await must(api.put(path('gpu'), { max_hosts: 2, aggregates, children }));
  expect(saved).toMatchObject({ name: 'gpu', cost: 1, start_timeout_seconds: 900, aggregates: [AGGREGATE], hosts: 0 });
  expect(hostFrom(saved, randomUUID).map(({ name }) => name.slice(12))).toEqual(['', '-gpu0', '-gpu1']);
  await must(api.get('/resource_classes/CUSTOM_GPU'));
  await must(api.get('/traits/CUSTOM_BIG'));
  expect(await must(api.put(path('gpu'), saved))).toEqual(saved);

  await must(api.put(path('small'), { max_hosts: 0 }));
  expect(await must(api.get('/berth/v1/templates?limit=1'))).toEqual({ templates: [saved], next: 'gpu' });
  await addProvider(api, { name: 'gpu-1' });
  await berth.editDatabase("UPDATE providers SET template = 'gpu'");
  expect(await must(berth.api.get(path('gpu')))).toEqual({ ...saved, hosts: 1 });
  expect(await must(berth.api.delete(path('gpu')))).toEqual({ ...saved, hosts: 1 });
  for (const method of ['get', 'delete'])
    expect((await berth.api[method](path('gpu'))).code).toBe('berth.template_not_found');
  const { events } = await must(berth.api.get('/berth/v1/events'));
  expect(
    events
      .filter(({ kind }) => kind.startsWith('template.'))
      .map(({ kind, before, after }) => [kind, before?.name, after?.name]),
  ).toEqual([
    ['template.saved', undefined, 'gpu'],
    ['template.saved', 'gpu', 'gpu'],
    ['template.saved', undefined, 'small'],
    ['template.deleted', 'gpu', undefined],
  ]);
});

const named = (...names) => ({ children: names.map((name) => ({ name })) });

test.each([
  [{ max_hosts: undefined }, 'max_hosts', 'required'],
  [{ name: 'other' }, 'name', 'the path names bad'],
  [{ traits: ['FAST'] }, 'traits/0', 'not a standard trait'],
  [{ inventories: { VCPU: { reserved: 1 } } }, 'inventories/VCPU/total', 'required'],
  [{ inventories: { VCPU: { total: 1, reserved: 2 } } }, 'inventories/VCPU', 'would reserve 2'],
  [named('gpu'), 'children/0/name', 'must hold {host}'],
  [named('{host}'), 'children/0/name', 'declared twice'],
  [named('{host}-[1-2]', '{host}-2'), 'children/1/name', 'declared twice'],
  [named(`{host}${'x'.repeat(189)}`), 'children/0/name', 'longer than 200'],
  [named('{host}-\\[1'), 'children/0/name', 'backslash'],
  [named('{host}-[1-1000]'), 'children', 'the limit is 1000'],
])('refusal %#', async (fields, field, cause) => {
  const [error] = (await berth.api.put(path('bad'), { max_hosts: 1, ...fields })).body.errors;
  expect([error.field.join('/'), error.detail]).toEqual([field, expect.stringContaining(cause)]);
});

test('the name in the path is checked', async () => {
  expect(await berth.api.put(path('a[1-2]'), { max_hosts: 1 })).toMatchObject({
    status: 400,
    detail: expect.stringContaining('letters, digits'),
  });
});
