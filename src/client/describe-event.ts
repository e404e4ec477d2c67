// What an event changed, in one line.
import type { Template } from '../core/fleet/host-spec.ts';
import { labelIn, NO_LABELS, type Labels } from '../core/labels/labels.ts';
import type { ConsumerRecord } from '../core/ledger/consumer.ts';
import type { PolicyDocument } from '../core/policy/policy.ts';
import { unique } from '../support/collections.ts';
import { describeAmounts } from '../support/text.ts';
import type { EventView, ProjectView } from './views.ts';

type Fields = Readonly<Record<string, string | number | null>>;

export function describeEvent(event: EventView): string {
  const changes = changesIn(event).join('; ') || 'no change';
  return event.cause ? `${changes} (${event.cause})` : changes;
}

function changesIn(event: EventView): string[] {
  const { kind, consumer, before, after } = event;
  if (consumer) return consumerChanges(event);
  if (kind === 'host.labels') return labelChanges(before as Labels, after as Labels);
  if (kind === 'project.labels') return [projectChanges(before as ProjectView, after as ProjectView)];
  if (kind === 'policy.updated') return [`generation ${(after as PolicyDocument).generation}`];
  if (kind.startsWith('template.')) return [`template ${((after ?? before) as Template).name}`];
  if (Array.isArray(before ?? after)) return listChanges((before ?? []) as string[], (after ?? []) as string[]);
  if (kind === 'provider.inventories')
    return inventoryChanges(before as Record<string, Fields>, after as Record<string, Fields>);
  return fieldChanges((before ?? {}) as Fields, (after ?? {}) as Fields);
}

function consumerChanges({ providers, before, after }: EventView): string[] {
  const nameOf = (uuid: string): string => providers.find((provider) => provider.uuid === uuid)?.name ?? uuid;
  const records = [before, after].filter(Boolean) as ConsumerRecord[];
  const held = records.map(({ allocations }) =>
    Object.entries(allocations)
      .map(([uuid, amounts]) => `${describeAmounts(amounts)} on ${nameOf(uuid)}`)
      .join('; '),
  );
  const [from, to = from] = records.map(({ project_id, user_id, consumer_type }) => ({
    project_id,
    user_id,
    consumer_type,
  }));
  const [was, is] = [before, after].map((record) => (record as ConsumerRecord | null)?.labels ?? NO_LABELS);
  return [unique(held).join(' -> '), ...fieldChanges(from!, to!), ...(after ? labelChanges(was!, is!) : [])];
}

function projectChanges(before: ProjectView, after: ProjectView): string {
  return `project ${after.id}: ${labelChanges(before.labels, after.labels).join('; ')}`;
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

function inventoryChanges(before: Record<string, Fields>, after: Record<string, Fields>): string[] {
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    const [from, to] = [before[name], after[name]];
    if (from && to) return fieldChanges(from, to).map((change) => `${name} ${change}`);
    return `${to ? '+' : '-'}${name} ${(to ?? from)!.total}`;
  });
}

function fieldChanges(before: Fields, after: Fields): string[] {
  return Object.keys({ ...before, ...after })
    .filter((key) => (before[key] ?? null) !== (after[key] ?? null))
    .map(
      (key) =>
        `${key} ${[before, after].flatMap((fields) => (key in fields ? (fields[key] ?? 'none') : [])).join(' -> ')}`,
    );
}
