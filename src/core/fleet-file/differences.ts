// How two states of one provider differ, for the journal and for the operator.
import { labelIn } from '../../support/labels.ts';
import { sameStanding, stateRecord } from '../fleet/host-state.ts';
import type { Labels } from '../labels/labels.ts';
import { capacityOf, isOverCapacity, specsByClass, type Inventory } from '../ledger/inventory.ts';
import { changedFields, lacking } from '../ledger/provider-comparison.ts';
import type { NewProvider } from '../ledger/provider.ts';

/** By the kind of journal row that records it. */
const PARTS = {
  'host.state': {
    lines: (from, to) => (sameStanding(from, to) ? [] : [`state ${describeState(from)} -> ${describeState(to)}`]),
    record: stateRecord,
  },
  'host.source': {
    lines: (from, to) => (from.source?.name === to.source?.name ? [] : [`+ source ${to.source?.name}`]),
    record: ({ source }) => ({ source: source?.name ?? null }),
  },
  'host.labels': {
    lines: (from, to) => labelLines(from.labels, to.labels),
    record: ({ labels }) => labels,
  },
  'provider.inventories': {
    lines: ({ inventories: from }, { inventories: to }) =>
      [...new Set([...from.keys(), ...to.keys()])].flatMap((name) =>
        inventoryLines(name, from.get(name), to.get(name)),
      ),
    record: ({ inventories }) => specsByClass(inventories),
  },
  'provider.traits': {
    lines: (from, to) => memberLines('trait', from.traits, to.traits),
    record: ({ traits }) => [...traits],
  },
  'provider.aggregates': {
    lines: (from, to) => memberLines('aggregate', from.aggregates, to.aggregates),
    record: ({ aggregates }) => [...aggregates],
  },
} satisfies Record<string, Part>;

interface Part {
  readonly lines: (from: NewProvider, to: NewProvider) => string[];
  readonly record: (provider: NewProvider) => object;
}

export interface Difference {
  readonly kind: keyof typeof PARTS;
  readonly lines: readonly string[];
  readonly before: object;
  readonly after: object;
}

export function differencesBetween(from: NewProvider, to: NewProvider): Difference[] {
  return (Object.entries(PARTS) as [Difference['kind'], Part][]).flatMap(([kind, part]) => {
    const lines = part.lines(from, to);
    return lines.length > 0 ? { kind, lines, before: part.record(from), after: part.record(to) } : [];
  });
}

function describeState({ state, stateOrigin }: NewProvider): string {
  return stateOrigin?.reason ? `${state} (${stateOrigin.reason})` : state;
}

export function labelLines(before: Labels, after: Labels): string[] {
  return Object.keys({ ...before, ...after }).flatMap((key) => {
    const [from, to] = [labelIn(before, key), labelIn(after, key)];
    if (from === to) return [];
    if (from === undefined) return `+ label ${key}=${to}`;
    return to === undefined ? `- label ${key}=${from}` : `label ${key} ${from} -> ${to}`;
  });
}

function inventoryLines(name: string, from: Inventory | undefined, to: Inventory | undefined): string[] {
  if (!from) return [`+ ${name} ${to?.total}`];
  if (!to) return [`- ${name} ${from.total}`];
  const lines = changedFields(from, to).map((key) => `${name} ${key} ${from[key]} -> ${to[key]}`);
  if (lines.length > 0 && isOverCapacity(to)) {
    lines.push(`${name} is then over capacity: ${to.used} used of ${capacityOf(to)}`);
  }
  return lines;
}

function memberLines(what: string, before: ReadonlySet<string>, after: ReadonlySet<string>): string[] {
  return [
    ...lacking(before, after).map((name) => `+ ${what} ${name}`),
    ...lacking(after, before).map((name) => `- ${what} ${name}`),
  ];
}
