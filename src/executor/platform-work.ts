// Steps carried out by a connector, which also keeps the platform's scheduler off the hosts that Berth has closed.
import type { BerthClient } from '../client/client.ts';
import { isExpected } from '../frontend/errors.ts';
import { alignSwitches } from '../platforms/switches.ts';
import { collect, entryOf } from '../support/collections.ts';
import { firstFew } from '../support/text.ts';
import { attemptOnPlatform, type PlatformJob } from './platform-attempt.ts';
import { scalingIn } from './scale-in.ts';
import type { Work } from './step-run.ts';

const ALIGN_EVERY_MS = 15_000;

/** It throws if the platform is away, before any step is taken. */
export async function platformWork(
  job: PlatformJob & { readonly idleSeconds: number | undefined },
  connect: () => BerthClient,
  tell: (line: string) => void,
): Promise<Pick<Work, 'attempt' | 'prepare' | 'tidy'>> {
  let client = connect();
  const names = (await collect(client.sources())).map(({ name }) => name);
  if (names.length > 0 && !names.includes(job.source))
    tell(
      `There is no source ${job.source}. Steps on the hosts of ${firstFew(names)} are left alone, unless --name picks one.`,
    );
  const scaleIn = job.idleSeconds === undefined ? undefined : scalingIn(job.source, job.idleSeconds);
  let told = new Set<string>();
  const align = async (): Promise<void> => {
    const { lines, faults } = await alignSwitches(client, await job.connector.switches(), {
      source: job.source,
      mayTurnOff: true,
    });
    for (const line of [...lines, ...faults.filter((fault) => !told.has(fault))]) tell(line);
    told = new Set(faults);
    for (const line of (await scaleIn?.(client)) ?? []) tell(line);
  };
  await align();
  // One at a time. A step says so if the platform is away, and the link if Berth is.
  let aligning = Promise.resolve();
  const alignQuietly = (): Promise<void> =>
    (aligning = aligning.then(align).catch((error: unknown) => {
      if (!isExpected(error)) throw error;
      // Its Keystone token may have expired.
      client = connect();
    }));
  const alignLater = (): void => void setTimeout(() => void alignQuietly().then(alignLater), ALIGN_EVERY_MS).unref();
  alignLater();

  const byWave = new Map<string, Promise<void>>();
  return {
    attempt: (step, cut) => attemptOnPlatform(job, step, cut),
    // A plan, or a roll's batch, that has begun since has just cordoned its hosts.
    prepare: ({ plan, wave }) => entryOf(byWave, `${plan} ${wave}`, alignQuietly),
    tidy: ({ kind }) => (kind === 'maintain_host' ? alignQuietly() : undefined),
  };
}
