// Hosts, sorted into the heat map's groups.
import type { Host } from '../../api/schemas.ts';
import { entryOf } from '../../support/collections.ts';
import { labelIn, termFor } from '../../support/labels.ts';
import { shortUuid } from '../format.ts';
import { fullnessOf, type Fullness } from '../fullness.ts';
import { labelKeysOf } from '../label-keys.ts';

const LABEL_PREFIX = 'label:';
const NATURAL_ORDER = new Intl.Collator('en', { numeric: true });

export interface Cell {
  readonly host: Host;
  readonly fullness: Fullness | undefined;
}

export interface Group {
  readonly title: string;
  /** Picks the group's hosts. */
  readonly select: string;
  readonly cells: readonly Cell[];
}

/** The most telling comes first. */
export function groupingsOf(hosts: readonly Host[]): [value: string, title: string][] {
  const hasAggregates = hosts.some(({ aggregates }) => aggregates.length > 0);
  return [
    ...labelKeysOf(hosts).map((key): [string, string] => [LABEL_PREFIX + key, `Label: ${key}`]),
    ...(hasAggregates ? [['aggregate', 'Aggregate'] as [string, string]] : []),
    ['none', 'Nothing'],
  ];
}

export function cellsOf(hosts: readonly Host[], resourceClass: string | undefined): Cell[] {
  return hosts.map((host) => ({ host, fullness: fullnessOf(host.resources, resourceClass) }));
}

/** A host in two aggregates is in both groups. Those in no group come last. */
export function groupsOf(cells: readonly Cell[], grouping: string): Group[] {
  const label = grouping.startsWith(LABEL_PREFIX) ? grouping.slice(LABEL_PREFIX.length) : undefined;
  if (!label && grouping !== 'aggregate') return [{ title: 'All hosts', select: '', cells }];
  const members = new Map<string, Cell[]>();
  const others: Cell[] = [];
  for (const cell of cells) {
    const values = label ? [labelIn(cell.host.labels, label) ?? []].flat() : cell.host.aggregates;
    for (const value of values) entryOf(members, value, () => []).push(cell);
    if (values.length === 0) others.push(cell);
  }
  const key = label ?? '@aggregate';
  const groups = [...members]
    .toSorted(([a], [b]) => NATURAL_ORDER.compare(a, b))
    .map(([value, own]) => ({
      title: label ? `${label} ${value}` : shortUuid(value),
      select: termFor(key, value),
      cells: own,
    }));
  return others.length > 0
    ? [...groups, { title: `No ${label ?? 'aggregate'}`, select: `!${key}`, cells: others }]
    : groups;
}
