// Berth's own API tokens. The fields are spelled as the API spells them.

export const AUTH_MODES = ['keystone', 'tokens', 'noauth2'] as const;
export type AuthMode = (typeof AUTH_MODES)[number];

export interface TokenRequest {
  readonly name: string;
  readonly roles: readonly string[];
  readonly project_id?: string | undefined;
  readonly expires_in_seconds?: number | undefined;
}

export interface ApiToken {
  readonly name: string;
  readonly roles: readonly string[];
  readonly project_id: string | null;
  readonly created_at: string;
  readonly created_by: string;
  readonly expires_at: string | null;
  /** By the database's clock, so that replicas agree. */
  readonly expired: boolean;
}

export interface IssuedToken extends ApiToken {
  /** Shown once. Only its hash is kept. */
  readonly secret: string;
}

export interface Identity {
  readonly auth: AuthMode;
  readonly user_id: string;
  readonly scope: string;
  readonly project_id: string | null;
  readonly roles: readonly string[];
  /** The access rules that the caller passes. */
  readonly rules: readonly string[];
}
