// Changing the labels of one consumer, or of all that a selector picks.
import { hostsOf } from '../../../core/fleet/hosts.ts';
import { consumerMeets } from '../../../core/labels/criteria.ts';
import { sameLabels, type LabelChanges } from '../../../core/labels/labels.ts';
import {
  checkCount,
  checkSize,
  consumerLabelsAfter,
  type BulkChange,
  type BulkOutcome,
} from '../../../core/labels/relabelling.ts';
import type { Consumer } from '../../../core/ledger/consumer.ts';
import { holdUuidFor } from '../../../core/ledger/holds.ts';
import { migrationOf, standInLabels, standsFor } from '../../../core/ledger/stand-ins.ts';
import { chunksOf, filtering } from '../../../support/collections.ts';
import { forEachPaced, pacer } from '../../../support/pacing.ts';
import { compareText } from '../../../support/text.ts';
import { countConsumers, findConsumerUuids } from '../../store/claims/consumer-list.ts';
import {
  readConsumers,
  readMigratingUuids,
  readMigrationsOf,
  type StoredConsumer,
} from '../../store/claims/consumers.ts';
import { saveFormerLabels } from '../../store/claims/former-consumers.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { consumerEntry, record, type Author } from '../../store/journal/journal.ts';
import { saveConsumerLabels } from '../../store/labels.ts';
import { lockConsumers } from '../../store/locks.ts';
import type { Service } from '../service.ts';

const CONSUMERS_A_STATEMENT = 500;

interface Relabelled {
  readonly uuid: string;
  readonly before: Consumer;
  readonly after: Consumer;
}

/** Returns the consumer as it becomes, if there is one. */
export function labelConsumer(
  { database }: Service,
  author: Author,
  uuid: string,
  labels: LabelChanges,
): Promise<StoredConsumer | undefined> {
  return database.transaction(async (transaction) => {
    const standIns = await lockWithStandIns(transaction, [uuid]);
    await save(transaction, author, changesFor(await readConsumers(transaction, [uuid]), labels), standIns);
    return (await readConsumers(transaction, [uuid]))[0];
  });
}

/** A snapshot says which consumers to lock. What they are like under the locks says which of them change. */
export async function labelConsumers(
  { database, mirror }: Service,
  author: Author,
  { criteria, labels, dryRun }: BulkChange,
): Promise<BulkOutcome> {
  const filter = { criteria, fleet: await mirror.current() };
  const uuids = await database.snapshot(async (snapshot) => {
    checkCount('consumers', await countConsumers(snapshot, filter));
    return findConsumerUuids(snapshot, filter);
  });
  return database.transaction(async (transaction) => {
    const standIns = dryRun ? [] : await lockWithStandIns(transaction, uuids);
    const consumers = await readConsumers(transaction, uuids);
    // One of them may have moved to a host that is newer than the first look at the fleet.
    const fleet = (await mirror.currentWithin(transaction)) ?? filter.fleet;
    const still = filtering(consumers, (consumer) =>
      consumerMeets(criteria, consumer, hostsOf(fleet, consumer.allocations)),
    );
    const matched = (await pacer()(still)).toSorted((a, b) => compareText(a.uuid, b.uuid));
    const changes: Relabelled[] = [];
    await forEachPaced([matched], (consumer) => changes.push(...changesFor([consumer], labels)));
    checkSize(changes);
    if (!dryRun) await save(transaction, author, changes, standIns);
    const changed = changes.map(({ uuid, after }) => ({ uuid, name: uuid, labels: after.labels }));
    return { matched: matched.length, changed };
  });
}

function changesFor(consumers: readonly Consumer[], changes: LabelChanges): Relabelled[] {
  return consumers.flatMap((before) => {
    const labels = consumerLabelsAfter(before, changes);
    return sameLabels(labels, before.labels) ? [] : [{ uuid: before.uuid, before, after: { ...before, labels } }];
  });
}

/** Gives their holds and migrations. A migration is known only by looking, and it may end before the lock is granted. */
async function lockWithStandIns(transaction: Transaction, uuids: readonly string[]): Promise<Consumer[]> {
  const [migrations, migrating] = await Promise.all([
    readMigrationsOf(transaction, uuids),
    readMigratingUuids(transaction, uuids),
  ]);
  const standIns = [...uuids.map(holdUuidFor), ...migrations.map(({ uuid }) => uuid)];
  lockConsumers(transaction, [...uuids, ...standIns, ...migrating]);
  return (await readConsumers(transaction, standIns)).filter((each) => standsFor(each) !== each);
}

/** A consumer's hold and its migrations take the same labels, since the rules count them as that consumer. */
async function save(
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
    saveConsumerLabels(
      transaction,
      some.map(({ after }) => after),
    );
    record(
      transaction,
      some.map((change) => consumerEntry(author, change)),
    );
  });
}
