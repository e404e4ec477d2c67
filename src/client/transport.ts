// How a request reaches Berth, and how its answer is read. It uses nothing that a browser lacks.
import { Failure } from '../support/failure.ts';

const PAGE_SIZE = 5000;

/** The server answered, and said no. */
export class ApiError extends Failure {
  readonly status: number;
  readonly code: string | undefined;
  /** The error document's further fields, such as `field` or `explanation`. */
  readonly details: object;

  constructor(status: number, { detail, code, ...details }: { detail: string; code?: string }) {
    super(detail);
    this.status = status;
    this.code = code;
    this.details = details;
  }
}

/** Nothing answered, or what answered is not Berth. */
export class NoServer extends Failure {}

export interface Connection {
  /** A function, if the URL has to be looked up. */
  readonly url: string | (() => Promise<string>);
  readonly token: () => Promise<string>;
  readonly fetch: (url: string, init: RequestInit) => Promise<Response>;
}

export class Transport {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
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
      if (error instanceof Failure) throw error;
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
    throw new ApiError(status, error);
  }

  protected own<Answer>(method: string, path: string, parameters: object = {}, body?: object): Promise<Answer> {
    const given = Object.entries(parameters).flatMap(([key, value]: [string, string | number | boolean | undefined]) =>
      value === undefined ? [] : [[key, String(value)] as [string, string]],
    );
    return this.send(
      method,
      `/berth/v1/${path}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`,
      body,
    );
  }

  protected async all<Item>(collection: string, parameters: object, onPage?: (count: number) => void): Promise<Item[]> {
    const items: Item[] = [];
    let marker: string | undefined;
    do {
      const page = await this.own<Record<string, unknown>>('GET', collection, {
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
