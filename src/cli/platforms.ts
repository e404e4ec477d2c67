// The platforms that `berth sync` and `berth run` know. Each is loaded only when it is used.
import { InvalidArgumentError, Option } from 'commander';
import type { Connector } from '../platforms/connector.ts';
import type { Patience } from '../platforms/http.ts';
import { mebibytesIn } from '../platforms/incus/limits.ts';
import type { IncusSettings } from '../platforms/incus/view.ts';
import type { NovaSettings } from '../platforms/nova/view.ts';
import { durationWithin, setting, wholeNumber } from './options.ts';

export interface PlatformFlags extends NovaSettings, IncusSettings {
  readonly platformTimeout: number;
}

interface Platform {
  readonly description: string;
  /** Those of `berth sync`. */
  readonly options: () => Option[];
  readonly connect: (patience: Patience, flags: PlatformFlags) => Promise<Connector>;
}

export const PLATFORMS = {
  nova: {
    description: "add names, labels, zones, server groups and hosts' states from Nova; it reads OS_*",
    options: () => [new Option('--any-zone', 'let plans move servers to other zones')],
    connect: async (patience, flags) =>
      (await import('../platforms/nova/connector.ts')).novaConnector(process.env, patience, flags),
  },
  incus: {
    description: "take in an Incus cluster's members and instances; it reads INCUS_*",
    options: () => [
      setting('--cpu-ratio <ratio>', "each member's overcommit of CPUs (default: as it is, or 1)").argParser(ratio),
      setting('--memory-ratio <ratio>', "each member's overcommit of memory (default: as it is, or 1)").argParser(
        ratio,
      ),
      setting('--default-cpus <count>', 'what a container with no limits.cpu counts as (default: 1)').argParser(
        wholeNumber(1, 100_000),
      ),
      setting('--default-memory <size>', 'what a container with no limits.memory counts as (default: 1GiB)').argParser(
        size,
      ),
    ],
    connect: async (patience, flags) =>
      (await import('../platforms/incus/connector.ts')).incusConnector(process.env, patience, flags),
  },
} satisfies Record<string, Platform>;

export type PlatformName = keyof typeof PLATFORMS;

export function platformTimeoutOption(): Option {
  return setting('--platform-timeout <duration>', 'how long the platform may take over one answer')
    .argParser(durationWithin('1s', '1h'))
    .default(60, '1m');
}

/** A quick failure is tried again, and a slow one is not. */
export function connectTo(name: PlatformName, flags: PlatformFlags): Promise<Connector> {
  const timeoutMs = Math.ceil(flags.platformTimeout * 1000);
  return PLATFORMS[name].connect({ timeoutMs, delaysMs: [250, 1000], totalMs: Math.min(timeoutMs, 5000) }, flags);
}

function ratio(value: string): number {
  if (/^\d{1,6}(\.\d+)?$/.test(value) && Number(value) > 0) return Number(value);
  throw new InvalidArgumentError('Use a number above 0, such as 4 or 1.5.');
}

/** Incus takes a bare number for bytes, which nobody means here. */
function size(value: string): number {
  const mebibytes = /b$/i.test(value) ? mebibytesIn(value) : undefined;
  if (mebibytes) return mebibytes;
  throw new InvalidArgumentError('Use a size with its unit, such as 512MiB or 2GiB.');
}
