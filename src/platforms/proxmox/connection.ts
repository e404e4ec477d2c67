// How a connection is made to Proxmox, from the PROXMOX_* variables. No message repeats one, in case it holds the secret.
import { X509Certificate } from 'node:crypto';
import { Agent, type Dispatcher } from 'undici';
import { Failure } from '../../support/failure.ts';
import type { Environment } from '../http.ts';
import { readPem } from '../pem.ts';

export const TLS_ADVICE =
  "Check that PROXMOX_CA_FILE is the cluster's /etc/pve/pve-root-ca.pem, and that the node's certificate has the name in PROXMOX_URL.";

const TOKEN = /^(?:PVEAPIToken=)?([^\s:/]+@[\w.-]+![\w.-]+)=([!-~]+)$/;

export interface Connection {
  /** Up to and including /api2/json. */
  readonly url: string;
  /** USER@REALM!ID, as tasks name their owner. */
  readonly tokenId: string;
  readonly secret: string;
  readonly dispatcher: Dispatcher;
}

export function connectionFrom(env: Environment, timeoutMs: number): Connection {
  const missing = ['PROXMOX_URL', 'PROXMOX_TOKEN'].filter((name) => !env[name]);
  if (missing.length > 0)
    throw new Failure(`Set ${missing.join(' and ')}. PROXMOX_CA_FILE names the cluster's own authority.`);
  const [, tokenId, secret] = TOKEN.exec(env.PROXMOX_TOKEN?.trim() ?? '') ?? [];
  if (!tokenId || !secret)
    throw new Failure("PROXMOX_TOKEN must look like 'USER@REALM!ID=SECRET'. Single quotes keep the shell off the !.");
  const connect = { ca: authority(env.PROXMOX_CA_FILE), timeout: timeoutMs };
  const dispatcher = new Agent({ connect, headersTimeout: timeoutMs, bodyTimeout: timeoutMs });
  return { url: apiUrl(env.PROXMOX_URL?.trim() ?? ''), tokenId, secret, dispatcher };
}

/** It takes a bare host too, and what a browser's address bar shows. */
export function apiUrl(given: string): string {
  const text = given.includes('://') ? given : `https://${given}`;
  if (!/^https:\/\/[^@?]+$/i.test(text) || !URL.canParse(text))
    throw new Failure('PROXMOX_URL must look like https://HOST:8006.');
  const url = new URL(text);
  // A parsed URL does not show whether 443 was written.
  if (!/^https:\/\/[^/#]+:\d+([/#]|$)/i.test(text)) url.port = '8006';
  return `${url.origin}${url.pathname.replace(/(\/api2(\/json)?)?\/*$/, '')}/api2/json`;
}

function authority(file: string | undefined): Buffer | undefined {
  const pem = readPem('PROXMOX_CA_FILE', file);
  try {
    return pem && new X509Certificate(pem) && pem;
  } catch {
    throw new Failure('PROXMOX_CA_FILE must be a PEM certificate, such as /etc/pve/pve-root-ca.pem.');
  }
}
