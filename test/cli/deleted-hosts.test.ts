import { useBerth } from '../support/berth.ts';
import { addConsumer, addProvider, must } from '../support/ledger.ts';

const berth = useBerth();
const eventsOf = async (query = '') => (await must(berth.api.get(`/berth/v1/events?${query}`))).events;
let host, card;

beforeAll(async () => {
  const { api } = berth;
  host = await addProvider(api, { name: 'first-name', inventories: { VCPU: 4 }, traits: ['HW_CPU_X86_AVX'] });
  card = await addProvider(api, { name: 'card', parent: host, inventories: { PGPU: 1 } });
  await must(api.put(`/resource_providers/${host}`, { name: 'gone' }));
  await must(api.delete(`/allocations/${await addConsumer(api, { [host]: { VCPU: 1 } })}`));
  await must(api.patch('/berth/v1/hosts/gone', { labels: { rack: 'a' } }));
  const { id } = await must(api.post('/berth/v1/plans', { goal: 'drain', select: '@name=gone' }));
  await must(api.post(`/berth/v1/plans/${id}/start`));
  await must(api.delete('/berth/v1/hosts/gone'));
});

test('every event about a deleted host or its child gives its last name', async () => {
  const events = (await eventsOf()).filter(({ providers }) => providers.length > 0);
  expect(events.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['provider.traits', 'consumer.created', 'host.labels', 'host.state', 'plan.started']),
  );
  for (const provider of events.flatMap(({ providers }) => providers))
    expect(provider).toEqual({ uuid: provider.uuid, name: provider.uuid === card ? 'card' : 'gone', deleted: true });
  expect(await eventsOf('provider=gone')).toEqual(events);
  expect(await eventsOf(`provider=${host}`)).toEqual(events);
});

test.each(['history gone', 'events'])('berth %s names it', async (line) => {
  const { stdout } = await berth.cli(line.split(' '));
  expect(stdout).toMatch(/host\.labels +gone +\+rack=a/);
  expect(stdout).toMatch(/consumer\.deleted .* VCPU 1 on gone/);
  expect(stdout).toMatch(/provider\.deleted +card /);
});

test('a new host takes the name over, and a name that nobody had is refused', async () => {
  const uuid = await addProvider(berth.api, { name: 'gone' });
  expect((await eventsOf('provider=gone')).map(({ providers }) => providers)).toEqual([[{ uuid, name: 'gone' }]]);
  expect((await berth.api.get('/berth/v1/events?provider=never')).code).toBe('berth.provider_not_found');
});
