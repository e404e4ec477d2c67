// Changing the labels of one consumer, or of all that a selector picks.
import type { Consumer } from '../model/consumer.ts';
import { holdLabelsFor, holdUuidFor, isHold } from '../model/holds.ts';
import { hostsOf } from '../model/hosts.ts';
import { sameLabels, type LabelChanges } from '../model/labels.ts';
import { checkCount, checkSize, consumerLabelsAfter, type BulkChange, type BulkOutcome } from '../model/relabelling.ts';
import { consumerMeets } from '../model/criteria.ts';
import { compareText } from '../model/text.ts';
import { countConsumers, findConsumerUuids } from '../store/consumer-list.ts';
import { readConsumers, type StoredConsumer } from '../store/consumers.ts';
import { consumerEntry, record, type Author } from '../store/journal.ts';
import { saveConsumerLabels } from '../store/labels.ts';
import { lockConsumers } from '../store/locks.ts';
import type { Transaction } from '../store/session.ts';
import type { Service } from './service.ts';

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
    lockConsumers(transaction, [uuid, holdUuidFor(uuid)]);
    await save(transaction, author, changesFor(await readConsumers(transaction, [uuid]), labels));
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
    if (!dryRun) lockConsumers(transaction, [...uuids, ...uuids.map(holdUuidFor)]);
    const consumers = await readConsumers(transaction, uuids);
    // One of them may have moved to a host that is newer than the first look at the fleet.
    const fleet = (await mirror.currentWithin(transaction)) ?? filter.fleet;
    const matched = consumers
      .filter((consumer) => consumerMeets(criteria, consumer, hostsOf(fleet, consumer.allocations)))
      .toSorted((a, b) => compareText(a.uuid, b.uuid));
    const changes = changesFor(matched, labels);
    checkSize(changes);
    if (!dryRun) await save(transaction, author, changes);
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

/** The hold of a consumer on the move takes the same labels, since it stands in for it under the rules. */
async function save(transaction: Transaction, author: Author, own: readonly Relabelled[]): Promise<void> {
  const byHold = new Map(
    own.filter(({ after }) => !isHold(after)).map(({ after }) => [holdUuidFor(after.uuid), after]),
  );
  const holds = (await readConsumers(transaction, [...byHold.keys()])).filter(isHold);
  const following = holds.map((before) => ({
    uuid: before.uuid,
    before,
    after: { ...before, labels: holdLabelsFor(byHold.get(before.uuid)!) },
  }));
  const changes = [...new Map([...own, ...following].map((change) => [change.uuid, change])).values()];
  saveConsumerLabels(
    transaction,
    changes.map(({ after }) => after),
  );
  record(
    transaction,
    changes.map((change) => consumerEntry(author, change)),
  );
}
