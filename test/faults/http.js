import { Agent, request } from 'node:http';

/** Well beyond Berth's own 30 s limit on a statement, since the machine may be busy. */
const HANG_MS = 90_000;
const agent = new Agent({ keepAlive: true });

/** Never rejects: an answer without a `status` is one that did not arrive. `user` becomes the journal's actor. */
export function send(url, { method = 'GET', path, body }, user = 'reader') {
  const headers = {
    'x-auth-token': user,
    'x-roles': 'admin,service',
    'openstack-api-version': 'placement 1.39',
    ...(body && { 'content-type': 'application/json' }),
  };
  return new Promise((resolve) => {
    const outgoing = request(url + path, { method, headers, agent, timeout: HANG_MS }, (response) => {
      let content = '';
      response.on('data', (chunk) => (content += chunk));
      response.on('error', () => resolve({}));
      response.on('end', () => {
        const { statusCode: status, headers: received } = response;
        resolve({ status, retryAfter: received['retry-after'], body: content && JSON.parse(content) });
      });
    });
    outgoing.on('timeout', () => (resolve({ hung: true }), outgoing.destroy()));
    outgoing.on('error', () => resolve({})).end(JSON.stringify(body));
  });
}
