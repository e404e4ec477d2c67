// Who is signed in, and what they may do.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { Client } from '../client/client.ts';
import type { AuthMode, Identity } from '../core/access/api-token.ts';
import type { RuleName } from '../core/access/default-rules.ts';

const TOKEN_KEY = 'berth-token';

/** The script is at ui/app.js below Berth's root, whatever the prefix. */
export const BERTH_URL = new URL('..', import.meta.url).href;
export const AUTH_MODE = document.documentElement.dataset.auth as AuthMode;

export interface Session {
  readonly client: Client;
  readonly identity: Identity;
  readonly may: (rule: RuleName) => boolean;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext)!;
}

/** `onRefused` is called if the token stops working later. */
export async function openSession(token: string, onRefused: () => void): Promise<Session> {
  const connect = (send: typeof fetch): Client =>
    new Client({ url: BERTH_URL, token: () => Promise.resolve(token), fetch: send });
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
