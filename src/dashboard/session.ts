// Who is signed in, and what they may do.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { CallInput } from '../api/methods.ts';
import type { AccessRule, OperationId, Operations } from '../api/operations.ts';
import type { AuthMode, Identity } from '../api/schemas.ts';
import { BerthClient, type CallOptions } from '../client/client.ts';

const TOKEN_KEY = 'berth-token';
const TIMEOUT_MS = 30_000;
/** On a large fleet these take minutes. */
const SLOW_TIMEOUT_MS = 5 * 60_000;
const SLOW_OPERATIONS: ReadonlySet<OperationId> = new Set([
  'createAudit',
  'repairAudit',
  'undoRepair',
  'createPlan',
  'startPlan',
  'getResilience',
  'getHeadroom',
  'setPolicy',
] as const);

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

class DashboardClient extends BerthClient {
  protected override call<Id extends OperationId>(
    id: Id,
    input: CallInput,
    options?: CallOptions,
  ): Promise<Operations[Id]['reply']> {
    return super.call(id, input, SLOW_OPERATIONS.has(id) ? { timeoutMs: SLOW_TIMEOUT_MS, ...options } : options);
  }
}

/** `onRefused` is called if the token stops working later. */
export async function openSession(token: string, onRefused: () => void): Promise<Session> {
  const connect = (send: typeof fetch): BerthClient =>
    new DashboardClient({ url: BERTH_URL, token, fetch: send, timeoutMs: TIMEOUT_MS, retries: 1 });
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
