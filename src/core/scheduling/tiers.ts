// Which tier of a locate rule a host is in, and which is the first tier to have a host that takes work.
import { entryOf } from '../../support/collections.ts';
import { takesWork, type Tree } from '../fleet/tree.ts';
import { selectsHost, type Subject } from '../labels/selection.ts';
import { locateRulesOf, type LocateRule } from '../policy/policy.ts';
import type { FleetDraft } from './fleet-draft.ts';
import type { HostTable, Moment } from './host-table.ts';

const TERMS_BETWEEN_PAUSES = 10_000;

interface Opening {
  readonly tier: number;
  /** The position of a host in that tier that takes work, unless no tier has one. */
  readonly witness: number | undefined;
  readonly moment: Moment;
}

/** Trees and rules are immutable, so an answer lasts as long as both do. */
const tiers = new WeakMap<LocateRule, WeakMap<Tree, number>>();
const openings = new WeakMap<HostTable, Map<LocateRule, Opening>>();

/** From 0. A host in no tier comes after them all. */
export function tierOf(rule: LocateRule, host: Tree): number {
  const known = entryOf(tiers, rule, () => new WeakMap());
  let tier = known.get(host);
  if (tier === undefined) {
    const found = rule.tiers.findIndex(({ hosts }) => selectsHost(hosts, host));
    known.set(host, (tier = found < 0 ? rule.tiers.length : found));
  }
  return tier;
}

export function firstOpenTier(table: HostTable, rule: LocateRule): number {
  let tier = rule.tiers.length;
  let witness;
  for (const position of positionsToTry(table, rule)) {
    const own = openTierAt(table, rule, position);
    if (own < tier) [tier, witness] = [own, position];
    if (tier === 0) break;
  }
  entryOf(openings, table, () => new Map()).set(rule, { tier, witness, moment: table.now() });
  return tier;
}

/** A rule that does not overflow may need every host's tier. This finds them with pauses, which firstOpenTier cannot. */
export function* learnTiers({ table, policy }: FleetDraft, subject: Subject): Generator<void, void> {
  for (const rule of locateRulesOf(policy, subject).filter(({ overflow }) => !overflow)) {
    const hostsBetweenPauses = Math.ceil(TERMS_BETWEEN_PAUSES / rule.cost);
    let count = 0;
    for (const position of positionsToTry(table, rule)) {
      if (openTierAt(table, rule, position) === 0) break;
      if (count++ % hostsBetweenPauses === 0) yield;
    }
  }
}

/** While the last answer's witness stands, only a host that has changed since can open an earlier tier. */
function positionsToTry(table: HostTable, rule: LocateRule): Iterable<number> {
  const last = openings.get(table)?.get(rule);
  const changed = last && table.changedSince(last.moment);
  if (!changed) return table.hosts.keys();
  if (last.witness === undefined) return changed;
  return openTierAt(table, rule, last.witness) === last.tier ? [last.witness, ...changed] : table.hosts.keys();
}

/** A host that takes no work, or has been removed, counts as in no tier. */
function openTierAt({ hosts }: HostTable, rule: LocateRule, position: number): number {
  const host = hosts[position];
  return host && takesWork(host) ? tierOf(rule, host) : rule.tiers.length;
}
