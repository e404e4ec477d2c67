import { descriptionOf } from '../../../support/openapi.ts';
import type { Api, Dialect } from '../route.ts';
import { auditRoutes } from './audits.ts';
import { consumerRoutes } from './consumers.ts';
import { fleetRoutes } from './fleet.ts';
import { hostRoutes } from './hosts.ts';
import { labelRoutes } from './labels.ts';
import { planRoutes } from './plans.ts';
import { reportRoutes } from './reports.ts';
import { schedulingRoutes } from './scheduling.ts';
import { sourceRoutes } from './sources.ts';
import { templateRoutes } from './templates.ts';
import { tokenRoutes } from './tokens.ts';
import { usageRoutes } from './usage.ts';

const GENERAL_CODES: Readonly<Record<number, string>> = {
  400: 'bad_request',
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not_found',
  405: 'method_not_allowed',
  406: 'not_acceptable',
  409: 'conflict',
  413: 'body_too_large',
  415: 'unsupported_media_type',
};

const V1: Dialect = {
  version: 0,
  headers: { 'cache-control': 'no-store' },
  hasCacheHeaders: false,
  errorCode: ({ code, status }) =>
    code?.startsWith('berth.') ? code : `berth.${GENERAL_CODES[status] ?? 'internal_error'}`,
};

export const berthApi: Api = {
  description: descriptionOf('berth.yaml'),
  negotiate: () => V1,
  answersHead: true,
  routes: [
    ...hostRoutes,
    ...consumerRoutes,
    ...labelRoutes,
    ...fleetRoutes,
    ...templateRoutes,
    ...sourceRoutes,
    ...schedulingRoutes,
    ...planRoutes,
    ...reportRoutes,
    ...usageRoutes,
    ...auditRoutes,
    ...tokenRoutes,
  ],
};
