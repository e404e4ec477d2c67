// The parts of Nova's API that tell who exists.
import { isNonEmpty, lastOf } from '../../support/collections.ts';
import { Failure } from '../../support/failure.ts';
import type { KeystoneSession } from '../openstack/session.ts';
import type { Flavor } from './flavor.ts';

const HEADERS = { 'openstack-api-version': 'compute 2.80' };
const LISTING_ATTEMPTS = 3;

export interface Server {
  readonly id: string;
  readonly status: string;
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
  readonly uuid: string | null;
  readonly instance_uuid: string;
  readonly migration_type: string;
  readonly status: string;
  readonly source_node: string | null;
}

export interface Hypervisor {
  /** Also its root provider's UUID. */
  readonly id: string;
  readonly hypervisor_hostname: string;
}

/** Nova answered, but not in a way that can be trusted to be whole. */
export class Doubt extends Error {}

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

  hypervisors(): Promise<Hypervisor[]> {
    return this.#list('/os-hypervisors/detail?limit=1000', 'hypervisors', 'id');
  }

  /** The hosts of cells that are down. */
  async unknownHosts(): Promise<string[]> {
    const { status, body } = await this.#get<Page<{ host: string; status: string }>>(
      '/os-services?binary=nova-compute',
    );
    if (status !== 200 || !body?.services) throw new Doubt(`Nova answered ${status} for its services.`);
    return body.services.filter((service) => service.status === 'UNKNOWN').map(({ host }) => host);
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

  async #get<Body>(path: string): Promise<{ status: number; body: Body | undefined }> {
    const answer = await this.#session.get<Body>((await this.#session.endpoint('compute')) + path, HEADERS);
    if (answer.status === 401 || answer.status === 403) {
      throw new Failure(
        `Nova refused ${path.split('?')[0]} with ${answer.status}. --nova needs an admin's credentials.`,
      );
    }
    if (answer.status === 406)
      throw new Failure('This Nova lacks microversion 2.80, which came with the Train release.');
    return answer;
  }
}
