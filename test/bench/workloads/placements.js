// The rate of placements that choose among all the flat hosts, under an apart rule on groups of three.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { SMALL_CLAIM, SMALL_CLAIMS_PER_HOST } from '../fleet/plan.js';
import { CLIENTS, measureWarmRate } from '../load.js';
import { findAndClaim } from './claims.js';
import { withHoldings } from './holdings.js';

const GROUP_SIZE = 3;
const RULES = [{ name: 'bench-apart', kind: 'apart', select: 'bench-group', per: 'bench-group' }];

export const placements = placementWorkload({
  name: 'placements',
  about: `${CLIENTS} clients place in apart groups of ${GROUP_SIZE}; a server without placements runs find-and-claim`,
});

export const placementsScripted = placementWorkload({
  name: 'placements-scripted',
  about: 'the same, with the example script',
  script: readFileSync(new URL('../../../examples/placement-script.js', import.meta.url), 'utf8'),
  onlyByName: true,
});

export const placementsFirstFew = placementWorkload({
  name: 'placements-first-few',
  about: 'the same, with a script that picks among its first three candidates',
  script: `function instance_placement(request, candidate_members) {
    const [best] = candidate_members.slice(0, 3).sort((a, b) => b.free.DISK_GB - a.free.DISK_GB);
    set_target(best.server_name);
  }`,
  onlyByName: true,
});

function placementWorkload({ script, ...description }) {
  const run = async (target, options) => {
    const { api } = target;
    if ((await api.send('GET', '/berth/v1/policy')).status === 404) return findAndClaim.run(target, options);
    return withPolicy(api, { rules: RULES, script }, () => measurePlacements(target, options));
  };
  return { ...description, run };
}

async function withPolicy(api, policy, use) {
  const original = await api.get('/berth/v1/policy');
  const { body } = await api.call('PUT', '/berth/v1/policy', { body: { ...policy, generation: original.generation } });
  try {
    return await use();
  } finally {
    await api.call('PUT', '/berth/v1/policy', { body: { ...original, generation: body.generation } });
  }
}

function measurePlacements(target, { seconds }) {
  const { fleet } = target;
  const request = { resources: SMALL_CLAIM, member_of: fleet.uuid('flat') };
  const [prefix, taken] = [randomUUID(), new Set()];
  let count = 0;
  return withHoldings(target, ({ place }) =>
    measureWarmRate({ seconds, times: (fleet.hosts * SMALL_CLAIMS_PER_HOST) / 2 }, async () => {
      const group = `${prefix}-${Math.floor(count++ / GROUP_SIZE)}`;
      const { host } = await place({ labels: { 'bench-group': group, owner: 'bench' }, request });
      if (taken.has(group + host.uuid)) throw new Error(`Wrong answer: two members of one group are on ${host.name}.`);
      taken.add(group + host.uuid);
    }),
  );
}
