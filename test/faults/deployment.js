// What is under test: one PostgreSQL cluster, and two Berth processes that each reach it through a relay.
import { startCluster } from '../support/cluster.js';
import { startServer } from '../support/process.js';
import { startRelay } from '../support/relay.js';

/** `main` is the program to run, if not the built one. `atEnd` collects what undoes each step. */
export async function deploy(main, atEnd) {
  // Berth must override this setting. If it did not, each crash would lose acknowledged writes.
  const settings = ['synchronous_commit = off'];
  async function addCluster(standbyOf) {
    const added = await startCluster({ settings, standbyOf });
    atEnd(added.remove);
    return added;
  }
  const cluster = await addCluster();
  const loggedErrors = [];
  const onLog = (entry) => entry.level === 'error' && loggedErrors.push(`${entry.message}: ${entry.error}`);

  const replicas = [];
  for (const name of ['first', 'second']) {
    const relay = await startRelay(cluster.url);
    atEnd(relay.close);
    let starting;
    const replica = {
      name,
      relay,
      /** Unset while the process is down, because its port may pass to another program. */
      url: undefined,
      async start() {
        starting = startServer(['--database-url', relay.url, '--move-wait', '0.2s'], { main, onLog });
        replica.url = (await starting).url;
      },
      async kill() {
        replica.url = undefined;
        await (await starting).stop('SIGKILL');
      },
    };
    await replica.start();
    atEnd(replica.kill);
    replicas.push(replica);
  }
  // A promotion replaces `cluster`.
  return { cluster, addCluster, replicas, loggedErrors };
}
