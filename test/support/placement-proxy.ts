// Stands between `berth import` and its source, to fail, to rewrite answers, or to act between the two readings.
import { once } from 'node:events';
import { createServer } from 'node:http';

const PASSED_HEADERS = ['last-modified', 'x-subject-token'];

/**
 * `intercept({ path, reading }, forward)` gives the answer, or null to drop the connection.
 * `forward()` gives the source's. `reading` is 1 during the first reading and 2 during the second.
 */
export async function startProxy(api, intercept = (_, forward) => forward()) {
  const proxy = { requests: [], mostAtOnce: 0 };
  let [reading, inFlight] = [0, 0];
  const server = createServer(async ({ method, url: path, headers }, response) => {
    if (path === '/resource_classes') reading++;
    proxy.requests.push({ method, path, headers });
    proxy.mostAtOnce = Math.max(proxy.mostAtOnce, ++inFlight);
    const answer = await intercept({ path, reading }, () => api.raw(method, path, headers));
    inFlight--;
    if (!answer) return void response.destroy();
    for (const name of PASSED_HEADERS) if (answer.headers?.[name]) response.setHeader(name, answer.headers[name]);
    response.writeHead(answer.status, { 'content-type': 'application/json' });
    response.end(JSON.stringify(answer.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}`, stop });
}

/** An `intercept` that lets a function edit the source's answer for each path that it names. */
export const editing = (edits) => async (request, forward) => {
  const answer = await forward();
  edits[request.path]?.(answer.body);
  return answer;
};
