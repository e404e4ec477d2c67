// The flags of `berth serve` that say who may reach it, and how.
import { isIP } from 'node:net';
import { InvalidArgumentError, type Option } from 'commander';
import { AUTH_MODES, type AuthMode } from '../../api/schemas.ts';
import { commaSeparated, httpUrl, setting, toggle, wholeNumber } from '../options.ts';

export interface AccessOptions {
  readonly auth: AuthMode;
  readonly allowRemoteNoauth: boolean;
  readonly acceptApiTokens: boolean;
  readonly keystoneCacheSeconds: number;
  readonly keystonePublicUrl?: string;
  readonly accessRules?: string;
  readonly legacyAccessDefaults: boolean;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly trustedProxies: string[];
  readonly corsOrigins: string[];
}

export function accessOptions(): Option[] {
  return [
    setting('--auth <mode>', 'how callers prove who they are; keystone logs in with the OS_* variables')
      .choices(AUTH_MODES)
      .default('noauth2'),
    toggle('--allow-remote-noauth', 'serve noauth2 beyond loopback although any caller can be admin'),
    toggle('--accept-api-tokens', "with --auth keystone, also accept Berth's own tokens, as Prometheus needs"),
    setting('--keystone-cache-seconds <seconds>', "how long Keystone's word on a token is trusted")
      .argParser(wholeNumber(0, 86_400))
      .default(300),
    setting('--keystone-public-url <url>', 'where a 401 sends callers to log in (default: OS_AUTH_URL)').argParser(
      httpUrl,
    ),
    setting('--access-rules <file>', "access rules that replace the defaults, in Placement's policy.yaml format"),
    toggle('--legacy-access-defaults', "let admin reshape, as Placement's enforce_new_defaults = false does"),
    setting('--tls-cert <file>', 'serve HTTPS with this PEM certificate chain'),
    setting('--tls-key <file>', "the certificate's PEM private key"),
    setting('--trusted-proxies <addresses>', 'addresses or subnets whose X-Forwarded-Proto and -Host are believed')
      .argParser(commaSeparated(parseSubnet))
      .default([], 'none'),
    setting('--cors-origins <origins>', 'web origins whose pages may call Berth, comma-separated')
      .argParser(commaSeparated(parseOrigin))
      .default([], 'none'),
  ];
}

function parseSubnet(value: string): string {
  const [, address = '', bits] = /^([^/]+)(?:\/([1-9]\d*))?$/.exec(value) ?? [];
  const family = isIP(address);
  if (family && Number(bits ?? 0) <= (family === 4 ? 32 : 128)) return value;
  throw new InvalidArgumentError(`${value} is not an address, or a subnet such as 10.0.0.0/24.`);
}

/** In the form that a browser sends, so that case, a default port or a final slash make no difference. */
function parseOrigin(value: string): string {
  if (/^https?:\/\/[^/@?#*]+\/?$/i.test(value) && URL.canParse(value)) return new URL(value).origin;
  throw new InvalidArgumentError(`${value} is not an origin such as https://dashboard.example.com.`);
}
