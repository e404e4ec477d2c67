import type * as api from '../../../api/schemas.ts';
import { NO_LABELS } from '../../../core/labels/labels.ts';
import type { RequestDocument } from '../../../core/ledger/consumer.ts';
import { HOLD_TYPE } from '../../../core/ledger/holds.ts';
import { badField, inField } from '../../../core/ledger/refusal.ts';
import { checkNotReserved } from '../../../core/ledger/stand-ins.ts';
import { offeredBy } from '../../../core/sources/templates.ts';
import type { Guest } from '../../../core/sources/view.ts';
import { paced } from '../../../support/pacing.ts';
import { normalUuid } from '../../../support/uuid.ts';
import { deleteSource, getSource, listSources, type StoredSource } from '../../operations/sources/sources.ts';
import { syncSource } from '../../operations/sources/sync.ts';
import { markDryRun, operation } from './operation.ts';
import { pageOf } from './paging.ts';
import { checkedRequest } from './request-json.ts';
import { checkName } from './templates.ts';

export const sourceRoutes = [
  operation('listSources', async ({ service, query: { marker = '', limit } }) => {
    const { sources, now } = await listSources(service);
    const { items, next } = pageOf(
      sources.filter(({ name }) => name > marker),
      limit,
      ({ name }) => name,
    );
    return { sources: items.map(sourceView), next, now: now.toISOString() };
  }),

  operation('getSource', async ({ service, path }) => sourceView(await getSource(service, path.name))),

  operation('syncSource', async ({ service, author, path, query, body, dryRun }) => {
    checkName(path);
    const { hosts, incomplete = [], unread = [], rules = [] } = body;
    const view = {
      asOfMs: Date.parse(body.as_of),
      incomplete,
      hosts,
      unread,
      rules,
      templates: offeredBy(path.name, body.templates ?? []),
      guests: await paced(guestsFrom(body.consumers)),
    };
    return syncSource(service, author, path.name, view, { dryRun, maxDeletions: query.max_deletions });
  }),

  operation('deleteSource', async ({ service, author, path, dryRun }) =>
    markDryRun(dryRun, sourceView(await deleteSource(service, author, path.name, dryRun))),
  ),
];

function* guestsFrom(consumers: readonly api.SourceConsumer[]): Generator<void, Guest[]> {
  const guests = new Map<string, Guest>();
  for (const [index, consumer] of consumers.entries()) {
    const { name, host, resources, request, consumer_type: type, labels = NO_LABELS } = consumer;
    const uuid = normalUuid(consumer.uuid);
    if (guests.has(uuid)) throw badField(['consumers', index, 'uuid'], `${uuid} is given twice.`);
    if (type === HOLD_TYPE)
      throw badField(['consumers', index, 'consumer_type'], `${HOLD_TYPE} is kept for the holds of plans.`);
    inField(['consumers', index, 'labels'], () => checkNotReserved(labels));
    guests.set(uuid, {
      uuid,
      name,
      type,
      labels,
      projectId: consumer.project_id,
      userId: consumer.user_id,
      use: resources && host !== undefined ? { host, resources } : undefined,
      request: request && inField(['consumers', index, 'request'], () => checkedConstraints(request)),
    });
    yield;
  }
  return [...guests.values()];
}

/** The grammar wants resources, so one that leaves them to the ledger is checked with some. */
function checkedConstraints(request: api.Request): RequestDocument {
  if (Object.keys(request).some((key) => key.startsWith('resources'))) return checkedRequest(request);
  const { resources: _, ...constraints } = checkedRequest({ ...request, resources: { VCPU: 1 } });
  return constraints;
}

function sourceView({ asOf, syncedAt, syncedBy, ...source }: StoredSource): api.Source {
  return { ...source, as_of: asOf.toISOString(), synced_at: syncedAt.toISOString(), synced_by: syncedBy };
}
