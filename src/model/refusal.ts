import { printable } from './text.ts';

/** An expected "no", with its reason on one line. Any other error is a bug. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, detail: string, code: string = 'placement.undefined_code') {
    super(printable(detail));
    this.status = status;
    this.code = code;
  }
}
