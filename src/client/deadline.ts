// Time limits and waits that an AbortSignal can end.

/** setTimeout fires at once past this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Gives `work` a signal that ends with `outer` or after `limitMs`, and stops waiting for it then. */
export async function within<Result>(
  limitMs: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result | 'timed out'> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const ended = new Promise<'timed out'>((resolve, reject) =>
    controller.signal.addEventListener('abort', () => (outer?.aborted ? reject(outer.reason) : resolve('timed out'))),
  );
  const end = (): void => controller.abort();
  const timer = setTimeout(end, Math.min(limitMs, LONGEST_TIMER_MS));
  outer?.addEventListener('abort', end);
  try {
    return await Promise.race([ended, work(controller.signal)]);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', end);
  }
}

export async function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await within(ms, signal, () => new Promise(() => {}));
}
