// Creating, renaming, moving and deleting providers.
import { specsByClass } from '../../../core/ledger/inventory.ts';
import { MAX_TREE_DEPTH, type Provider } from '../../../core/ledger/provider.ts';
import * as refuse from '../../../core/ledger/refusals.ts';
import { readBlockingHolders } from '../../store/claims/consumers.ts';
import type { Database } from '../../store/connection/database.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { type Author, type JournalEntry, record, type Snapshot } from '../../store/journal/journal.ts';
import { lockProviders, lockTrees } from '../../store/locks.ts';
import * as providers from '../../store/providers/providers.ts';
import { lockForEdit } from './provider-change.ts';

export interface ProviderIdentity extends Pick<Provider, 'uuid' | 'name' | 'parentUuid' | 'generation'> {
  readonly rootUuid: string;
}

export interface ProviderUpdate {
  readonly uuid: string;
  readonly name: string;
  /** Undefined leaves the parent as it is. */
  readonly parentUuid: string | null | undefined;
  /** Without it a root may gain a parent, but no child may change or lose one. */
  readonly mayReparent: boolean;
}

type Naming = Pick<Provider, 'uuid' | 'name' | 'parentUuid'>;

const journalled = ({ name, parentUuid }: Naming): NonNullable<Snapshot<'provider.created'>> => ({
  name,
  parent_provider_uuid: parentUuid,
});

export function creationEntry(author: Author, provider: Naming): JournalEntry {
  return { kind: 'provider.created', author, providers: [provider.uuid], after: journalled(provider) };
}

export function createProvider(database: Database, author: Author, provider: Naming): Promise<ProviderIdentity> {
  const { uuid, parentUuid } = provider;
  return database.transaction(async (transaction) => {
    if (parentUuid === uuid) throw refuse.cannotCreateProvider(provider, 'self');
    let ancestors: string[] = [];
    if (parentUuid) {
      lockTrees(transaction, 'shared');
      const [parent] = await lockProviders(transaction, [parentUuid]);
      if (!parent) throw refuse.cannotCreateProvider(provider, 'unknown');
      ancestors = await providers.readAncestry(transaction, parent);
      if (ancestors.length >= MAX_TREE_DEPTH) throw refuse.cannotCreateProvider(provider, 'deep');
    }
    // A rival that commits after this check trips a unique index, and the transaction runs again.
    const namesakes = await providers.findNamesakes(transaction, uuid, provider.name);
    const sameName = namesakes.find(({ name }) => name === provider.name);
    if (sameName) throw refuse.providerNameTaken(sameName);
    if (namesakes.length > 0) throw refuse.providerUuidTaken(uuid);

    providers.insertProvider(transaction, provider);
    record(transaction, [creationEntry(author, provider)]);
    return { ...provider, generation: 0, rootUuid: ancestors.at(-1) ?? uuid };
  });
}

export function updateProvider(database: Database, author: Author, update: ProviderUpdate): Promise<ProviderIdentity> {
  const { uuid, name } = update;
  return database.transaction(async (transaction) => {
    // Two moves that are each harmless can make a loop together, so moves take turns.
    if (update.parentUuid !== undefined) lockTrees(transaction, 'exclusive');
    if (update.parentUuid) await lockProviders(transaction, [uuid, update.parentUuid]);
    const before = await lockForEdit(transaction, { author, uuid });
    const after = { uuid, name, parentUuid: update.parentUuid === undefined ? before.parentUuid : update.parentUuid };
    const ancestors = after.parentUuid ? await providers.readAncestry(transaction, after.parentUuid) : [];
    const fault = after.parentUuid !== before.parentUuid && (await faultOfMove(transaction, before, update, ancestors));
    if (fault) throw refuse.cannotSaveProvider(uuid, fault);
    const rival = (await providers.findNamesakes(transaction, uuid, name)).find((other) => other.uuid !== uuid);
    if (rival) throw refuse.providerNameTaken(rival);

    providers.updateProvider(transaction, after);
    record(transaction, [
      { kind: 'provider.updated', author, providers: [uuid], before: journalled(before), after: journalled(after) },
    ]);
    return { ...after, generation: before.generation, rootUuid: ancestors.at(-1) ?? uuid };
  });
}

async function faultOfMove(
  transaction: Transaction,
  provider: Provider,
  { parentUuid, mayReparent }: ProviderUpdate,
  newAncestors: readonly string[],
): Promise<refuse.ParentFault | undefined> {
  if (parentUuid && newAncestors.length === 0) return 'unknown';
  if (provider.parentUuid && !mayReparent) return parentUuid ? 'moved' : 'detached';
  if (newAncestors.includes(provider.uuid)) return 'loop';
  const depth = newAncestors.length + (await providers.readSubtree(transaction, provider.uuid)).at(-1)!.level;
  return depth > MAX_TREE_DEPTH ? 'deep' : undefined;
}

export function deleteProvider(database: Database, author: Author, uuid: string): Promise<void> {
  return database.transaction(async (transaction) => {
    const provider = await providers.lockProvider(transaction, uuid);
    if (!provider) throw refuse.providerNotFoundForDelete(uuid);
    const [children, holders] = await Promise.all([
      providers.readChildren(transaction, uuid),
      readBlockingHolders(transaction, [uuid]),
    ]);
    if (children.count > 0) throw refuse.providerHasChildren(uuid, children);
    if (holders.count > 0) throw refuse.providerInUse(uuid, holders);
    removeProviders(transaction, author, [provider]);
  });
}

/** The caller has locked them, and made sure that they have no holders and no other children. */
export function removeProviders(transaction: Transaction, author: Author, removed: readonly Provider[]): void {
  providers.deleteProviders(
    transaction,
    removed.map(({ uuid }) => uuid),
  );
  record(
    transaction,
    removed.map((provider) => ({
      kind: 'provider.deleted',
      author,
      providers: [provider.uuid],
      before: {
        ...journalled(provider),
        labels: provider.labels,
        inventories: specsByClass(provider.inventories),
      },
    })),
  );
}
