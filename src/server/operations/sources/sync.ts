// Makes the ledger match a source's view, in one transaction.
import { randomUUID } from 'node:crypto';
import type { Difference, Synced } from '../../../api/schemas.ts';
import { decideChanges, hostDifferences } from '../../../core/fleet-file/changes.ts';
import { declareFleet, type DeclaredHost } from '../../../core/fleet-file/declare.ts';
import { mentionsIn } from '../../../core/fleet-file/mentions.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { checkedRules } from '../../../core/policy/policy-check.ts';
import type { RuleDocument } from '../../../core/policy/policy.ts';
import { guestDifference, removalDifference, ruleLines } from '../../../core/sources/describe-changes.ts';
import { GuestDecider } from '../../../core/sources/guests.ts';
import { fleetAfter, hostsToSync, vanishedHosts, writerFor } from '../../../core/sources/hosts.ts';
import type { Preview } from '../../../core/sources/preview.ts';
import { decideRemovals } from '../../../core/sources/removals.ts';
import { decideTemplates, templateLine } from '../../../core/sources/templates.ts';
import { unreadIn, type Sync, type View } from '../../../core/sources/view.ts';
import { entryOf } from '../../../support/collections.ts';
import { forEachPaced, paced } from '../../../support/pacing.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { lockPolicy, lockSource } from '../../store/locks.ts';
import { readResidents, readSources, saveSource } from '../../store/sources.ts';
import { checkStandardNames, ensureNames } from '../fleet/mentioned-names.ts';
import { writeTemplates } from '../fleet/templates.ts';
import { timeLimit } from '../fleet/write-hosts.ts';
import { endStepsOnDownHosts } from '../plans/down-hosts.ts';
import type { Service } from '../service.ts';
import { previewVanished } from './vanished-hosts.ts';
import { WHOLE_VIEW, writeSync, type Written } from './write-sync.ts';

const MAX_SOURCES = 1000;
const MAX_NOTES = 1000;

export interface SyncOptions {
  readonly dryRun: boolean;
  readonly maxDeletions: number | undefined;
}

/**
 * Syncs of one source take turns. A first look, with no other lock, finds what differs, so a sync that changes nothing
 * holds up nobody. Only what differs is then locked: its hosts are decided again, and its consumers are written if they
 * are still as they were read (write-sync.ts).
 */
export async function syncSource(
  service: Service,
  caller: Author,
  name: string,
  view: View,
  { dryRun, maxDeletions }: SyncOptions,
): Promise<Synced> {
  const { database, mirror } = service;
  const author = { ...caller, cause: `Sync of ${name}.` };
  const declared = await paced(declareFleet(view));
  await paced(checkedRules(view.rules));
  const earlier = await mirror.current();
  for (const { mentions } of [{ mentions: mentionsIn(declared) }, ...view.templates])
    checkStandardNames(mentions, earlier.vocabulary);

  const nothing: Synced = {
    name,
    dry_run: dryRun,
    hosts: [],
    consumers: [],
    rules: [],
    templates: [],
    guards: [],
    audit_id: null,
    notes: [],
  };
  const synced = await database.transaction(async (transaction): Promise<Synced> => {
    if (!dryRun) lockSource(transaction, name);
    const { sources, now } = await readSources(transaction);
    const checkTime = timeLimit('sync', 'Send the view in parts, each marked incomplete, and then whole.');
    const last = sources.find((source) => source.name === name);
    if (!last && sources.length >= MAX_SOURCES)
      throw new Refusal(409, `There are ${MAX_SOURCES} sources, which is the limit.`);
    const asOf = new Date(Math.min(view.asOfMs, now.getTime()));
    if (last && asOf < last.asOf) {
      const detail = `The view is as of ${asOf.toISOString()}, and one as of ${last.asOf.toISOString()} has been taken in. Nothing was changed.`;
      return { ...nothing, guards: [{ guard: 'older', detail }] };
    }
    const others = new Set(sources.filter((source) => source !== last).map((source) => source.name));
    const sync: Sync = {
      name,
      actor: author.actor,
      nowMs: now.getTime(),
      asOfMs: asOf.getTime(),
      others,
      isUnread: unreadIn(view),
      notes: new Set(),
    };
    const fleet = (await mirror.currentWithin(transaction)) ?? earlier;
    const preview = await lookAt(transaction, fleet, view, declared, sync, maxDeletions);

    const rules = rulesAfter(last?.rules ?? [], view);
    const changedRules = ruleLines(last?.rules ?? [], rules);
    if (!dryRun && changedRules.length > 0) {
      lockPolicy(transaction);
      const [before, after] = [
        { source: name, rules: last?.rules },
        { source: name, rules },
      ];
      record(transaction, [{ kind: 'source.rules', author, before, after }]);
    }
    const templates = decideTemplates(fleet, view, sync);
    if (!dryRun && templates.length > 0) lockPolicy(transaction);
    const written = dryRun
      ? await asIfWritten(transaction, preview)
      : await writeSync(transaction, author, preview, checkTime);
    if (!dryRun && templates.length > 0) {
      for (const { mentions } of view.templates) await ensureNames(transaction, author, mentions);
      await writeTemplates(transaction, author, templates);
    }
    if (!dryRun)
      saveSource(transaction, {
        name,
        asOf,
        syncedBy: author.actor,
        hosts: declared.length,
        consumers: view.guests.length,
        rules,
      });
    return {
      ...nothing,
      ...(await describe(preview, written)),
      rules: changedRules,
      templates: templates.map(templateLine),
    };
  });
  if (!dryRun && synced.hosts.length > 0) await endStepsOnDownHosts(service, author);
  return synced;
}

async function lookAt(
  transaction: Transaction,
  current: Fleet,
  view: View,
  declared: readonly DeclaredHost[],
  sync: Sync,
  maxDeletions: number | undefined,
): Promise<Preview> {
  // The guests' allocations name the new hosts, so those must get the same UUIDs when they are decided again.
  const uuids = new Map<string, string>();
  const writer = writerFor(sync, (name) => entryOf(uuids, name, randomUUID));
  const vanished = vanishedHosts(current, declared, sync);
  for (const { root } of vanished) sync.notes.add(`${root.name} is not listed.`);
  const existing = [...current.providers.values()];
  const hosts = await paced(decideChanges(hostsToSync(current, declared, sync), existing, WHOLE_VIEW, writer));
  const fleet = await paced(fleetAfter(current, hosts));
  const residents = await readResidents(transaction, sync.name, view.guests);
  const guests = await paced(new GuestDecider(fleet, residents, sync).decideAll(view.guests));
  const removals = decideRemovals(current, view, { hosts: vanished, maxDeletions }, residents, sync);
  return { sync, view, fleet, writer, hosts, guests, removals };
}

/** A view that may leave something out ends no rule. */
function rulesAfter(last: readonly RuleDocument[], { rules, incomplete }: View): readonly RuleDocument[] {
  if (incomplete.length === 0) return rules;
  return [...new Map([...last, ...rules].map((rule) => [rule.name, rule])).values()];
}

async function asIfWritten(transaction: Transaction, preview: Preview): Promise<Written> {
  const { hosts, guests, removals } = preview;
  return {
    hosts,
    guests,
    removed: removals.consumers,
    auditId: null,
    vanished: await previewVanished(transaction, preview),
  };
}

async function describe({ fleet, removals, sync }: Preview, written: Written): Promise<Partial<Synced>> {
  const consumers: Difference[] = [];
  await forEachPaced([written.guests], (change) => consumers.push(guestDifference(fleet, change)));
  return {
    hosts: [...hostDifferences(written.hosts).filter(({ outcome }) => outcome !== 'identical'), ...written.vanished],
    consumers: [...consumers, ...written.removed.map(removalDifference)],
    guards: removals.guards,
    audit_id: written.auditId,
    notes: [...sync.notes].slice(0, MAX_NOTES),
  };
}
