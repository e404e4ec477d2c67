import type { ErrorDetail, Explanation } from '../api/schemas.ts';

/** Berth answered, and said no. */
export class BerthError extends Error {
  override readonly name = 'BerthError';
  readonly status: number;
  /** Such as `berth.no_fit` or `placement.concurrent_update`. Codes keep their meaning; messages may be reworded. */
  readonly code: string;
  /** For `berth.no_fit`: which constraint removed how many hosts, and which hosts came nearest. */
  readonly explanation: Explanation | undefined;
  /** The error as Berth sent it. */
  readonly details: ErrorDetail;

  constructor(details: ErrorDetail) {
    super(details.detail);
    this.status = details.status;
    this.code = details.code;
    this.explanation = details.explanation;
    this.details = details;
  }
}

/** The connection failed, the time ran out, or what answered is not Berth. A write may have been done all the same. */
export class NoAnswer extends Error {
  override readonly name = 'NoAnswer';
  readonly code = 'berth.no_answer';
}
