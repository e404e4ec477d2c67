import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '../../model/refusal.ts';
import type { Caller } from './caller.ts';

/** The length of a UUID. A real token sent here by mistake must not reach the journal whole. */
const USER_CHARACTERS = 36;

/** Placement's trial mode: callers are who they say they are. The token is `user[:project]`. */
export function trustHeaders(headers: IncomingHttpHeaders): Caller {
  const {
    'x-auth-token': token,
    'x-roles': roles,
    'x-project-id': project,
  } = headers as Record<string, string | undefined>;
  if (!token)
    throw new Refusal(401, 'The request has no X-Auth-Token header. In noauth2 mode, send "X-Auth-Token: admin".');
  const [user = '', tokenProject] = token.split(':', 2);
  return {
    userId: user.slice(0, USER_CHARACTERS),
    projectId: headers['openstack-system-scope'] ? null : tokenProject || project || user,
    roles: roles?.split(',').map((role) => role.trim().toLowerCase()) ?? (user === 'admin' ? ['admin'] : []),
  };
}
