// The loops that repeat requests, each bounded in time or count.
import { RequestFailed } from './client.js';
import { percentile } from './statistics.js';

export const CLIENTS = 32;
const WARM_UP_SHARE = 0.2;

const interruption = new AbortController();
export const interrupt = () => interruption.abort(new Error('Interrupted.'));
export const stopIfInterrupted = () => interruption.signal.throwIfAborted();

/** Calls `act(turn)` from several clients. An error stops them all, and is thrown once none is in flight. */
export async function repeat({ clients = 1, seconds = Infinity, times = Infinity, interruptible = true }, act) {
  const deadlineMs = performance.now() + seconds * 1000;
  const errors = [];
  let turn = 0;
  const client = async () => {
    try {
      while (errors.length === 0 && turn < times && performance.now() < deadlineMs) {
        if (interruptible) stopIfInterrupted();
        await act(turn++);
      }
    } catch (error) {
      errors.push(error);
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
  if (errors.length > 0) throw errors[0];
}

/** The figure for `act` from all the clients at once. Only successes count towards the rate. */
export async function measureRate(bounds, act) {
  const latenciesMs = [];
  let failures = 0;
  let firstFailure;
  const startMs = performance.now();
  await repeat({ clients: CLIENTS, ...bounds }, async (turn) => {
    const sentMs = performance.now();
    try {
      await act(turn);
      latenciesMs.push(performance.now() - sentMs);
    } catch (error) {
      if (!(error instanceof RequestFailed)) throw error;
      failures++;
      firstFailure ??= error.message;
    }
  });
  if (latenciesMs.length === 0) throw new Error(`Nothing succeeded. ${firstFailure}`);
  const value = latenciesMs.length / ((performance.now() - startMs) / 1000);
  return { value, unit: '/s', p99Ms: percentile(latenciesMs, 99), failures, firstFailure };
}

/** Opens the connections and warms the server first. `times` bounds the warm-up and the measurement together. */
export async function measureWarmRate({ seconds, times = Infinity }, act) {
  await measureRate({ seconds: seconds * WARM_UP_SHARE, times: Math.floor(times * WARM_UP_SHARE) }, act);
  return measureRate({ seconds, times: Math.floor(times * (1 - WARM_UP_SHARE)) }, act);
}
