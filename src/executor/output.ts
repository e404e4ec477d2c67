// What an attempt prints: its end for Berth, and with --log-dir all of it for a file.
import { accessSync, appendFileSync, constants, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Step } from '../api/schemas.ts';
import { Failure } from '../support/failure.ts';
import { maskedFrom } from './secrets.ts';
import { Tail } from './tail.ts';

/** A line that goes on for longer is written in parts. */
const LONGEST_LINE = 1 << 20;

export interface OutputTerms {
  readonly secrets: readonly string[];
  readonly logs: LogFolder | undefined;
}

export class LogFolder {
  readonly #path: string;
  readonly #tell: (line: string) => void;
  readonly #failed = new Set<string>();

  /** It throws if the folder cannot be made or written to. */
  constructor(path: string, tell: (line: string) => void) {
    try {
      mkdirSync(path, { recursive: true });
      accessSync(path, constants.W_OK);
    } catch (error) {
      throw new Failure(`--log-dir ${path} cannot be used (${(error as NodeJS.ErrnoException).code}).`);
    }
    this.#path = path;
    this.#tell = tell;
  }

  /** A full disk must not end a command halfway through its work. */
  append(host: string, text: string): void {
    const file = join(this.#path, `${encodeURIComponent(host)}.log`);
    try {
      appendFileSync(file, text, { mode: 0o600 });
    } catch (error) {
      if (!this.#failed.has(file)) this.#tell(`${file} cannot be written (${(error as NodeJS.ErrnoException).code}).`);
      this.#failed.add(file);
    }
  }
}

export class Output {
  readonly #terms: OutputTerms;
  readonly #host: string;
  readonly #tail: Tail;
  readonly #decoder = new StringDecoder();
  /** The last line so far. No secret spans two lines, so whole lines can be masked alone. */
  #line = '';

  /** `title` says what is being run. A move's output goes to its source's file. */
  constructor(terms: OutputTerms, step: Step, title: string) {
    this.#terms = terms;
    this.#host = (step.host ?? step.consumers[0]?.from)?.name ?? '';
    this.#tail = new Tail(terms.secrets);
    this.#log(`== ${new Date().toISOString()} plan ${step.plan}, step ${step.id}: ${title}\n`);
  }

  add(chunk: Buffer): void {
    this.#tail.add(chunk);
    if (!this.#terms.logs) return;
    const text = this.#line + this.#decoder.write(chunk);
    const end = text.length > LONGEST_LINE ? text.length : text.lastIndexOf('\n') + 1;
    this.#log(text.slice(0, end));
    this.#line = text.slice(end);
  }

  /** Gives the end of the output. `ending` says how the attempt ended. */
  close(ending: string): string {
    this.#log(`${this.#line && `${this.#line}\n`}== ${ending}\n`);
    return this.#tail.text();
  }

  #log(text: string): void {
    const { logs, secrets } = this.#terms;
    if (text) logs?.append(this.#host, maskedFrom(text, 0, secrets));
  }
}
