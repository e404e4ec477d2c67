// The steps that every request goes through, in the order in which Placement refuses.
import { Refusal } from '../../core/ledger/refusal.ts';
import { paced } from '../../support/pacing.ts';
import { isStorable } from '../../support/text.ts';
import type { Service } from '../operations/service.ts';
import type { Admission } from './admission.ts';
import { ANONYMOUS } from './auth/caller.ts';
import type { Guard } from './auth/guard.ts';
import { carriesBody, checkMediaType, mayBeLarge, parseJson, readBody } from './body.ts';
import { jsonSchemaOf, type Operation } from '../../support/openapi.ts';
import { isDryRun, refuseDryRunIn } from './dry-run.ts';
import { methodNotAllowed, routeNotFound, unstorable } from './errors.ts';
import type { Exchange } from './exchange.ts';
import { serialisedIfLarge } from './large-reply.ts';
import type { RequestMetrics } from './monitoring/request-metrics.ts';
import { Query } from './query.ts';
import type { Api, Call, Reply, Route } from './route.ts';
import { checkFieldsInSlices, checkJson, checkQuery } from './validation.ts';

export interface Site {
  readonly service: Service;
  readonly prefix: string;
  readonly guard: Guard;
  readonly admission: Admission;
  readonly requestMetrics: RequestMetrics;
}

/** `routes` are those of the request's path; there are none if it matched no path. */
export function dispatch(site: Site, api: Api, routes: readonly Route[], exchange: Exchange): Promise<Reply> {
  const asked = methodOf(api, exchange);
  exchange.route = routes.find(({ method }) => method === asked);
  // A liveness probe that met the limit would have a busy replica restarted.
  return isPublic(routes)
    ? serve(site, api, routes, exchange)
    : site.admission.run(asked === 'GET' ? 'read' : 'write', () => serve(site, api, routes, exchange));
}

/** Node leaves the body out of the answer to a HEAD. */
function methodOf({ answersHead }: Api, { request: { method } }: Exchange): string {
  return answersHead && method === 'HEAD' ? 'GET' : method;
}

function isPublic(routes: readonly Route[]): boolean {
  return routes.length > 0 && routes.every(({ rule }) => rule === null);
}

async function serve(site: Site, api: Api, routes: readonly Route[], exchange: Exchange): Promise<Reply> {
  const { request, response } = exchange;
  const { version } = exchange.dialect!;
  const { guard } = site;
  guard.checkHost?.(request.headers);
  const caller = isPublic(routes) ? ANONYMOUS : await guard.authenticate(request.headers);
  const { route, operation } = select(api, routes, methodOf(api, exchange), version);

  const { requestBody } = operation;
  const hasBody = requestBody && (requestBody.required || carriesBody(request));
  if (hasBody) checkMediaType(request);
  if (
    route.method === 'GET' &&
    jsonSchemaOf(operation.responses['200']) &&
    request.headers.accept !== 'application/json' &&
    !request.accepts('json')
  ) {
    throw new Refusal(406, 'Only application/json is provided');
  }
  const query = new Query(/\?(.*)/s.exec(request.url)?.[1] ?? '');
  if (route.rule) guard.rules.authorize(caller, route.rule, query.last('project_id'));
  const isWrite = route.method !== 'GET';
  const dryRun = isWrite && isDryRun(operation, query);
  const isRead = hasBody || (isWrite && carriesBody(request));
  const maxBytes = requestBody?.['x-max-bytes'];
  const answer = async (): Promise<Reply> => {
    const bytes = isRead ? await readBody(request, response, maxBytes) : undefined;
    // Placement ignores a body that its route does not take, so that one need not be JSON.
    if (bytes && !hasBody) refuseDryRunIn(await paced(parseJson(bytes)).catch(() => undefined), operation);
    const body = requestBody && (await checkedBody(route, operation, hasBody ? bytes : Buffer.from('{}')));
    const call: Call = {
      service: site.service,
      prefix: site.prefix,
      guard,
      requestMetrics: site.requestMetrics,
      caller,
      version,
      dryRun,
      operation,
      author: { actor: caller.userId, requestId: exchange.id },
      waitAside: (seconds, work) => site.admission.aside(seconds, response, work),
      param: (name) => {
        const value = request.params[name] as string;
        if (!isStorable(value)) throw unstorable(`the path's ${name}`);
        return value;
      },
      query: () => {
        checkQuery(operation, query);
        return query;
      },
      body: <Body>() => {
        if (body instanceof Refusal) throw body;
        return body as Body;
      },
    };
    return serialisedIfLarge(await route.handle(call));
  };
  return isRead && mayBeLarge(request, maxBytes) ? site.admission.inTurnForLargeBody(answer) : answer();
}

/** A refusal is kept for when the handler asks for the body, since Placement refuses some other faults first. */
function checkedBody({ path }: Route, operation: Operation, bytes: Buffer | undefined): Promise<unknown> {
  function* read(): Generator<void, unknown> {
    const body = yield* parseJson(bytes);
    refuseDryRunIn(body, operation);
    const schema = jsonSchemaOf(operation.requestBody)!;
    yield;
    if (path.startsWith('/berth/')) yield* checkFieldsInSlices(schema, body);
    else checkJson(schema, body);
    yield;
    return body;
  }
  return paced(read()).catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
}

function select(
  api: Api,
  routes: readonly Route[],
  method: string,
  version: number,
): { route: Route; operation: Operation } {
  const operationOf = (route: Route): Operation | null => api.description.operation(route.method, route.path, version);
  const route = routes.find((candidate) => candidate.method === method);
  const operation = route && operationOf(route);
  if (operation) return { route, operation };
  if (routes.length === 0 || (route && api.description.statusBefore(method, route.path) === 404)) throw routeNotFound();
  throw methodNotAllowed(
    method,
    routes.filter((other) => other !== route).map((other) => other.method),
  );
}
