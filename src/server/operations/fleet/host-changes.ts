import { sameStanding, stateRecord } from '../../../core/fleet/host-state.ts';
import { sameLabels } from '../../../core/labels/labels.ts';
import type { Provider } from '../../../core/ledger/provider.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type Author, type JournalEntry } from '../../store/journal/journal.ts';
import { saveStatesAndLabels } from '../../store/labels.ts';

/** A root whose state or labels differ. */
export interface HostChange {
  readonly before: Provider;
  readonly after: Provider;
}

/** The caller has locked the roots. */
export function saveHostChanges(transaction: Transaction, author: Author, changes: readonly HostChange[]): void {
  const entries: JournalEntry[] = [];
  for (const { before, after } of changes) {
    const about = { author, providers: [before.uuid] };
    if (!sameStanding(before, after))
      entries.push({ ...about, kind: 'host.state', before: stateRecord(before), after: stateRecord(after) });
    if (!sameLabels(before.labels, after.labels) || before.source !== after.source)
      entries.push({ ...about, kind: 'host.labels', before: before.labels, after: after.labels });
  }
  saveStatesAndLabels(
    transaction,
    changes.map(({ after }) => after),
  );
  record(transaction, entries);
}
