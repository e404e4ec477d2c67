// How a claim reaches the database: lock, read, decide (core/ledger/claims.ts), write and journal, commit.
import {
  applyClaims,
  applyRelease,
  verdictOf,
  type Claim,
  type ConsumerChange,
  type Ledger,
} from '../../../core/ledger/claims.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import {
  lockLedger,
  saveLedger,
  scopeOf,
  scopeOfConsumers,
  type AuthoredChanges,
  type Scope,
} from '../../store/claims/ledger.ts';
import type { Database } from '../../store/connection/database.ts';
import type { Author } from '../../store/journal/journal.ts';
import { Batcher, type BatchLimits } from '../batcher.ts';

const BATCHES: BatchLimits = { maxSize: 256, patienceMs: 100, maxRunning: 6 };

/** One caller's change to the ledger. `decide` either makes all of it or throws before making any. */
interface Order {
  readonly author: Author;
  readonly scope: Scope;
  readonly decide: (ledger: Ledger) => ConsumerChange[];
}

/** Claims that arrive together share one transaction and one fsync, and each gets its own verdict. */
export class ClaimBatcher {
  readonly #database: Database;
  readonly #batcher = new Batcher<Order, void>((orders) => this.#commit(orders), BATCHES);

  constructor(database: Database) {
    this.#database = database;
  }

  claim(author: Author, claims: readonly Claim[]): Promise<void> {
    return this.#batcher.add(
      { author, scope: scopeOf(claims), decide: (ledger) => applyClaims(ledger, claims) },
      claims.length,
    );
  }

  release(author: Author, consumer: string): Promise<void> {
    const scope = scopeOfConsumers([consumer]);
    return this.#batcher.add({ author, scope, decide: (ledger) => applyRelease(ledger, consumer) });
  }

  // Every row that any order touches is locked before the first is decided, and stays locked until the
  // commit. So the batch equals its orders run one by one, and a refusal quotes the committed figures.
  #commit(orders: readonly Order[]): Promise<(Refusal | undefined)[]> {
    return this.#database.transaction(async (transaction) => {
      const ledger = await lockLedger(
        transaction,
        orders.map(({ scope }) => scope),
      );
      const accepted: AuthoredChanges[] = [];
      const verdicts = orders.map(({ author, decide }) => {
        const verdict = verdictOf(() => decide(ledger));
        if (verdict instanceof Refusal) return verdict;
        accepted.push({ author, changes: verdict });
        return undefined;
      });
      saveLedger(transaction, ledger, accepted);
      return verdicts;
    });
  }
}
