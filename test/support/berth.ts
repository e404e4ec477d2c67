import { clientFor } from './client.ts';
import { runBerth, startServer } from './process.js';
import { createStore } from './store.ts';

export async function startBerth(flags, options) {
  const server = await startServer(flags, options);
  return {
    ...server,
    api: clientFor(server.url),
    cli: (args, cliOptions = {}) =>
      runBerth(args, { ...cliOptions, env: { BERTH_URL: server.url, ...cliOptions.env } }),
  };
}

/** A server on its own database, for the enclosing file or describe block. The fields are set before the first test. */
export function useBerth(flags = []) {
  const berth = {
    /** Runs SQL behind the server's back, and restarts it. */
    async editDatabase(sql) {
      await berth.stop();
      const rows = await berth.store.sql(sql);
      Object.assign(berth, await startBerth([...berth.store.flags, ...flags]));
      return rows;
    },
  };
  beforeAll(async () => {
    berth.store = await createStore();
    Object.assign(berth, await startBerth([...berth.store.flags, ...flags]));
  });
  afterAll(async () => {
    await berth.stop();
    await berth.store.drop();
    expect(berth.log.filter(({ level }) => level === 'error')).toEqual([]);
  });
  return berth;
}

/** Two servers on one database. Index it with any number to spread requests over both. */
export function useReplicas() {
  const first = useBerth();
  let second;
  beforeAll(async () => (second = await startBerth(first.store.flags)));
  afterAll(() => second.stop());
  return Object.assign((index) => (index % 2 === 0 ? first : second).api, { store: () => first.store });
}
