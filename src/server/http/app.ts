import express, {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import type { Logger } from 'winston';
import { groupBy } from '../../support/collections.ts';
import { berthApi } from './berth/api.ts';
import { allowOrigins, varyingByOrigin } from './cors.ts';
import { dispatch, type Site } from './dispatch.ts';
import { unstorable } from './errors.ts';
import { Exchange } from './exchange.ts';
import { monitoringApi } from './monitoring/api.ts';
import { placementApi } from './placement/api.ts';
import type { Api, Reply, Route } from './route.ts';

export const APIS: readonly Api[] = [placementApi, berthApi, monitoringApi];

/** What stands between Berth and its callers. */
export interface Surroundings {
  readonly trustedProxies: readonly string[];
  readonly corsOrigins: readonly string[];
}

export function createApp(site: Site, { trustedProxies, corsOrigins }: Surroundings, log: Logger): Express {
  const app = express();
  app.disable('x-powered-by').enable('strict routing').enable('case sensitive routing');
  if (trustedProxies.length > 0) app.set('trust proxy', trustedProxies);
  if (corsOrigins.length > 0) app.use(allowOrigins(corsOrigins));

  const answer = async (
    request: Request,
    response: Response,
    api: Api,
    work: (exchange: Exchange) => Promise<Reply>,
  ): Promise<void> => {
    const exchange = new Exchange(request, response, log, site.requestMetrics);
    try {
      exchange.dialect = api.negotiate(request.headers);
      exchange.reply(await work(exchange), site.prefix);
    } catch (error) {
      exchange.fail(error);
    }
  };
  const handler = (plainApi: Api, routes: readonly Route[]): RequestHandler => {
    const api = corsOrigins.length > 0 ? varyingByOrigin(plainApi) : plainApi;
    return (request, response) => answer(request, response, api, (exchange) => dispatch(site, api, routes, exchange));
  };
  for (const api of APIS) {
    for (const [path, routes] of groupBy(api.routes, (route) => route.path)) {
      const pattern = site.prefix + path.replace(/\{(\w+)\}/g, ':$1');
      app.all(path === '/' && site.prefix ? [pattern, site.prefix] : pattern, handler(api, routes));
    }
  }
  app.use(`${site.prefix}/berth`, handler(berthApi, []));
  app.use(handler(placementApi, []));

  const onRouterError: ErrorRequestHandler = (error, request, response, _next) => {
    const api = request.path.startsWith(`${site.prefix}/berth/`) ? berthApi : placementApi;
    return answer(request, response, api, () =>
      Promise.reject(error instanceof URIError ? unstorable('the path') : error),
    );
  };
  return app.use(onRouterError);
}
