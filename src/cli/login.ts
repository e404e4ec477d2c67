// Which server a command talks to, and with what token.
import type { Dispatcher } from 'undici';
import type { Connection } from '../client/transport.ts';
import type { Environment } from '../platforms/openstack/credentials.ts';
import type { KeystoneSession } from '../platforms/openstack/session.ts';

export const DEFAULT_URL = 'http://127.0.0.1:8778';
const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const NOAUTH_TOKEN = 'admin';

export interface Target {
  readonly url?: string;
  readonly token?: string;
  readonly caFile?: string;
}

export function connectionTo({ url, token, caFile }: Target, env: Environment): Connection {
  const fetch = fetchFor(env, caFile);
  if (token !== undefined || !env.OS_AUTH_URL)
    return { url: url ?? DEFAULT_URL, token: () => Promise.resolve(token ?? NOAUTH_TOKEN), fetch };

  const session = lazily(async (): Promise<KeystoneSession> => {
    const { KeystoneSession } = await import('../platforms/openstack/session.ts');
    return new KeystoneSession(env);
  });
  const logIn = async (): Promise<string> => (await session()).token();
  if (url === undefined) return { url: async () => (await session()).endpoint('placement'), token: logIn, fetch };
  // OS_* may be set for Nova's sake alone. A Keystone token goes only to a server that asks for one.
  return { url, token: lazily(async () => ((await asksForKeystone(url, fetch)) ? logIn() : NOAUTH_TOKEN)), fetch };
}

async function asksForKeystone(url: string, fetch: Connection['fetch']): Promise<boolean> {
  try {
    const response = await fetch(`${url.replace(/\/+$/, '')}/berth/v1/whoami`, { redirect: 'manual' });
    await response.body?.cancel();
    return response.headers.get('www-authenticate')?.startsWith('Keystone ') ?? false;
  } catch {
    // The command's own request meets the same trouble, and reports it.
    return false;
  }
}

/** Node 20's own fetch can drop a request whose connection is reset at once, and the command would end in silence. */
function fetchFor(env: Environment, caFile: string | undefined): Connection['fetch'] {
  let dispatcher: Dispatcher | undefined;
  return async (url, init) => {
    const [{ fetch }, { dispatcherFor }] = await Promise.all([
      import('undici'),
      import('../platforms/openstack/network.ts'),
    ]);
    // A proxy cannot reach this machine's loopback, and few people put it in NO_PROXY.
    dispatcher ??= dispatcherFor(env, { caFile, isDirect: LOOPBACK_HOST.test(new URL(url).hostname) });
    return fetch(url, { ...(init as Parameters<typeof fetch>[1]), dispatcher });
  };
}

function lazily<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined;
  return () => (value ??= make());
}
