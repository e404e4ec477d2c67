import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 300_000;

export async function waitFor(what, condition, everyMs = 10) {
  const deadlineMs = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    if (Date.now() > deadlineMs) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(everyMs);
  }
}

/** Each client takes one step after another until `work` is done, and then finishes its last. */
export async function during(clients, work) {
  const done = new AbortController();
  const keepStepping = async (client) => {
    while (!done.signal.aborted) await client.step();
  };
  await Promise.all([...clients.map(keepStepping), work().finally(() => done.abort())]);
}
