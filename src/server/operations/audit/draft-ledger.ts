// What a preview decides on: a copy of the ledger that nobody has locked, and that is never saved.
import type { Ledger, LedgerProvider } from '../../../core/ledger/claims.ts';
import { readConsumers, type StoredConsumer } from '../../store/claims/consumers.ts';
import type { Database } from '../../store/connection/database.ts';
import { readFleet } from '../../store/journal/fleet-reads.ts';

/** A locked ledger is one too. */
export interface ReadLedger extends Ledger {
  readonly read: { readonly consumers: ReadonlyMap<string, StoredConsumer> };
}

export function draftLedger(database: Database, consumerUuids: readonly string[]): Promise<ReadLedger> {
  return database.snapshot(async (snapshot) => {
    const { providers, vocabulary } = (await readFleet(snapshot)).fleet;
    const ledgerProviders = [...providers.values()].map(
      ({ uuid, name, generation, inventories }): [string, LedgerProvider] => [
        uuid,
        { uuid, name, generation, inventories: new Map(inventories) },
      ],
    );
    const consumers = new Map((await readConsumers(snapshot, consumerUuids)).map((each) => [each.uuid, each]));
    return {
      consumers: new Map(consumers),
      providers: new Map(ledgerProviders),
      resourceClasses: new Set(vocabulary.resource_class.keys()),
      formerConsumers: new Map(),
      reservations: new Map(),
      quotas: [],
      read: { consumers },
    };
  });
}
