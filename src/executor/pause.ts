import { setTimeout as sleep } from 'node:timers/promises';

/** A sleep that a signal cuts short. It says whether it ran its course. */
export function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}
