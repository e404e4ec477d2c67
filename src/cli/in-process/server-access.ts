// Turns serve's access flags into what the HTTP layer needs. It runs first, so a bad setting changes nothing.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import type { Logger } from 'winston';
import type { Patience } from '../../platforms/http.ts';
import { AccessRules } from '../../server/http/auth/access.ts';
import { checkApiTokens, eitherKind } from '../../server/http/auth/api-tokens.ts';
import type { Authenticate } from '../../server/http/auth/caller.ts';
import type { Guard } from '../../server/http/auth/guard.ts';
import { checkWithKeystone } from '../../server/http/auth/keystone.ts';
import { refuseForeignHosts, trustHeaders } from '../../server/http/auth/noauth2.ts';
import { parseRuleFile } from '../../server/http/auth/rule-file.ts';
import type { Tls } from '../../server/http/server.ts';
import { createTokenFinder, listTokens } from '../../server/operations/tokens.ts';
import type { Database } from '../../server/store/connection/database.ts';
import { Failure } from '../../support/failure.ts';
import type { AccessOptions } from './access-options.ts';

/** A caller is waiting, so the repeats are few and quick. */
const KEYSTONE_PATIENCE: Patience = { timeoutMs: 10_000, delaysMs: [50, 250, 500], totalMs: 10_000 };

export interface ServerAccess {
  readonly tls: Tls | undefined;
  readonly guardFor: (database: Database) => Promise<Guard>;
}

export async function prepareAccess(options: AccessOptions & { host: string }, log: Logger): Promise<ServerAccess> {
  const { auth: mode } = options;
  if (options.acceptApiTokens && mode === 'noauth2')
    throw new Failure('--accept-api-tokens goes with --auth keystone.');
  const takesApiTokens = mode === 'tokens' || options.acceptApiTokens;
  const tls = readTls(options);
  const rules = readAccessRules(options);
  for (const name of rules.unused) log.warn(`The access rule "${name}" has no effect: no route's rule refers to it.`);
  const checkHost = mode === 'noauth2' && !options.allowRemoteNoauth ? refuseForeignHosts(options.host) : undefined;
  const keystone = mode === 'keystone' ? await useKeystone(options, log) : undefined;
  const guardFor = async (database: Database): Promise<Guard> => {
    if (mode === 'tokens') await warnOfNoTokens(database, log);
    const own = takesApiTokens ? checkApiTokens(createTokenFinder(database)) : undefined;
    const authenticate = own && keystone ? eitherKind(own, keystone) : (own ?? keystone ?? trustHeaders);
    return { mode, takesApiTokens, rules, checkHost, authenticate };
  };
  return { tls, guardFor };
}

async function useKeystone(options: AccessOptions, log: Logger): Promise<Authenticate> {
  const { KeystoneSession } = await import('../../platforms/openstack/session.ts');
  const { isInsecure } = await import('../../platforms/openstack/network.ts');
  const session = new KeystoneSession(process.env, KEYSTONE_PATIENCE);
  if (isInsecure(process.env)) log.warn("OS_INSECURE is set, so Keystone's certificate is not checked.");
  // Not awaited: Keystone may start after Berth, but a wrong password should show before the first caller does.
  session.token().catch((error: Error) => log.warn(`Callers get 503 until Berth can log in. ${error.message}`));
  const publicUrl = options.keystonePublicUrl ?? session.credentials.authUrl;
  return checkWithKeystone(session, { publicUrl, cacheMs: options.keystoneCacheSeconds * 1000 }, log);
}

async function warnOfNoTokens(database: Database, log: Logger): Promise<void> {
  if ((await listTokens(database, '', 1)).length === 0) {
    log.warn(
      'There are no tokens yet, so every caller is refused. Run "berth token create NAME --role admin" with this ' +
        "server's --database-url, or stop the server and run it with its --data-dir.",
    );
  }
}

function readAccessRules({ accessRules: file, legacyAccessDefaults }: AccessOptions): AccessRules {
  if (file === undefined) return new AccessRules(new Map(), legacyAccessDefaults);
  const bytes = readSettingFile('--access-rules', file);
  try {
    if (!isUtf8(bytes) || bytes.includes(0)) throw new Failure('it is not UTF-8 text. Save it as UTF-8.');
    return new AccessRules(parseRuleFile(new TextDecoder().decode(bytes)), legacyAccessDefaults);
  } catch (error) {
    throw error instanceof Failure ? new Failure(`Cannot use the access rules in ${file}: ${error.message}`) : error;
  }
}

function readTls({ tlsCert, tlsKey }: AccessOptions): Tls | undefined {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) throw new Failure('Give both --tls-cert and --tls-key.');
  const tls = { cert: readSettingFile('--tls-cert', tlsCert), key: readSettingFile('--tls-key', tlsKey) };
  try {
    createSecureContext(tls);
    return tls;
  } catch (error) {
    throw new Failure(
      `--tls-cert and --tls-key must be a PEM certificate and its unencrypted key: ${(error as Error).message}`,
    );
  }
}

/** The path is not repeated, in case the key itself was given in its place. */
function readSettingFile(flag: string, file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new Failure(`Cannot read the file that ${flag} names (${(error as Error).message.split(',')[0]}).`);
  }
}
