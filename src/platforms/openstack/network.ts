// How a connection is made to an OpenStack service, by the variables that OpenStack's own client reads.
import { BlockList, isIP } from 'node:net';
import { createSecureContext } from 'node:tls';
import { Agent, EnvHttpProxyAgent, type Dispatcher } from 'undici';
import { Failure } from '../../support/failure.ts';
import { COMMAND_PATIENCE, createSender, type Environment, type Patience, type Send } from '../http.ts';
import { readPem } from '../pem.ts';

export { fetch } from 'undici';

interface Route {
  /** In place of OS_CACERT. */
  readonly caFile?: string | undefined;
  /** Ignores the proxy variables. */
  readonly isDirect?: boolean;
  readonly timeoutMs?: number;
}

export function isInsecure({ OS_INSECURE: value = '' }: Environment): boolean {
  if (/^(true|yes|on|1)$/i.test(value)) return true;
  if (/^(false|no|off|0|)$/i.test(value)) return false;
  throw new Failure('OS_INSECURE must be true or false.');
}

export function openStackSender(env: Environment, patience: Patience = COMMAND_PATIENCE): Send {
  return createSender(dispatcherFor(env, patience), patience, 'Check OS_CACERT, OS_CERT and OS_KEY.');
}

export function dispatcherFor(env: Environment, { caFile, isDirect, timeoutMs }: Route): Dispatcher {
  const options = { headersTimeout: timeoutMs, bodyTimeout: timeoutMs, connect: tlsFrom(env, caFile) };
  const direct = new Agent(options);
  if (isDirect) return direct;
  const [httpProxy, httpsProxy] = [env.http_proxy ?? env.HTTP_PROXY, env.https_proxy ?? env.HTTPS_PROXY].map((url) =>
    url && !url.includes('://') ? `http://${url}` : url,
  );
  const isExempt = inSubnetsOf(env.no_proxy ?? env.NO_PROXY ?? '');
  try {
    // Most proxies refuse a tunnel to a port that does not speak TLS, so plain HTTP is forwarded.
    return new EnvHttpProxyAgent({ ...options, httpProxy, httpsProxy, proxyTunnel: false }).compose(
      (proxied) => (request, handler) =>
        isExempt(new URL(request.origin ?? '').hostname)
          ? direct.dispatch(request, handler)
          : proxied(request, handler),
    );
  } catch {
    // The value is not repeated, since it may hold a password.
    throw new Failure('HTTPS_PROXY and HTTP_PROXY must look like http://HOST:PORT.');
  }
}

/** OpenStack's own client takes IPv4 subnets in NO_PROXY, and undici does not. */
function inSubnetsOf(noProxy: string): (host: string) => boolean {
  const subnets = new BlockList();
  for (const [, address = '', bits] of noProxy.matchAll(/([\d.]+)\/(3[0-2]|[12]?\d)\b/g)) {
    if (isIP(address) === 4) subnets.addSubnet(address, Number(bits));
  }
  return (host) => subnets.check(host);
}

function tlsFrom(env: Environment, caFile: string | undefined): object {
  if (env.OS_KEY && !env.OS_CERT) throw new Failure('OS_KEY is set, but OS_CERT is not.');
  const cert = readPem('OS_CERT', env.OS_CERT);
  // One file may hold both the certificate and its key.
  const identity = { cert, key: readPem('OS_KEY', env.OS_KEY) ?? cert };
  try {
    if (cert) createSecureContext(identity);
  } catch (error) {
    throw new Failure(
      `OS_CERT and OS_KEY must be a PEM certificate and its unencrypted key: ${(error as Error).message}`,
    );
  }
  const ca = readPem('the CA certificates', caFile ?? env.OS_CACERT);
  return { ...identity, ca, ...(isInsecure(env) && { rejectUnauthorized: false }) };
}
