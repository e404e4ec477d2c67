// Listing and deleting sources.
import { Refusal } from '../../../core/ledger/refusal.ts';
import { excerpt, firstFew } from '../../../support/text.ts';
import type { Queryable } from '../../store/connection/session.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { lockPolicy, lockSource } from '../../store/locks.ts';
import * as store from '../../store/sources.ts';
import type { Service } from '../service.ts';

export type { StoredSource } from '../../store/sources.ts';

export function listSources({ database }: Service): ReturnType<typeof store.readSources> {
  return store.readSources(database);
}

export function getSource({ database }: Service, name: string): Promise<store.StoredSource> {
  return find(database, name);
}

export function deleteSource(
  { database }: Service,
  author: Author,
  name: string,
  dryRun: boolean,
): Promise<store.StoredSource> {
  return database.transaction(
    async (transaction) => {
      lockSource(transaction, name);
      lockPolicy(transaction);
      const source = await find(transaction, name);
      store.deleteSource(transaction, name);
      record(transaction, [{ kind: 'source.deleted', author, before: { source: name, rules: source.rules } }]);
      return source;
    },
    { dryRun },
  );
}

async function find(database: Queryable, name: string): Promise<store.StoredSource> {
  const { sources } = await store.readSources(database);
  const source = sources.find((each) => each.name === name);
  if (source) return source;
  const known =
    sources.length > 0
      ? `There ${sources.length === 1 ? 'is' : 'are'} ${firstFew(sources.map((each) => each.name))}.`
      : 'There are none yet.';
  throw new Refusal(404, `No source has the name '${excerpt(name)}'. ${known}`, 'berth.source_not_found');
}
