// What `berth/client` exports. The method for each route is generated (api/methods.ts); the iterators are here.
import { Methods, type CallInput, type CandidatesQuery } from '../api/methods.ts';
import { ROUTES, type OperationId, type Operations, type Query } from '../api/operations.ts';
import type {
  AuditSummary,
  Consumer,
  Host,
  JournalEvent,
  PlanSummary,
  Project,
  ProjectSummary,
  Source,
  TemplateAnswer,
  Token,
  Usage,
  UsageHistory,
} from '../api/schemas.ts';
import { BerthError } from './errors.ts';
import { Renewer, type RenewerOptions } from './renewer.ts';
import { Replicas, type CallOptions, type ClientOptions } from './replicas.ts';

export type { CandidatesQuery } from '../api/methods.ts';
export type * from '../api/schemas.ts';
export { BerthError, NoAnswer } from './errors.ts';
export type { Renewer, RenewerOptions } from './renewer.ts';
export type { CallOptions, ClientOptions } from './replicas.ts';

const PAGE_SIZE = 5000;
const LONGEST_WAIT_MS = 15_000;

/** `limit` is the size of a page, and `timeoutMs` the time for each. */
export type ListOptions<Id extends OperationId> = Query<Id> & CallOptions;

export interface EventOptions extends ListOptions<'listEvents'> {
  /** Wait for new events, until `signal` or the caller's loop ends it. */
  readonly follow?: boolean;
  /** Called once all the events before `cursor` have been taken. Give it as `after` to go on from there. */
  readonly checkpoint?: (cursor: string) => unknown;
}

export class BerthClient extends Methods<CallOptions> {
  readonly #replicas: Replicas;

  constructor(options: ClientOptions) {
    super();
    this.#replicas = new Replicas(options);
  }

  hosts(options?: ListOptions<'listHosts'>): AsyncGenerator<Host> {
    return itemsOf('hosts', (page) => this.listHosts(page), options);
  }

  consumers(options?: ListOptions<'listConsumers'>): AsyncGenerator<Consumer> {
    return itemsOf('consumers', (page) => this.listConsumers(page), options);
  }

  templates(options?: ListOptions<'listTemplates'>): AsyncGenerator<TemplateAnswer> {
    return itemsOf('templates', (page) => this.listTemplates(page), options);
  }

  sources(options?: ListOptions<'listSources'>): AsyncGenerator<Source> {
    return itemsOf('sources', (page) => this.listSources(page), options);
  }

  /** Newest first. */
  plans(options?: ListOptions<'listPlans'>): AsyncGenerator<PlanSummary> {
    return itemsOf('plans', (page) => this.listPlans(page), options);
  }

  /** Newest first. */
  audits(options?: ListOptions<'listAudits'>): AsyncGenerator<AuditSummary> {
    return itemsOf('audits', (page) => this.listAudits(page), options);
  }

  tokens(options?: ListOptions<'listTokens'>): AsyncGenerator<Token> {
    return itemsOf('tokens', (page) => this.listTokens(page), options);
  }

  projects(options?: ListOptions<'listProjects'>): AsyncGenerator<ProjectSummary> {
    return itemsOf('projects', (page) => this.listProjects(page), options);
  }

  /** The projects that have limits. */
  quotas(options?: ListOptions<'listQuotas'>): AsyncGenerator<Project> {
    return itemsOf('projects', (page) => this.listQuotas(page), options);
  }

  /** With `from` the answer is about a period, and without it about now. */
  override getUsage(options: ListOptions<'getUsage'> & { readonly from: string }): Promise<UsageHistory>;
  override getUsage(options?: ListOptions<'getUsage'> & { readonly from?: undefined }): Promise<Usage>;
  override getUsage(options?: ListOptions<'getUsage'>): Promise<Usage | UsageHistory>;
  override getUsage(options?: ListOptions<'getUsage'>): Promise<Usage | UsageHistory> {
    return super.getUsage(options);
  }

  /** Renews the claims that are added to it, until it is stopped. */
  keepRenewed(options: RenewerOptions): Renewer {
    return new Renewer((consumers, call) => this.renewConsumers({ consumers }, call), options);
  }

  /** The journal, from `after` or from its oldest event; with `latest`, from the newest `limit` events. */
  async *events({ follow, checkpoint, ...options }: EventOptions = {}): AsyncGenerator<JournalEvent> {
    const wait = Math.min(LONGEST_WAIT_MS, this.#replicas.patienceMs(options) / 2) / 1000;
    for (let query = options; ;) {
      const { events, next, more } = await this.listEvents(follow ? { wait, ...query } : query);
      yield* events;
      await checkpoint?.(next);
      if (!more && !follow) return;
      query = { ...options, latest: undefined, after: next };
    }
  }

  /** For those of Placement's routes that have no method. It speaks microversion 1.39. */
  async request<Answer>(method: string, path: string, body?: object, options: CallOptions = {}): Promise<Answer> {
    const request = { method, path, body: body && JSON.stringify(body) };
    return (await this.#replicas.send(request, method === 'GET', options)) as Answer;
  }

  protected async call<Id extends OperationId>(
    id: Id,
    { path: values = {}, request = {}, body }: CallInput,
    { signal, timeoutMs, ...query }: CallOptions = {},
  ): Promise<Operations[Id]['reply']> {
    const { method, path: pattern, repeatable } = ROUTES[id];
    const search = [request, query].map(queryString).filter(Boolean).join('&');
    const path =
      pattern.replace(/\{(\w+)\}/g, (_, name: string) => segment(name, values[name])) + (search && `?${search}`);
    const fields: Readonly<Record<string, unknown>> = { ...body };
    const isDryRun = fields.dry_run === true || ('dry_run' in query && query.dry_run === true);
    const isRepeatable = isDryRun || (typeof repeatable === 'string' ? fields[repeatable] !== undefined : repeatable);
    const sent = { method, path, body: body && JSON.stringify(body) };
    return (await this.#replicas.send(sent, isRepeatable, { signal, timeoutMs })) as Operations[Id]['reply'];
  }
}

async function* itemsOf<Key extends string, Item, Options extends { limit?: number; marker?: string }>(
  key: Key,
  read: (
    page: Options | undefined,
  ) => Promise<Readonly<Record<Key, readonly Item[]>> & { readonly next: string | null }>,
  options: Options | undefined,
): AsyncGenerator<Item> {
  for (let marker: string | null | undefined = options?.marker; marker !== null;) {
    const page = await read({ ...(options as Options), limit: options?.limit ?? PAGE_SIZE, marker });
    yield* page[key];
    marker = page.next;
  }
}

function queryString(query: CandidatesQuery): string {
  if (typeof query === 'string') return new URLSearchParams(query).toString();
  const pairs = Object.entries(query).flatMap(([key, value = []]) =>
    [value].flat().map((each): [string, string] => [key, String(each)]),
  );
  return new URLSearchParams(pairs).toString();
}

/** A URL drops a segment that is empty or all dots, and the request would reach another route. */
function segment(name: string, value: string | number = ''): string {
  if (!/^\.{0,2}$/.test(String(value))) return encodeURIComponent(value);
  const detail = `The ${name} '${value}' cannot be part of a URL.`;
  throw new BerthError({ status: 400, title: 'Bad Request', detail, code: 'berth.bad_request', request_id: '' });
}
