// JSON over HTTP to an OpenStack service. Berth sends only reads and logins, so any request may be sent again.
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import type { Environment } from './credentials.ts';
import { dispatcherFor } from './network.ts';

export interface Patience {
  /** For one answer. */
  readonly timeoutMs: number;
  /** The pause before each repeat. */
  readonly delaysMs: readonly number[];
  /** No repeat starts after this long. */
  readonly totalMs: number;
}

export const COMMAND_PATIENCE: Patience = { timeoutMs: 120_000, delaysMs: [250, 500, 1000, 2000], totalMs: 600_000 };

/** A certificate that is refused will be refused again. */
const TLS_FAULT = /CERT|^ERR_(SSL|TLS)_|^UNABLE_TO_/;

export interface Answer<Body> {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Undefined unless the answer is JSON. */
  readonly body: Body | undefined;
}

export type Send = <Body>(
  method: 'GET' | 'POST',
  url: string,
  headers: Record<string, string>,
  body?: object,
) => Promise<Answer<Body>>;

/** Redirects are not followed, so credentials go only where they were meant to. */
export function createSender(env: Environment, { timeoutMs, delaysMs, totalMs }: Patience = COMMAND_PATIENCE): Send {
  const dispatcher = dispatcherFor(env, { timeoutMs });
  return async <Body>(method: 'GET' | 'POST', url: string, headers: Record<string, string>, body?: object) => {
    const once = async (): Promise<Answer<Body>> => {
      const response = await request(url, {
        dispatcher,
        method,
        headers: { accept: 'application/json', ...(body && { 'content-type': 'application/json' }), ...headers },
        body: body && JSON.stringify(body),
      });
      const parsed = (await response.body.json().catch(() => undefined)) as Body | undefined;
      return { status: response.statusCode, headers: response.headers, body: parsed };
    };
    const endMs = performance.now() + totalMs;
    for (let repeats = 0; ; repeats++) {
      const outcome = await once().catch((error: NodeJS.ErrnoException) => error);
      const delayMs = delaysMs[repeats];
      if (delayMs !== undefined && mayPass(outcome) && performance.now() + delayMs < endMs) await sleep(delayMs);
      else if (outcome instanceof Error) throw unreachable(url, outcome);
      else return outcome;
    }
  };
}

function mayPass(outcome: Answer<unknown> | NodeJS.ErrnoException): boolean {
  if (outcome instanceof Error) return !TLS_FAULT.test(outcome.code ?? '');
  const wasCutShort = outcome.status < 300 && outcome.body === undefined;
  return outcome.status >= 500 || outcome.status === 429 || wasCutShort;
}

function unreachable(url: string, { code, message }: NodeJS.ErrnoException): Failure {
  const origin = URL.canParse(url) ? new URL(url).origin : `'${excerpt(url)}'`;
  // A proxy's refusal has only the code of an aborted request.
  const cause = code === undefined || code === 'UND_ERR_ABORTED' ? message : code;
  const advice = TLS_FAULT.test(code ?? '') ? ' Check OS_CACERT, OS_CERT and OS_KEY.' : '';
  return new Failure(`No answer from ${origin} (${cause}).${advice}`);
}
