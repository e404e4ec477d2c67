// A run is one round for each fault: load, the fault under load, more load, and a pause in which the round is checked.
import { checkFailures } from './check-answers.js';
import { checkCounters, checkReplica } from './check-replicas.js';
import { ClaimWorkload } from './claims/workload.js';
import { readState, takeJournal, waitForWriters } from './database.js';
import { FAULTS, inflict } from './faults.js';
import { History } from './history.js';
import { during, waitBriefly, waitFor } from './polling.js';
import { QuotaWorkload } from './quotas.js';
import { randomFor } from './random.js';
import { SchedulingWorkload } from './scheduling/workload.js';
import { Tally } from './tally.js';
import { CHECKS, Verdicts } from './verdicts.js';

/** Timing decides what a run meets, so one that still lacks a case goes on for up to this many rounds. */
const EXTRA_ROUNDS = 42;
const PROGRESS_EVERY_ROUNDS = 25;

/** With `mustFail`, the run ends as soon as those checks have failed. */
export async function run(deployment, { seed, operations, faults, main, mustFail, atEnd }) {
  const [history, verdicts, tally] = [new History(), new Verdicts(), new Tally()];
  const context = {
    deployment,
    history,
    verdicts,
    tally,
    seed,
    random: randomFor(seed),
    waitForSteps: mustFail ? waitBriefly : waitFor,
  };
  const [scheduling, claims] = [new SchedulingWorkload(context), new ClaimWorkload(context)];
  const quotas = new QuotaWorkload(context);
  await quotas.setUp();
  await scheduling.setUp(main, atEnd);
  await claims.setUp();

  const perRound = Math.ceil(operations / faults);
  const isEnough = (rounds) =>
    mustFail?.every((check) => verdicts.failed(check)) ?? (rounds >= faults && tally.lacking().length === 0);
  for (let round = 0; round < faults + EXTRA_ROUNDS && !isEnough(round); round++) {
    const reach = (target) =>
      waitFor(
        'the clients to make progress',
        () => scheduling.checkHolds().then(() => history.operations >= target),
        200,
      );
    const more = (count) => reach(history.operations + count);
    // The claims go on while the plans finish, and what they add counts towards the next round.
    await during([...claims.clients, ...quotas.clients], async () => {
      await scheduling.during(async () => {
        await more(context.random.between(0, Math.floor(perRound / 4)));
        await inflict(FAULTS[round % FAULTS.length], { ...context, executors: scheduling.executors });
        await more(perRound / 4);
        await reach(perRound * (round + 1));
      });
    });
    await waitForWriters(deployment.cluster);
    await quotas.settle();
    await checkRound(context, claims, scheduling, quotas);
    if (mustFail || (round + 1) % PROGRESS_EVERY_ROUNDS === 0) {
      const failed = Object.keys(CHECKS).filter((name) => verdicts.failed(CHECKS[name]));
      console.log(`${tally.progress()}. Failed so far: ${failed.join(', ') || 'none'}.`);
    }
  }
  if (!mustFail) for (const lacked of tally.lacking()) verdicts.report(CHECKS.coverage, `no ${lacked}`);
  return { tally, verdicts };
}

/** A fault makes a replica load its picture anew, so a wrong one must be caught before the next. */
async function checkRound({ deployment, history, verdicts, tally }, claims, scheduling, quotas) {
  const { cluster, replicas, loggedErrors } = deployment;
  await waitForWriters(cluster);
  const round = history.endRound();
  const stored = await readState(cluster);
  const projects = new Set([
    ...claims.projectsOf(round),
    ...[...stored.consumers.values()].map(({ project }) => project),
  ]);
  await Promise.all([
    checkCounters(verdicts, cluster),
    ...replicas.map((replica) => checkReplica(verdicts, replica, stored, projects)),
  ]);

  const byName = new Map(round.writes.map((write) => [write.name, write]));
  const commits = (await takeJournal(cluster)).map(({ actor, entries }) => {
    // Berth's background work has no request.
    const write = byName.get(actor) ?? { name: actor, entries: [] };
    write.entries.push(...entries);
    return { write, entries };
  });
  claims.check(round, commits, stored);
  await scheduling.check(
    round,
    commits.filter((commit) => !claims.made(commit.write) && !quotas.made(commit)),
    stored,
  );
  await quotas.check(round, commits.filter(quotas.made));
  checkFailures(verdicts, round);
  for (const error of loggedErrors.splice(0)) verdicts.report(CHECKS.log, error);
  tally.addRound(round);
}
