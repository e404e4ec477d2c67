import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { excerpt } from '../../../support/text.ts';
import { presentedToken, type Caller } from './caller.ts';

/** The length of a UUID. A real token sent here by mistake must not reach the journal whole. */
const USER_CHARACTERS = 36;
const LOOPBACK_HOST = /^(?:127(?:\.\d{1,3}){3}|localhost|\[::1\])(?::\d*)?$/i;

/** Placement's trial mode: callers are who they say they are. The token is `user[:project]`. */
export function trustHeaders(headers: IncomingHttpHeaders): Caller {
  const token = presentedToken(headers);
  const { 'x-roles': roles, 'x-project-id': project } = headers as Record<string, string | undefined>;
  if (!token)
    throw new Refusal(401, 'The request has no X-Auth-Token header. In noauth2 mode, send "X-Auth-Token: admin".');
  const [user = '', tokenProject] = token.split(':', 2);
  const isSystem = Boolean(headers['openstack-system-scope']);
  return {
    userId: user.slice(0, USER_CHARACTERS),
    scope: isSystem ? 'system' : 'project',
    projectId: isSystem ? null : tokenProject || project || user,
    roles: roles?.split(',').map((role) => role.trim().toLowerCase()) ?? (user === 'admin' ? ['admin'] : []),
  };
}

/** A web page can point its own name at 127.0.0.1, but its requests still carry that name. `ownName` is --host. */
export function refuseForeignHosts(ownName: string): (headers: IncomingHttpHeaders) => void {
  return ({ host }) => {
    if (host === undefined || LOOPBACK_HOST.test(host)) return;
    if (host.replace(/:\d*$/, '').toLowerCase() === ownName.toLowerCase()) return;
    throw new Refusal(
      403,
      `In noauth2 mode Berth answers only to a loopback name, and the Host header is '${excerpt(host)}'. Use 127.0.0.1 or localhost.`,
      'berth.foreign_host',
    );
  };
}
