// One attempt at a host's maintenance: the command, and then the check until it passes.
import type { Attempt, Step } from '../api/schemas.ts';
import { type Job, runAttempt } from './attempt.ts';
import { pause } from './pause.ts';
import { KEPT_CHARACTERS } from './tail.ts';

const CHECK_EVERY_MS = { first: 250, last: 5000 };

export interface MaintenanceJob extends Job {
  readonly check: string | undefined;
}

/** The time-out covers both. The attempt has the end of the command's output, and of the last check's. */
export async function maintain(job: MaintenanceJob, step: Step, cut: AbortSignal): Promise<Attempt> {
  const began = performance.now();
  const { check, timeoutSeconds } = job;
  const command = await runAttempt(job, step, cut);
  if (check === undefined || command.exit_status !== 0) return command;

  const leftMs = Math.max(1, Math.ceil(timeoutSeconds * 1000 - (performance.now() - began)));
  const over = AbortSignal.any([cut, ...(timeoutSeconds > 0 ? [AbortSignal.timeout(leftMs)] : [])]);
  const ending = new AbortController();
  const end = (): void =>
    ending.abort(cut.aborted ? cut.reason : `It timed out after ${timeoutSeconds}s, before the check had passed.`);
  if (over.aborted) end();
  over.addEventListener('abort', end);
  let [output, hasPassed] = ['', false];
  for (let waitMs = CHECK_EVERY_MS.first; !ending.signal.aborted; waitMs = Math.min(2 * waitMs, CHECK_EVERY_MS.last)) {
    const attempt = await runAttempt({ ...job, command: check, timeoutSeconds: 0 }, step, ending.signal, 'check');
    output = attempt.output || output;
    if ((hasPassed = attempt.exit_status === 0)) break;
    await pause(waitMs, ending.signal);
  }
  over.removeEventListener('abort', end);
  return {
    started_at: command.started_at,
    duration_ms: Math.round(performance.now() - began),
    exit_status: hasPassed ? 0 : null,
    error: hasPassed ? null : (ending.signal.reason as string),
    output: (command.output + output).slice(-KEPT_CHARACTERS).toWellFormed(),
  };
}
