import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 300_000;

async function holdsWithin(patienceMs, condition, everyMs) {
  const deadlineMs = Date.now() + patienceMs;
  while (!(await condition())) {
    if (Date.now() > deadlineMs) return false;
    await sleep(everyMs);
  }
  return true;
}

export async function waitFor(what, condition, everyMs = 10) {
  if (!(await holdsWithin(PATIENCE_MS, condition, everyMs))) throw new Error(`Gave up waiting for ${what}.`);
}

/** A Berth that lacks a part may leave a step open for good. Its run goes on, to the checks that must fail. */
export const waitBriefly = (_what, condition, everyMs) => holdsWithin(30_000, condition, everyMs);

/** Each client takes one step after another until `work` is done, and then finishes its last. */
export async function during(clients, work) {
  const done = new AbortController();
  const keepStepping = async (client) => {
    while (!done.signal.aborted) await client.step();
  };
  await Promise.all([...clients.map(keepStepping), work().finally(() => done.abort())]);
}
