import { excerpt, printable } from '../../support/text.ts';

/** An expected "no", with its reason on one line. Any other error is a bug. */
export class Refusal extends Error {
  readonly status: number;
  /** Without one, each API supplies its own for the status. */
  readonly code: string | undefined;
  /** Further fields for the error document. Placement's routes leave them out. */
  readonly details: object;

  constructor(status: number, detail: string, code?: string, details: object = {}) {
    super(printable(detail));
    this.status = status;
    this.code = code;
    this.details = details;
  }
}

/** The keys and indexes that lead to a part of a request's body. */
export type FieldPath = readonly (string | number)[];

/** A fault in one part of a document. The path lets a client that read it from a file give the line. */
export function badField(field: FieldPath, problem: string, code?: string): Refusal {
  const name = field.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return new Refusal(400, `${excerpt(name.replace(/^\./, ''))}: ${problem}`, code, { field });
}

/** Gives a refusal of some part of a document that part's path. */
export function inField<Result>(field: FieldPath, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof Refusal ? badField(field, error.message, error.code) : error;
  }
}
