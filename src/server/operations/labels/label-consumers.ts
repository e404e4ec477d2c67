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
import { withoutTyped } from '../../../core/sources/labels.ts';
import { filtering } from '../../../support/collections.ts';
import { forEachPaced, pacer } from '../../../support/pacing.ts';
import { compareText } from '../../../support/text.ts';
import { countConsumers, findConsumerUuids } from '../../store/claims/consumer-list.ts';
import { readConsumers, type StoredConsumer } from '../../store/claims/consumers.ts';
import type { Author } from '../../store/journal/journal.ts';
import type { Service } from '../service.ts';
import { lockWithStandIns, saveRelabelled, type Relabelled } from './save-labels.ts';

/** Returns the consumer as it becomes, if there is one. */
export function labelConsumer(
  { database }: Service,
  author: Author,
  uuid: string,
  labels: LabelChanges,
): Promise<StoredConsumer | undefined> {
  return database.transaction(async (transaction) => {
    const standIns = await lockWithStandIns(transaction, [uuid]);
    await saveRelabelled(transaction, author, changesFor(await readConsumers(transaction, [uuid]), labels), standIns);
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
    if (!dryRun) await saveRelabelled(transaction, author, changes, standIns);
    const changed = changes
      .filter(({ before, after }) => !sameLabels(before.labels, after.labels))
      .map(({ uuid, after }) => ({ uuid, name: uuid, labels: after.labels }));
    return { matched: matched.length, changed };
  });
}

function changesFor(consumers: readonly Consumer[], changes: LabelChanges): Relabelled[] {
  return consumers.flatMap((before) => {
    const labels = consumerLabelsAfter(before, changes);
    const after = { ...before, labels, source: withoutTyped(before.source, changes) };
    return sameLabels(labels, before.labels) && after.source === before.source
      ? []
      : [{ uuid: before.uuid, before, after }];
  });
}
