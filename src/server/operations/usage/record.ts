// One round of deriving usage history from the journal.
//
// A round is one transaction on one snapshot. It follows every event that the last round could not see, and stores its
// snapshot with the result. So whichever replica runs it, and wherever one crashes, no event counts twice or not at all.
import type * as api from '../../../api/schemas.ts';
import { consumerFrom } from '../../../core/ledger/consumer.ts';
import type { HostOf } from '../../../core/ledger/evacuation.ts';
import { Charges, type HolderChange, NO_MOVES } from '../../../core/usage/charges.ts';
import { type Charge, SeriesChanges } from '../../../core/usage/series.ts';
import { forEachPaced, pacer } from '../../../support/pacing.ts';
import type { Transaction } from '../../store/connection/session.ts';
import type { Payload } from '../../store/journal/journal.ts';
import { lockProgress, type Progress, readProgress, saveProgress } from '../../store/usage/progress.ts';
import { endSegments, saveChanges } from '../../store/usage/segments.ts';
import * as journal from '../../store/usage/unseen-journal.ts';
import { ProviderChanges } from './provider-changes.ts';

/** Bounds the memory of a round that has a long way to go. */
const MAX_UNSAVED_CHANGES = 500_000;

export async function recordUsage(transaction: Transaction, hostOf: HostOf, stop: AbortSignal): Promise<Progress> {
  lockProgress(transaction);
  const [stored, present] = await Promise.all([readProgress(transaction), journal.readEnd(transaction)]);
  // Only a replica of an older release prunes events that have not been followed.
  const continues = stored && present.horizon <= stored.lastId;
  const start = continues ? stored : await beginning(transaction, present.horizon, stored);
  const round = new Round(transaction, start, hostOf, stop);
  if (!continues) await round.restate(0);
  await round.follow();
  if (!round.hasNews) return start;
  const progress = { ...start, ...present, ...(await round.finish()) };
  saveProgress(transaction, progress);
  return progress;
}

async function beginning(transaction: Transaction, horizon: number, stored: Progress | undefined): Promise<Progress> {
  const { atMs, ...mark } = await journal.readBeginning(transaction, horizon);
  const clockMs = Math.max(atMs, stored?.clockMs ?? 0);
  return { ...mark, clockMs, completeFromMs: clockMs, moves: NO_MOVES, backfill: null };
}

class Round {
  hasNews = false;
  readonly #transaction: Transaction;
  readonly #start: Progress;
  readonly #hostOf: HostOf;
  readonly #stop: AbortSignal;
  readonly #series = new SeriesChanges();
  readonly #providers = new ProviderChanges();
  readonly #pace = pacer();
  readonly #visit = (charge: Charge, sign: 1 | -1): void => this.#series.add(charge, sign, this.#clockMs);
  #charges: Charges;
  #clockMs: number;

  constructor(transaction: Transaction, start: Progress, hostOf: HostOf, stop: AbortSignal) {
    this.#transaction = transaction;
    this.#start = start;
    this.#hostOf = hostOf;
    this.#stop = stop;
    this.#charges = new Charges(start.moves, hostOf);
    this.#clockMs = start.clockMs;
  }

  async follow(): Promise<void> {
    for await (const transactions of journal.scanUnseen(this.#transaction, this.#start)) {
      for (const events of transactions) {
        const { atMs, turn } = events[0]!;
        this.hasNews = true;
        // An event has the time at which its transaction began, which may then have waited for an earlier turn.
        this.#clockMs = Math.max(this.#clockMs, atMs);
        await this.#pace(this.#charges.follow(events.filter(isOfConsumer).map(holderChangeIn), this.#visit));
        for (const event of events) this.#providers.add(event, this.#clockMs);
        if (events.some(({ kind }) => kind === 'fleet.reloaded' || kind === 'resource_class.renamed'))
          await this.restate(turn);
      }
      await this.#saveOver(MAX_UNSAVED_CHANGES);
    }
  }

  /** Counts everything anew, for a moment at which the ledger changed with no event for each consumer. */
  async restate(turn: number): Promise<void> {
    this.hasNews = true;
    await this.#saveOver(0);
    endSegments(this.#transaction, this.#clockMs);
    this.#providers.restate(this.#clockMs);
    const { unmarked } = this.#charges.moves;
    this.#charges = new Charges({ ...NO_MOVES, unmarked }, this.#hostOf);
    for await (const page of journal.scanConsumersAfter(this.#transaction, this.#start, turn, Object.keys(unmarked))) {
      await forEachPaced([page], ({ uuid, record }) => this.#charges.start(consumerFrom(uuid, record), this.#visit));
      await this.#saveOver(MAX_UNSAVED_CHANGES);
    }
  }

  async finish(): Promise<Pick<Progress, 'clockMs' | 'moves'>> {
    await this.#saveOver(0);
    await this.#providers.save(this.#transaction);
    return { clockMs: this.#clockMs, moves: this.#charges.moves };
  }

  async #saveOver(size: number): Promise<void> {
    this.#stop.throwIfAborted();
    if (this.#series.size > size) await saveChanges(this.#transaction, this.#series.take());
  }
}

type ConsumerEvent = journal.Event & Payload<api.ConsumerEvent>;

function isOfConsumer(event: journal.Event): event is ConsumerEvent {
  return event.kind.startsWith('consumer.');
}

function holderChangeIn({ uuid, requestId, before, after }: ConsumerEvent): HolderChange {
  return { uuid, requestId, before: before && consumerFrom(uuid, before), after: after && consumerFrom(uuid, after) };
}
