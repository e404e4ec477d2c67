// Saves consumers' labels. Their holds and migrations take the same ones, since rules count those as the consumers.
import { sameLabels } from '../../../core/labels/labels.ts';
import type { Consumer } from '../../../core/ledger/consumer.ts';
import { holdUuidFor } from '../../../core/ledger/holds.ts';
import { migrationOf, standInLabels, standsFor } from '../../../core/ledger/stand-ins.ts';
import { chunksOf } from '../../../support/collections.ts';
import { forEachPaced } from '../../../support/pacing.ts';
import { readConsumers, readMigratingUuids, readMigrationsOf } from '../../store/claims/consumers.ts';
import { saveFormerLabels } from '../../store/claims/former-consumers.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { consumerEntry, record, type Author } from '../../store/journal/journal.ts';
import { saveDescriptions } from '../../store/labels.ts';
import { lockConsumers } from '../../store/locks.ts';

const CONSUMERS_A_STATEMENT = 500;

export interface Relabelled {
  readonly uuid: string;
  readonly before: Consumer;
  readonly after: Consumer;
}

/** Gives their holds and migrations. A migration is known only by looking, and it may end before the lock is granted. */
export async function lockWithStandIns(transaction: Transaction, uuids: readonly string[]): Promise<Consumer[]> {
  const [migrations, migrating] = await Promise.all([
    readMigrationsOf(transaction, uuids),
    readMigratingUuids(transaction, uuids),
  ]);
  const standIns = [...uuids.map(holdUuidFor), ...migrations.map(({ uuid }) => uuid)];
  lockConsumers(transaction, [...uuids, ...standIns, ...migrating]);
  return (await readConsumers(transaction, standIns)).filter((each) => standsFor(each) !== each);
}

/** It saves their stored requests and their sources too, which the journal does not keep. */
export async function saveRelabelled(
  transaction: Transaction,
  author: Author,
  own: readonly Relabelled[],
  standIns: readonly Consumer[],
): Promise<void> {
  const relabelled = new Map(own.map(({ uuid, after }) => [uuid, after]));
  const following = standIns.flatMap((before) => {
    const consumer = relabelled.get(standsFor(before).uuid);
    return consumer ? { uuid: before.uuid, before, after: { ...before, labels: standInLabels(before, consumer) } } : [];
  });
  const changes = [...new Map([...own, ...following].map((change) => [change.uuid, change])).values()];
  // While only its migration holds anything, that is all there is to label, and the consumer must come back with the change.
  const parked = own.flatMap(({ after }) => (migrationOf(after) ? standsFor(after) : []));
  saveFormerLabels(transaction, [...new Map(parked.map((each) => [each.uuid, each])).values()]);
  await forEachPaced([[...chunksOf(changes, CONSUMERS_A_STATEMENT)]], (some) => {
    saveDescriptions(
      transaction,
      some.map(({ after }) => after),
    );
    record(
      transaction,
      some
        .filter(({ before, after }) => !sameLabels(before.labels, after.labels))
        .map((change) => consumerEntry(author, change)),
    );
  });
}
