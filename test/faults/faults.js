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
    strike: ({ cluster }) => cluster.crashAndRecover(),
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
];

function unavailableAt(request, victim) {
  return request.status === 503 && request.replica === victim;
}

/** Resolves when both replicas answer again. */
export async function inflict({ kind, excuses, strike }, { cluster, replicas }, history, random) {
  const replica = random.pick(replicas);
  const beganAt = history.now();
  await strike({ cluster, replica, random });
  for (const { name, url } of replicas) {
    await waitFor(`the ${name} replica`, async () => (await send(url, { path: '/resource_providers' })).status === 200);
  }
  history.faults.push({ kind, beganAt, endedAt: history.now(), excuses: (request) => excuses(request, replica.name) });
}
