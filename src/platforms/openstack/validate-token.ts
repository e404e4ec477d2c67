import { Failure } from '../../support/failure.ts';
import type { KeystoneSession } from './session.ts';

export interface KeystoneToken {
  readonly user: { readonly id: string };
  readonly expires_at: string;
  readonly roles?: readonly { readonly name: string }[];
  readonly project?: { readonly id: string };
  readonly system?: object;
  readonly domain?: object;
  readonly application_credential?: { readonly access_rules?: readonly object[] | null };
}

/** Undefined if Keystone says that the token is bad. Fails if Keystone does not say either way. */
export async function validateToken(
  session: KeystoneSession,
  secret: string,
  allowExpired: boolean,
): Promise<KeystoneToken | undefined> {
  const { status, body } = await session.get<{ token?: Partial<KeystoneToken> } | null>(
    `${session.credentials.authUrl}/auth/tokens?nocatalog${allowExpired ? '&allow_expired=1' : ''}`,
    { 'x-subject-token': secret },
  );
  if (status === 404) return undefined;
  const token = body?.token;
  if (status === 200 && token?.user?.id && expiryOf(token) > 0) return token as KeystoneToken;
  const advice = status === 403 ? " Berth's own user needs the service or admin role." : '';
  throw new Failure(`Keystone answered ${status} without a token's details.${advice}`);
}

/** In milliseconds. Keystone's times are UTC, but it leaves out the zone where a credential's expiry caps a token's. */
export function expiryOf({ expires_at: time = '' }: Partial<KeystoneToken>): number {
  return Date.parse(/T[\d:.]+$/.test(time) ? `${time}Z` : time);
}
