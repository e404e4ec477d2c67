import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from '../client.js';
import { compare, measure } from '../comparison.js';
import { CONSUMER_RESOURCES, SMALL_CLAIM } from '../fleet/plan.js';
import { firstClaim } from '../fleet/through-api.js';
import { measureWarmRate, repeat } from '../load.js';
import { withOwnTarget } from '../own-berth.js';
import { median } from '../statistics.js';
import { CHOICES } from '../workloads/claims.js';
import { smallClaimOn } from '../workloads/holdings.js';
import { WORKLOADS } from '../workloads/index.js';
import { candidatesPath, flatQuery, LIMIT, nestedQuery } from '../workloads/queries.js';

export const ceilings = {
  name: 'ceilings',
  about: 'Berth beside a server that only sends stored answers and commits claims unchecked',
  run: (options) =>
    withOwnTarget(options, async (berth) => {
      const { fleet } = berth;
      const paths = {
        flat: candidatesPath(flatQuery(CONSUMER_RESOURCES, fleet.uuid('flat'), LIMIT)),
        nested: candidatesPath(nestedQuery(fleet)),
        zone: candidatesPath(flatQuery(SMALL_CLAIM, fleet.zone(0), CHOICES)),
        usage: `/usages?project_id=${fleet.project(0)}`,
      };
      const stored = {};
      for (const path of Object.values(paths)) stored[path] = (await berth.api.send('GET', path)).text;
      const child = fork(new URL('../bare-server.js', import.meta.url));
      try {
        child.send({ stored, databaseUrl: berth.databaseUrl });
        const [port] = await once(child, 'message');
        const bare = { label: 'ceiling', api: connect(`http://127.0.0.1:${port}`) };
        const workloads = Object.entries(bareRuns(bare.api, fleet, paths, options)).map(([name, runBare]) => {
          const { run } = WORKLOADS.find((each) => each.name === name);
          return { name, run: (target) => (target === bare ? runBare() : run(target, options)) };
        });
        return [compare('ceilings', await measure([berth, bare], workloads, options))];
      } finally {
        child.kill();
      }
    }),
};

/** The workloads' requests, without their checks of the answers. */
function bareRuns(api, fleet, paths, { seconds }) {
  const latency = (path) => async () => {
    const times = [];
    await repeat({ seconds }, async () => times.push((await api.call('GET', path)).ms));
    return { value: median(times), unit: 'ms' };
  };
  const rate = (act) => () => measureWarmRate({ seconds }, act);
  const claimOn = (provider) =>
    api.call('PUT', `/allocations/${randomUUID()}`, { body: firstClaim(fleet, 'bench', smallClaimOn(provider)) });
  const claim = (turn) => claimOn(fleet.flatHost(turn));
  return {
    'candidates-flat': latency(paths.flat),
    'candidates-nested': latency(paths.nested),
    'claims-spread': rate(claim),
    'claims-hot': rate(() => claimOn(fleet.uuid('pool'))),
    'find-and-claim': rate((turn) => api.get(paths.zone).then(() => claim(turn))),
    placements: rate(claim),
    'project-usage': rate(() => api.get(paths.usage)),
  };
}
