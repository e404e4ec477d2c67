// What an event changed, in one line.
import type { Amounts, ConsumerEvent, JournalEvent, Labels } from '../api/schemas.ts';
import { unique } from '../support/collections.ts';
import { labelIn } from '../support/labels.ts';
import { describeAmounts, plural } from '../support/text.ts';

type Fields = Readonly<Record<string, string | number | null | readonly string[]>>;

export function describeEvent(event: JournalEvent): string {
  const changes = changesIn(event).join('; ') || 'no change';
  return event.cause ? `${changes} (${event.cause})` : changes;
}

/** Those that an event's consumer had at the time. */
export function consumerLabelsIn(event: JournalEvent): Labels {
  const { after, before } = event as ConsumerEvent;
  return (event.consumer && (after ?? before)?.labels) || {};
}

function changesIn(event: JournalEvent): string[] {
  switch (event.kind) {
    case 'consumer.created':
    case 'consumer.updated':
    case 'consumer.deleted':
      return consumerChanges(event);
    case 'host.labels':
      return labelChanges(event.before ?? {}, event.after ?? {});
    case 'project.labels':
      return [
        `project ${event.after?.id}: ${labelChanges(event.before?.labels ?? {}, event.after?.labels ?? {}).join('; ')}`,
      ];
    case 'project.limits': {
      const { id, limits = {}, limits_per_host: perHost = {} } = event.after ?? {};
      const words = [
        ...Object.entries(limits).map((pair) => pair.join(' ')),
        ...Object.entries(perHost).map((pair) => `${pair.join(' ')} a host`),
      ];
      return [`project ${id}: ${words.join(', ') || 'no limits'}`];
    }
    case 'policy.updated':
      return [`generation ${event.after?.generation}`];
    case 'host.source':
      return [`source ${event.after?.source}`];
    case 'source.rules':
      return [`source ${event.after?.source}: ${plural(event.after?.rules?.length ?? 0, 'rule')}`];
    case 'source.deleted':
      return [`source ${event.before?.source}`];
    case 'template.saved':
    case 'template.deleted':
      return [`template ${(event.after ?? event.before)?.name}`];
    case 'provider.inventories':
      return inventoryChanges(event.before ?? {}, event.after ?? {});
    case 'provider.traits':
    case 'provider.aggregates':
    case 'trait.created':
    case 'trait.deleted':
    case 'resource_class.created':
    case 'resource_class.renamed':
    case 'resource_class.deleted':
      return listChanges(event.before ?? [], event.after ?? []);
    case 'provider.created':
    case 'provider.updated':
    case 'provider.deleted': {
      const namingOf = (given: typeof event.before): Record<string, string | null> =>
        given ? { name: given.name, parent_provider_uuid: given.parent_provider_uuid } : {};
      return fieldChanges(namingOf(event.before), namingOf(event.after));
    }
    case 'provider.recounted':
    case 'host.state':
    case 'plan.started':
    case 'plan.cancelled':
    case 'plan.paused':
    case 'plan.resumed':
    case 'step.succeeded':
    case 'step.failed':
    case 'token.created':
    case 'token.revoked':
    case 'fleet.reloaded':
      return fieldChanges(event.before ?? {}, event.after ?? {});
    default:
      // A newer server may have further kinds.
      event satisfies never;
      return ['changed'];
  }
}

function consumerChanges({ providers, before, after }: ConsumerEvent): string[] {
  const providerName = (uuid: string): string => providers.find((provider) => provider.uuid === uuid)?.name ?? uuid;
  const records = [before, after].filter((record) => record !== null);
  const held = records.map(({ allocations }) =>
    Object.entries(allocations)
      .map(([uuid, amounts]) => `${describeAmounts(amounts)} on ${providerName(uuid)}`)
      .join('; '),
  );
  const [from = {}, to = from] = records.map(({ project_id, user_id, consumer_type }) => ({
    project_id,
    user_id,
    consumer_type,
  }));
  const labels = after ? labelChanges(before?.labels ?? {}, after.labels ?? {}) : [];
  return [unique(held).join(' -> '), ...fieldChanges(from, to), ...labels];
}

function labelChanges(before: Labels, after: Labels): string[] {
  return Object.keys({ ...before, ...after })
    .toSorted()
    .flatMap((key) => {
      const [from, to] = [labelIn(before, key), labelIn(after, key)];
      if (from === to) return [];
      if (from === undefined) return `+${key}=${to}`;
      return to === undefined ? `-${key}=${from}` : `${key}=${from} -> ${to}`;
    });
}

function listChanges(before: readonly string[], after: readonly string[]): string[] {
  const added = after.filter((name) => !before.includes(name)).map((name) => `+${name}`);
  return [...added, ...before.filter((name) => !after.includes(name)).map((name) => `-${name}`)];
}

function inventoryChanges(before: Record<string, Amounts>, after: Record<string, Amounts>): string[] {
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    const [from, to] = [before[name], after[name]];
    if (from && to) return fieldChanges(from, to).map((change) => `${name} ${change}`);
    return `${to ? '+' : '-'}${name} ${(to ?? from)?.total}`;
  });
}

function fieldChanges(before: Fields, after: Fields): string[] {
  return Object.keys({ ...before, ...after })
    .filter((key) => (before[key] ?? null) !== (after[key] ?? null))
    .map(
      (key) =>
        `${key} ${[before, after].flatMap((fields) => (key in fields ? String(fields[key] ?? 'none') : [])).join(' -> ')}`,
    );
}
