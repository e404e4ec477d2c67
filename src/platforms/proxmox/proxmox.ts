// The parts of Proxmox VE's API that Berth uses.
import { createHash } from 'node:crypto';
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import { normalUuid } from '../../support/uuid.ts';
import { createSender, type Environment, type Outgoing, type Patience, type Send } from '../http.ts';
import { connectionFrom, TLS_ADVICE, type Connection } from './connection.ts';

export type Flag = 0 | 1;

/** Sizes, names and statuses are what each node last broadcast: seconds old, and absent once it has long been silent. */
interface Row {
  readonly node: string;
  readonly status?: string;
  readonly maxcpu?: number;
  readonly maxmem?: number;
}

export interface Node extends Row {
  readonly type: 'node';
}

/** Its `node` is never stale, since that is where its configuration lies. */
export interface Guest extends Row {
  readonly type: 'qemu' | 'lxc';
  readonly vmid: number;
  readonly name?: string;
  readonly pool?: string;
  readonly tags?: string;
  readonly template?: Flag;
  readonly lock?: string;
}

export interface HaEntry {
  readonly type: string;
  readonly node: string;
  readonly status: string;
  readonly sid?: string;
  readonly state?: string;
  readonly crm_state?: string;
  readonly request_state?: string;
  readonly failback?: Flag;
}

export interface Membership {
  /** As the node that answers sees it. A node that is in no cluster needs no quorum. */
  readonly isQuorate: boolean;
  readonly isOnline: ReadonlyMap<string, boolean>;
}

interface Envelope<Data> {
  readonly data?: Data;
  readonly message?: string;
  readonly errors?: Readonly<Record<string, string>>;
}

/** Proxmox answered, and said no. */
export class Refused extends Failure {
  readonly status: number;
  readonly reason: string;

  constructor(status: number, reason: string, advice: string = '') {
    super(`Proxmox answered ${status}: ${reason}.${advice && ` ${advice}`}`);
    [this.status, this.reason] = [status, reason];
  }
}

const ADVICE: Readonly<Record<number, string>> = {
  401: 'Check PROXMOX_TOKEN, and that it has not expired.',
  403: 'Both the token and its user need that privilege.',
  501: 'Berth needs Proxmox VE 9 or later.',
};

export const HA_RECOVERS =
  "Recovery from a dead node is the work of Proxmox's HA, which restarts the guests that it manages. The next sync records where.";

/** As HA names it. */
export function sidOf({ type, vmid }: Guest): string {
  return `${type === 'qemu' ? 'vm' : 'ct'}:${vmid}`;
}

export function pathOf({ node, type, vmid }: Guest, part: string): string {
  return `/nodes/${encodeURIComponent(node)}/${type}/${vmid}/${part}`;
}

/** A vmid is unique only in its cluster, and clusters' own names repeat. So the source's name tells them apart. */
export function uuidOf(source: string, guest: Guest): string {
  return normalUuid(createHash('sha256').update(`proxmox/${source}`).digest('hex').slice(0, 20) + uuidEndOf(guest));
}

/** By this an executor finds the guest of a step. */
export function uuidEndOf({ type, vmid }: Guest): string {
  return `${type === 'qemu' ? 'a' : 'c'}${String(vmid).padStart(11, '0')}`;
}

/** HA leaves alone a guest whose state is `ignored`. */
export function servicesIn(entries: readonly HaEntry[]): Map<string, HaEntry> {
  return new Map(entries.flatMap((entry) => (entry.sid && entry.state !== 'ignored' ? [[entry.sid, entry]] : [])));
}

export class Proxmox {
  readonly #connection: Connection;
  readonly #send: Send;

  constructor(env: Environment, patience: Patience) {
    this.#connection = connectionFrom(env, patience.timeoutMs);
    this.#send = createSender(this.#connection.dispatcher, patience, TLS_ADVICE);
  }

  get tokenId(): string {
    return this.#connection.tokenId;
  }

  async membership(): Promise<Membership> {
    const rows = await this.get<{ type: string; name: string; online?: Flag; quorate?: Flag }[]>('/cluster/status');
    return {
      isQuorate: rows.every(({ type, quorate }) => type !== 'cluster' || quorate),
      isOnline: new Map(rows.filter(({ type }) => type === 'node').map(({ name, online }) => [name, Boolean(online)])),
    };
  }

  nodes(): Promise<Node[]> {
    return this.get('/cluster/resources?type=node');
  }

  /** It silently lacks those that the token may not see. */
  guests(): Promise<Guest[]> {
    return this.get('/cluster/resources?type=vm');
  }

  haStatus(): Promise<HaEntry[]> {
    return this.get('/cluster/ha/status/current');
  }

  get<Data>(path: string): Promise<Data> {
    return this.call('GET', path);
  }

  async call<Data>(method: Outgoing['method'], path: string, body?: object): Promise<Data> {
    const { url, tokenId, secret } = this.#connection;
    const headers = { authorization: `PVEAPIToken=${tokenId}=${secret}` };
    const answer = await this.#send<Envelope<Data> | null>({ method, url: url + path, headers, body });
    const { data, message, errors } = answer.body ?? {};
    if (answer.status === 200 && data !== undefined) return data;
    if (answer.status < 400 || answer.status === 404)
      throw new Failure(`${url} answered ${answer.status}, but not as Proxmox does.`);
    // Some reasons are only in the status line, and a proxy may rewrite that.
    const faults = Object.entries(errors ?? {}).map(([field, fault]) => `${field}: ${fault}`);
    const reason = [message ?? answer.statusText, ...faults].join(' ').replaceAll(secret, '***');
    throw new Refused(answer.status, oneLine(reason), ADVICE[answer.status]);
  }
}

/** Proxmox's words, to go inside a sentence. */
export function oneLine(text: string): string {
  return excerpt(text.replace(/[\s\p{Cc}]+/gu, ' ').trim())
    .replace(/\.$/, '')
    .toWellFormed();
}
