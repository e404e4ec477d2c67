// Leases steps while there is room for them, and runs each.
import type { LeaseRequest } from '../api/schemas.ts';
import { plural } from '../support/text.ts';
import type { Grant } from './held-lease.ts';
import type { Link } from './link.ts';
import { pause } from './pause.ts';
import { StepRun, type Outcome, type Work } from './step-run.ts';

const ASK_EVERY_MS = 500;
const PLATFORM_REST_MS = 10_000;

export interface Terms extends Work {
  readonly request: LeaseRequest & { readonly lease_seconds: number };
  readonly parallel: number;
  readonly maxFailures: number;
  readonly watch: boolean;
}

/** Where the executor reports its progress. */
export interface Display {
  readonly tell: (line: string) => void;
  setOpen(open: number): void;
  addEnded(): void;
}

export class Executor {
  readonly #link: Link;
  readonly #terms: Terms;
  readonly #display: Display;
  readonly #running = new Map<StepRun, { step: number; ended: Promise<void> }>();
  /** By step, so that a repeat replaces the run that lost its lease. */
  readonly #outcomes = new Map<number, Outcome>();
  readonly #noMoreLeases = new AbortController();
  #wake = new AbortController();
  #failures = 0;
  #restUntilMs = 0;
  #isHeldUp = false;

  constructor(link: Link, terms: Terms, display: Display) {
    this.#link = link;
    this.#terms = terms;
    this.#display = display;
  }

  /** Whatever ends the leasing, the commands that are running finish and are reported. */
  async run(): Promise<Outcome[]> {
    try {
      await this.#leaseSteps();
    } finally {
      await Promise.all([...this.#running.values()].map(({ ended }) => ended));
    }
    return [...this.#outcomes.values()];
  }

  windDown(): void {
    const { size } = this.#running;
    this.#stopLeasing(
      size > 0 ? `Stopping after ${plural(size, 'running step')}. Ctrl-C again ends the commands.` : 'Stopping.',
    );
    for (const run of this.#running.keys()) run.windDown();
  }

  abandon(): void {
    this.#stopLeasing('Ending the commands. Their steps keep their holds, and will be offered again.');
    for (const run of this.#running.keys()) run.abandon();
  }

  #stopLeasing(why: string): void {
    this.#display.tell(why);
    this.#noMoreLeases.abort();
    this.#wake.abort();
  }

  async #leaseSteps(): Promise<void> {
    while (!this.#noMoreLeases.signal.aborted) {
      this.#wake = new AbortController();
      if (this.#running.size < this.#terms.parallel && performance.now() >= this.#restUntilMs) {
        // The end of a step that is running may bring more, even in a paused plan.
        const isIdle = this.#running.size === 0;
        const { grant, open } = await this.#ask(isIdle);
        if (open === 0 && isIdle && !this.#terms.watch) return;
        if (grant) {
          this.#start(grant);
          continue;
        }
      }
      await pause(ASK_EVERY_MS, this.#wake.signal);
    }
  }

  async #ask(isIdle: boolean): Promise<{ grant?: Grant; open?: number }> {
    const { request } = this.#terms;
    const answer = await this.#link.persist(async (client) => {
      const askedAt = performance.now();
      return { askedAt, ...(await client.leaseStep(request)) };
    }, this.#noMoreLeases.signal);
    if (!answer) return {};
    const { step, lease, open, askedAt } = answer;
    this.#display.setOpen(open);
    const isHeldUp = !step && open > 0 && isIdle;
    if (isHeldUp && !this.#isHeldUp)
      this.#display.tell(`Waiting for ${plural(open, 'open step')} that other leases or earlier steps hold up.`);
    this.#isHeldUp = isHeldUp;
    return step && lease ? { open, grant: { step, lease, seconds: request.lease_seconds, askedAt } } : { open };
  }

  #start(grant: Grant): void {
    const run = new StepRun(this.#link, grant, this.#terms, this.#display.tell);
    if (this.#noMoreLeases.signal.aborted) run.windDown();
    // After a lost lease the step may come back while its last command is still being ended.
    const earlier = [...this.#running.values()].filter(({ step }) => step === grant.step.id);
    const ended = Promise.all(earlier.map((each) => each.ended)).then(async () => {
      const outcome = await run.run();
      this.#running.delete(run);
      this.#count(outcome);
      if (run.isPlatformAway) this.#rest();
      this.#wake.abort();
      return undefined;
    });
    this.#running.set(run, { step: grant.step.id, ended });
  }

  /** Every further step would meet the same, and they all keep their holds. */
  #rest(): void {
    if (this.#terms.watch) this.#restUntilMs = performance.now() + PLATFORM_REST_MS;
    else this.#noMoreLeases.abort();
  }

  #count(outcome: Outcome): void {
    this.#outcomes.set(outcome.step, outcome);
    if (outcome.state !== 'unfinished') this.#display.addEnded();
    if (outcome.state === 'failed' && ++this.#failures === this.#terms.maxFailures)
      this.#stopLeasing(`Taking no more steps after ${plural(this.#failures, 'failure')} (--max-failures).`);
  }
}
