// What `berth run` does with each kind of step, from its flags.
import type { Step, StepKind } from '../api/schemas.ts';
import { accountOfCommand, runAttempt } from '../executor/attempt.ts';
import { maintain } from '../executor/maintain.ts';
import { LogFolder } from '../executor/output.ts';
import { platformWork } from '../executor/platform-work.ts';
import { secretsIn } from '../executor/secrets.ts';
import type { Work } from '../executor/step-run.ts';
import { describeExit } from '../frontend/describe-step.ts';
import { unique } from '../support/collections.ts';
import { Failure } from '../support/failure.ts';
import { PLATFORMS, type PlatformFlags, type PlatformName, connectTo, kindsOf } from './platforms.ts';
import { type RemoteOptions, connect } from './remote.ts';

const EXEC_KINDS: readonly StepKind[] = ['move', 'stop', 'start_host', 'stop_host'];

export interface WorkFlags extends RemoteOptions, PlatformFlags {
  readonly exec?: string;
  readonly platform?: PlatformName;
  readonly name?: string;
  readonly maintain?: string;
  readonly check?: string;
  readonly logDir?: string;
  readonly timeout: number;
  readonly stopIdle?: number;
}

/** A command of `--exec` gets a `start` only beside `--maintain`, which says that it was written with rolls in mind. */
export function kindsFor({ exec, platform, maintain: maintenance }: WorkFlags): StepKind[] {
  const movers: readonly StepKind[] = platform ? kindsOf(platform) : exec === undefined ? [] : EXEC_KINDS;
  if (maintenance === undefined) return [...movers];
  return unique([...movers, ...(movers.includes('stop') ? (['start'] as const) : []), 'maintain_host' as const]);
}

export async function workFrom(
  flags: WorkFlags,
  tell: (line: string) => void,
): Promise<Omit<Work, 'retries' | 'retryOn'>> {
  const { exec, platform, maintain: maintenance, check, timeout: timeoutSeconds } = flags;
  if (check !== undefined && maintenance === undefined)
    throw new Failure('--check follows a command of --maintain. Give that too.');
  if (kindsFor(flags).length === 0)
    throw new Failure(
      `Give --platform ${Object.keys(PLATFORMS).join('|')}, or --exec with a command that carries out a step.`,
    );
  if (flags.stopIdle !== undefined && !(platform && kindsOf(platform).includes('stop_host')))
    throw new Failure('--stop-idle is for a platform that starts hosts, such as gce.');
  // An unset shell variable would otherwise report every step as done.
  for (const flag of ['exec', 'maintain', 'check'] as const)
    if (flags[flag]?.trim() === '') throw new Failure(`--${flag} is empty. Give the command that carries out a step.`);

  const logs = flags.logDir === undefined ? undefined : new LogFolder(flags.logDir, tell);
  const job = { timeoutSeconds, logs, secrets: secretsIn(process.env, flags.token) };
  const connector =
    platform &&
    (await platformWork(
      {
        connector: await connectTo(platform, flags),
        source: flags.name ?? platform,
        timeoutSeconds,
        logs,
        idleSeconds: flags.stopIdle,
      },
      () => connect(flags),
      tell,
    ));
  const commandFor = ({ kind }: Step): string | undefined => (kind === 'maintain_host' ? maintenance : exec);
  return {
    ...connector,
    account: (step, attempt) => (commandFor(step) === undefined ? describeExit(attempt) : accountOfCommand(attempt)),
    attempt: (step, cut) => {
      const command = commandFor(step);
      if (command === undefined) return connector!.attempt(step, cut);
      return step.kind === 'maintain_host'
        ? maintain({ ...job, command, check }, step, cut)
        : runAttempt({ ...job, command }, step, cut);
    },
  };
}
