/** Something the operator can put right, such as a bad setting. The message is shown without a stack trace. */
export class Failure extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = 1, cause?: unknown) {
    super(message, { cause });
    this.exitCode = exitCode;
  }
}
