// A run is one round for each fault: load, the fault under load, more load, and a pause to look at the tables.
import { checkCoverage, checkFailures } from './check-answers.js';
import { checkReads } from './check-reads.js';
import { checkCounters, checkReplica } from './check-replicas.js';
import { checkOrder, checkOutcomes, replay } from './check-writes.js';
import { Client } from './client.js';
import { readCommitted, readState, waitForWriters } from './database.js';
import { FAULTS, inflict } from './faults.js';
import { buildFleet } from './fleet.js';
import { History } from './history.js';
import { waitFor } from './polling.js';
import { randomFor } from './random.js';
import { CHECKS, Verdicts } from './verdicts.js';

const CLIENTS = 16;

export async function run(deployment, { seed, operations, faults }) {
  const { cluster, replicas } = deployment;
  const [history, verdicts, random] = [new History(), new Verdicts(), randomFor(seed)];
  const clients = Array.from(
    { length: CLIENTS },
    (_, n) => new Client(n, randomFor(`${seed}/${n}`), history, replicas),
  );
  const moreWrites = (count) => {
    const target = history.writes.length + count;
    return waitFor('the clients to make progress', () => history.writes.length >= target);
  };

  await buildFleet(history, replicas[0], random);
  const pauses = [];
  const perRound = Math.ceil(operations / faults);
  for (let round = 0; round < faults; round++) {
    const before = random.between(0, Math.floor(perRound / 2));
    await underLoad(clients, async () => {
      await moreWrites(before);
      await inflict(FAULTS[round % FAULTS.length], deployment, history, random);
      await moreWrites(perRound - before);
    });
    pauses.push(await inspect(verdicts, deployment, history, pauses.at(-1)));
  }

  const committed = checkOutcomes(verdicts, history.writes, await readCommitted(cluster));
  checkOrder(verdicts, committed);
  checkReads(verdicts, history.reads, replay(verdicts, committed, pauses));
  checkFailures(verdicts, history);
  checkCoverage(verdicts, history);
  for (const error of deployment.loggedErrors) verdicts.report(CHECKS.log, error);
  return { history, verdicts };
}

async function underLoad(clients, work) {
  const done = new AbortController();
  const keepStepping = async (client) => {
    while (!done.signal.aborted) await client.step();
  };
  await Promise.all([...clients.map(keepStepping), work().finally(() => done.abort())]);
}

/** A fault makes a replica load its picture anew, so a wrong one must be caught before the next. */
async function inspect(verdicts, { cluster, replicas }, history, lastPause) {
  await waitForWriters(cluster);
  const state = await readState(cluster);
  const claims = history.writes.slice(lastPause?.writes).flatMap(({ effect }) => Object.values(effect.claims ?? {}));
  const holders = [...claims, ...state.consumers.values(), ...(lastPause?.state.consumers.values() ?? [])];
  const projects = new Set(holders.map(({ project }) => project));
  await checkCounters(verdicts, cluster);
  for (const replica of replicas) await checkReplica(verdicts, replica, state, projects);
  return { at: history.now(), writes: history.writes.length, state };
}
