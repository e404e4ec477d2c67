// A loopback relay in front of the test's own database, which a test can break.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

export async function startRelay(databaseUrl) {
  const sockets = new Set();
  const relay = {
    /** Where new connections go. */
    target: databaseUrl,
    refusing: false,
    /** If set, the next client message that holds this text is delivered, and its answer is lost. */
    loseAnswerTo: undefined,
    cut: () => sockets.forEach((socket) => socket.destroy()),
    close: () => (relay.cut(), once(server.close(), 'close')),
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (relay.refusing) return void client.destroy();
    const target = new URL(relay.target);
    const upstream = connect({ port: Number(target.port || 5432), host: target.hostname, noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on('error', () => {}).on('close', () => (sockets.delete(from), to.end()));
      from.pipe(to);
    }
    client.on('data', (data) => {
      if (!relay.loseAnswerTo || !data.includes(relay.loseAnswerTo)) return;
      relay.loseAnswerTo = undefined;
      upstream
        .unpipe(client)
        .once('data', () => client.destroy())
        .resume();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  relay.url = Object.assign(new URL(databaseUrl), { hostname: '127.0.0.1', port: server.address().port }).href;
  return relay;
}
