// Turns stored segments into the rows of a report over time.
import type { UsageHistoryRow, UsagePoint } from '../../api/schemas.ts';
import { entryOf, groupBy, highest, sortedBy, sumOf } from '../../support/collections.ts';
import { labelIn } from '../../support/labels.ts';
import { compareText } from '../../support/text.ts';
import { isOfHosts, labelGroup, MAX_ROWS, type Subject, tooManyFigures } from './grouping.ts';
import { type ProviderState, type ProviderVersion, staysOf } from './provider-versions.ts';
import type { Segment, Span, Summary } from './segments.ts';
import type { Scope, Series } from './series.ts';
import { Tally } from './tally.ts';

const MAX_POINTS = 500_000;
const HOUR_MS = 3_600_000;

/** `changes` is left out where the summary will do. */
export type StoredSegment = Series & Span & Summary & { readonly changes: Segment['changes'] | null };

/** What a report has to read. */
export interface Needs {
  readonly scopes: readonly Scope[];
  /** Whether each row is one series, whose segments cannot overlap. */
  readonly takesSummaries: boolean;
  readonly hasCapacity: boolean;
}

export function needsOf({ grouping, projectId }: Subject): Needs {
  const total = grouping.by === 'project' || projectId !== undefined ? 'project' : 'fleet';
  if (isOfHosts(grouping)) return { scopes: ['provider'], takesSummaries: false, hasCapacity: true };
  // Those without the label have no series. They hold what is left of the total.
  if (grouping.by === 'consumer-label')
    return { scopes: [total, `consumer-label:${grouping.key}`], takesSummaries: false, hasCapacity: false };
  return { scopes: [total], takesSummaries: true, hasCapacity: total === 'fleet' };
}

interface Row {
  readonly group: string;
  readonly resourceClass: string;
  readonly use: Tally;
  readonly capacity: Tally | undefined;
}

export class Report {
  readonly #subject: Subject;
  readonly #bounds: readonly number[];
  readonly #versions: ReadonlyMap<string, readonly ProviderVersion[]>;
  readonly #rows = new Map<string, Row>();

  constructor(subject: Subject, bounds: readonly number[], versions: readonly ProviderVersion[]) {
    this.#subject = subject;
    this.#bounds = bounds;
    this.#versions = groupBy(versions, ({ uuid }) => uuid);
  }

  /** Segments must come in the order of their starts. */
  *add(segments: readonly StoredSegment[]): Generator<void, void> {
    for (const stored of segments) {
      const { firstMs, endedMs, changes, resourceClass } = stored;
      for (const { group, ...part } of this.#partsOf(stored)) {
        const { use } = this.#rowOf(group, resourceClass);
        if (changes) yield* use.add({ ...part, segment: { firstMs, endedMs, changes } });
        else use.addWhole(stored);
      }
      yield;
    }
  }

  /** With `times`, which name the bounds, each row has a series. */
  *rows(times: readonly string[] | undefined): Generator<void, UsageHistoryRow[]> {
    yield* this.#addCapacities();
    const rows: UsageHistoryRow[] = [];
    for (const row of this.#rows.values()) {
      yield* row.use.finish();
      if (row.capacity) yield* row.capacity.finish();
      const total = this.#figuresOf(row, 0, this.#bounds.length - 1);
      if (total.peak === 0 && !total.capacity) continue;
      const series = times?.slice(1).map((to, step) => ({ from: times[step]!, to, ...this.#figuresOf(row, step) }));
      rows.push({ group: row.group, resource_class: row.resourceClass, ...total, series });
      yield;
    }
    return rows.toSorted(byGroupAndClass);
  }

  #figuresOf({ use, capacity }: Row, step: number, end = step + 1): Omit<UsagePoint, 'from' | 'to'> {
    const lengthMs = this.#bounds[end]! - this.#bounds[step]!;
    const unitMs = sumOf(use.unitMs.slice(step, end));
    return {
      unit_hours: unitMs / HOUR_MS,
      mean: unitMs / lengthMs,
      peak: highest(use.peaks.slice(step, end)),
      capacity: capacity ? sumOf(capacity.unitMs.slice(step, end)) / lengthMs : null,
    };
  }

  *#addCapacities(): Generator<void, void> {
    const wanted = this.#subject.resourceClass;
    for (const { uuid, state, ...span } of sortedBy([...this.#versions.values()].flat(), (each) => each.firstMs)) {
      for (const [resourceClass, amount] of Object.entries(state.capacities)) {
        if (wanted !== undefined && resourceClass !== wanted) continue;
        const segment = { ...span, changes: [0, amount] };
        const parts = this.#partsOf({ ...span, scope: 'provider', projectId: '', name: uuid, resourceClass });
        for (const { group, ...part } of parts)
          yield* this.#rowOf(group, resourceClass).capacity!.add({ ...part, segment });
      }
      yield;
    }
  }

  /** The groups that a series counts in during a span. */
  #partsOf({ firstMs, endedMs, ...series }: Series & Span): (Span & { group: string; sign: 1 | -1 })[] {
    const { by, key } = this.#subject.grouping;
    const whole = { firstMs, endedMs, sign: 1 } as const;
    if (by === 'class') return [{ ...whole, group: series.resourceClass }];
    if (by === 'project') return [{ ...whole, group: series.projectId }];
    if (by === 'consumer-label') {
      const rest = { ...whole, group: labelGroup(key, undefined) };
      if (!series.scope.startsWith(by)) return [rest];
      return [
        { ...whole, group: labelGroup(key, series.name) },
        { ...rest, sign: -1 },
      ];
    }
    const groupOf = ({ name, labels }: ProviderState): string => (key ? labelGroup(key, labelIn(labels, key)) : name!);
    return staysOf(this.#versions, series.name, whole).map(({ host, ...span }) => ({
      ...span,
      sign: 1,
      group: groupOf(host),
    }));
  }

  #rowOf(group: string, resourceClass: string): Row {
    return entryOf(this.#rows, `${resourceClass} ${group}`, () => {
      const count = this.#rows.size + 1;
      if (count > MAX_ROWS) throw tooManyFigures(`${MAX_ROWS} rows`);
      if (count * (this.#bounds.length - 1) > MAX_POINTS) throw tooManyFigures(`${MAX_POINTS} points in its series`);
      const capacity = needsOf(this.#subject).hasCapacity ? new Tally(this.#bounds) : undefined;
      return { group, resourceClass, use: new Tally(this.#bounds), capacity };
    });
  }
}

type Keyed = Pick<UsageHistoryRow, 'group' | 'resource_class'>;

export function byGroupAndClass(a: Keyed, b: Keyed): number {
  return compareText(a.group, b.group) || compareText(a.resource_class, b.resource_class);
}
