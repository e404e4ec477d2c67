// A rule is added and then changed on a large fleet, while other clients claim and read.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { runSql } from '../../support/postgres.js';
import { describeFleet, SMALL_CLAIM } from '../fleet/plan.js';
import { firstClaim } from '../fleet/through-api.js';
import { fillDatabase } from '../fleet/through-sql.js';
import { withBerth, withDatabase } from '../own-berth.js';
import { smallClaimOn } from '../workloads/holdings.js';

const RULE = { name: 'bench-apart', kind: 'apart', select: 'bench-group', per: 'bench-group' };
const CHANGES = { added: RULE, changed: { ...RULE, select: 'bench-group,!bench-exempt' } };
/** A tenth of the projects, in groups of a few. */
const LABEL_MEMBERS = `UPDATE consumers SET labels = jsonb_build_object('bench-group', left(uuid::text, 4))
  WHERE project_id LIKE '%0'`;

export const ruleChange = {
  name: 'rule-change',
  about: 'how long claims, reads and placements wait after an apart rule changes, with --providers and --consumers',
  run: ({ databaseUrl: serverUrl, serveFlags, providers, consumers, seconds }) =>
    withDatabase(serverUrl, async (databaseUrl) => {
      const fleet = describeFleet(providers, consumers);
      await withBerth(databaseUrl, serveFlags, () => {});
      await fillDatabase(databaseUrl, fleet);
      await runSql(databaseUrl, LABEL_MEMBERS);
      await runSql(databaseUrl, 'VACUUM ANALYZE consumers');
      const rows = await withBerth(databaseUrl, serveFlags, (berth) => measureChanges(berth, fleet, seconds));
      return [{ title: 'rule-change', rows }];
    }),
};

async function measureChanges({ api }, fleet, seconds) {
  const place = () => {
    const labels = { 'bench-group': 'abcd' };
    const consumer = { uuid: randomUUID(), project_id: 'bench', user_id: 'bench', labels };
    const body = { consumers: [{ ...consumer, request: { resources: SMALL_CLAIM } }] };
    return api.call('POST', '/berth/v1/placements', { body });
  };
  const claim = (turn) =>
    api.call('PUT', `/allocations/${randomUUID()}`, {
      body: firstClaim(fleet, 'bench', smallClaimOn(fleet.flatHost(turn))),
    });
  const read = () => api.call('GET', '/allocation_candidates?resources=VCPU:1&limit=1');
  // The first of each also builds what later ones reuse.
  await Promise.all([place(), claim(0), read()]);

  const rowFor = async (rule, placing) => {
    const [placed, claims, reads] = await Promise.all([placing, timesUntil(placing, claim), timesUntil(placing, read)]);
    return {
      rule,
      firstPlacementMs: placed.ms,
      claimsMeanwhile: claims.length,
      slowestClaimMs: Math.max(...claims),
      readsMeanwhile: reads.length,
      slowestReadMs: Math.max(...reads),
    };
  };
  const rows = [await rowFor('none', sleep(seconds * 1000).then(place))];
  for (const [rule, document] of Object.entries(CHANGES)) {
    const { generation } = await api.get('/berth/v1/policy');
    await api.call('PUT', '/berth/v1/policy', { body: { generation, rules: [document] } });
    rows.push(await rowFor(rule, place()));
  }
  return rows;
}

/** Sends one request after another until the promise settles. */
async function timesUntil(promise, send) {
  const state = { isSettled: false };
  const stop = () => (state.isSettled = true);
  promise.then(stop, stop);
  const times = [];
  while (!state.isSettled) times.push((await send(times.length)).ms);
  return times;
}
