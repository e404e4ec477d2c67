// The parts of Nova's API that Berth uses.
import { isNonEmpty, lastOf } from '../../support/collections.ts';
import { Failure } from '../../support/failure.ts';
import { TaskFailed } from '../connector.ts';
import type { Answer, Outgoing } from '../http.ts';
import type { KeystoneSession } from '../openstack/session.ts';
import type { Flavor } from './flavor.ts';

const HEADERS = { 'openstack-api-version': 'compute 2.80' };
const LISTING_ATTEMPTS = 3;

export interface Server {
  readonly id: string;
  readonly name?: string;
  readonly status: string;
  readonly locked?: boolean;
  readonly metadata?: Readonly<Record<string, string>>;
  readonly fault?: { readonly message: string };
  readonly tenant_id: string;
  readonly user_id: string;
  /** Empty for a server that boots from a volume. */
  readonly image: object | '';
  readonly flavor: Flavor;
  readonly 'OS-EXT-STS:vm_state'?: string;
  readonly 'OS-EXT-STS:task_state'?: string | null;
  readonly 'OS-EXT-SRV-ATTR:hypervisor_hostname'?: string | null;
}

export interface Migration {
  readonly id: number;
  readonly uuid: string | null;
  readonly instance_uuid: string;
  readonly migration_type: string;
  readonly status: string;
  readonly source_node: string | null;
  readonly dest_node: string | null;
}

/** "finished" is not among them: it means a resize that awaits confirmation. */
export const MIGRATION_OVER = new Set(['confirmed', 'reverted', 'error', 'failed', 'completed', 'cancelled', 'done']);

/** A compute service. Of one whose cell is down, Nova has only the host and the status UNKNOWN. */
export interface Service {
  readonly id: string;
  readonly host: string;
  readonly zone: string;
  readonly status: 'enabled' | 'disabled' | 'UNKNOWN';
  readonly state: 'up' | 'down';
  readonly forced_down: boolean;
  readonly disabled_reason: string | null;
}

export interface ServerGroup {
  readonly id: string;
  readonly policy: string;
  readonly rules?: { readonly max_server_per_host?: number | string };
  readonly members: readonly string[];
}

export interface Hypervisor {
  /** Also its root provider's UUID. */
  readonly id: string;
  readonly hypervisor_hostname: string;
  readonly service: { readonly id: string; readonly host: string };
}

/** Nova answered, but not in a way that can be trusted to be whole. */
export class Doubt extends Failure {}

type Page<Item> = Record<string, (Item & { rel?: string; href?: string })[] | undefined>;

export class Nova {
  readonly #session: KeystoneSession;

  constructor(session: KeystoneSession) {
    this.#session = session;
  }

  /** Soft-deleted servers keep their resources, and are listed only on request. */
  async servers(onPage: (count: number) => void): Promise<Server[]> {
    const live = await this.#list<Server>('/servers/detail?all_tenants=1', 'servers', 'id', onPage);
    const deleted = await this.#list<Server>(
      '/servers/detail?all_tenants=1&deleted=true&status=SOFT_DELETED',
      'servers',
      'id',
    );
    return [...live, ...deleted.filter(({ status }) => status !== 'DELETED')];
  }

  /** Null only if Nova itself says that there is no such server; a proxy's 404 proves nothing. */
  async server(id: string): Promise<Server | null> {
    const { status, body } = await this.#get<{ server?: Server; itemNotFound?: object }>(`/servers/${id}`);
    if (status === 404 && body?.itemNotFound) return null;
    if (status !== 200 || !body?.server) throw new Doubt(`Nova answered ${status} for the server ${id}.`);
    return body.server;
  }

  migrations(): Promise<Migration[]> {
    return this.#list('/os-migrations?limit=1000', 'migrations', 'uuid');
  }

  async latestMigration(server: string): Promise<Migration | undefined> {
    return (await this.#all<Migration>(`/os-migrations?instance_uuid=${server}`, 'migrations')).toSorted(
      (a, b) => b.id - a.id,
    )[0];
  }

  async serverGroups(): Promise<ServerGroup[]> {
    const groups = new Map<string, ServerGroup>();
    for (let offset = 0; ;) {
      const page = await this.#all<ServerGroup>(
        `/os-server-groups?all_projects=1&limit=1000&offset=${offset}`,
        'server_groups',
      );
      if (page.every(({ id }) => groups.has(id))) return [...groups.values()];
      for (const group of page) groups.set(group.id, group);
      offset += page.length;
    }
  }

  hypervisors(): Promise<Hypervisor[]> {
    return this.#list('/os-hypervisors/detail?limit=1000', 'hypervisors', 'id');
  }

  async hypervisor(id: string): Promise<Hypervisor | undefined> {
    const { status, body } = await this.#get<{ hypervisor?: Hypervisor; itemNotFound?: object }>(
      `/os-hypervisors/${id}`,
    );
    if (!body?.hypervisor && !body?.itemNotFound) throw new Doubt(`Nova answered ${status} for the hypervisor ${id}.`);
    return body.hypervisor;
  }

  services(): Promise<Service[]> {
    return this.#all('/os-services?binary=nova-compute', 'services');
  }

  /** The hosts of cells that are down. */
  async unknownHosts(): Promise<string[]> {
    return (await this.services()).filter((service) => service.status === 'UNKNOWN').map(({ host }) => host);
  }

  /** Gives the request's id. An answer says only that Nova has begun. */
  async change(method: 'POST' | 'PUT' | 'DELETE', path: string, body?: object): Promise<string | undefined> {
    const answer = await this.#send<Record<string, { message?: string } | undefined>>({ method, path, body });
    const { status, headers } = answer;
    if (status < 300) return [headers['x-openstack-request-id']].flat()[0];
    const message = Object.values(answer.body ?? {})[0]?.message;
    // A gateway's answer is not Nova's verdict.
    if (!message || status > 500) throw new Failure(`Nova answered ${status} for ${path}.`);
    throw new TaskFailed(`Nova refused (${status}): ${message}`);
  }

  /** Why an action failed. Nova tells that from microversion 2.84. */
  async reasonFor(server: string, request: string): Promise<string | undefined> {
    type Action = { instanceAction?: { events?: { details?: string | null }[] } };
    const url = `${await this.#session.endpoint('compute')}/servers/${server}/os-instance-actions/${request}`;
    const { body } = await this.#session.get<Action>(url, { 'openstack-api-version': 'compute 2.84' });
    return body?.instanceAction?.events?.find(({ details }) => details)?.details ?? undefined;
  }

  async #all<Item>(path: string, key: string): Promise<Item[]> {
    const { status, body } = await this.#get<Page<Item>>(path);
    const items = body?.[key];
    if (status !== 200 || !items) throw new Doubt(`Nova answered ${status} for its ${key.replace('_', ' ')}.`);
    return items;
  }

  /** Nova drops rows after it applies the limit, so only an empty page with no link onward is the end. */
  async #list<Item>(path: string, key: string, idField: keyof Item, onPage?: (count: number) => void): Promise<Item[]> {
    let items: Item[] = [];
    let markers: string[] = [];
    for (let attempt = 1; ;) {
      const { status, body } = await this.#get<Page<Item>>(
        isNonEmpty(markers) ? `${path}&marker=${encodeURIComponent(lastOf(markers))}` : path,
      );
      if (status === 400 && markers.length > 0 && attempt++ < LISTING_ATTEMPTS) {
        // The marker's row was deleted meanwhile.
        [items, markers] = [[], []];
        continue;
      }
      const page = body?.[key];
      if (status !== 200 || !page) throw new Doubt(`Nova answered ${status} while listing its ${key}.`);
      items.push(...page);
      onPage?.(items.length);
      const link = body[`${key}_links`]?.find(({ rel }) => rel === 'next')?.href;
      const marker = (link && /[?&]marker=([\w-]+)/.exec(link)?.[1]) || (page.at(-1)?.[idField] as string | undefined);
      if (!marker && page.length === 0) return items;
      if (!marker || markers.includes(marker)) throw new Doubt(`Nova's list of ${key} cannot be followed to its end.`);
      markers.push(marker);
    }
  }

  #get<Body>(path: string): Promise<Answer<Body>> {
    return this.#send({ method: 'GET', path });
  }

  async #send<Body>({ path, ...outgoing }: Omit<Outgoing, 'url'> & { path: string }): Promise<Answer<Body>> {
    const url = (await this.#session.endpoint('compute')) + path;
    const answer = await this.#session.send<Body>({ ...outgoing, url, headers: HEADERS });
    if (answer.status === 401 || answer.status === 403) {
      throw new Failure(
        `Nova refused ${path.split('?')[0]} with ${answer.status}. Berth needs an admin's credentials.`,
      );
    }
    if (answer.status === 406)
      throw new Failure('This Nova lacks microversion 2.80, which came with the Train release.');
    return answer;
  }
}
