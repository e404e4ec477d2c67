// JSON over HTTP to a platform.
import { setTimeout as sleep } from 'node:timers/promises';
import { request, type Dispatcher } from 'undici';
import { Failure } from '../support/failure.ts';
import { excerpt } from '../support/text.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Patience {
  /** For one answer. */
  readonly timeoutMs: number;
  /** The pause before each repeat. */
  readonly delaysMs: readonly number[];
  /** No repeat starts after this long. */
  readonly totalMs: number;
}

export const COMMAND_PATIENCE: Patience = { timeoutMs: 120_000, delaysMs: [250, 500, 1000, 2000], totalMs: 600_000 };

export const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** A certificate that is refused will be refused again. */
const TLS_FAULT = /CERT|^ERR_(SSL|TLS)_|^UNABLE_TO_/;
const TIMED_OUT = /^UND_ERR_\w+_TIMEOUT$/;

export interface Outgoing {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: object | undefined;
  /** Whether it is sent again after a failure that may pass. By default only a GET is. */
  readonly isRepeatable?: boolean;
}

export interface Answer<Body> {
  readonly status: number;
  readonly statusText: string;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Undefined unless the answer is JSON. */
  readonly body: Body | undefined;
}

export type Send = <Body>(outgoing: Outgoing) => Promise<Answer<Body>>;

/** Redirects are not followed, so credentials go only where they were meant to. `tlsAdvice` names the settings to check. */
export function createSender(dispatcher: Dispatcher, { delaysMs, totalMs }: Patience, tlsAdvice: string): Send {
  return async <Body>({ method, url, headers, body, isRepeatable = method === 'GET' }: Outgoing) => {
    const once = async (): Promise<Answer<Body>> => {
      const response = await request(url, {
        dispatcher,
        method,
        headers: { accept: 'application/json', ...(body && { 'content-type': 'application/json' }), ...headers },
        body: body && JSON.stringify(body),
      });
      const parsed = (await response.body.json().catch(() => undefined)) as Body | undefined;
      return { status: response.statusCode, statusText: response.statusText, headers: response.headers, body: parsed };
    };
    const endMs = performance.now() + totalMs;
    for (let repeats = 0; ; repeats++) {
      const outcome = await once().catch((error: NodeJS.ErrnoException) => error);
      const delayMs = isRepeatable ? delaysMs[repeats] : undefined;
      if (delayMs !== undefined && mayPass(outcome) && performance.now() + delayMs < endMs) await sleep(delayMs);
      else if (outcome instanceof Error) throw unreachable(url, outcome, tlsAdvice);
      else return outcome;
    }
  };
}

function mayPass(outcome: Answer<unknown> | NodeJS.ErrnoException): boolean {
  if (outcome instanceof Error) return !TLS_FAULT.test(outcome.code ?? '');
  const wasCutShort = outcome.status < 300 && outcome.body === undefined;
  return outcome.status >= 500 || outcome.status === 429 || wasCutShort;
}

function unreachable(url: string, { code, message }: NodeJS.ErrnoException, tlsAdvice: string): Failure {
  const origin = URL.canParse(url) ? new URL(url).origin : `'${excerpt(url)}'`;
  // A proxy's refusal has only the code of an aborted request.
  const cause = code === undefined || code === 'UND_ERR_ABORTED' ? message : code.replace(TIMED_OUT, 'timed out');
  return new Failure(`No answer from ${origin} (${cause}).${TLS_FAULT.test(code ?? '') ? ` ${tlsAdvice}` : ''}`);
}
