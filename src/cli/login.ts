// Which server a command talks to, and with what token.
import type { Dispatcher } from 'undici';
import type { ClientOptions } from '../client/client.ts';
import { type Environment, LOOPBACK_HOST } from '../platforms/http.ts';
import type { KeystoneSession } from '../platforms/openstack/session.ts';
import { entryOf } from '../support/collections.ts';

export const DEFAULT_URL = 'http://127.0.0.1:8778';
const NOAUTH_TOKEN = 'admin';
/** The largest audits and plans take minutes. */
const TIMEOUT_MS = 15 * 60_000;
/** Somebody is waiting, and the commonest cause is a wrong URL. */
const RETRIES = 2;

type Fetch = NonNullable<ClientOptions['fetch']>;

export interface Target {
  /** Of one replica or several. */
  readonly url?: readonly string[];
  readonly token?: string;
  readonly caFile?: string;
}

export function connectionTo({ url, token, caFile }: Target, env: Environment): ClientOptions {
  const fetch = fetchFor(env, caFile);
  const shared = { fetch, timeoutMs: TIMEOUT_MS, retries: RETRIES };
  if (token !== undefined || !env.OS_AUTH_URL)
    return { url: url ?? DEFAULT_URL, token: token ?? NOAUTH_TOKEN, ...shared };

  const session = lazily(async (): Promise<KeystoneSession> => {
    const { KeystoneSession } = await import('../platforms/openstack/session.ts');
    return new KeystoneSession(env);
  });
  const logIn = async (): Promise<string> => (await session()).token();
  if (url === undefined) return { url: async () => (await session()).endpoint('placement'), token: logIn, ...shared };
  // OS_* may be set for Nova's sake alone. A Keystone token goes only to a server that asks for one.
  return { url, token: lazily(async () => ((await asksForKeystone(url, fetch)) ? logIn() : NOAUTH_TOKEN)), ...shared };
}

/** The first replica that answers speaks for all. */
async function asksForKeystone(urls: readonly string[], fetch: Fetch): Promise<boolean> {
  const asking = new AbortController();
  const ask = async (url: string): Promise<boolean> => {
    const response = await fetch(`${url.replace(/\/+$/, '')}/berth/v1/whoami`, {
      redirect: 'manual',
      signal: asking.signal,
    });
    await response.body?.cancel();
    return response.headers.get('www-authenticate')?.startsWith('Keystone ') ?? false;
  };
  // If none answers, the command's own request meets the same trouble, and reports it.
  return Promise.any(urls.map(ask))
    .catch(() => false)
    .finally(() => asking.abort());
}

/** Node 20's own fetch can drop a request whose connection is reset at once, and the command would end in silence. */
function fetchFor(env: Environment, caFile: string | undefined): Fetch {
  const dispatchers = new Map<boolean, Dispatcher>();
  return async (url, init) => {
    const { dispatcherFor, fetch } = await import('../platforms/openstack/network.ts');
    // A proxy cannot reach this machine's loopback, and few people put it in NO_PROXY.
    const isDirect = LOOPBACK_HOST.test(new URL(url).hostname);
    const dispatcher = entryOf(dispatchers, isDirect, () =>
      dispatcherFor(env, { caFile, isDirect, timeoutMs: TIMEOUT_MS }),
    );
    return fetch(url, { ...(init as Parameters<typeof fetch>[1]), dispatcher });
  };
}

function lazily<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined;
  return () => (value ??= make());
}
