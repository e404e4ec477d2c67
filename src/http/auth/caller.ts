import type { IncomingHttpHeaders } from 'node:http';

export interface Caller {
  readonly userId: string;
  /** Null unless the token is scoped to a project. */
  readonly projectId: string | null;
  /** In lower case. */
  readonly roles: readonly string[];
}

export const ANONYMOUS: Caller = { userId: 'anonymous', projectId: null, roles: [] };

/** Refuses with 401 if the headers prove no identity. */
export type Authenticate = (headers: IncomingHttpHeaders) => Caller | Promise<Caller>;
