// What each provider was over time: its name, its place in a tree, its labels and its capacity.
import { isDeepStrictEqual } from 'node:util';
import type { Labels } from '../labels/labels.ts';
import type { Amounts } from '../ledger/consumer.ts';
import { capacityOf, type InventorySpec } from '../ledger/inventory.ts';
import { MAX_TREE_DEPTH } from '../ledger/provider.ts';
import { FOREVER, type Span } from './segments.ts';

export interface ProviderState {
  /** Null while it does not exist. */
  readonly name: string | null;
  readonly parentUuid: string | null;
  readonly labels: Labels;
  readonly capacities: Amounts;
}

export const ABSENT: ProviderState = { name: null, parentUuid: null, labels: {}, capacities: {} };

export interface ProviderVersion extends Span {
  readonly uuid: string;
  readonly state: ProviderState;
}

/** The parts that an event tells of. One with none stands for a moment at which anything may have changed. */
export interface ProviderChange {
  readonly atMs: number;
  readonly before: Partial<ProviderState>;
  readonly after: Partial<ProviderState>;
}

export function capacitiesOf(inventories: Iterable<readonly [string, InventorySpec]>): Amounts {
  return Object.fromEntries(Array.from(inventories, ([name, spec]) => [name, capacityOf(spec)]));
}

/**
 * The versions that take the place of a provider's open one. Each event tells only a part, so the rest comes from what
 * later events found, or from the present. That also fills in a provider whose creation the journal no longer has.
 */
export function versionsAfter(
  uuid: string,
  open: ProviderVersion | undefined,
  changes: readonly ProviderChange[],
  present: ProviderState,
): ProviderVersion[] {
  let later: Partial<ProviderState> = present;
  const foreseen = changes.toReversed().map(({ atMs, before, after }) => {
    const known = { ...after, ...later };
    later = after.name === null ? before : { ...later, ...before };
    return { atMs, known };
  });
  const states = new Map(open ? [[open.firstMs, open.state]] : []);
  let state = open?.state ?? ABSENT;
  for (const { atMs, known } of foreseen.toReversed()) {
    const next = { ...state, ...known };
    if (!isDeepStrictEqual(next, state)) states.set(atMs, (state = next));
  }
  const starts = [...states];
  return starts.flatMap(([firstMs, each], index) => {
    if (each.name !== null) return { uuid, state: each, firstMs, endedMs: starts[index + 1]?.[0] ?? FOREVER };
    // A stored version that lasted no time still has to be ended.
    return firstMs === open?.firstMs ? { ...open, endedMs: firstMs } : [];
  });
}

/** A time that a provider spent in one host, which did not change meanwhile. */
export interface Stay extends Span {
  readonly host: ProviderState;
}

export function staysOf(
  versions: ReadonlyMap<string, readonly ProviderVersion[]>,
  uuid: string,
  within: Span,
  depth = 0,
): Stay[] {
  return (versions.get(uuid) ?? []).flatMap(({ state, ...own }) => {
    const span = { firstMs: Math.max(own.firstMs, within.firstMs), endedMs: Math.min(own.endedMs, within.endedMs) };
    if (span.endedMs <= span.firstMs || depth > MAX_TREE_DEPTH) return [];
    return state.parentUuid === null ? { ...span, host: state } : staysOf(versions, state.parentUuid, span, depth + 1);
  });
}
