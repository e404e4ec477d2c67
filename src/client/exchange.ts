// One request to one replica, and what its outcome allows. It uses nothing that a browser lacks.
import type { Errors } from '../api/schemas.ts';
import { BerthError, NoAnswer } from './errors.ts';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface HttpRequest {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly body: string | undefined;
}

export interface Setback {
  readonly error: BerthError | NoAnswer;
  /** `any` if the request certainly had no effect, `repeatable` if it may have had, and `none` if a repeat is futile. */
  readonly repeat: 'any' | 'repeatable' | 'none';
  readonly retryAfterMs?: number;
}

/** Node gives these before it has sent anything. A browser does not say how far it got. */
const NEVER_CONNECTED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);
const NOTHING_DONE = new Set(['berth.overloaded', 'berth.keystone_unavailable']);

export async function exchange(
  fetch: Fetch,
  url: string,
  { method, path, body }: HttpRequest,
  token: string,
  signal: AbortSignal,
): Promise<{ answer: unknown } | Setback> {
  const headers = {
    accept: 'application/json',
    'openstack-api-version': 'placement 1.39',
    'x-auth-token': token,
    ...(body !== undefined && { 'content-type': 'application/json' }),
  };
  let response: Response;
  let text: string;
  try {
    // A redirect would carry the token to wherever it points.
    response = await fetch(url + path, { method, headers, body, signal, redirect: 'manual' });
    text = await response.text();
  } catch (error) {
    // Not instanceof: in a test runner or a frame, fetch's TypeError is another realm's.
    const { name, cause } = error as Error;
    if (name !== 'TypeError') throw error;
    // Its own message may quote the token, so only its cause is shown.
    const { code = '', message = 'the request could not be sent' } = (cause ?? {}) as Record<string, string>;
    const repeat = NEVER_CONNECTED.has(code) ? 'any' : 'repeatable';
    return { error: new NoAnswer(`No answer from ${url} (${code || message}).`), repeat };
  }
  return outcomeOf(url, response, text);
}

function outcomeOf(url: string, { ok, status, headers }: Response, text: string): { answer: unknown } | Setback {
  const isJson = headers.get('content-type')?.startsWith('application/json');
  const isBerths = headers.has('x-openstack-request-id') && (isJson || !text);
  const answer: unknown = isBerths && text ? JSON.parse(text) : undefined;
  if (isBerths && ok) return { answer };
  const [refusal] = (answer as Partial<Errors> | undefined)?.errors ?? [];
  const error = !refusal
    ? new NoAnswer(`${url} answered ${status}, but not as Berth does.`)
    : refusal.detail.startsWith('The resource could not be found')
      ? new NoAnswer(`${url} answered ${status} for a route that Berth has. Is a prefix missing from the URL?`)
      : new BerthError(refusal);
  const retryAfterMs = millisecondsIn(headers.get('retry-after'));
  if (status === 429 || NOTHING_DONE.has(error.code)) return { error, repeat: 'any', retryAfterMs };
  // After a database or a gateway has failed, nobody knows whether the write was committed.
  return { error, repeat: status >= 502 && status <= 504 ? 'repeatable' : 'none', retryAfterMs };
}

/** Retry-After holds seconds or a date. */
function millisecondsIn(header: string | null): number {
  return /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now() || 0;
}
