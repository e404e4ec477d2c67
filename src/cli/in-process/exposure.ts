// What `berth serve` refuses, or warns of, when its traffic leaves this machine.
import { lookup } from 'node:dns/promises';
import { BlockList, isIPv6 } from 'node:net';
import type { Logger } from 'winston';
import { readDatabaseUrl } from '../../server/store/connection/database-url.ts';
import type { Transport } from '../../server/store/connection/database.ts';
import { Failure } from '../../support/failure.ts';
import type { AccessOptions } from './access-options.ts';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

function isLoopback(address: string): boolean {
  return LOOPBACK.check(address, isIPv6(address) ? 'ipv6' : 'ipv4');
}

export async function addressToBind(options: AccessOptions & { readonly host: string }, log: Logger): Promise<string> {
  const { host, auth, allowRemoteNoauth, tlsCert, trustedProxies } = options;
  const { address } = await lookup(host || '0.0.0.0').catch(() => {
    throw new Failure(`--host ${host} is not an address or a name that resolves to one.`);
  });
  if (isLoopback(address)) return address;
  if (auth !== 'noauth2') {
    if (tlsCert === undefined && trustedProxies.length === 0)
      log.warn(
        'Tokens will cross the network unencrypted. Pass --tls-cert and --tls-key, or put a TLS proxy in front.',
      );
    return address;
  }
  const danger = `In noauth2 mode, anyone who can reach ${address} can act as admin.`;
  if (!allowRemoteNoauth)
    throw new Failure(
      `${danger} Choose --auth tokens or keystone, listen on 127.0.0.1, or pass --allow-remote-noauth.`,
    );
  log.warn(danger);
  return address;
}

export function databaseWarnings(url: string, { address, isEncrypted, isVerified }: Transport): string[] {
  const { ignored } = readDatabaseUrl(url, '--database-url');
  const warnings = ignored.map((name) => `The driver ignores ${name} in --database-url.`);
  if (address === undefined || isLoopback(address) || isVerified) return warnings;
  const state = isEncrypted ? 'encrypted, but its certificate is unverified' : 'unencrypted';
  return [...warnings, `The connection to the database at ${address} is ${state}. Use sslmode=verify-full.`];
}
