// A keep-alive client on node:http, because fetch costs more than the cheapest requests being measured.
import http from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';

/** The first with same_subtree, so that older servers can be measured too. */
const MICROVERSION = 'placement 1.36';
/** Some servers need minutes for a wide search. */
const TIMEOUT_MS = 300_000;

/** The server refused or did not answer, which under load is counted. A wrong answer is a plain Error. */
export class RequestFailed extends Error {}

export function connect(url, token = 'admin') {
  const base = new URL(url);
  const transport = base.protocol === 'https:' ? https : http;
  const agent = new transport.Agent({ keepAlive: true });
  const { hostname, port, auth } = urlToHttpOptions(base);
  const prefix = base.pathname.replace(/\/+$/, '');
  const usualHeaders = { accept: 'application/json', 'openstack-api-version': MICROVERSION, 'x-auth-token': token };

  /** Any status is an answer. `ms` ends at the last byte, so it leaves out this side's parsing. */
  const send = (method, path, { body, timeoutMs = TIMEOUT_MS } = {}) =>
    new Promise((resolve, reject) => {
      const headers = body ? { ...usualHeaders, 'content-type': 'application/json' } : usualHeaders;
      const startMs = performance.now();
      const request = transport.request({ hostname, port, auth, agent, method, path: prefix + path, headers });
      const timer = setTimeout(() => request.destroy(new Error(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
      const fail = (error) => {
        clearTimeout(timer);
        reject(new RequestFailed(`${method} ${base.origin}${prefix}${route(path)}: ${error.message || error.code}`));
      };
      request.on('error', fail).on('response', (response) => {
        const chunks = [];
        response.on('error', fail).on('data', (chunk) => chunks.push(chunk));
        response.on('end', () => {
          const ms = performance.now() - startMs;
          clearTimeout(timer);
          resolve({ status: response.statusCode, ms, text: Buffer.concat(chunks).toString() });
        });
      });
      request.end(Buffer.isBuffer(body) ? body : body && JSON.stringify(body));
    });

  /** Throws unless the status is a success or is `tolerated`. */
  const call = async (method, path, { body, tolerated } = {}) => {
    const { status, ms, text } = await send(method, path, { body });
    if (status === tolerated) return { status, ms };
    if (status < 300) return { status, ms, body: text ? JSON.parse(text) : undefined };
    throw new RequestFailed(`${method} ${route(path)} gave ${status}: ${text.replace(/\s+/g, ' ').slice(0, 300)}`);
  };

  return { url, send, call, get: async (path) => (await call('GET', path)).body };
}

const route = (path) => path.split('?')[0];
