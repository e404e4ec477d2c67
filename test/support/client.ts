// An HTTP client that also holds every answer to the OpenAPI description.
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

export function clientFor(url) {
  /** Sends exactly what it is given. */
  const raw = (method, path, headers = {}, payload) =>
    new Promise((resolve, reject) => {
      const outgoing = request(url + path, { method, headers }, async (response) => {
        const content = await text(response);
        const body = response.headers['content-type'] === 'application/json' ? JSON.parse(content) : content;
        const [error] = body?.errors ?? [];
        resolve({
          status: response.statusCode,
          headers: response.headers,
          body,
          code: error?.code,
          detail: error?.detail,
        });
      });
      outgoing.on('error', reject).end(payload);
    });

  const at = (version, extraHeaders = {}) => {
    const send = (method) => async (path, body) => {
      const headers = {
        'x-auth-token': 'admin',
        'x-roles': 'admin,service',
        'openstack-api-version': `placement 1.${version}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...extraHeaders,
      };
      const answer = await raw(
        method,
        path,
        headers,
        typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
      );
      globalThis.checkAgainstDescription(method, path, version, answer);
      return answer;
    };
    const [get, put, post, patch, remove] = ['GET', 'PUT', 'POST', 'PATCH', 'DELETE'].map(send);
    return { url, raw, at, as: (headers) => at(version, headers), get, put, post, patch, delete: remove };
  };
  return at(39);
}
