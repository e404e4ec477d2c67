// One run of the operator's command.
import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { Attempt, Step } from '../api/schemas.ts';
import { describeExit, describeStep } from '../frontend/describe-step.ts';
import { excerpt } from '../support/text.ts';
import { Output, type OutputTerms } from './output.ts';
import { endGroup, guardGroup } from './process-group.ts';

/** Something that the command left in the background may keep its output open for ever. */
const LAST_OUTPUT_MS = 1000;
/**
 * Both outputs share one stream, which keeps their order. The input passes through a here-document, whose text the shell
 * never reads as code, because /dev/stdin cannot be opened on the socket that Node gives.
 */
const WRAPPER = 'exec /bin/sh -c "$0" 2>&1 <<STEP\n$(cat)\nSTEP';

export interface Job extends OutputTerms {
  readonly command: string;
  /** 0 is no limit. */
  readonly timeoutSeconds: number;
}

type Child = ChildProcessByStdio<Writable, Readable, null>;
type Exit = Pick<Attempt, 'exit_status' | 'error'>;

/** `cut` ends the command, and its reason becomes the attempt's error. */
export async function runAttempt(
  job: Job,
  step: Step,
  cut: AbortSignal,
  title: string = describeStep(step),
): Promise<Attempt> {
  const [startedAt, began] = [new Date().toISOString(), performance.now()];
  const output = new Output(job, step, title);
  let exit: Exit;
  try {
    const child = spawn('/bin/sh', ['-c', WRAPPER, job.command], {
      detached: true,
      env: step.kind === 'maintain_host' ? { ...process.env, BERTH_HOST: step.host.name } : process.env,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    await once(child, 'spawn');
    child.stdout.on('data', (chunk: Buffer) => output.add(chunk));
    const ended = supervise(child, job.timeoutSeconds, cut);
    // A command need not read its input.
    child.stdin.on('error', () => {}).end(`${JSON.stringify(step)}\n`);
    exit = await ended;
    await finished(child.stdout, { signal: AbortSignal.timeout(LAST_OUTPUT_MS) }).catch(() => child.stdout.destroy());
  } catch (error) {
    exit = { exit_status: null, error: `It could not be started (${(error as NodeJS.ErrnoException).code}).` };
  }
  return {
    started_at: startedAt,
    duration_ms: Math.round(performance.now() - began),
    ...exit,
    output: output.close(describeExit(exit)),
  };
}

async function supervise(child: Child, timeoutSeconds: number, cut: AbortSignal): Promise<Exit> {
  const dismissGuard = guardGroup(child.pid!);
  let ending: Promise<string> | undefined;
  const end = (why: string): void => void (ending ??= endGroup(child.pid!).then(() => why));
  const onCut = (): void => end(cut.reason as string);
  const timer =
    timeoutSeconds > 0 ? setTimeout(end, timeoutSeconds * 1000, `It timed out after ${timeoutSeconds}s.`) : undefined;
  if (cut.aborted) onCut();
  cut.addEventListener('abort', onCut);
  const [status, signal] = (await once(child, 'exit')) as [number | null, string | null];
  clearTimeout(timer);
  cut.removeEventListener('abort', onCut);
  // A command that exits with 0 when it is told to end has not done its work.
  const error = (await ending) ?? (signal && `It was ended by ${signal}.`);
  dismissGuard();
  return { exit_status: error ? null : status, error };
}

export function accountOfCommand(attempt: Attempt): string {
  const lastLine =
    attempt.output
      .trimEnd()
      .split(/[\r\n]/)
      .at(-1) ?? '';
  return describeExit(attempt) + (lastLine && ` Its last line: ${excerpt(lastLine).toWellFormed()}`);
}
