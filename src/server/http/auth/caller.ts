import type { IncomingHttpHeaders } from 'node:http';

/** The first four are Keystone's. `fleet` is a token of Berth's own that names no project. */
export type Scope = 'project' | 'system' | 'domain' | 'unscoped' | 'fleet';

export interface Caller {
  readonly userId: string;
  readonly scope: Scope;
  /** Null unless the token is scoped to a project. */
  readonly projectId: string | null;
  /** In lower case. */
  readonly roles: readonly string[];
}

export const ANONYMOUS: Caller = { userId: 'anonymous', scope: 'unscoped', projectId: null, roles: [] };

/** Refuses with 401 if the headers prove no identity. */
export type Authenticate = (headers: IncomingHttpHeaders) => Caller | Promise<Caller>;

export function presentedToken(headers: IncomingHttpHeaders): string | undefined {
  return (headers['x-auth-token'] as string | undefined) || /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}
