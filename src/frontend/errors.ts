import { BerthError, NoAnswer } from '../client/client.ts';
import { Failure } from '../support/failure.ts';

/** Whether its message is all that the user needs. Any other error is a bug, and is shown with its stack. */
export function isExpected(error: unknown): error is Failure | BerthError | NoAnswer {
  return error instanceof Failure || error instanceof BerthError || error instanceof NoAnswer;
}
