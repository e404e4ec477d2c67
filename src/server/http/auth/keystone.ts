import type { Logger } from 'winston';
import { Refusal } from '../../../core/ledger/refusal.ts';
import type { KeystoneSession } from '../../../platforms/openstack/session.ts';
import { expiryOf, validateToken, type KeystoneToken } from '../../../platforms/openstack/validate-token.ts';
import { Failure } from '../../../support/failure.ts';
import { unauthorized } from '../errors.ts';
import { CallerCache, type Validated } from './caller-cache.ts';
import { presentedToken, type Authenticate, type Caller } from './caller.ts';

/** Anything else cannot be Keystone's, and would fail on the way there as though Keystone were down. */
const PLAUSIBLE_TOKEN = /^[!-~]{1,4096}$/;

export interface KeystoneSettings {
  /** Where a 401 tells callers to log in. */
  readonly publicUrl: string;
  readonly cacheMs: number;
}

/** Validates tokens as keystonemiddleware does. Roles and project come from Keystone, and never from a header. */
export function checkWithKeystone(session: KeystoneSession, settings: KeystoneSettings, log: Logger): Authenticate {
  const challenge = `Keystone uri="${settings.publicUrl}"`;
  // Kept apart, so that a token which passed only beside a service's never passes alone.
  const [alone, vouchedFor] = [new CallerCache(settings.cacheMs), new CallerCache(settings.cacheMs)];

  const ask = (secret: string, mayBeExpired: boolean): Promise<KeystoneToken | undefined> =>
    validateToken(session, secret, mayBeExpired).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      // The cause may name an internal address, so it is for the log alone.
      log.warn(`Cannot validate a token: ${error.message}`);
      throw new Refusal(503, 'Keystone is unavailable, so the token cannot be checked.', 'berth.keystone_unavailable');
    });

  const validate = async (secret: string, which: string, mayBeExpired: boolean): Promise<Validated> => {
    const token = PLAUSIBLE_TOKEN.test(secret) ? await ask(secret, mayBeExpired) : undefined;
    const expiresAtMs = mayBeExpired ? Infinity : expiryOf(token ?? {});
    if (!token || expiresAtMs <= Date.now())
      throw unauthorized(challenge, `Keystone does not accept the ${which}: it is unknown, expired or revoked.`);
    if (token.application_credential?.access_rules)
      throw unauthorized(challenge, 'Berth does not accept an application credential that has access rules.');
    return { caller: callerOf(token), expiresAtMs };
  };
  const identify = (secret: string, which: string, mayBeExpired: boolean): Promise<Caller> =>
    (mayBeExpired ? vouchedFor : alone).get(secret, () => validate(secret, which, mayBeExpired));

  return async (headers) => {
    const secret = presentedToken(headers);
    if (!secret) throw unauthorized(challenge, 'Send a Keystone token in X-Auth-Token.');
    // It adds no rights. But a user's token may expire during a long operation, and then a service's vouches for it.
    const serviceSecret = headers['x-service-token'] as string | undefined;
    const service = serviceSecret ? await identify(serviceSecret, 'X-Service-Token', false) : undefined;
    return identify(secret, 'token', service?.roles.includes('service') ?? false);
  };
}

function callerOf({ user, roles = [], project, system, domain }: KeystoneToken): Caller {
  return {
    userId: user.id,
    scope: project ? 'project' : system ? 'system' : domain ? 'domain' : 'unscoped',
    projectId: project?.id ?? null,
    roles: roles.map(({ name }) => name.toLowerCase()),
  };
}
