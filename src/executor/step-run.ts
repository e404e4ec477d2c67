// One leased step, from its first attempt to its result.
import type { Attempt, Step, StepResult } from '../api/schemas.ts';
import { describeExit, describeStep } from '../frontend/describe-step.ts';
import { isExpected } from '../frontend/errors.ts';
import { HeldLease, type Grant } from './held-lease.ts';
import type { Link } from './link.ts';
import { pause } from './pause.ts';

const FIRST_BACK_OFF_SECONDS = 1;
const LONGEST_BACK_OFF_SECONDS = 60;
const INTERRUPTED = 'The executor was stopped.';

export interface Work {
  /** `cut` ends it, and its reason becomes the attempt's error. It throws if the platform is away. */
  readonly attempt: (step: Step, cut: AbortSignal) => Promise<Attempt>;
  /** Why an attempt failed, for the step's note. */
  readonly account: (step: Step, attempt: Attempt) => string;
  /** Before a step's first attempt, and after its result. */
  readonly prepare?: (step: Step) => Promise<void>;
  readonly tidy?: (step: Step) => Promise<void> | undefined;
  readonly retries: number;
  /** If set, only a failure that matches is tried again. */
  readonly retryOn: RegExp | undefined;
}

export interface Outcome {
  readonly step: number;
  readonly plan: number;
  /** Berth has no result from this executor for a step that is `unfinished`. */
  readonly state: 'succeeded' | 'failed' | 'cancelled' | 'unfinished';
  readonly note: string | null;
  /** For a maintenance. */
  readonly host?: string;
  readonly attempts?: number;
  readonly duration_ms?: number;
}

type Verdict = Pick<Outcome, 'state' | 'note'>;

export class StepRun {
  /** Whether that is why the step is unfinished. */
  isPlatformAway = false;
  readonly #link: Link;
  readonly #grant: Grant;
  readonly #work: Work;
  readonly #tell: (line: string) => void;
  readonly #lease: HeldLease;
  readonly #noMoreAttempts = new AbortController();
  readonly #cut = new AbortController();
  readonly #abandoned = new AbortController();
  #attemptCount = 0;

  constructor(link: Link, grant: Grant, work: Work, tell: (line: string) => void) {
    this.#link = link;
    this.#grant = grant;
    this.#work = work;
    this.#tell = (line) => tell(`Step ${grant.step.id}: ${line}`);
    this.#lease = new HeldLease(link, grant, (why) => {
      this.#noMoreAttempts.abort(why);
      this.#cut.abort(why);
    });
  }

  /** A command that is running may finish. */
  windDown(): void {
    this.#noMoreAttempts.abort(INTERRUPTED);
  }

  abandon(): void {
    this.windDown();
    this.#cut.abort(INTERRUPTED);
    this.#abandoned.abort();
    this.#lease.release();
  }

  async run(): Promise<Outcome> {
    const { step } = this.#grant;
    this.#tell(describeStep(step));
    const began = performance.now();
    await this.#work.prepare?.(step);
    const { state, note } = await this.#attempts().finally(() => this.#lease.release());
    this.#tell(note ? `${state}. ${note}` : `${state}.`);
    const effort = { attempts: this.#attemptCount, duration_ms: Math.round(performance.now() - began) };
    await this.#work.tidy?.(step);
    return {
      step: step.id,
      plan: step.plan,
      state,
      note,
      ...(step.kind === 'maintain_host' && { host: step.host.name, ...effort }),
    };
  }

  async #attempts(): Promise<Verdict> {
    const { retries, retryOn } = this.#work;
    const { signal } = this.#noMoreAttempts;
    for (let retry = 0; !signal.aborted; retry++) {
      this.#attemptCount++;
      const attempt = await this.#work.attempt(this.#grant.step, this.#cut.signal).catch((error: unknown) => {
        if (!isExpected(error)) throw error;
        this.isPlatformAway = true;
        return error.message;
      });
      if (typeof attempt === 'string') return this.#handBack(attempt, undefined);
      if (attempt.exit_status === 0) return this.#report({ outcome: 'succeeded', attempt });
      if (attempt.error && attempt.error === this.#cut.signal.reason) return this.#handBack(attempt.error, attempt);
      const mayPass = !retryOn || retryOn.test(attempt.output) || retryOn.test(describeExit(attempt));
      if (retry === retries || !mayPass)
        return this.#report({ outcome: 'failed', attempt, note: this.#work.account(this.#grant.step, attempt) });
      const seconds = Math.min(FIRST_BACK_OFF_SECONDS * 2 ** retry, LONGEST_BACK_OFF_SECONDS);
      this.#tell(`retry ${retry + 1} of ${retries} in ${seconds}s. ${this.#work.account(this.#grant.step, attempt)}`);
      await Promise.all([this.#lease.renew(attempt), pause(seconds * 1000, signal)]);
    }
    return this.#handBack(signal.reason as string, undefined);
  }

  /** Nobody knows how far the command came, so neither result would be true. */
  async #handBack(why: string, attempt: Attempt | undefined): Promise<Verdict> {
    await this.#lease.handBack(attempt);
    return { state: 'unfinished', note: why };
  }

  /** It is sent even after the lease has run out here: only Berth knows whether an earlier copy arrived. */
  async #report(result: StepResult): Promise<Verdict> {
    const { step, lease } = this.#grant;
    const untold = (why: string): Verdict => ({
      state: 'unfinished',
      note: `The command ${result.outcome}, but Berth has not accepted that. ${why}`,
    });
    try {
      const ended = await this.#link.persist(
        (client) => client.reportResult(step.id, { ...result, lease }),
        this.#abandoned.signal,
      );
      return ended ? { state: ended.state as Verdict['state'], note: ended.note } : untold(INTERRUPTED);
    } catch (error) {
      if (!isExpected(error)) throw error;
      return untold(error.message);
    }
  }
}
