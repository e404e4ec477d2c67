// JSON over HTTP to an OpenStack service.
import { Agent, request } from 'undici';
import { Failure } from '../model/failure.ts';
import { excerpt } from '../model/text.ts';
import { readCertificates } from './credentials.ts';

const TIMEOUT_MS = 120_000;

export interface Answer<Body> {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Undefined unless the answer is JSON. */
  readonly body: Body | undefined;
}

/** The service gave no answer at all. */
export class Unreachable extends Failure {}

export type Send = <Body>(
  method: 'GET' | 'POST',
  url: string,
  headers: Record<string, string>,
  body?: object,
) => Promise<Answer<Body>>;

/** Redirects are not followed, so credentials go only where they were meant to. */
export function createSender(caFile: string | undefined, timeoutMs: number = TIMEOUT_MS): Send {
  const dispatcher = new Agent({
    headersTimeout: timeoutMs,
    bodyTimeout: timeoutMs,
    connect: { ca: caFile && readCertificates(caFile) },
  });
  return async <Body>(method: 'GET' | 'POST', url: string, headers: Record<string, string>, body?: object) => {
    try {
      const response = await request(url, {
        dispatcher,
        method,
        headers: { accept: 'application/json', ...(body && { 'content-type': 'application/json' }), ...headers },
        body: body && JSON.stringify(body),
      });
      const parsed = (await response.body.json().catch(() => undefined)) as Body | undefined;
      return { status: response.statusCode, headers: response.headers, body: parsed };
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw new Unreachable(
        `No answer from ${URL.canParse(url) ? new URL(url).origin : `'${excerpt(url)}'`} (${code ?? message}).`,
      );
    }
  };
}
