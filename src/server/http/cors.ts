import cors from 'cors';
import type { RequestHandler } from 'express';
import type { Api } from './route.ts';

const PREFLIGHT_LIFETIME_SECONDS = 3600;

/** Pages from these origins may send any header. Tokens are never cookies, so credentials stay off. */
export function allowOrigins(origins: readonly string[]): RequestHandler {
  return cors({
    origin: [...origins],
    methods: ['GET', 'PUT', 'POST', 'PATCH', 'DELETE'],
    exposedHeaders: ['location', 'openstack-api-version', 'retry-after', 'www-authenticate', 'x-openstack-request-id'],
    maxAge: PREFLIGHT_LIFETIME_SECONDS,
    optionsSuccessStatus: 200,
  });
}

/** An API's own Vary header would replace the one that `allowOrigins` sets. */
export function varyingByOrigin(api: Api): Api {
  return {
    ...api,
    negotiate: (headers) => {
      const dialect = api.negotiate(headers);
      const { vary } = dialect.headers;
      return vary ? { ...dialect, headers: { ...dialect.headers, vary: `${vary}, origin` } } : dialect;
    },
  };
}
