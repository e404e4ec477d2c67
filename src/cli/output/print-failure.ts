// A refusal or a failure: a sentence on standard error and, with --json, a document on standard output.
import { BerthError, NoAnswer } from '../../client/client.ts';
import { errorAdvice } from './advice.ts';
import { printJson, warn } from './print.ts';

/** It is read here because a command line that cannot be parsed must get its JSON too. */
const wantsJson = process.argv.includes('--json');

export function printFailure(error: Error): void {
  const cause = firstCause(error);
  const code = cause?.code ?? 'berth.command_failed';
  if (wantsJson) printJson({ code, ...(cause instanceof BerthError && cause.details), detail: error.message });
  warn(`berth: ${error.message}`);
  const advice = errorAdvice(code);
  if (advice) warn(advice);
}

export function printUsageError(text: string): void {
  if (wantsJson) printJson({ code: 'berth.bad_usage', detail: text.replace(/^error: /, '').trim() });
  process.stderr.write(text);
}

function firstCause(error: unknown): BerthError | NoAnswer | undefined {
  if (error instanceof BerthError || error instanceof NoAnswer) return error;
  return error instanceof Error ? firstCause(error.cause) : undefined;
}
