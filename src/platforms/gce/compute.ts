// The parts of Compute Engine's API that Berth uses.
import { GoogleAuth } from 'google-auth-library';
import { Agent, EnvHttpProxyAgent } from 'undici';
import { Failure } from '../../support/failure.ts';
import { NoCapacity, TaskFailed, until } from '../connector.ts';
import {
  type Answer,
  createSender,
  type Environment,
  LOOPBACK_HOST,
  type Outgoing,
  type Patience,
  type Send,
} from '../http.ts';
import type { Fault, Instance, InstanceTemplate, MachineType, Operation, Page, Place } from './resources.ts';

/** The variable that gcloud reads, for a private endpoint. */
const ENDPOINT = 'CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE';
const PAGE_SIZE = 500;
const MAX_PAGES = 1000;
/** Reads of operations have a quota too. */
export const SLOWEST_LOOK_MS = 5000;
const NO_CAPACITY = /RESOURCE_POOL_EXHAUSTED|QUOTA_?EXCEEDED|STOCKOUT/i;
const TOO_FAST = /rateLimitExceeded|RATE_EXCEEDED/i;

type Reply<Body> = Answer<Body & { readonly error?: Fault }>;

export class Compute {
  readonly #url: string;
  readonly #send: Send;
  readonly #logIn: () => GoogleAuth;
  #auth: GoogleAuth;

  constructor(env: Environment, patience: Patience) {
    this.#url = (env[ENDPOINT] || 'https://compute.googleapis.com/compute/v1').replace(/\/+$/, '');
    const isLocal = URL.canParse(this.#url) && LOOPBACK_HOST.test(new URL(this.#url).hostname);
    if (!isLocal && !/^https:\/\/[^@?#]+$/.test(this.#url))
      throw new Failure(`${ENDPOINT} must look like https://HOST/compute/v1/.`);
    const { timeoutMs } = patience;
    const dispatcher = new (isLocal ? Agent : EnvHttpProxyAgent)({ headersTimeout: timeoutMs, bodyTimeout: timeoutMs });
    this.#send = createSender(dispatcher, patience, 'Check NODE_EXTRA_CA_CERTS.');
    this.#logIn = () => {
      const scopes = 'https://www.googleapis.com/auth/compute';
      // Each call names its own project. Without one here, the library would search for it.
      const auth = new GoogleAuth({
        scopes,
        projectId: '-',
        clientOptions: { transporterOptions: { timeout: timeoutMs } },
      });
      // A service account's key then signs its own tokens, as in Google's client for this API.
      auth.useJWTAccessWithScope = true;
      return auth;
    };
    this.#auth = this.#logIn();
  }

  /** Those of the project, and those of the zone's region. Each has its path within the project. */
  async templates({ project, zone }: Place): Promise<(InstanceTemplate & { readonly path: string })[]> {
    const scopes = ['global', `regions/${zone.replace(/-[^-]+$/, '')}`].map((scope) => `${scope}/instanceTemplates`);
    const lists = await Promise.all(
      scopes.map((scope) => this.#list<InstanceTemplate>(`projects/${project}/${scope}`)),
    );
    return lists.flatMap((own, index) => own.map((each) => ({ ...each, path: `${scopes[index]}/${each.name}` })));
  }

  machineType(place: Place, name: string): Promise<MachineType | undefined> {
    return this.#find(`${zoneOf(place)}/machineTypes/${encodeURIComponent(name)}`);
  }

  instances(place: Place): Promise<Instance[]> {
    return this.#list(`${zoneOf(place)}/instances`);
  }

  instance(place: Place, name: string): Promise<Instance | undefined> {
    return this.#find(`${zoneOf(place)}/instances/${encodeURIComponent(name)}`);
  }

  /** Follows the change to its end, and gives its fault if it has one. The request must be safe to repeat. */
  async change(
    place: Place,
    path: string,
    outgoing: Omit<Outgoing, 'url'>,
    signal: AbortSignal,
  ): Promise<Fault | undefined> {
    const answer = await this.#call<Operation>({ ...outgoing, isRepeatable: true }, `${zoneOf(place)}/${path}`);
    if (answer.status >= 400) return answer.body?.error;
    // Unlike zoneOperations.wait, which may block for minutes, a look can be given up at once.
    const look = async (): Promise<Operation | false> => {
      const operation = await this.#get<Operation>(`${zoneOf(place)}/operations/${answer.body?.name}`);
      return operation.status === 'DONE' && operation;
    };
    const { error } = await until(signal, look, SLOWEST_LOOK_MS);
    if (error && TOO_FAST.test(codesOf(error))) throw new Failure(`Google asks for a pause: ${reasonOf(error)}`);
    return error;
  }

  async credentials(): Promise<Record<string, string>> {
    try {
      return Object.fromEntries(await this.#auth.getRequestHeaders());
    } catch (error) {
      // From a quote on, it may be showing part of the key.
      const reason = (error as Error).message.replace(/["'][^]*/, '').trim();
      throw new Failure(`No credentials for Google. Set GOOGLE_APPLICATION_CREDENTIALS to a key file. ${reason}`);
    }
  }

  async #list<Item>(path: string): Promise<Item[]> {
    const items: Item[] = [];
    for (let [pages, token] = [0, '']; pages < MAX_PAGES; pages++) {
      const page = await this.#get<Page<Item>>(`${path}?maxResults=${PAGE_SIZE}${token}`);
      items.push(...(page.items ?? []));
      if (!page.nextPageToken) return items;
      token = `&pageToken=${encodeURIComponent(page.nextPageToken)}`;
    }
    throw new Failure(`Google's list of ${path} has more than ${MAX_PAGES} pages.`);
  }

  async #find<Body>(path: string): Promise<Body | undefined> {
    const answer = await this.#call<Body>({ method: 'GET' }, path);
    return answer.status === 404 ? undefined : bodyOf(answer);
  }

  async #get<Body>(path: string): Promise<Body> {
    return bodyOf(await this.#call<Body>({ method: 'GET' }, path));
  }

  /** What may pass by itself is a Failure, which leaves a step open. */
  async #call<Body>(outgoing: Omit<Outgoing, 'url'>, path: string): Promise<Reply<Body>> {
    const send = async (): Promise<Reply<Body>> =>
      this.#send({ ...outgoing, url: `${this.#url}/${path}`, headers: await this.credentials() });
    let answer = await send();
    if (answer.status === 401) {
      // The token may have been revoked, and the key file replaced.
      this.#auth = this.#logIn();
      answer = await send();
    }
    const { status, body } = answer;
    if (!body || (status >= 300 && !body.error))
      throw new Failure(`${this.#url} answered ${status}, but not as Google does.`);
    const codes = status < 400 ? '' : codesOf(body.error!);
    if (status === 401) throw new Failure(`Google refuses the credentials: ${reasonOf(body.error!)}`);
    if (TOO_FAST.test(codes) || ((status === 429 || status >= 500) && !NO_CAPACITY.test(codes))) throw unread(answer);
    return answer;
  }
}

export function codesOf({ errors = [] }: Fault): string {
  return errors.map(({ code, reason }) => code ?? reason).join(', ');
}

export function verdictOn(fault: Fault): TaskFailed {
  return new (NO_CAPACITY.test(codesOf(fault)) ? NoCapacity : TaskFailed)(`Google refused: ${reasonOf(fault)}`);
}

function reasonOf(fault: Fault): string {
  const codes = codesOf(fault);
  return (fault.message ?? fault.errors?.map(({ message }) => message).join(' ') ?? '') + (codes && ` (${codes})`);
}

function zoneOf({ project, zone }: Place): string {
  return `projects/${project}/zones/${zone}`;
}

function bodyOf<Body>(answer: Reply<Body>): Body {
  if (answer.status >= 300) throw unread(answer);
  return answer.body!;
}

function unread({ status, body }: Reply<unknown>): Failure {
  return new Failure(`Google answered ${status}: ${reasonOf(body?.error ?? {})}`);
}
