// With the clients paused: counters against sums, and each replica's answers against the tables.
import { PROVIDERS } from './claims/fleet.js';
import { readWrongCounters } from './database.js';
import { send } from './http.js';
import { CHECKS } from './verdicts.js';
import { capacityOf, heldOn, mapValues, paths, viewOfAnswer, views } from './views.js';

export async function checkCounters(verdicts, cluster) {
  for (const { provider_uuid: uuid, resource_class: name, used, held } of await readWrongCounters(cluster)) {
    verdicts.report(CHECKS.counters, `${name} on ${uuid} counts ${used}, but ${held} is allocated`);
  }
}

/** `projects` includes those that have just emptied, whose totals a replica might have kept. */
export async function checkReplica(verdicts, replica, state, projects) {
  const expect = async (path, expected, viewOf = (answer) => viewOfAnswer(path, answer)) => {
    const answer = await send(replica.url, { path });
    const actual = answer.status < 500 ? viewOf(answer) : `failing with ${answer.status}`;
    verdicts.compare(CHECKS.replicas, `${path} on the ${replica.name} replica`, actual, expected);
  };
  const providers = new Set([...PROVIDERS, ...state.providers.keys()]);
  const subjects = { usages: providers, inventories: providers, consumer: state.consumers.keys(), project: projects };
  for (const [view, ids] of Object.entries(subjects)) {
    await Promise.all([...ids].map((id) => expect(paths[view](id), views[view](state, id))));
  }
  await expect('/resource_providers', expectedList(state), listIn);
  await expect('/allocation_candidates?resources=VCPU:1', expectedCandidates(state), candidatesIn);
}

const expectedList = ({ providers }) =>
  mapValues(Object.fromEntries(providers), ({ parent, generation }) => ({ parent, generation }));

const listIn = ({ body }) =>
  Object.fromEntries(
    body.resource_providers.map(({ uuid, parent_provider_uuid: parent, generation }) => [uuid, { parent, generation }]),
  );

/** Every provider with a VCPU free is a candidate, and its whole tree is summarised. */
function expectedCandidates(state) {
  const summaries = [...state.providers].map(([uuid, { parent, inventories }]) => {
    const held = heldOn(state, uuid);
    const resources = mapValues(inventories, (spec, name) => ({ capacity: capacityOf(spec), used: held[name] ?? 0 }));
    return { uuid, root: parent ?? uuid, resources };
  });
  const offers = summaries.filter(({ resources: { VCPU } }) => VCPU && VCPU.used < VCPU.capacity);
  const summarised = summaries.filter(({ root }) => offers.some((offer) => offer.root === root));
  return {
    offered: offers.map(({ uuid }) => uuid).toSorted(),
    summaries: Object.fromEntries(summarised.map(({ uuid, resources }) => [uuid, resources])),
  };
}

const candidatesIn = ({ body }) => ({
  offered: body.allocation_requests.flatMap(({ allocations }) => Object.keys(allocations)).toSorted(),
  summaries: mapValues(body.provider_summaries, ({ resources }) => resources),
});
