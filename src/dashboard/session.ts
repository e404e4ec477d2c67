// Who is signed in, and what they may do.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { AccessRule } from '../api/operations.ts';
import type { AuthMode, Identity } from '../api/schemas.ts';
import { BerthClient } from '../client/client.ts';

const TOKEN_KEY = 'berth-token';
/** A large audit or plan takes minutes. */
const TIMEOUT_MS = 5 * 60_000;

/** The script is at ui/app.js below Berth's root, whatever the prefix. */
export const BERTH_URL = new URL('..', import.meta.url).href;
export const AUTH_MODE = document.documentElement.dataset.auth as AuthMode;

export interface Session {
  readonly client: BerthClient;
  readonly identity: Identity;
  readonly may: (rule: AccessRule) => boolean;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('A view was drawn before sign-in.');
  return session;
}

/** `onRefused` is called if the token stops working later. */
export async function openSession(token: string, onRefused: () => void): Promise<Session> {
  const connect = (send: typeof fetch): BerthClient =>
    new BerthClient({ url: BERTH_URL, token, fetch: send, timeoutMs: TIMEOUT_MS, retries: 1 });
  const identity = await connect((url, init) => fetch(url, init)).whoami();
  const client = connect(async (url, init) => {
    const response = await fetch(url, init);
    if (response.status === 401) onRefused();
    return response;
  });
  return { client, identity, may: (rule) => identity.rules.includes(rule) };
}

/** Session storage ends with the tab, and no request carries it unasked. */
export function keptToken(): string | null {
  return AUTH_MODE === 'noauth2' ? 'admin' : sessionStorage.getItem(TOKEN_KEY);
}

export function keepToken(token: string | null): void {
  if (token === null) sessionStorage.removeItem(TOKEN_KEY);
  else sessionStorage.setItem(TOKEN_KEY, token);
}
