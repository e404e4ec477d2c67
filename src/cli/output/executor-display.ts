import { SingleBar } from 'cli-progress';
import type { Display } from '../../executor/executor.ts';
import { say, warn } from './print.ts';

/** A line for each event. On a terminal, a bar stays beneath them. */
export class TerminalDisplay implements Display {
  readonly #print: (line: string) => void;
  // It draws nothing unless standard error is a terminal.
  readonly #bar = new SingleBar({ format: '[{bar}] {value}/{total} steps', clearOnComplete: true, linewrap: true });
  #ended = 0;
  #open = 0;

  /** With --json, standard output is kept for the document. */
  constructor(isJson: boolean) {
    this.#print = isJson ? warn : say;
  }

  readonly tell = (line: string): void => {
    this.#bar.stop();
    this.#print(line);
    this.#draw();
  };

  setOpen(open: number): void {
    if (open === this.#open) return;
    this.#open = open;
    this.#draw();
  }

  addEnded(): void {
    this.#ended++;
    this.#open = Math.max(0, this.#open - 1);
    this.#draw();
  }

  close(): void {
    this.#bar.stop();
  }

  #draw(): void {
    this.#bar.stop();
    if (this.#open > 0) this.#bar.start(this.#ended + this.#open, this.#ended);
  }
}
