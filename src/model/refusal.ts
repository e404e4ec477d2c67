import { printable } from './text.ts';

/** An expected "no", with its reason on one line. Any other error is a bug. */
export class Refusal extends Error {
  readonly status: number;
  /** Without one, each API supplies its own for the status. */
  readonly code: string | undefined;

  constructor(status: number, detail: string, code?: string) {
    super(printable(detail));
    this.status = status;
    this.code = code;
  }
}
