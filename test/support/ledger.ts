// Short ways to put things in the ledger, through the API.
import { randomUUID } from 'node:crypto';

export async function must(pending) {
  const answer = await pending;
  if (answer.status >= 300) throw new Error(`${answer.status} ${answer.detail}`);
  return answer.body;
}

/** An inventory may be given as just its total. */
export const inventoriesOf = (given) =>
  Object.fromEntries(
    Object.entries(given).map(([name, spec]) => [name, typeof spec === 'number' ? { total: spec } : spec]),
  );

export async function addProvider(
  api,
  { uuid = randomUUID(), name = uuid, parent, inventories, traits, aggregates } = {},
) {
  await must(api.post('/resource_providers', { uuid, name, parent_provider_uuid: parent }));
  const parts = { inventories: inventories && inventoriesOf(inventories), traits, aggregates };
  for (const [part, value] of Object.entries(parts)) if (value) await must(replacePart(api, uuid, part, value));
  return uuid;
}

export const generationOf = async (api, uuid) => (await must(api.get(`/resource_providers/${uuid}`))).generation;

export async function replacePart(api, uuid, part, value) {
  return api.put(`/resource_providers/${uuid}/${part}`, {
    [part]: value,
    resource_provider_generation: await generationOf(api, uuid),
  });
}

/** `holdings` maps providers to amounts by class. */
export const claimBody = (holdings, fields = {}) => ({
  allocations: Object.fromEntries(Object.entries(holdings).map(([uuid, resources]) => [uuid, { resources }])),
  project_id: 'project',
  user_id: 'user',
  consumer_generation: null,
  consumer_type: 'INSTANCE',
  ...fields,
});

export const claim = (api, consumer, holdings, fields) =>
  api.put(`/allocations/${consumer}`, claimBody(holdings, fields));

export async function addConsumer(api, holdings, fields) {
  const uuid = randomUUID();
  await must(claim(api, uuid, holdings, fields));
  return uuid;
}

export const usagesOf = async (api, uuid) => (await must(api.get(`/resource_providers/${uuid}/usages`))).usages;

export async function holdingsOf(api, consumer) {
  const { allocations } = await must(api.get(`/allocations/${consumer}`));
  return Object.fromEntries(Object.entries(allocations).map(([uuid, { resources }]) => [uuid, resources]));
}

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** How many answers had each status. */
export function tally(answers) {
  const counts = {};
  for (const { status } of answers) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}
