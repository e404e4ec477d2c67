// Would everything be placed again after the loss of any one domain? It plans the recovery of each in turn.
import type { DomainVerdict } from '../../api/schemas.ts';
import { entryOf, groupBy, unique } from '../../support/collections.ts';
import { labelIn } from '../../support/labels.ts';
import type { Pace } from '../../support/pacing.ts';
import { compareText } from '../../support/text.ts';
import { treesUsedBy } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import { isSharing } from '../ledger/provider.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { domainOf } from '../scheduling/rule-constraints.ts';
import { BACKTRACKING_STEPS } from '../scheduling/solver.ts';
import { BlockerWriter } from './blockers.ts';
import { emptying, evacuate } from './evacuate.ts';
import { sortOut } from './movers.ts';

const STRANDED_LISTED = 100;
/** All the domains share the backtracking of this many placements. */
const SEARCHES = 8;

export interface Loss {
  /** The key of the label whose values are the domains. Without it, each host is one. */
  readonly across: string | undefined;
  readonly consumers: readonly Consumer[];
  readonly assumeSameResources: boolean;
}

export async function judgeDomains(
  draft: FleetDraft,
  { across, consumers, assumeSameResources }: Loss,
  pace: Pace,
): Promise<DomainVerdict[]> {
  const domains = groupBy(
    draft.table.hosts.filter((host) => canBeLost(host, across)),
    (host) => domainOf(host, across),
  );
  const residents = await pace(byDomain(draft, consumers, across));
  const backtrackingSteps = BACKTRACKING_STEPS * Math.min(1, SEARCHES / domains.size);
  const writer = new BlockerWriter(pace);
  const verdicts: DomainVerdict[] = [];
  for (const [key, hosts] of domains) {
    const [own, mark] = [residents.get(key) ?? [], draft.mark()];
    for (const host of hosts) draft.setState(host, 'down');
    writer.closed = emptying(new Set(hosts.map(({ root }) => root.uuid)), 'lost');
    const { movers, blockers } = await pace(
      sortOut(draft, own, { assumeSameResources, isRecovery: true, inMotion: new Map() }),
    );
    const evacuation = await evacuate(draft, movers, { pace, shortlistSize: 1, backtrackingSteps }, writer);
    draft.rollBack(mark);

    const stranded = [...blockers, ...evacuation.blockers];
    const [{ root }] = hosts;
    const value = across === undefined ? undefined : labelIn(root.labels, across);
    verdicts.push({
      name: value ?? root.name,
      label: value === undefined ? null : (across ?? null),
      hosts: hosts.length,
      consumers: own.length,
      stranded_count: stranded.length,
      stranded: stranded.slice(0, STRANDED_LISTED),
    });
  }
  return verdicts.toSorted(
    (a, b) => Number(a.label === null) - Number(b.label === null) || compareText(a.name, b.name),
  );
}

/** Shared storage is taken to look after itself, unless a label puts it in a domain. */
function canBeLost({ root, providers }: Tree, across: string | undefined): boolean {
  return !providers.every(isSharing) || (across !== undefined && labelIn(root.labels, across) !== undefined);
}

/** A hold is nobody yet: losing its host only fails a step. */
function* byDomain(
  draft: FleetDraft,
  consumers: readonly Consumer[],
  across: string | undefined,
): Generator<void, Map<string, Consumer[]>> {
  const residents = new Map<string, Consumer[]>();
  for (const [index, consumer] of consumers.entries()) {
    if (index % 1000 === 0) yield;
    const homes = isHold(consumer) ? [] : treesUsedBy(draft.fleet, consumer.allocations);
    for (const key of unique(homes.map((home) => domainOf(home, across))))
      entryOf(residents, key, () => []).push(consumer);
  }
  return residents;
}
