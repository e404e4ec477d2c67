// Berth's HTTP API, typed. It uses nothing that a browser lacks.
import type { Audit, AuditSummary } from '../audit/findings.ts';
import type { Healing } from '../audit/heal.ts';
import type { AuditRequest, HealRequest } from '../audit/request.ts';
import type { Explanation } from '../candidates/explain.ts';
import type { ApiToken, Identity, IssuedToken, TokenRequest } from '../model/api-token.ts';
import type { Grouping, UsageRow } from '../model/capacity.ts';
import { Failure } from '../model/failure.ts';
import type { ConsumerView, EventView, HostDetail, HostView, Named } from './views.ts';

const PAGE_SIZE = 5000;

/** The server answered, and said no. */
export class ApiError extends Failure {
  readonly status: number;
  readonly code: string | undefined;

  constructor(status: number, detail: string, code: string | undefined) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** Nothing answered, or what answered is not Berth. */
export class NoServer extends Failure {}

type Parameters = Readonly<Record<string, string | number | boolean | undefined>>;

export interface ConsumerSelection {
  readonly provider?: string | undefined;
  readonly project_id?: string | undefined;
  readonly consumer_type?: string | undefined;
}

export interface Connection {
  /** A function, if the URL has to be looked up. */
  readonly url: string | (() => Promise<string>);
  readonly token: () => Promise<string>;
  readonly fetch: (url: string, init: RequestInit) => Promise<Response>;
}

export class Client {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  hosts(): Promise<HostView[]> {
    return this.#all('hosts', {});
  }

  host(name: string): Promise<HostDetail> {
    return this.#own('GET', `hosts/${encodeURIComponent(name)}`);
  }

  retireHost(name: string, dryRun: boolean): Promise<{ dry_run: boolean; providers: Named[] }> {
    return this.#own('DELETE', `hosts/${encodeURIComponent(name)}`, { dry_run: dryRun });
  }

  consumers(selection: ConsumerSelection, onPage?: (count: number) => void): Promise<ConsumerView[]> {
    return this.#all('consumers', { ...selection }, onPage);
  }

  async usage(grouping: Grouping): Promise<UsageRow[]> {
    return (await this.#own<{ usage: UsageRow[] }>('GET', 'usage', { group_by: grouping })).usage;
  }

  /** `query` is an /allocation_candidates query string. */
  explain(query: string): Promise<Explanation> {
    return this.send('GET', `/berth/v1/explain?${query}`);
  }

  async latestEvents(about: { provider: string } | { consumer: string }, limit: number): Promise<EventView[]> {
    return (await this.#own<{ events: EventView[] }>('GET', 'events', { ...about, latest: true, limit })).events;
  }

  audit(request: AuditRequest): Promise<Audit> {
    return this.#own('POST', 'audits', {}, request);
  }

  audits(): Promise<AuditSummary[]> {
    return this.#all('audits', {});
  }

  auditById(id: number): Promise<Audit> {
    return this.#own('GET', `audits/${id}`);
  }

  repair(id: number, maxDeletions: number | undefined): Promise<Audit> {
    return this.#own('POST', `audits/${id}/repair`, {}, { max_deletions: maxDeletions });
  }

  undo(id: number): Promise<Audit> {
    return this.#own('POST', `audits/${id}/undo`);
  }

  async heal(request: HealRequest): Promise<Healing[]> {
    return (await this.#own<{ results: Healing[] }>('POST', 'heal', {}, request)).results;
  }

  whoami(): Promise<Identity> {
    return this.#own('GET', 'whoami');
  }

  createToken(request: TokenRequest): Promise<IssuedToken> {
    return this.#own('POST', 'tokens', {}, request);
  }

  tokens(): Promise<ApiToken[]> {
    return this.#all('tokens', {});
  }

  revokeToken(name: string): Promise<ApiToken> {
    return this.#own('DELETE', `tokens/${encodeURIComponent(name)}`);
  }

  /** Any route, Placement's at the latest microversion included. */
  async send<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const { url: given } = this.#connection;
    const url = (typeof given === 'string' ? given : await given()).replace(/\/+$/, '');
    const headers = {
      accept: 'application/json',
      'openstack-api-version': 'placement 1.39',
      'x-auth-token': await this.#connection.token(),
      ...(body && { 'content-type': 'application/json' }),
    };
    let response: Response;
    let text: string;
    try {
      // A redirect would carry the token to wherever it points.
      response = await this.#connection.fetch(url + path, {
        method,
        headers,
        body: body && JSON.stringify(body),
        redirect: 'manual',
      });
      text = await response.text();
    } catch (error) {
      const { code, message } = ((error as Error).cause ?? { message: 'the request could not be sent' }) as {
        code?: string;
        message: string;
      };
      throw new NoServer(`No answer from ${url} (${code ?? message}).`);
    }
    return this.#read(url, response, text);
  }

  #read<Answer>(url: string, { ok, status, headers }: Response, text: string): Answer {
    const isJson = headers.get('content-type')?.startsWith('application/json');
    if (!headers.has('x-openstack-request-id') || (text && !isJson)) {
      throw new NoServer(`${url} answered ${status}, but not as Berth does.`);
    }
    const answer = (text ? JSON.parse(text) : undefined) as
      { errors?: { detail: string; code?: string }[] } | undefined;
    if (ok) return answer as Answer;
    const [error] = answer?.errors ?? [];
    if (!error || error.detail.startsWith('The resource could not be found')) {
      throw new NoServer(`${url} answered ${status} for a route that Berth has. Is a prefix missing from the URL?`);
    }
    throw new ApiError(status, error.detail, error.code);
  }

  #own<Answer>(method: string, path: string, parameters: Parameters = {}, body?: object): Promise<Answer> {
    const given = Object.entries(parameters).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, String(value)] as [string, string]],
    );
    return this.send(
      method,
      `/berth/v1/${path}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`,
      body,
    );
  }

  async #all<Item>(collection: string, parameters: Parameters, onPage?: (count: number) => void): Promise<Item[]> {
    const items: Item[] = [];
    let marker: string | undefined;
    do {
      const page = await this.#own<Record<string, unknown>>('GET', collection, {
        ...parameters,
        limit: PAGE_SIZE,
        marker,
      });
      items.push(...(page[collection] as Item[]));
      onPage?.(items.length);
      marker = (page.next as string | null) ?? undefined;
    } while (marker !== undefined);
    return items;
  }
}
