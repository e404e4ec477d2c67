// Makes the fleet match a document, in one transaction.
import { randomUUID } from 'node:crypto';
import { decideChanges, type FleetChanges, type Scope } from '../../../core/fleet-file/changes.ts';
import { declareFleet, type DeclaredHost } from '../../../core/fleet-file/declare.ts';
import type { FleetDocument } from '../../../core/fleet-file/document.ts';
import { mentionsIn } from '../../../core/fleet-file/mentions.ts';
import { mergeForPerson, type Writer } from '../../../core/fleet-file/merge.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import { paced } from '../../../support/pacing.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import { lockProviders, lockTrees } from '../../store/locks.ts';
import { readSubtrees } from '../../store/providers/provider-batches.ts';
import { readAllProviders } from '../../store/providers/providers.ts';
import { endStepsOnDownHosts } from '../plans/down-hosts.ts';
import type { Service } from '../service.ts';
import { checkNotHeld } from './apply-holders.ts';
import { checkStandardNames } from './mentioned-names.ts';
import { decideAgain, ensureNamesFor, providersToLock, timeLimit, writeHosts } from './write-hosts.ts';

/**
 * The lock on the shape of trees makes applies take turns, and keeps children from being added or moved. Claims do not
 * take it. A first look, without row locks, finds the hosts that differ. Only those are locked, read again and decided
 * again, since Nova or a claim may have changed them meanwhile.
 */
export async function applyFleet(
  service: Service,
  author: Author,
  document: FleetDocument,
  { dryRun, ...scope }: Scope & { readonly dryRun: boolean },
): Promise<FleetChanges> {
  const { database, mirror } = service;
  const declared = await paced(declareFleet(document));
  checkStandardNames(mentionsIn(declared), (await mirror.current()).vocabulary);
  const writer: Writer = {
    uuidFor: () => randomUUID(),
    merge: (base, entry) => mergeForPerson(base, entry, author.actor),
  };
  const applied = await database.transaction(async (transaction) => {
    const checkTime = timeLimit('apply', 'Apply the document in parts, with a selector.');
    if (!dryRun) lockTrees(transaction, 'exclusive');
    const existing = await readConcerned(transaction, declared, scope);
    const preview = await paced(decideChanges(declared, existing, scope, writer));
    const changes = dryRun ? preview : await lockAndDecide(transaction, author, preview, scope, writer);
    await checkNotHeld(transaction, changes);
    if (!dryRun) await writeHosts(transaction, author, changes, checkTime);
    return changes;
  });
  if (!dryRun) await endStepsOnDownHosts(service, author);
  return applied;
}

function readConcerned(transaction: Transaction, hosts: readonly DeclaredHost[], scope: Scope): Promise<Provider[]> {
  if (scope.prune) return readAllProviders(transaction);
  const providers = hosts.flat();
  const uuids = providers.flatMap(({ uuid }) => uuid ?? []);
  return readSubtrees(
    transaction,
    providers.map(({ name }) => name),
    uuids,
  );
}

async function lockAndDecide(
  transaction: Transaction,
  author: Author,
  preview: FleetChanges,
  scope: Scope,
  writer: Writer,
): Promise<FleetChanges> {
  await ensureNamesFor(transaction, author, preview);
  return decideAgain(transaction, preview, await lockProviders(transaction, providersToLock(preview)), scope, writer);
}
