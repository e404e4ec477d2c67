// The steps that every request goes through, in the order in which Placement refuses.
import { Refusal } from '../model/refusal.ts';
import type { Service } from '../operations/service.ts';
import type { Admission } from './admission.ts';
import { ANONYMOUS } from './auth/caller.ts';
import type { Guard } from './auth/guard.ts';
import { carriesBody, checkMediaType, parseIgnored, parseJson, readBody } from './body.ts';
import { jsonSchemaOf, type Operation } from './description.ts';
import { isDryRun, refuseDryRunIn } from './dry-run.ts';
import { methodNotAllowed, routeNotFound } from './errors.ts';
import type { Exchange } from './exchange.ts';
import { isStorable, unstorable } from './input-text.ts';
import type { RequestMetrics } from './monitoring/request-metrics.ts';
import { Query } from './query.ts';
import type { Api, Call, Reply, Route } from './route.ts';
import { checkFields, checkJson, checkQuery } from './validation.ts';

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
  const bytes = isRead ? await readBody(request, response, requestBody?.['x-max-bytes']) : undefined;
  if (bytes && !hasBody) refuseDryRunIn(parseIgnored(bytes), operation);

  const call: Call = {
    service: site.service,
    prefix: site.prefix,
    guard,
    requestMetrics: site.requestMetrics,
    caller,
    version,
    dryRun,
    author: { actor: caller.userId, requestId: exchange.id },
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
      const body = hasBody ? parseJson(bytes) : {};
      refuseDryRunIn(body, operation);
      const check = route.path.startsWith('/berth/') ? checkFields : checkJson;
      check(jsonSchemaOf(requestBody)!, body);
      return body as Body;
    },
  };
  return route.handle(call);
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
