import { startBerth } from './berth.ts';
import { must } from './ledger.ts';
import { runBerth } from './process.js';
import { createStore } from './store.ts';

/** Like useBerth, under --auth tokens. The first token is made as an operator makes it, on an empty database. */
export function useBerthWithTokens() {
  const berth = { issue: async (request) => (await must(berth.admin.post('/berth/v1/tokens', request))).secret };
  beforeAll(async () => {
    const store = await createStore({ migrated: false });
    const secret = (await runBerth(['token', 'create', 'first', '--role', 'admin', ...store.flags])).stdout.trim();
    const server = await startBerth([...store.flags, '--auth', 'tokens']);
    Object.assign(berth, server, { store, secret, admin: server.api.as({ 'x-auth-token': secret }) });
  });
  afterAll(async () => {
    await berth.stop();
    await berth.store.drop();
    expect(JSON.stringify(berth.log)).not.toMatch(/"level":"error"|berth_[0-9a-f]{8}/);
  });
  return berth;
}
