// The parts of Incus's API that Berth uses.
import { createHash } from 'node:crypto';
import { Failure } from '../../support/failure.ts';
import { canonicalUuid, normalUuid } from '../../support/uuid.ts';
import { TaskFailed, until } from '../connector.ts';
import { createSender, type Answer, type Environment, type Outgoing, type Patience, type Send } from '../http.ts';
import { connectionFrom, TLS_ADVICE } from './connection.ts';

export type Config = Readonly<Record<string, string | undefined>>;

export interface Member {
  readonly server_name: string;
  readonly status: string;
  readonly architecture: string;
  readonly failure_domain: string;
  readonly groups: readonly string[] | null;
  readonly config: Config | null;
}

/** Of one on a member that does not answer, Incus has only the name, the project and the location. */
export interface Instance {
  readonly name: string;
  readonly project: string;
  readonly location: string;
  readonly status: string;
  readonly type: string;
  readonly ephemeral: boolean;
  readonly created_at: string;
  readonly config: Config | null;
  /** With its profiles merged in. */
  readonly expanded_config?: Config;
}

export interface Resources {
  readonly cpu: { readonly total: number };
  readonly memory: { readonly total: number };
}

export interface Operation {
  readonly id: string;
  readonly status_code: number;
  readonly err: string;
  readonly may_cancel: boolean;
  readonly class: string;
  readonly description: string;
  readonly resources: { readonly instances?: readonly string[] | null } | null;
}

interface Envelope<Metadata> {
  readonly type?: 'sync' | 'async' | 'error';
  readonly error?: string;
  readonly metadata: Metadata;
}

/** Codes below it are those of operations that have not ended. */
const SUCCESS = 200;

export function pathOf({ name, project }: Pick<Instance, 'name' | 'project'>, part: string = ''): string {
  return `/instances/${encodeURIComponent(name)}${part}?project=${encodeURIComponent(project)}`;
}

export function uuidOf({ config }: Instance): string | undefined {
  return canonicalUuid(config?.['volatile.uuid'] ?? '');
}

/** For an instance that has no UUID of its own, as when a backup is imported beside its original. */
export function spareUuidOf({ project, name }: Instance): string {
  return normalUuid(createHash('sha256').update(`${project}/${name}`).digest('hex').slice(0, 32));
}

export class Incus {
  readonly #url: string;
  readonly #fingerprint: string;
  readonly #send: Send;

  constructor(env: Environment, patience: Patience) {
    const { url, fingerprint, dispatcher } = connectionFrom(env, patience.timeoutMs);
    [this.#url, this.#fingerprint] = [url, fingerprint];
    this.#send = createSender(dispatcher, patience, TLS_ADVICE);
  }

  members(): Promise<Member[]> {
    return this.#get('/cluster/members?recursion=1');
  }

  instances(project?: string): Promise<Instance[]> {
    return this.#get(
      `/instances?recursion=1&${project === undefined ? 'all-projects=true' : `project=${encodeURIComponent(project)}`}`,
    );
  }

  /** Undefined if there is none, or its member does not answer. */
  instance(named: Pick<Instance, 'name' | 'project'>): Promise<Instance | undefined> {
    return this.#find(pathOf(named));
  }

  /** Undefined if the member does not answer. */
  resources(member: string): Promise<Resources | undefined> {
    return this.#find(`/resources?target=${encodeURIComponent(member)}`);
  }

  /** A restricted certificate is shown its own projects' instances, and no sign that there are others. */
  async isRestricted(): Promise<boolean> {
    return (await this.#find<{ restricted: boolean }>(`/certificates/${this.#fingerprint}`))?.restricted ?? false;
  }

  /** Those that have not ended. */
  async operationsOn({ name, project }: Instance): Promise<Operation[]> {
    const byStatus = await this.#get<Record<string, Operation[]> | null>(
      `/operations?recursion=1&project=${encodeURIComponent(project)}`,
    );
    const isAbout = (url: string): boolean => url.split('?')[0] === `/1.0/instances/${name}`;
    return Object.values(byStatus ?? {})
      .flat()
      .filter(({ status_code: code, resources }) => code < SUCCESS && resources?.instances?.some(isAbout));
  }

  /** It follows the operation, if the answer names one. Incus forgets that seconds after its end, and then so does this. */
  async change(method: Outgoing['method'], path: string, body: object | undefined, signal: AbortSignal): Promise<void> {
    const answer = this.#accepted(await this.#call<Operation>({ method, body }, path));
    if (answer.type !== 'async') return;
    const { err } = await until(signal, async () => {
      const looked = await this.#call<Operation>({ method: 'GET' }, `/operations/${answer.metadata.id}`);
      if (looked.status === 404) return { err: '' };
      const operation = this.#read(looked);
      return operation.status_code >= SUCCESS && operation;
    });
    if (err) throw new TaskFailed(`Incus failed: ${err}`);
  }

  /** Incus takes a member only whole, and its tag keeps somebody else's change from being overwritten. */
  async configureMember(name: string, edit: (config: Config) => Config): Promise<void> {
    const path = `/cluster/members/${encodeURIComponent(name)}`;
    const answer = await this.#call<Member>({ method: 'GET' }, path);
    const member = this.#read(answer);
    const [body, headers] = [
      { ...member, config: edit(member.config ?? {}) },
      { 'if-match': String(answer.headers.etag ?? '') },
    ];
    this.#accepted(await this.#call({ method: 'PUT', body, headers }, path));
  }

  async #get<Metadata>(path: string): Promise<Metadata> {
    return this.#read(await this.#call<Metadata>({ method: 'GET' }, path));
  }

  async #find<Metadata>(path: string): Promise<Metadata | undefined> {
    const answer = await this.#call<Metadata>({ method: 'GET', isRepeatable: false }, path);
    return answer.body?.type === 'error' ? undefined : this.#read(answer);
  }

  #read<Metadata>({ status, body }: Answer<Envelope<Metadata>>): Metadata {
    if (body?.type === 'sync') return body.metadata;
    throw new Failure(`Incus answered ${status}: ${body?.error}`);
  }

  #accepted<Metadata>({ status, body }: Answer<Envelope<Metadata>>): Envelope<Metadata> {
    if (body && body.type !== 'error') return body;
    throw new TaskFailed(`Incus refused (${status}): ${body?.error}`);
  }

  async #call<Metadata>(outgoing: Omit<Outgoing, 'url'>, path: string): Promise<Answer<Envelope<Metadata>>> {
    const answer = await this.#send<Envelope<Metadata>>({ ...outgoing, url: `${this.#url}/1.0${path}` });
    if (!answer.body?.type) throw new Failure(`${this.#url} answered ${answer.status}, but not as Incus does.`);
    // A project's limits refuse a write with 403 too.
    if (answer.status === 403 && outgoing.method === 'GET') {
      throw new Failure(
        'Incus does not trust INCUS_CLIENT_CERT for this. Add it, unrestricted, with "incus config trust add-certificate".',
      );
    }
    return answer;
  }
}
