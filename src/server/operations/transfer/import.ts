// Copying another Placement into an empty Berth, all or nothing.
import {
  ledgerFrom,
  usageDifferencesIn,
  type ImportedLedger,
  type UsageDifference,
} from '../../../core/import/imported-ledger.ts';
import { contradictionsIn, faultsIn } from '../../../core/import/source-faults.ts';
import { changesBetween, type SourceSnapshot } from '../../../core/import/source-snapshot.ts';
import { isCustom, type NameKind } from '../../../core/ledger/vocabulary.ts';
import { chunksOf } from '../../../support/collections.ts';
import { Failure } from '../../../support/failure.ts';
import type { Progress } from '../../../support/progress.ts';
import { plural } from '../../../support/text.ts';
import { recountQuotas } from '../../store/claims/quotas.ts';
import type { Database } from '../../store/connection/database.ts';
import { migrate } from '../../store/connection/migrations.ts';
import type { Queryable, Transaction } from '../../store/connection/session.ts';
import { record } from '../../store/journal/journal.ts';
import { lockWholeLedger } from '../../store/locks.ts';
import { insertNames } from '../../store/providers/names.ts';
import { insertProviders } from '../../store/providers/provider-batches.ts';
import { analyzeLedger, countContents, importConsumers } from '../../store/transfer/import.ts';
import { addStandardNames } from '../providers/names.ts';

const BATCH_SIZE = 2000;

export interface ImportSource {
  readonly url: string;
  read(progress: Progress): Promise<SourceSnapshot>;
}

export interface ImportReport {
  readonly providers: number;
  readonly consumers: number;
  readonly allocations: number;
  readonly custom_classes: number;
  readonly custom_traits: number;
  /** Those that the source has and this release lacks. */
  readonly added_standard_classes: readonly string[];
  readonly added_standard_traits: readonly string[];
  readonly usage_differences: readonly UsageDifference[];
}

/** The source is not fit to be imported, for reasons that may be many. */
export class SourceRefused extends Failure {
  readonly reasons: readonly string[];

  constructor(message: string, reasons: readonly string[]) {
    super(message);
    this.reasons = reasons;
  }
}

export async function importPlacement(
  database: Database,
  source: ImportSource,
  progress: Progress,
): Promise<ImportReport> {
  await migrate(database);
  // Spares the operator a long read. The check that counts is the one under the lock.
  await database.snapshot(refuseUnlessEmpty);
  const snapshot = await readTwice(source, progress);
  const ledger = ledgerFrom(snapshot);
  const counts = {
    providers: ledger.providers.length,
    consumers: ledger.consumers.length,
    allocations: ledger.consumers.reduce((sum, { allocations }) => sum + allocations.length, 0),
    custom_classes: snapshot.names.resource_class.filter(isCustom).length,
    custom_traits: snapshot.names.trait.filter(isCustom).length,
  };
  await addStandardNames(database, 'resource_class', []);
  await addStandardNames(database, 'trait', []);

  return database.bulk(async (transaction) => {
    lockWholeLedger(transaction);
    await refuseUnlessEmpty(transaction);
    const addNames = async (kind: NameKind): Promise<string[]> =>
      (await insertNames(transaction, kind, snapshot.names[kind])).filter((name) => !isCustom(name));
    const added = {
      added_standard_classes: await addNames('resource_class'),
      added_standard_traits: await addNames('trait'),
    };
    await writeLedger(transaction, ledger, progress);
    recountQuotas(transaction);
    const author = { actor: 'berth import', requestId: null };
    record(transaction, [{ kind: 'fleet.reloaded', author, after: { source: source.url, ...counts } }]);
    return { ...counts, ...added, usage_differences: usageDifferencesIn(snapshot) };
  });
}

/**
 * Placement's API has no snapshot, and a rename, a deletion or a move leaves generations alone. So only two
 * whole snapshots that agree show that it kept still. Both come before the lock, which is then held briefly.
 */
async function readTwice(source: ImportSource, progress: Progress): Promise<SourceSnapshot> {
  const refuse = (reasons: readonly string[], message: string): void => {
    if (reasons.length > 0) throw new SourceRefused(`Nothing was imported. ${message}`, reasons);
  };
  const mend = 'The source holds what Berth cannot. Mend it there, and import again.';
  const first = await source.read((activity) => progress(`Reading: ${activity}`));
  refuse(faultsIn(first), mend);
  const second = await source.read((activity) => progress(`Reading again: ${activity}`));
  refuse(
    changesBetween(first, second),
    'The source changed while it was read. Stop whatever writes to it, and import again.',
  );
  refuse(contradictionsIn(second), mend);
  return second;
}

async function refuseUnlessEmpty(source: Queryable): Promise<void> {
  const { providers, customNames } = await countContents(source);
  if (providers + customNames === 0) return;
  throw new Failure(
    `Berth is not empty: it has ${plural(providers, 'provider')} and ` +
      `${plural(customNames, 'custom trait or class', 'custom traits or classes')}. Import into a new database.`,
  );
}

async function writeLedger(transaction: Transaction, ledger: ImportedLedger, progress: Progress): Promise<void> {
  const inBatches = async <Item>(
    what: string,
    items: readonly Item[],
    write: (transaction: Transaction, batch: Item[]) => Promise<void>,
  ): Promise<void> => {
    let done = 0;
    for (const batch of chunksOf(items, BATCH_SIZE)) {
      await write(transaction, batch);
      progress(`Writing: ${(done += batch.length)} of ${items.length} ${what}`);
    }
  };
  await inBatches('providers', ledger.providers, insertProviders);
  await inBatches('consumers', ledger.consumers, importConsumers);
  analyzeLedger(transaction);
}
