import { type NonEmpty, addTo, entryOf, lowest, sortedBy, sumOf } from '../../support/collections.ts';
import type { CandidateRequest } from '../candidates/request.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Subject } from '../labels/selection.ts';
import { selectsConsumer } from '../labels/selection.ts';
import type { Allocation, Amounts, RequestDocument } from '../ledger/consumer.ts';
import { holdUuidFor, HOLD_TYPE } from '../ledger/holds.ts';
import { holdLabelsFor } from '../ledger/stand-ins.ts';
import { amountsAsked } from '../ledger/stored-request.ts';
import { groupsOf, locateRulesOf, type Policy, type Strategy } from '../policy/policy.ts';
import type { Resident } from '../policy/rule-groups.ts';
import { requestFrom } from './request-document.ts';
import type { Reason } from './script-contract.ts';

/** A consumer that needs a host, and what it needs of one. */
export interface HostRequest {
  readonly subject: Subject;
  readonly document: RequestDocument;
  readonly request: CandidateRequest;
  /** By class, all groups together. */
  readonly amounts: Amounts;
  /** Set for a move: what it holds on sharing providers, and so need not take twice. */
  readonly shares?: readonly Allocation[];
  /** Set for a resize: what it held on its host, which the draft no longer counts. It keeps those providers if it can. */
  readonly holds?: readonly Allocation[] | undefined;
  /** For one that asks for no more than it has on a host that is closed. */
  readonly ignoresState?: boolean;
  /** For one that only shrinks, which makes no breach worse. */
  readonly ignoresRules?: boolean;
  /** To tell whether a limit per host is what stands in its way. */
  readonly ignoresLimits?: boolean;
  /** It takes every together rule as strict. */
  readonly staysTogether?: boolean;
  /** Narrows the hosts further than the rules do. */
  readonly only?: ((host: Tree) => boolean) | undefined;
  /** The UUID of the one host that it may take, which spares a look at the others. */
  readonly pinned?: string;
  /** In place of the policy's. */
  readonly strategy?: Strategy | undefined;
  /** The UUID of a host that comes before all others, if it will do. */
  readonly preferred?: string | undefined;
  /** Hosts that it would have to leave again. They come after all others that keep the rules as well. */
  readonly avoids?: ((host: Tree) => boolean) | undefined;
  /** What a script is told. The default is `new`. */
  readonly reason?: Reason;
}

/** Placements of one flavour share a document. */
const readings = new WeakMap<RequestDocument, Pick<HostRequest, 'request' | 'amounts'>>();

export function hostRequestFor(subject: Subject, document: RequestDocument): HostRequest {
  const { request, amounts } = entryOf(readings, document, () => ({
    request: requestFrom(document),
    amounts: amountsAsked(document),
  }));
  return { subject, document, request, amounts };
}

export function pinnedTo(rootUuid: string, hostRequest: HostRequest): HostRequest {
  return { ...hostRequest, pinned: rootUuid, only: ({ root }) => root.uuid === rootUuid };
}

/** What takes up the room once a host is chosen: the consumer itself, or the hold for its move. */
export function residentFor({ subject, shares }: HostRequest, allocations: readonly Allocation[]): Resident {
  const { uuid, projectId, type, labels } = subject;
  if (!shares) return { uuid, projectId, type, labels, allocations };
  const beyondShares = allocations.flatMap((wanted) => {
    const kept = shares.find(
      (each) => each.provider === wanted.provider && each.resourceClass === wanted.resourceClass,
    );
    const amount = wanted.amount - (kept?.amount ?? 0);
    return amount > 0 ? [{ ...wanted, amount }] : [];
  });
  return {
    uuid: holdUuidFor(uuid),
    projectId,
    type: HOLD_TYPE,
    labels: holdLabelsFor(subject),
    allocations: beyondShares,
  };
}

/** Consumers of one kind can swap hosts. A mover in a group cannot, since it is somewhere already. */
export function kindOf(policy: Policy, { subject, document, shares, only }: HostRequest): string {
  const groups = groupsOf(policy, subject).map(({ key }) => key);
  if (only || (shares && groups.length + shares.length > 0)) return subject.uuid;
  return JSON.stringify([document, subject.projectId, groups, locateRulesOf(policy, subject).map(({ name }) => name)]);
}

/** By their share of all that is asked for, so that the few who need a rare class count as large. */
export function largestFirst<Item>(items: readonly Item[], amountsOf: (item: Item) => readonly Amounts[]): Item[] {
  const entriesOf = (item: Item): [string, number][] => amountsOf(item).flatMap((amounts) => Object.entries(amounts));
  const totals = new Map<string, number>();
  for (const [name, amount] of items.flatMap(entriesOf)) addTo(totals, name, amount);
  return sortedBy(items, (item) => -sumOf(entriesOf(item).map(([name, amount]) => amount / totals.get(name)!)));
}

/** Those under strict rules, then those under others, and among them the largest. They have the fewest hosts to choose from. */
export function hardestFirst<Item>(
  { rules }: Policy,
  items: readonly Item[],
  requestsOf: (item: Item) => readonly HostRequest[],
): Item[] {
  const freedomOf = ({ subject }: HostRequest): number =>
    lowest(rules.map(({ strict, members }) => (selectsConsumer(members, subject) ? Number(!strict) : 2)));
  const bySize = largestFirst(items, (item) => requestsOf(item).map(({ amounts }) => amounts));
  return sortedBy(bySize, (item) => lowest(requestsOf(item).map(freedomOf)));
}

/** Those that strict together rules bind, directly or through others, form one unit. */
export function* unitsOf<Item>(
  policy: Policy,
  items: readonly Item[],
  subjectOf: (item: Item) => Subject,
  scope: 'any place' | 'one host',
): Generator<void, NonEmpty<Item>[]> {
  const keys = new Map<Item, string[]>();
  const unvisited = new Map<string, Item[]>();
  for (const item of items) {
    yield;
    const groups = groupsOf(policy, subjectOf(item)).filter(
      ({ rule }) => rule.kind === 'together' && rule.strict && (scope === 'any place' || rule.across === undefined),
    );
    keys.set(
      item,
      groups.map(({ key }) => key),
    );
    for (const { key } of groups) entryOf(unvisited, key, () => []).push(item);
  }
  const units: NonEmpty<Item>[] = [];
  for (const first of keys.keys()) {
    const unit = new Set([first]);
    for (const item of unit) {
      for (const key of keys.get(item) ?? []) {
        for (const mate of unvisited.get(key) ?? []) unit.add(mate);
        unvisited.delete(key);
      }
      keys.delete(item);
    }
    units.push([...unit] as NonEmpty<Item>);
  }
  return units;
}
