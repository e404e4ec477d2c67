// A loopback proxy in front of the test's own Berth.
import { once } from 'node:events';
import { createServer, request } from 'node:http';

const REFUSALS = {
  unavailable: { code: 'berth.database_unavailable', detail: 'The database is away.', seconds: 0 },
  overloaded: { code: 'berth.overloaded', detail: 'Too much is waiting.', seconds: 0 },
  'overloaded for an hour': { code: 'berth.overloaded', detail: 'Too much is waiting.', seconds: 3600 },
};

/** `faultFor` gets each path, and gives one of the refusals, 'lose answer', 'hang', or nothing. */
export async function startFlakyProxy(url, faultFor) {
  const server = createServer((incoming, outgoing) => {
    const fault = faultFor(incoming.url);
    if (fault === 'hang') return;
    if (fault in REFUSALS) {
      const { seconds, ...error } = REFUSALS[fault];
      const headers = { 'content-type': 'application/json', 'x-openstack-request-id': 'req-proxy' };
      outgoing.writeHead(503, { ...headers, 'retry-after': seconds });
      return void outgoing.end(JSON.stringify({ errors: [{ status: 503, ...error }] }));
    }
    const { method, headers } = incoming;
    const onward = request(url + incoming.url, { method, headers }, (answer) => {
      if (fault === 'lose answer') return void (answer.resume(), outgoing.destroy());
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** The URL of a server of the test's own that has just stopped. */
export async function closedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return `http://127.0.0.1:${port}`;
}
