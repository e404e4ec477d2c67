import { randomUUID } from 'node:crypto';
import { JOURNAL_EVENT_KINDS } from '../../../api/schemas.ts';
import { DEFAULT_TYPE } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { unique } from '../../../support/collections.ts';
import { excerpt } from '../../../support/text.ts';
import { consumerUuidFor } from '../../operations/claims/find-consumer.ts';
import { awaitEvents, listEvents, withProviderNames } from '../../operations/events.ts';
import { countHeadroom, judgeResilience } from '../../operations/plans/what-if.ts';
import { explainRequest } from '../../operations/scheduling/candidates.ts';
import { operation } from './operation.ts';

export const reportRoutes = [
  operation('explain', ({ service, candidateRequest }) => explainRequest(service, candidateRequest())),

  operation(
    'getHeadroom',
    ({ service, candidateRequest, query: { label = [], project_id: projectId = '', survive } }) => {
      const labels = Object.fromEntries(
        label.map((text) => [text.slice(0, text.indexOf('=')), text.slice(text.indexOf('=') + 1)]),
      );
      const subject = { uuid: randomUUID(), projectId, type: DEFAULT_TYPE, labels };
      return countHeadroom(service, { request: candidateRequest(), subject }, survive);
    },
  ),

  operation('getResilience', ({ service, query }) =>
    judgeResilience(service, query.by, query.assume_same_resources ?? false),
  ),

  operation('listEvents', async ({ service, query, waitAside }) => {
    const { after, before, latest = false, provider, consumer, limit } = query;
    if (latest && after !== undefined)
      throw new Refusal(400, 'Invalid query string parameters: give "after" or "latest", not both.');
    if (before !== undefined && (!latest || query.wait))
      throw new Refusal(400, 'Invalid query string parameters: "before" needs "latest", and cannot "wait".');
    const wanted = {
      provider,
      consumer: consumer && (await consumerUuidFor(service, consumer)),
      kinds: query.kind?.flatMap((text) => text.split(',')).flatMap(kindsNamed),
      since: query.since && inUtc(query.since),
      after,
      before,
      latest,
      limit,
    };
    const page = await (query.wait
      ? waitAside(query.wait, (over) => awaitEvents(service, wanted, over))
      : listEvents(service, wanted));
    return { ...page, events: await withProviderNames(service, page.events) };
  }),
];

/** A mistyped kind would otherwise be waited for in vain. */
function kindsNamed(name: string): string[] {
  const kinds = JOURNAL_EVENT_KINDS.filter((kind) => kind === name || kind.startsWith(`${name}.`));
  if (kinds.length > 0) return kinds;
  const subjects = unique(JOURNAL_EVENT_KINDS.map((kind) => kind.replace(/\..*/, '')));
  throw new Refusal(400, `No event has the kind '${excerpt(name)}'. Kinds start with one of: ${subjects.join(', ')}.`);
}

/** PostgreSQL takes fewer offsets and years than RFC 3339 does. */
function inUtc(time: string): string {
  const ms = Date.parse(time);
  if (Number.isNaN(ms)) throw new Refusal(400, `Invalid query string parameters: ${excerpt(time)} is no time.`);
  return new Date(Math.min(Math.max(0, ms), Date.UTC(9999, 0))).toISOString();
}
