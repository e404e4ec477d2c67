import pLimit, { type LimitFunction } from 'p-limit';
import { Refusal } from '../../core/ledger/refusal.ts';
import type { Lookups, ScriptCall, ScriptOutcome, ScriptRunner } from '../../core/scheduling/script-contract.ts';
import { QUEUED_RUNS, WORKERS } from './limits.ts';
import type { Input } from './messages.ts';
import { Thread } from './thread.ts';

/** Runs scripts in a few worker threads. Only they load QuickJS, and none starts before it is needed. */
export class Sandbox implements ScriptRunner {
  readonly #limit = pLimit(WORKERS);
  /** A run that holds a connection must not wait for runs that are waiting for one. */
  readonly #limitUnderLocks = pLimit(WORKERS);
  #threads: Thread[] = [];
  #closed = false;

  run(call: ScriptCall, lookups: Lookups): Promise<ScriptOutcome> {
    const limit = call.holdsLocks ? this.#limitUnderLocks : this.#limit;
    return this.#withThread(limit, (thread) =>
      thread.run({ source: call.source, input: serialise(call, lookups) }, lookups),
    );
  }

  async check(source: string): Promise<string | undefined> {
    return (await this.#withThread(this.#limit, (thread) => thread.run({ source }))).refusal;
  }

  /** Runs that are under way or queued are refused with 503. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#threads.map((thread) => thread.end(shuttingDown())));
  }

  async #withThread(limit: LimitFunction, work: (thread: Thread) => Promise<ScriptOutcome>): Promise<ScriptOutcome> {
    if (limit.activeCount + limit.pendingCount >= WORKERS + QUEUED_RUNS) {
      throw new Refusal(
        503,
        `${QUEUED_RUNS} runs of the placement script are waiting, which is the limit. Nothing was done; try again shortly.`,
        'berth.overloaded',
      );
    }
    return limit(() => work(this.#idleThread()));
  }

  #idleThread(): Thread {
    if (this.#closed) throw shuttingDown();
    this.#threads = this.#threads.filter((thread) => !thread.ended);
    const idle = this.#threads.find((thread) => !thread.busy);
    if (idle) return idle;
    const added = new Thread();
    this.#threads.push(added);
    return added;
  }
}

function serialise({ request, candidates }: ScriptCall, { moreCandidates }: Lookups): string {
  return JSON.stringify({ request, hosts: candidates, isLast: !moreCandidates } satisfies Input);
}

function shuttingDown(): Refusal {
  return new Refusal(503, 'Berth is shutting down. Nothing was done; try again shortly.');
}
