// Builds a fleet through the public API. Each step can be repeated, so an interrupted build is taken up again.
import { repeat } from '../load.js';
import { progress } from '../report.js';
import { CONSUMER_RESOURCES, CONSUMERS_PER_HOST, describeFleet, numbered, planTrees } from './plan.js';

const BUILDERS = 8;
/** An empty provider, created last: it shows that the fleet is whole. */
const MARKER = 'complete';

export async function ensureFleet(api, hosts) {
  const fleet = describeFleet(hosts);
  const marker = await api.call('GET', `/resource_providers/${fleet.uuid(MARKER)}`, { tolerated: 404 });
  if (marker.status !== 404) {
    progress(`Reusing the fleet ${fleet.prefix}* at ${api.url}`);
    return fleet;
  }
  progress(`Building the fleet ${fleet.prefix}* at ${api.url}`);
  const trees = planTrees(fleet);
  await repeat({ clients: BUILDERS, times: trees.length }, (index) => createTree(api, fleet, trees[index]));
  await repeat({ clients: BUILDERS, times: hosts }, (host) => createConsumers(api, fleet, host));
  await createTree(api, fleet, { name: MARKER });
  return fleet;
}

async function createTree(api, fleet, { name, inventories, traits, aggregates, children = [] }, parentUuid = null) {
  const uuid = fleet.uuid(name);
  const path = `/resource_providers/${uuid}`;
  const body = { uuid, name: fleet.prefix + name, parent_provider_uuid: parentUuid };
  const created = await api.call('POST', '/resource_providers', { body, tolerated: 409 });
  let { generation } = created.body ?? (await api.get(path));
  for (const [part, value] of Object.entries({ inventories, traits, aggregates: aggregates?.map(fleet.uuid) })) {
    if (!value) continue;
    const change = { resource_provider_generation: generation, [part]: value };
    generation = (await api.call('PUT', `${path}/${part}`, { body: change })).body.resource_provider_generation;
  }
  for (const child of children) await createTree(api, fleet, child, uuid);
}

async function createConsumers(api, fleet, host) {
  const hostUuid = fleet.flatHost(host);
  const { usages } = await api.get(`/resource_providers/${hostUuid}/usages`);
  if (usages.VCPU > 0) return;
  const claims = numbered(CONSUMERS_PER_HOST, (place) => {
    const index = host * CONSUMERS_PER_HOST + place;
    const allocations = { [hostUuid]: { resources: CONSUMER_RESOURCES } };
    return [fleet.uuid(`consumer-${index}`), firstClaim(fleet, fleet.project(index), allocations)];
  });
  await api.call('POST', '/allocations', { body: Object.fromEntries(claims) });
}

export function firstClaim(fleet, project, allocations) {
  return { allocations, project_id: project, user_id: `${fleet.prefix}user`, consumer_generation: null };
}
