import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 120_000;

export async function waitFor(what, condition) {
  const deadlineMs = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    if (Date.now() > deadlineMs) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(10);
  }
}
