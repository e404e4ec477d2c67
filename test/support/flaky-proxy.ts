// A loopback proxy in front of the test's own Berth.
import { once } from 'node:events';
import { createServer, request } from 'node:http';

/** `faultFor` gets each path, and gives 'unavailable', 'lose answer', or nothing. */
export async function startFlakyProxy(url, faultFor) {
  const server = createServer((incoming, outgoing) => {
    const fault = faultFor(incoming.url);
    if (fault === 'unavailable') {
      outgoing.writeHead(503, { 'content-type': 'application/json', 'x-openstack-request-id': 'req-proxy' });
      return void outgoing.end(JSON.stringify({ errors: [{ detail: 'The database is away.' }] }));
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
