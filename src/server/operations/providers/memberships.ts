// A provider's traits and aggregates.
import * as refuse from '../../../core/ledger/refusals.ts';
import type { Database } from '../../store/connection/database.ts';
import { record } from '../../store/journal/journal.ts';
import { pinNames } from '../../store/providers/names.ts';
import { replaceAggregates, replaceTraits, saveGenerations } from '../../store/providers/providers.ts';
import { lockForEdit, type ProviderEdit } from './provider-change.ts';

/** Returns the provider's generation, which moves only if the traits do. */
export function setTraits(database: Database, edit: ProviderEdit, traits: readonly string[]): Promise<number> {
  const { author, uuid } = edit;
  return database.transaction(async (transaction) => {
    const unknown = await pinNames(transaction, 'trait', traits);
    const provider = await lockForEdit(transaction, edit);
    if (unknown.length > 0) throw refuse.unknownTraits(unknown);
    if (traits.length === provider.traits.size && traits.every((name) => provider.traits.has(name))) {
      return provider.generation;
    }
    const generation = provider.generation + 1;
    replaceTraits(transaction, uuid, traits);
    saveGenerations(transaction, [{ uuid, generation }]);
    record(transaction, [
      { kind: 'provider.traits', author, providers: [uuid], before: [...provider.traits], after: traits },
    ]);
    return generation;
  });
}

/** Returns the provider's generation, which moves only for a caller that gave one. */
export function setAggregates(database: Database, edit: ProviderEdit, aggregates: readonly string[]): Promise<number> {
  const { author, uuid } = edit;
  return database.transaction(async (transaction) => {
    const provider = await lockForEdit(transaction, edit);
    const generation = provider.generation + (edit.generation === undefined ? 0 : 1);
    replaceAggregates(transaction, uuid, aggregates);
    saveGenerations(transaction, [{ uuid, generation }]);
    record(transaction, [
      { kind: 'provider.aggregates', author, providers: [uuid], before: [...provider.aggregates], after: aggregates },
    ]);
    return generation;
  });
}
