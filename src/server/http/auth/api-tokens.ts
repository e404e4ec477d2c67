import { isApiToken, type TokenFinder } from '../../operations/tokens.ts';
import { unauthorized } from '../errors.ts';
import { presentedToken, type Authenticate } from './caller.ts';

const CHALLENGE = 'Bearer realm="berth"';

/** Berth's own tokens. Roles and project come from the database, and never from a header. */
export function checkApiTokens(findToken: TokenFinder): Authenticate {
  return async (headers) => {
    const secret = presentedToken(headers);
    if (!secret) throw unauthorized(CHALLENGE, 'Send a token in X-Auth-Token, or as "Authorization: Bearer".');
    const token = await findToken(secret);
    if (!token) throw unauthorized(CHALLENGE, 'The token is unknown, or has been revoked.');
    if (token.expired) throw unauthorized(CHALLENGE, `The token expired at ${token.expires_at}.`);
    const { name, project_id: projectId, roles } = token;
    return { userId: `token:${name}`, scope: projectId === null ? 'fleet' : 'project', projectId, roles };
  };
}

/** A secret's form says whose it is, so one of Berth's own is never sent to Keystone. */
export function eitherKind(own: Authenticate, keystone: Authenticate): Authenticate {
  return (headers) => (isApiToken(presentedToken(headers) ?? '') ? own : keystone)(headers);
}
