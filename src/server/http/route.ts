// What a route is. dispatch.ts runs the steps that all of them share.
import type { IncomingHttpHeaders } from 'node:http';
import type { Refusal } from '../../core/ledger/refusal.ts';
import type { Author, Service } from '../operations/service.ts';
import type { RuleName } from './auth/access.ts';
import type { Caller } from './auth/caller.ts';
import type { Guard } from './auth/guard.ts';
import type { Description, Operation } from '../../support/openapi.ts';
import type { Query } from './query.ts';

export interface Call {
  readonly service: Service;
  readonly guard: Guard;
  readonly requestMetrics: {
    readonly text: () => Promise<string>;
    readonly countPlacement: <Answer>(placing: Promise<Answer>) => Promise<Answer>;
  };
  readonly caller: Caller;
  readonly author: Author;
  /** The version of the API that the request asked for. */
  readonly version: number;
  /** The path at which Berth is served, without a final slash. */
  readonly prefix: string;
  /** True only on a route whose description takes `?dry_run`. */
  readonly dryRun: boolean;
  /** As it is described at the request's version. */
  readonly operation: Operation;
  /** For a long poll, which is not in flight meanwhile. `over` says that the time is up, or that nobody will listen. */
  readonly waitAside: <Result>(seconds: number, work: (over: AbortSignal) => Promise<Result>) => Promise<Result>;
  readonly param: (name: string) => string;
  /** Both are checked against the OpenAPI description, which is what makes the type argument true. */
  readonly query: () => Query;
  readonly body: <Body>() => Body;
}

export interface Reply {
  readonly status?: number;
  readonly body?: object | undefined;
  /** A body that is serialised already: JSON, unless the headers say otherwise. */
  readonly chunks?: readonly Buffer[];
  readonly headers?: Readonly<Record<string, string>>;
  /** A path below the prefix. */
  readonly location?: string;
  readonly modifiedAtMs?: number;
}

export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** As the description spells it. */
  readonly path: string;
  /** Null for a route that needs no token. */
  readonly rule: RuleName | null;
  readonly handle: (call: Call) => Promise<Reply>;
}

export function route(line: `${Route['method']} /${string}`, rule: Route['rule'], handle: Route['handle']): Route {
  const [method, path] = line.split(' ') as [Route['method'], string];
  return { method, path, rule, handle };
}

/** How one request's version shows in its answer. */
export interface Dialect {
  readonly version: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly errorCode: (refusal: Refusal) => string | undefined;
  readonly hasCacheHeaders: boolean;
}

export interface Api {
  readonly description: Description;
  readonly routes: readonly Route[];
  /** As it answers GET. Placement refuses HEAD. */
  readonly answersHead?: boolean;
  readonly negotiate: (headers: IncomingHttpHeaders) => Dialect;
}
