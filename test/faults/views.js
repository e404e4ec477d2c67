// What each read should answer, given a state. It shares no code with src/ and keeps no counter: it always sums.
//
// A state is { providers, consumers }, each a Map by UUID:
//   provider: { parent, generation, inventories: { CLASS: spec } }
//   consumer: { project, generation, holdings: { provider: { CLASS: amount } } }

export const emptyState = () => ({ providers: new Map(), consumers: new Map() });

export const paths = {
  usages: (provider) => `/resource_providers/${provider}/usages`,
  inventories: (provider) => `/resource_providers/${provider}/inventories`,
  consumer: (consumer) => `/allocations/${consumer}`,
  project: (project) => `/usages?project_id=${project}`,
};

export const capacityOf = (spec) => Math.floor((spec.total - spec.reserved) * spec.allocation_ratio);

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

function sum(shares) {
  const totals = {};
  for (const share of shares) for (const name in share) totals[name] = (totals[name] ?? 0) + share[name];
  return totals;
}

export function heldOn(state, provider) {
  const shares = [];
  for (const { holdings } of state.consumers.values()) if (holdings[provider]) shares.push(holdings[provider]);
  return sum(shares);
}

/** By the names in `paths`. Null stands for something that does not exist. */
export const views = {
  usages(state, uuid) {
    const provider = state.providers.get(uuid);
    if (!provider) return null;
    const usages = { ...mapValues(provider.inventories, () => 0), ...heldOn(state, uuid) };
    return { resource_provider_generation: provider.generation, usages };
  },
  inventories(state, uuid) {
    const provider = state.providers.get(uuid);
    return provider ? { resource_provider_generation: provider.generation, inventories: provider.inventories } : null;
  },
  consumer: (state, uuid) => state.consumers.get(uuid) ?? null,
  project(state, id) {
    const members = [...state.consumers.values()].filter(({ project }) => project === id);
    const totals = sum(members.flatMap(({ holdings }) => Object.values(holdings)));
    return { usages: members.length > 0 ? { INSTANCE: { ...totals, consumer_count: members.length } } : {} };
  },
};

export function viewAt(state, path) {
  const id = path.includes('=') ? path.split('=')[1] : path.split('/')[2];
  return views[Object.keys(paths).find((view) => paths[view](id) === path)](state, id);
}

/** An answer in the shape of `views`, or undefined if it says nothing about the state. */
export function viewOfAnswer(path, { status, body }) {
  if (status !== 200) return status === 404 ? null : undefined;
  if (!path.startsWith(paths.consumer(''))) return body;
  if (body.project_id === undefined) return null;
  const holdings = mapValues(body.allocations, ({ resources }) => resources);
  return { project: body.project_id, generation: body.consumer_generation, holdings };
}
