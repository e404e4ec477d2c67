// Reading from the API, once or on a timer.
import { useEffect, useState } from 'preact/hooks';
import { useReport } from './freshness.ts';

const REFRESH_MS = 10_000;
/** A slow read is repeated less often, so that an open page takes a small share of the server. */
const REST_PER_BUSY_MS = 20;

interface Reading<Data> {
  /** The last answer. It stays while the next is read, and if a refresh fails. */
  readonly data?: Data;
  readonly error?: Error;
  readonly pending: boolean;
  /** The data answers an earlier question. */
  readonly outdated?: boolean;
  readonly readAt?: Date;
  readonly tookMs?: number;
}

export interface Load<Data> extends Reading<Data> {
  readonly reload: () => void;
}

/** Reads again whenever one of `inputs` changes. A late answer to an earlier question is dropped. */
export function useLoad<Data>(read: () => Promise<Data>, inputs: readonly unknown[]): Load<Data> {
  const question = JSON.stringify(inputs);
  const [round, setRound] = useState(0);
  const [last, setLast] = useState<Omit<Reading<Data>, 'pending'> & { question?: string; round?: number }>({});
  useEffect(() => {
    let isWanted = true;
    const startedMs = performance.now();
    const settle = (outcome: Partial<Reading<Data>>): void => {
      if (!isWanted) return;
      const timing = { question, round, tookMs: performance.now() - startedMs };
      setLast((old) => ({ ...(old.question === question && old), ...outcome, ...timing }));
    };
    new Promise<Data>((resolve) => resolve(read())).then(
      (data) => settle({ data, error: undefined, readAt: new Date() }),
      (error: Error) => settle({ error }),
    );
    return () => void (isWanted = false);
  }, [question, round]);
  const outdated = last.question !== question;
  const load = {
    ...last,
    error: outdated ? undefined : last.error,
    outdated,
    pending: outdated || last.round !== round,
    reload: () => setRound((count) => count + 1),
  };
  useReport(load, load.error !== undefined);
  return load;
}

/** Reloads after each rest, but not while the tab is hidden. */
export function useRefresh(load: Load<unknown>, restMs: number | false): void {
  const { pending, tookMs = 0, error, reload } = load;
  // useLoad has reported one that failed.
  useReport(load, restMs !== false && !error);
  useEffect(() => {
    if (pending || restMs === false) return undefined;
    const whenVisible = (): void => {
      if (document.hidden) document.addEventListener('visibilitychange', whenVisible, { once: true });
      else reload();
    };
    const timer = setTimeout(
      whenVisible,
      Math.max(restMs, error ? 0 : Math.min(tookMs * REST_PER_BUSY_MS, 6 * restMs)),
    );
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', whenVisible);
    };
  }, [pending, tookMs, restMs]);
}

/** What every view reads with. `useLoad` is for a preview, which must stay as it was shown, and for costly answers. */
export function useLiveLoad<Data>(read: () => Promise<Data>, inputs: readonly unknown[]): Load<Data> {
  const load = useLoad(read, inputs);
  useRefresh(load, REFRESH_MS);
  return load;
}
