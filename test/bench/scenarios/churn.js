import { runSql } from '../../support/postgres.js';
import { compare } from '../comparison.js';
import { measureRate } from '../load.js';
import { withOwnTarget } from '../own-berth.js';
import { progress } from '../report.js';
import { findCandidate } from '../workloads/claims.js';
import { smallClaimOn, withHoldings } from '../workloads/holdings.js';
import { measureBaseline, measureUsual } from './baseline.js';

/** A claim is released once this many newer ones are held, so the ledger's size stays level. */
const CLAIMS_HELD = 1000;

export const churn = {
  name: 'churn',
  about: 'the workloads before and after --minutes of searches, claims and releases',
  run: (options) =>
    withOwnTarget(options, async (target) => {
      const before = await measureBaseline(target, options);
      const rows = await withHoldings(target, (holdings) => churnByMinute(target, holdings, options.minutes));
      const after = await measureUsual(target, 'after', options);
      return [
        { title: 'churn: a round is a search, a claim and a release', rows },
        compare('churn: speed', [after, before]),
      ];
    }),
};

async function churnByMinute(target, { claim, release }, minutes) {
  const oldestFirst = [];
  const round = async (turn) => {
    await findCandidate(target, turn);
    // Not the candidate found: searches favour a few hosts, and every host should change.
    oldestFirst.push(await claim(smallClaimOn(target.fleet.flatHost(turn))));
    if (oldestFirst.length > CLAIMS_HELD) await release(oldestFirst.shift());
  };
  const rows = [{ minute: 0, roundsPerSecond: null, p99Ms: null, failures: null, ...(await footprint(target)) }];
  for (let done = 0; done < minutes; done++) {
    const minute = Math.min(done + 1, minutes);
    const { value, p99Ms, failures, firstFailure } = await measureRate({ seconds: (minute - done) * 60 }, round);
    rows.push({ minute, roundsPerSecond: value, p99Ms, failures, ...(await footprint(target)) });
    progress(`churn, minute ${minute} of ${minutes}: ${Math.round(value)} rounds a second. ${firstFailure ?? ''}`);
  }
  return rows;
}

async function footprint({ databaseUrl, memory }) {
  const [journal] = await runSql(
    databaseUrl,
    `SELECT count(*)::float8 AS "journalRows", pg_total_relation_size('journal')::float8 AS "journalBytes" FROM journal`,
  );
  return { ...(await memory()), ...journal };
}
