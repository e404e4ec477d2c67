// One database URL on loopback that moves from cluster to cluster, as a virtual IP or a proxy does in a failover.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

export async function startFloatingAddress(firstCluster) {
  let holder = firstCluster;
  const clients = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    if (!holder) return void client.destroy();
    clients.add(client);
    const upstream = connect({ host: '127.0.0.1', port: holder.port, noDelay: true });
    pipeline(client, upstream, client, () => clients.delete(client));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  /** Drops the open connections. Without a cluster, new ones are refused. */
  function moveTo(cluster) {
    holder = cluster;
    for (const client of clients) client.destroy();
  }
  return {
    url: Object.assign(new URL(firstCluster.url), { port: server.address().port }).href,
    moveTo,
    close: () => (moveTo(undefined), once(server.close(), 'close')),
  };
}
