import { Failure } from '../../support/failure.ts';
import { describeField, type FieldPath } from '../../support/field-path.ts';

/** A fault in one part of a file. `withDocument` adds the file's name and the line. */
export class FieldFault extends Failure {
  readonly field: FieldPath;

  constructor(field: FieldPath, problem: string, cause?: unknown) {
    super(`${describeField(field)}: ${problem}`, 1, cause);
    this.field = field;
  }
}
