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
    if (before.state !== after.state)
      entries.push({ ...about, kind: 'host.state', before: { state: before.state }, after: { state: after.state } });
    if (!sameLabels(before.labels, after.labels))
      entries.push({ ...about, kind: 'host.labels', before: before.labels, after: after.labels });
  }
  saveStatesAndLabels(
    transaction,
    changes.map(({ after }) => after),
  );
  record(transaction, entries);
}
