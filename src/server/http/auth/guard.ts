import type { IncomingHttpHeaders } from 'node:http';
import type { AuthMode } from '../../../api/schemas.ts';
import type { AccessRules } from './access.ts';
import type { Authenticate } from './caller.ts';

/** Everything that decides whether a request is let in. */
export interface Guard {
  readonly mode: AuthMode;
  /** Whether Berth's own tokens are let in. */
  readonly takesApiTokens: boolean;
  /** Runs on every request, public ones included. */
  readonly checkHost: ((headers: IncomingHttpHeaders) => void) | undefined;
  readonly authenticate: Authenticate;
  readonly rules: AccessRules;
}
