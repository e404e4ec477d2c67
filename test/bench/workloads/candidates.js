// The latency of candidate searches, one at a time. A write comes before each, so no answer can be a stored one.
import { CONSUMER_RESOURCES, FLAT_INVENTORIES, NUMA_NODES } from '../fleet/plan.js';
import { repeat } from '../load.js';
import { median } from '../statistics.js';
import { checkCandidateCount, checkEqual } from './checks.js';
import { withHoldings } from './holdings.js';
import { candidatesPath, flatQuery, gpuQuery, LIMIT, nestedQuery } from './queries.js';

export const candidatesFlat = searchWorkload({
  name: 'candidates-flat',
  about: `up to ${LIMIT} candidates from flat hosts`,
  query: (fleet) => flatQuery(CONSUMER_RESOURCES, fleet.uuid('flat'), LIMIT),
  count: (fleet) => Math.min(LIMIT, fleet.hosts),
});

export const candidatesNested = searchWorkload({
  name: 'candidates-nested',
  about: `up to ${LIMIT} candidates from NUMA trees, with a device on the same node`,
  query: nestedQuery,
  count: (fleet) => Math.min(LIMIT, fleet.numaTrees * NUMA_NODES),
});

export const candidatesWide = searchWorkload({
  name: 'candidates-wide',
  about: `${LIMIT} ways to take 6 of a host's 8 GPUs`,
  query: (fleet) => gpuQuery(fleet, { wanted: 6, of: 8, policy: 'none', limit: LIMIT }),
  count: () => LIMIT,
});

export const candidatesOne = searchWorkload({
  name: 'candidates-one',
  about: 'the flat search with limit=1',
  query: (fleet) => flatQuery(CONSUMER_RESOURCES, fleet.uuid('flat'), 1),
  count: () => 1,
});

export const candidatesNone = searchWorkload({
  name: 'candidates-none',
  about: 'more memory than any flat host has free',
  query: (fleet) =>
    flatQuery({ ...CONSUMER_RESOURCES, MEMORY_MB: FLAT_INVENTORIES.MEMORY_MB.total }, fleet.uuid('flat'), LIMIT),
  count: () => 0,
});

function searchWorkload({ name, about, query, count }) {
  const run = (target, { seconds }) =>
    withHoldings(target, async ({ claim, release }) => {
      const { api, fleet } = target;
      const path = candidatesPath(query(fleet));
      const warmUp = await api.get(path);
      checkCandidateCount(warmUp, count(fleet));
      const witness = Object.keys(warmUp.provider_summaries).find((uuid) => vcpusIn(warmUp, uuid) !== undefined);
      const provider = witness ?? fleet.flatHost(0);
      const usedBefore = await vcpusShown(api, warmUp, provider);

      const latenciesMs = [];
      await repeat({ seconds }, async () => {
        const consumer = await claim({ [provider]: { resources: { VCPU: 1 } } });
        const { body, ms } = await api.call('GET', path);
        latenciesMs.push(ms);
        checkCandidateCount(body, count(fleet));
        checkEqual('VCPU used, just after a claim,', await vcpusShown(api, body, provider), usedBefore + 1);
        await release(consumer);
      });
      return { value: median(latenciesMs), unit: 'ms', samples: latenciesMs.length };
    });
  return { name, about, run };
}

const vcpusIn = (answer, provider) => answer.provider_summaries[provider]?.resources.VCPU?.used;

/** An empty or randomised answer leaves the provider out, and then a search of its tree stands in. */
async function vcpusShown(api, answer, provider) {
  const path = candidatesPath({ resources: 'VCPU:1', in_tree: provider });
  return vcpusIn(answer, provider) ?? vcpusIn(await api.get(path), provider);
}
