import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { excerpt } from '../../../support/text.ts';
import { HttpRefusal } from '../errors.ts';
import type { Dialect } from '../route.ts';

export const LATEST = 39;
export const VERSION_RANGE = { min_version: '1.0', max_version: `1.${LATEST}` };

/** The minor version that brought each behaviour. Those of routes and request fields are in the description. */
export const SINCE = {
  aggregatesLink: 1,
  traitsLink: 6,
  putCreatesClass: 7,
  allocationsLink: 11,
  allocationsByProvider: 12,
  consumerOwner: 12,
  providerTrees: 14,
  cacheHeaders: 15,
  summaryTraits: 17,
  aggregatesGeneration: 19,
  createdProviderBody: 20,
  forbiddenTraits: 22,
  errorCodes: 23,
  repeatedMemberOf: 24,
  zeroCapacity: 26,
  summaryAllClasses: 27,
  consumerGeneration: 28,
  nestedCandidates: 29,
  forbiddenAggregates: 32,
  mappings: 34,
  resourcelessGroups: 36,
  reparenting: 37,
  consumerTypes: 38,
  anyTraits: 39,
} as const;

const DIALECTS: readonly Dialect[] = Array.from({ length: LATEST + 1 }, (_, version) => ({
  version,
  headers: { 'openstack-api-version': `placement 1.${version}`, vary: 'openstack-api-version' },
  errorCode: ({ code }) => (version >= SINCE.errorCodes ? (code ?? 'placement.undefined_code') : undefined),
  hasCacheHeaders: version >= SINCE.cacheHeaders,
}));

const BY_HEADER = new Map<unknown, Dialect>(DIALECTS.map((each) => [each.headers['openstack-api-version'], each]));

export function negotiate(headers: IncomingHttpHeaders): Dialect {
  return BY_HEADER.get(headers['openstack-api-version']) ?? parsed(headers);
}

function parsed(headers: IncomingHttpHeaders): Dialect {
  // The header may name several services.
  const entries = String(headers['openstack-api-version'] ?? '')
    .split(',')
    .map((entry) => entry.trim());
  const asked =
    entries
      .findLast((entry) => /^placement\s/i.test(entry))
      ?.slice('placement'.length)
      .trim() ?? '1.0';
  if (asked === 'latest') return DIALECTS[LATEST]!;
  const [, major, minor] = /^(\d+)\.(\d+)$/.exec(asked) ?? [];
  if (!major) throw new Refusal(400, `Invalid microversion: invalid version string: ${excerpt(asked)}`);
  const dialect = Number(major) === 1 && DIALECTS[Number(minor)];
  if (dialect) return dialect;
  throw new HttpRefusal(406, `Invalid microversion: Unacceptable version header: ${excerpt(asked)}`, {
    fields: VERSION_RANGE,
  });
}
