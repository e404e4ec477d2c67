// The classes and traits that a fleet file or a template names.
import type { Mentions } from '../../../core/fleet-file/mentions.ts';
import { badField } from '../../../core/ledger/refusal.ts';
import { isCustom, type NameKind, type Vocabulary } from '../../../core/ledger/vocabulary.ts';
import { nearest } from '../../../support/nearest-word.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { insertNames, pinNames } from '../../store/providers/names.ts';

const KINDS: readonly NameKind[] = ['resource_class', 'trait'];

/** Standard names are never deleted, so this needs no lock. */
export function checkStandardNames(mentions: Mentions, vocabulary: Vocabulary): void {
  for (const kind of KINDS) {
    for (const [name, { field }] of mentions[kind]) {
      if (vocabulary[kind].has(name) || (isCustom(name) && name !== 'CUSTOM_')) continue;
      const guess = nearest(name, vocabulary[kind].keys());
      const advice = guess === undefined ? 'Start a name of your own with CUSTOM_.' : `Did you mean ${guess}?`;
      throw badField(field, `${name} is not a standard ${kind.replace('_', ' ')}. ${advice}`);
    }
  }
}

/** Creates the custom names that are wanted and new, and keeps the rest from being deleted. */
export async function ensureNames(transaction: Transaction, author: Author, mentions: Mentions): Promise<void> {
  for (const kind of KINDS) {
    const wanted = [...mentions[kind]].flatMap(([name, { isWanted }]) => (isWanted ? name : [])).toSorted();
    const added = await insertNames(transaction, kind, await pinNames(transaction, kind, wanted));
    if (added.length > 0) record(transaction, [{ kind: `${kind}.created`, author, after: added }]);
  }
}
