// The ways to break a deployment. Each also says which failed requests it excuses while it lasts.
import { setTimeout as sleep } from 'node:timers/promises';
import { send } from './http.js';
import { waitFor } from './polling.js';

export const FAULTS = [
  {
    kind: 'kill -9 Berth',
    excuses: (request, victim) => request.status === undefined && request.replica === victim,
    async strike({ replica }) {
      await replica.kill();
      await replica.start();
    },
  },
  {
    kind: 'restart PostgreSQL in immediate mode',
    excuses: (request) => request.status === 503,
    strike: ({ deployment }) => deployment.cluster.crashAndRecover(),
  },
  {
    kind: 'cut connections',
    excuses: unavailableAt,
    async strike({ replica: { relay }, random }) {
      relay.refusing = true;
      relay.cut();
      await sleep(random.between(0, 300));
      relay.refusing = false;
    },
  },
  {
    kind: 'lose the answer to a commit',
    excuses: unavailableAt,
    async strike({ replica: { relay } }) {
      // A claim's journal row travels with its COMMIT.
      relay.loseAnswerTo = '"kind":"consumer.';
      await waitFor('a commit to lose', () => !relay.loseAnswerTo);
    },
  },
  {
    kind: 'kill -9 an executor in mid-step',
    excuses: () => false,
    strike: ({ executors }) => executors.killOneAtWork(),
  },
  {
    kind: 'promote a synchronous standby',
    excuses: (request) => request.status === 503,
    prepare: addSynchronousStandby,
    async strike({ deployment, prepared: standby }) {
      const { cluster: primary, replicas } = deployment;
      await primary.crash();
      // The primary's port may pass to another program.
      for (const { relay } of replicas) relay.refusing = true;
      await standby.promote();
      for (const { relay } of replicas) Object.assign(relay, { target: standby.url, refusing: false });
      deployment.cluster = standby;
      await primary.remove();
    },
  },
];

function unavailableAt(request, victim) {
  return request.status === 503 && request.replica === victim;
}

/** Each promotion gets a new standby, which is copied from the primary under load. */
async function addSynchronousStandby({ cluster, addCluster }) {
  const standby = await addCluster(cluster);
  await cluster.sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
  await cluster.sql('SELECT pg_reload_conf()');
  const standbyHas = (what, condition) =>
    waitFor(
      what,
      async () => (await cluster.sql(`SELECT FROM pg_stat_replication WHERE ${condition}`)).length > 0,
      100,
    );
  await standbyHas('the standby to be synchronous', "sync_state = 'sync'");
  // Until now, commits did not wait for it.
  const [{ position }] = await cluster.sql('SELECT pg_current_wal_lsn() AS position');
  await standbyHas('the standby to catch up', `flush_lsn > '${position}'`);
  return standby;
}

/** Resolves when both replicas answer again. */
export async function inflict({ kind, excuses, prepare, strike }, { deployment, executors, history, random }) {
  const { replicas } = deployment;
  const replica = random.pick(replicas);
  const prepared = await prepare?.(deployment);
  const beganAt = history.now();
  await strike({ deployment, executors, replica, random, prepared });
  for (const { name, url } of replicas) {
    await waitFor(`the ${name} replica`, async () => (await send(url, { path: '/resource_providers' })).status === 200);
  }
  history.faults.push({ kind, beganAt, endedAt: history.now(), excuses: (request) => excuses(request, replica.name) });
}
