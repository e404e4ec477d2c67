import { sameStanding } from '../../../core/fleet/host-state.ts';
import type { Provider, Standing } from '../../../core/ledger/provider.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Author } from '../../store/journal/journal.ts';
import { lockProviders } from '../../store/locks.ts';
import { readProviders } from '../../store/providers/providers.ts';
import { saveHostChanges } from '../fleet/host-changes.ts';
/** Locks some hosts and changes their states. It says how many of them exist. */
export async function changeStates(
  transaction: Transaction,
  author: Author,
  rootUuids: readonly string[],
  change: (host: Provider) => Standing,
): Promise<number> {
  await lockProviders(transaction, rootUuids);
  const changes = (await readProviders(transaction, rootUuids)).map((before) => ({
    before,
    after: { ...before, ...change(before) },
  }));
  saveHostChanges(
    transaction,
    author,
    changes.filter(({ before, after }) => !sameStanding(before, after)),
  );
  return changes.length;
}
