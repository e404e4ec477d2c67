import { randomUUID } from 'node:crypto';
import type { OutgoingHttpHeaders } from 'node:http';
import type { Request, Response } from 'express';
import type { Logger } from 'winston';
import { Refusal } from '../../core/ledger/refusal.ts';
import { rememberingLast } from '../../support/time.ts';
import { errorDocument, errorPage, errorText, HttpRefusal } from './errors.ts';
import type { RequestMetrics } from './monitoring/request-metrics.ts';
import type { Dialect, Reply, Route } from './route.ts';

const LOGGED_URL_CHARACTERS = 2000;
const CALLER_REQUEST_ID = /^req-[0-9a-f-]{36}$/i;

const httpDate = rememberingLast((time) => time.toUTCString(), 1000);

export const newRequestId = (): string => `req-${randomUUID()}`;

/** One request on its way to its one answer and its one line in the log. */
export class Exchange {
  readonly id = newRequestId();
  readonly request: Request;
  readonly response: Response;
  /** Unset if the request's version could not be agreed. */
  dialect: Dialect | undefined;
  /** Unset if it matches none. */
  route: Route | undefined;
  readonly #log: Logger;
  readonly #metrics: RequestMetrics;
  readonly #startedMs = performance.now();

  constructor(request: Request, response: Response, log: Logger, metrics: RequestMetrics) {
    this.request = request;
    this.response = response;
    this.#log = log;
    this.#metrics = metrics;
  }

  reply({ status = 200, body, chunks, location, modifiedAtMs, headers: own }: Reply, prefix: string): void {
    const headers: OutgoingHttpHeaders = {};
    if (body ?? chunks) headers['content-type'] = 'application/json';
    if (location)
      headers.location = `${this.request.protocol}://${this.request.host ?? 'localhost'}${prefix}${location}`;
    if (this.dialect?.hasCacheHeaders && (body ?? chunks ?? modifiedAtMs)) {
      headers['cache-control'] = 'no-cache';
      headers['last-modified'] = httpDate(modifiedAtMs || Date.now());
    }
    this.#send(status, Object.assign(headers, own), chunks ?? (body ? [JSON.stringify(body)] : []));
  }

  fail(error: unknown): void {
    const refusal =
      error instanceof Refusal
        ? error
        : new Refusal(500, `Berth failed unexpectedly. Its log has the cause, under ${this.id}.`);
    const headers: OutgoingHttpHeaders = { 'x-content-type-options': 'nosniff' };
    if (refusal instanceof HttpRefusal) Object.assign(headers, refusal.headers);
    if (refusal.status === 503) headers['retry-after'] = '1';
    const format = this.request.accepts('json', 'html', 'text');
    const [type, text] =
      format === 'html'
        ? ['text/html; charset=utf-8', errorPage(refusal)]
        : format === 'text'
          ? ['text/plain; charset=utf-8', errorText(refusal)]
          : ['application/json', errorDocument(refusal, this.id, this.dialect?.errorCode(refusal))];
    const cause = error instanceof Refusal ? error.message : error instanceof Error ? error.stack : String(error);
    this.#send(refusal.status, { ...headers, 'content-type': type }, [text], { refusal, cause });
  }

  #send(
    status: number,
    headers: OutgoingHttpHeaders,
    chunks: readonly (Buffer | string)[],
    failure?: { refusal: Refusal; cause: string | undefined },
  ): void {
    const { request, response } = this;
    Object.assign(headers, this.dialect?.headers);
    headers['x-openstack-request-id'] = this.id;
    if (status !== 204) headers['content-length'] = chunks.reduce((sum, chunk) => sum + Buffer.byteLength(chunk), 0);
    response.writeHead(status, headers);
    for (const chunk of chunks.slice(0, -1)) response.write(chunk);
    response.end(chunks.at(-1));

    const elapsedMs = performance.now() - this.#startedMs;
    this.#metrics.count(this.route, status, failure?.refusal, elapsedMs / 1000);
    const callerId = request.headers['x-openstack-request-id'];
    this.#log.log({
      level: status === 500 ? 'error' : 'info',
      message: `${request.method} ${request.originalUrl.slice(0, LOGGED_URL_CHARACTERS)}`,
      status,
      duration_ms: Math.round(elapsedMs * 10) / 10,
      request_id: this.id,
      global_request_id: typeof callerId === 'string' && CALLER_REQUEST_ID.test(callerId) ? callerId : undefined,
      error: failure?.cause,
    });
  }
}
