import { once } from 'node:events';
import {
  createServer,
  IncomingMessage,
  ServerResponse,
  STATUS_CODES,
  type Server,
  type ServerOptions,
} from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Express } from 'express';
import type { Logger } from 'winston';
import { Refusal } from '../../core/ledger/refusal.ts';
import { errorDocument } from './errors.ts';
import { newRequestId } from './exchange.ts';

/** Nova's URLs grow with its aggregates, far past Node's default of 16 KiB. */
const MAX_HEADER_BYTES = 128 * 1024;
/** Longer than a load balancer's usual 60 s, so that the balancer is the one to close. */
const KEEP_ALIVE_MS = 75_000;
const DRAIN_DEADLINE_MS = 30_000;
/** Shorter than the drain's deadline, which cannot close a connection that is still shaking hands. */
const HANDSHAKE_TIMEOUT_MS = 10_000;

/** In PEM. */
export interface Tls {
  readonly cert: Buffer;
  readonly key: Buffer;
}

export interface Endpoint {
  readonly address: string;
  readonly port: number;
  readonly tls: Tls | undefined;
}

export interface Listener {
  readonly port: number;
  /** Stops taking requests, and resolves when those in flight have been answered. */
  readonly drain: () => Promise<void>;
}

export async function listen(app: Express, { address, port, tls }: Endpoint, log: Logger): Promise<Listener> {
  const options = { maxHeaderSize: MAX_HEADER_BYTES, keepAliveTimeout: KEEP_ALIVE_MS, ...messageClasses(app) };
  const server: Server = tls
    ? createTlsServer({ ...options, ...tls, handshakeTimeout: HANDSHAKE_TIMEOUT_MS }, app)
    : createServer(options, app);
  server.on('clientError', (error, socket) => refuseUnparsable(error, socket, log));
  await once(server.listen(port, address), 'listening');
  return { port: (server.address() as AddressInfo).port, drain: () => drain(server) };
}

/**
 * Express changes the prototype of each request and response, which undoes V8's optimisation of Node's HTTP
 * code. Objects that are born with that prototype need no change.
 */
function messageClasses(app: Express): ServerOptions {
  class Request extends IncomingMessage {}
  class Response<Incoming extends IncomingMessage> extends ServerResponse<Incoming> {}
  app.request = Object.setPrototypeOf(Request.prototype, app.request) as Express['request'];
  app.response = Object.setPrototypeOf(Response.prototype, app.response) as Express['response'];
  return { IncomingMessage: Request, ServerResponse: Response };
}

async function drain(server: Server): Promise<void> {
  server.prependListener('request', (_request, response: ServerResponse) => response.setHeader('connection', 'close'));
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_DEADLINE_MS);
  await once(server.close(), 'close');
  clearInterval(sweep);
  clearTimeout(deadline);
}

const UNPARSABLE: Record<string, [number, string]> = {
  HPE_INVALID_CONTENT_LENGTH: [400, 'content-length header must be an integer'],
  HPE_HEADER_OVERFLOW: [431, `The URL and headers are larger than ${MAX_HEADER_BYTES} bytes.`],
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'The request did not arrive in time.'],
};

function refuseUnparsable(error: NodeJS.ErrnoException, socket: Duplex, log: Logger): void {
  const failedInTls = /^ERR_(SSL|TLS)_/.test(error.code ?? '');
  if (failedInTls) log.info('TLS failed', { error: error.code });
  if (failedInTls || !socket.writable || error.code === 'ECONNRESET') {
    socket.destroy();
    return;
  }
  const [status, detail] = UNPARSABLE[error.code ?? ''] ?? [400, `The request is not valid HTTP: ${error.message}`];
  const id = newRequestId();
  const body = errorDocument(new Refusal(status, detail), id);
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'content-type: application/json',
    `content-length: ${Buffer.byteLength(body)}`,
    `x-openstack-request-id: ${id}`,
    'connection: close',
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`);
  log.info('Unreadable request', { status, request_id: id, error: detail });
}
