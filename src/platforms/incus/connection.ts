// How a connection is made to Incus, from the INCUS_* variables.
import { X509Certificate } from 'node:crypto';
import { createSecureContext, type ConnectionOptions } from 'node:tls';
import { Agent, type Dispatcher } from 'undici';
import { Failure } from '../../support/failure.ts';
import type { Environment } from '../http.ts';
import { readPem } from '../pem.ts';

export const TLS_ADVICE = "Check that INCUS_SERVER_CERT is the cluster's certificate, cluster.crt.";

interface Connection {
  readonly url: string;
  /** Of the client's certificate, as Incus writes it. */
  readonly fingerprint: string;
  readonly dispatcher: Dispatcher;
}

export function connectionFrom(env: Environment, timeoutMs: number): Connection {
  const missing = ['INCUS_URL', 'INCUS_CLIENT_CERT', 'INCUS_CLIENT_KEY'].filter((name) => !env[name]);
  if (missing.length > 0)
    throw new Failure(`Set ${missing.join(', ')}. INCUS_SERVER_CERT pins the cluster's certificate.`);
  const url = (env.INCUS_URL ?? '').replace(/(\/1\.0)?\/*$/, '');
  if (!/^https:\/\/[^@?#]+$/i.test(url) || !URL.canParse(url))
    throw new Failure('INCUS_URL must look like https://HOST:8443.');
  const identity = {
    cert: readPem('INCUS_CLIENT_CERT', env.INCUS_CLIENT_CERT),
    key: readPem('INCUS_CLIENT_KEY', env.INCUS_CLIENT_KEY),
  };
  const own = checked(
    'INCUS_CLIENT_CERT and INCUS_CLIENT_KEY must be a PEM certificate and its unencrypted key',
    () => {
      createSecureContext(identity);
      return new X509Certificate(identity.cert ?? '');
    },
  );
  const connect = { ...identity, ...pinned(readPem('INCUS_SERVER_CERT', env.INCUS_SERVER_CERT)), timeout: timeoutMs };
  return {
    url,
    fingerprint: own.fingerprint256.replaceAll(':', '').toLowerCase(),
    dispatcher: new Agent({ connect, headersTimeout: timeoutMs, bodyTimeout: timeoutMs }),
  };
}

/** A cluster's certificate need not name the address that is dialled, so it must be that very one. */
function pinned(
  ca: Buffer | undefined,
): Pick<ConnectionOptions, 'ca' | 'allowPartialTrustChain' | 'checkServerIdentity'> {
  if (!ca) return {};
  const { raw } = checked('INCUS_SERVER_CERT must be a PEM certificate', () => new X509Certificate(ca));
  const other = Object.assign(new Error('It has another certificate.'), { code: 'ERR_TLS_CERT_NOT_PINNED' });
  return {
    ca,
    allowPartialTrustChain: true,
    checkServerIdentity: (_, shown) => (shown.raw.equals(raw) ? undefined : other),
  };
}

function checked<Value>(rule: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new Failure(`${rule}: ${(error as Error).message}`);
  }
}
