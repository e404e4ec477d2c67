import { MessageChannel, Worker } from 'node:worker_threads';
import { Refusal } from '../../core/ledger/refusal.ts';
import type { LogLine, Lookups, ScriptOutcome } from '../../core/scheduling/script-contract.ts';
import { STUCK, TOO_SLOW } from './faults.ts';
import type { Answer, AnswerLine, Job, Question, Report } from './messages.ts';
import { StockIndex } from './stock.ts';
import { Watchdog } from './watchdog.ts';

// QuickJS counts only its own stack. The thread's must be far deeper, or it overflows first and the line is lost.
const THREAD_STACK_MIB = 32;

interface Run {
  readonly lookups: Lookups | undefined;
  readonly watchdog: Watchdog;
  readonly log: LogLine[];
  readonly resolve: (outcome: ScriptOutcome) => void;
  readonly reject: (error: unknown) => void;
  refusal?: string;
}

/** The main thread's side of one worker, which takes one job at a time. */
export class Thread {
  readonly #worker: Worker;
  readonly #answers: AnswerLine;
  readonly #stock = new StockIndex();
  #run: Run | undefined;
  #ended = false;

  constructor() {
    const { port1, port2 } = new MessageChannel();
    const answered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    this.#answers = { port: port1, answered };
    this.#worker = new Worker(new URL('./worker.js', import.meta.url), {
      workerData: { port: port2, answered } satisfies AnswerLine,
      transferList: [port2],
      resourceLimits: { stackSizeMb: THREAD_STACK_MIB },
      env: {},
      execArgv: [],
    });
    this.#worker.on('message', (report: Report) => this.#receive(report));
    this.#worker.on('error', (error) => void this.end(error));
    this.#worker.on('exit', (code) => void this.end(new Error(`A script's worker exited with status ${code}.`)));
  }

  get busy(): boolean {
    return this.#run !== undefined;
  }

  get ended(): boolean {
    return this.#ended;
  }

  run(job: Job, lookups?: Lookups): Promise<ScriptOutcome> {
    return new Promise((resolve, reject) => {
      const watchdog = new Watchdog((limit) => this.#giveUp(limit === 'stuck' ? STUCK : TOO_SLOW));
      this.#run = { lookups, watchdog, log: [], resolve, reject };
      this.#worker.ref();
      this.#worker.postMessage(job, []);
    });
  }

  /** A run that is under way rejects with the error. */
  async end(error: unknown): Promise<void> {
    this.#release()?.reject(error);
    await this.#terminate();
  }

  #receive(report: Report): void {
    const run = this.#run;
    if (!run) return;
    switch (report.kind) {
      case 'started':
        run.watchdog.resume();
        break;
      case 'log':
        run.log.push(report.line);
        break;
      case 'question':
        void this.#answer(run, report.question);
        break;
      case 'refused':
        run.refusal = report.refusal;
        break;
      case 'done':
        this.#worker.unref();
        this.#finish(report.target);
    }
  }

  async #answer(run: Run, question: Question): Promise<void> {
    run.watchdog.pause();
    try {
      const answer = JSON.stringify(await lookUp(question, run.lookups, this.#stock));
      if (this.#run !== run) return;
      this.#answers.port.postMessage(answer, []);
      Atomics.store(this.#answers.answered, 0, 1);
      Atomics.notify(this.#answers.answered, 0);
      run.watchdog.resume();
    } catch (error) {
      await this.end(error);
    }
  }

  #giveUp(refusal: string): void {
    if (this.#run) this.#run.refusal ??= refusal;
    void this.#terminate();
    this.#finish(undefined);
  }

  #finish(target: string | undefined): void {
    const run = this.#release();
    if (!run) return;
    const { refusal, log } = run;
    if (refusal !== undefined) run.resolve({ refusal, log });
    else run.resolve(target === undefined ? { log } : { target, log });
  }

  #release(): Run | undefined {
    const run = this.#run;
    this.#run = undefined;
    run?.watchdog.cancel();
    return run;
  }

  async #terminate(): Promise<void> {
    this.#ended = true;
    await this.#worker.terminate();
  }
}

async function lookUp(question: Question, lookups: Lookups | undefined, stock: StockIndex): Promise<Answer> {
  if (!lookups) throw new Error('A script made a lookup while it was only being checked.');
  if (question.lookup === 'candidates') {
    // No built-in asked, so there is none to throw a refusal into the script.
    const page = await lookups.moreCandidates!(question.all);
    return { value: question.all ? stock.pack(page) : page };
  }
  try {
    if (question.lookup === 'instances') return { value: await lookups.instances(question.filter) };
    return { value: await lookups[question.lookup](question.name) };
  } catch (error) {
    if (error instanceof Refusal && error.status < 500) return { error: error.message };
    throw error;
  }
}
