// Sends a request until a replica answers it, for as long as that is safe and there is time.
import { sleep, within } from './deadline.ts';
import { NoAnswer } from './errors.ts';
import { exchange, type Fetch, type HttpRequest, type Setback } from './exchange.ts';

const DEFAULT_TIMEOUT_MS = 30_000;
const DEFAULT_RETRIES = 8;
const FIRST_BACK_OFF_MS = 100;
const LONGEST_BACK_OFF_MS = 5000;

export interface CallOptions {
  /** Ends the call, which then throws the signal's reason. */
  readonly signal?: AbortSignal;
  /** For the whole call, its retries included. The default is 30 seconds. */
  readonly timeoutMs?: number;
}

export interface ClientOptions extends Pick<CallOptions, 'timeoutMs'> {
  /** Berth's root, with any prefix; or those of several replicas; or a function that looks them up. */
  readonly url: string | readonly string[] | (() => Promise<string | readonly string[]>);
  /** A function is asked before each request, so it can renew the token. */
  readonly token: string | (() => string | Promise<string>);
  /** How many more times a call may be sent, beside once to each replica. The default is 8. */
  readonly retries?: number;
  /** How long one replica may take before the next is asked. Without it, the first may use all of `timeoutMs`. */
  readonly attemptTimeoutMs?: number;
  /** In place of the global one, as for a proxy or a private certificate authority. */
  readonly fetch?: Fetch;
}

export class Replicas {
  readonly #options: ClientOptions;
  /** Calls stay with one replica until it fails. */
  #turn = 0;
  #count = 1;

  constructor(options: ClientOptions) {
    const { url } = options;
    if (typeof url !== 'function') checkedUrls(url);
    this.#options = options;
  }

  /** How long one replica may take over a call. */
  patienceMs({ timeoutMs = this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS }: CallOptions): number {
    return Math.min(timeoutMs, this.#options.attemptTimeoutMs ?? Infinity);
  }

  async send(request: HttpRequest, isRepeatable: boolean, options: CallOptions): Promise<unknown> {
    const { retries = DEFAULT_RETRIES, attemptTimeoutMs = Infinity } = this.#options;
    const { signal, timeoutMs = this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS } = options;
    const endMs = performance.now() + timeoutMs;
    for (let sent = 1; ; sent++) {
      const outcome = await this.#attempt(request, Math.min(attemptTimeoutMs, endMs - performance.now()), signal);
      if ('answer' in outcome) return outcome.answer;
      const { error, repeat, retryAfterMs = 0 } = outcome;
      // Each replica is asked once before there is any waiting.
      const retry = sent - this.#count;
      const waitMs = retry < 0 ? 0 : Math.max(retryAfterMs, backOffMs(retry));
      const isSafe = repeat === 'any' || (repeat === 'repeatable' && isRepeatable);
      if (!isSafe || retry >= retries || performance.now() + waitMs + 1 >= endMs) throw error;
      await sleep(waitMs, signal);
    }
  }

  async #attempt(request: HttpRequest, limitMs: number, outer?: AbortSignal): Promise<{ answer: unknown } | Setback> {
    const { url: given, token, fetch = globalThis.fetch } = this.#options;
    const turn = this.#turn;
    let url = 'Berth';
    const outcome = await within(limitMs, outer, async (signal) => {
      const urls = checkedUrls(typeof given === 'function' ? await given() : given);
      this.#count = urls.length;
      url = urls[turn % urls.length] ?? url;
      return exchange(fetch, url, request, typeof token === 'function' ? await token() : token, signal);
    });
    const result: { answer: unknown } | Setback =
      outcome === 'timed out'
        ? { error: new NoAnswer(`No answer from ${url} (timed out).`), repeat: 'repeatable' }
        : outcome;
    // Many calls may fail on one replica together. Only the first moves on, or they would skip the others.
    if ('repeat' in result && result.repeat !== 'none' && this.#turn === turn) this.#turn++;
    return result;
  }
}

/** Its randomness keeps callers that failed together from coming back together. */
function backOffMs(retry: number): number {
  return Math.min(FIRST_BACK_OFF_MS * 2 ** retry, LONGEST_BACK_OFF_MS) * (0.5 + Math.random() / 2);
}

function checkedUrls(given: string | readonly string[] | undefined): string[] {
  const urls = [given ?? []].flat();
  if (urls.length === 0 || !urls.every((url) => /^https?:\/\/[^@?#]+$/i.test(url)))
    throw new TypeError('`url` must be a URL such as http://127.0.0.1:8778, or a list of them.');
  return urls.map((url) => url.replace(/\/+$/, ''));
}
