// How a claim reaches the database: lock, read, decide (core/ledger/claims.ts), write and journal, commit.
// First claims are decided on the fleet in memory instead, and PostgreSQL checks that decision under the same locks.
import { assumedLedger, drawsIn, isFirstClaim } from '../../../core/fleet/assumed-ledger.ts';
import { applyClaims, applyRelease, verdictOf, type Claim, type Ledger } from '../../../core/ledger/claims.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { saveAssumed } from '../../store/claims/assumed-claims.ts';
import { lockLedger, saveLedger, scopeOf, scopeOfConsumers } from '../../store/claims/ledger.ts';
import type { Author, AuthoredChanges } from '../../store/journal/journal.ts';
import type { OwnWrite } from '../../store/journal/own-writes.ts';
import { Batcher, type BatchLimits } from '../batcher.ts';
import type { Replica } from '../replica.ts';

const BATCHES: BatchLimits = { maxSize: 256, patienceMs: 100, maxRunning: 6 };

/** One caller's change to the ledger, which is made whole or not at all. */
type Order = { readonly author: Author } & ({ readonly claims: readonly Claim[] } | { readonly release: string });

interface Committed {
  readonly verdicts: (Refusal | undefined)[];
  readonly write: OwnWrite;
}

/** Claims that arrive together share one transaction and one fsync, and each gets its own verdict. */
export class ClaimBatcher {
  readonly #batcher: Batcher<Order, void>;

  constructor(replica: Replica) {
    this.#batcher = new Batcher<Order, void>(async (orders, underWay) => {
      underWay();
      const { verdicts, write } = (await commitAssumed(replica, orders)) ?? (await commitLocked(replica, orders));
      replica.mirror.remember(write);
      return verdicts;
    }, BATCHES);
  }

  claim(author: Author, claims: readonly Claim[]): Promise<void> {
    return this.#batcher.add({ author, claims }, claims.length);
  }

  release(author: Author, consumer: string): Promise<void> {
    return this.#batcher.add({ author, release: consumer });
  }
}

/**
 * Every row that any order touches is locked before the first is decided, and stays locked until the
 * commit. So the batch equals its orders run one by one, and a refusal quotes the committed figures.
 */
function commitLocked({ database }: Replica, orders: readonly Order[]): Promise<Committed> {
  const scopes = orders.map((order) => ('claims' in order ? scopeOf(order.claims) : scopeOfConsumers([order.release])));
  return database.transaction(async (transaction) => {
    const ledger = await lockLedger(transaction, scopes);
    const { verdicts, accepted } = decide(ledger, orders);
    return { verdicts, write: saveLedger(transaction, ledger, accepted) };
  });
}

/** Spares the read, for a batch of first claims that all fit. Memory may be stale, so it never refuses: it gives undefined. */
async function commitAssumed({ database, mirror }: Replica, orders: readonly Order[]): Promise<Committed | undefined> {
  const fleet = mirror.lastSeen;
  if (!fleet || !orders.every((order) => 'claims' in order)) return undefined;
  const claims = orders.flatMap((order) => order.claims);
  if (!claims.every((claim) => isFirstClaim(fleet, claim))) return undefined;
  const ledger = assumedLedger(fleet, claims);
  const { verdicts, accepted } = decide(ledger, orders);
  const write =
    accepted.length === orders.length && (await saveAssumed(database, ledger, drawsIn(ledger, fleet), accepted));
  return write ? { verdicts, write } : undefined;
}

function decide(
  ledger: Ledger,
  orders: readonly Order[],
): Pick<Committed, 'verdicts'> & { accepted: AuthoredChanges[] } {
  const accepted: AuthoredChanges[] = [];
  const verdicts = orders.map((order) => {
    const verdict = verdictOf(() =>
      'claims' in order ? applyClaims(ledger, order.claims) : applyRelease(ledger, order.release),
    );
    if (verdict instanceof Refusal) return verdict;
    accepted.push({ author: order.author, changes: verdict });
    return undefined;
  });
  return { verdicts, accepted };
}
