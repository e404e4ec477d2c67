// What an event changed, in one line.
import { unique } from '../model/collections.ts';
import type { ConsumerRecord } from '../model/consumer.ts';
import { describeAmounts } from '../model/text.ts';
import type { EventView } from './views.ts';

type Fields = Readonly<Record<string, string | number | null>>;

export function describeEvent(event: EventView): string {
  return changesIn(event).join('; ') || 'no change';
}

function changesIn(event: EventView): string[] {
  const { kind, consumer, before, after } = event;
  if (consumer) return consumerChanges(event);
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
  return [unique(held).join(' -> '), ...fieldChanges(from!, to!)];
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
