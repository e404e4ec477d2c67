// Keeps a HostOrder for each kind of consumer that has come lately. All the drafts of a fleet share them.
import { entryOf, unique } from '../../support/collections.ts';
import type { Policy } from '../policy/policy.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { HostOrder } from './host-order.ts';
import type { HostRequest } from './host-request.ts';
import type { HostTable } from './host-table.ts';
import { NO_ROOM, scorerFor } from './measure.ts';
import type { RuleConstraint } from './rule-constraints.ts';

const MAX_KINDS = 256;
/** In all the orders together, at about 60 bytes each. */
const MAX_HOSTS = 1_000_000;

/** By kind, the least recently used first. A kind that has come only once has no order yet. */
const caches = new WeakMap<HostTable, WeakMap<Policy, Map<string, HostOrder | undefined>>>();

/**
 * Lends an order that is true of the draft. Nobody else has it meanwhile, so `use` may pause. The first consumer of a
 * kind gets none, because one scan costs less than making an order that may never be used again.
 */
export function* withOrder<Result>(
  draft: FleetDraft,
  hostRequest: HostRequest,
  constraints: readonly RuleConstraint[],
  use: (order: HostOrder) => Generator<void, Result>,
): Generator<void, Result | undefined> {
  const { table, policy } = draft;
  const byPolicy = entryOf(caches, table.original, () => new WeakMap());
  const orders = entryOf(byPolicy, policy, () => new Map<string, HostOrder | undefined>());
  const labelKeys = unique(constraints.flatMap(({ rule }) => (rule.kind === 'locate' ? [] : (rule.across ?? []))));
  const kind = kindFor(draft, hostRequest, constraints, labelKeys);
  let order = orders.get(kind);
  if (orders.delete(kind)) {
    const scorer = scorerFor(draft, hostRequest);
    const scoreAt = (position: number): number => scorer(position, NO_ROOM);
    if (!order?.follow(table, scoreAt)) order = new HostOrder(table, labelKeys, scoreAt);
  }
  const result = order && (yield* use(order));
  orders.set(kind, order ?? orders.get(kind));
  if (orders.size > Math.min(MAX_KINDS, MAX_HOSTS / table.fleetSize)) orders.delete(orders.keys().next().value!);
  return result;
}

/** All that a bound depends on, beside the policy and the host. */
function kindFor(
  { fleet, table }: FleetDraft,
  { document, amounts, strategy }: HostRequest,
  constraints: readonly RuleConstraint[],
  labelKeys: readonly string[],
): string {
  const lent = [undefined, ...Object.keys(amounts), ...table.rareClasses].filter(
    (name) => fleet.sharers(name).length > 0,
  );
  const located = constraints.flatMap(({ rule, openTier }) =>
    rule.kind === 'locate' ? [rule.name, rule.source, openTier] : [],
  );
  return JSON.stringify([document, strategy, lent, labelKeys, constraints.length, located]);
}
