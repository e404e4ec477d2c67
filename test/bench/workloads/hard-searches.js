// Searches with factorially many answers or dead ends, and what they cost everybody else.
import { stopIfInterrupted } from '../load.js';
import { checkCandidateCount } from './checks.js';
import { candidatesPath, gpuQuery, LIMIT } from './queries.js';

const PATIENCE_MS = 30_000;

const SEARCHES = [
  { wanted: 16, of: 16 },
  { wanted: 9, of: 8 },
].flatMap((size) =>
  ['none', 'isolate'].flatMap((policy) => [LIMIT, undefined].map((limit) => ({ ...size, policy, limit }))),
);

export const hardSearches = {
  name: 'hard-searches',
  about: '16 of 16 and 9 of 8 GPUs; can exhaust a server that does not bound its search',
  onlyByName: true,
  async run(target) {
    const figures = [];
    for (const search of SEARCHES) {
      stopIfInterrupted();
      figures.push(await timeSearch(target, search));
    }
    return figures;
  },
};

async function timeSearch({ api, fleet }, search) {
  const name = `${search.wanted} of ${search.of}, ${search.policy}, ${search.limit ? 'limit' : 'no limit'}`;
  const state = { searching: true };
  const answering = timedGet(api, candidatesPath(gpuQuery(fleet, search))).finally(() => (state.searching = false));
  const cheapPath = `/resource_providers/${fleet.uuid('pool')}`;
  let longestWaitMs = 0;
  // The search's own time-out bounds this loop.
  while (state.searching) longestWaitMs = Math.max(longestWaitMs, (await timedGet(api, cheapPath)).ms);
  const answer = await answering;
  return { name, value: answer.ms, unit: 'ms', outcome: outcomeOf(answer, search), longestWaitMs };
}

/** Here, no answer is a result too. */
function timedGet(api, path) {
  const startMs = performance.now();
  return api.send('GET', path, { timeoutMs: PATIENCE_MS }).catch(() => ({ ms: performance.now() - startMs }));
}

function outcomeOf({ status, text }, { wanted, of, limit }) {
  if (status === undefined) return 'no answer';
  if (status !== 200) return `${status < 500 ? 'refused' : 'failed'} with ${status}`;
  const answer = JSON.parse(text);
  if (wanted > of) checkCandidateCount(answer, 0);
  else if (limit) checkCandidateCount(answer, limit);
  return `${answer.allocation_requests.length} candidates`;
}
