import type { ErrorDetail } from '../../api/schemas.ts';
import { describeField, type FieldPath } from '../../support/field-path.ts';
import { printable } from '../../support/text.ts';

/** An expected "no", with its reason on one line. Any other error is a bug. */
export class Refusal extends Error {
  readonly status: number;
  /** Without one, each API supplies its own for the status. */
  readonly code: string | undefined;
  /** Further fields for the error document. Placement's routes leave them out. */
  readonly details: Partial<ErrorDetail>;

  constructor(status: number, detail: string, code?: string, details: Partial<ErrorDetail> = {}) {
    super(printable(detail));
    this.status = status;
    this.code = code;
    this.details = details;
  }
}

/** For what is known by a number, such as a plan, a step or an audit. */
export function notFound(noun: string, id: string | number): Refusal {
  return new Refusal(404, `There is no ${noun} ${id}.`, `berth.${noun}_not_found`);
}

/** A fault in one part of a document. The path lets a client that read it from a file give the line. */
export function badField(field: FieldPath, problem: string, code?: string): Refusal {
  return new Refusal(400, `${describeField(field)}: ${problem}`, code, { field });
}

/** Gives a refusal of some part of a document that part's path. */
export function inField<Result>(field: FieldPath, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof Refusal ? badField(field, error.message, error.code) : error;
  }
}
