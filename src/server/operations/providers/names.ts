// Traits and resource classes.
import * as refuse from '../../../core/ledger/refusals.ts';
import { isCustom, type NameKind } from '../../../core/ledger/vocabulary.ts';
import { readPackageFile } from '../../../support/package-files.ts';
import { renameInQuotas } from '../../store/claims/quotas.ts';
import type { Database } from '../../store/connection/database.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { lockAllProviders } from '../../store/locks.ts';
import * as names from '../../store/providers/names.ts';

const STANDARD_FILES: Record<NameKind, string> = {
  trait: 'db/standard-traits.txt',
  resource_class: 'db/standard-resource-classes.txt',
};

/** Returns whether any of the names was new. */
export function addNames(
  database: Database,
  author: Author,
  kind: NameKind,
  given: readonly string[],
): Promise<boolean> {
  return database.transaction(async (transaction) => {
    const added = await names.insertNames(transaction, kind, given);
    if (added.length > 0) record(transaction, [{ kind: `${kind}.created`, author, after: added }]);
    return added.length > 0;
  });
}

/** Adds the standard names that ship with Berth, and any that the operator knows to be newer. */
export async function addStandardNames(database: Database, kind: NameKind, extra: readonly string[]): Promise<void> {
  const shipped = readPackageFile(STANDARD_FILES[kind]).match(/^[A-Z0-9_]+/gm) ?? [];
  await addNames(database, { actor: 'berth', requestId: null }, kind, [...shipped, ...extra]);
}

export function deleteName(database: Database, author: Author, kind: NameKind, name: string): Promise<void> {
  return database.transaction(async (transaction) => {
    if (!(await names.lockName(transaction, kind, name))) throw refuse.nameNotFound(kind, name);
    if (!isCustom(name)) throw refuse.cannotChangeStandard('delete', kind, name);
    const users = await names.readProvidersUsing(transaction, kind, name);
    if (users.count > 0) throw refuse.nameInUse(kind, name, users);
    names.deleteName(transaction, kind, name);
    record(transaction, [{ kind: `${kind}.deleted`, author, before: [name] }]);
  });
}

export function renameClass(database: Database, author: Author, from: string, to: string): Promise<void> {
  const kind = 'resource_class';
  return database.transaction(async (transaction) => {
    if (!(await names.lockName(transaction, kind, from))) throw refuse.nameNotFound(kind, from);
    if (!isCustom(from)) throw refuse.cannotChangeStandard('update', kind, from);
    if (from === to) return;
    if ((await names.pinNames(transaction, kind, [to])).length === 0) throw refuse.classNameTaken(to);
    lockAllProviders(transaction);
    names.renameClass(transaction, from, to);
    renameInQuotas(transaction, from, to);
    record(transaction, [{ kind: 'resource_class.renamed', author, before: [from], after: [to] }]);
  });
}
