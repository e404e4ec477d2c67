// The platforms that `berth sync` and `berth run` know. Each is loaded only when it is used.
import { InvalidArgumentError, Option } from 'commander';
import type { StepKind } from '../api/schemas.ts';
import type { AnyConnector } from '../platforms/connector.ts';
import { PROJECT_ID, ZONE_NAME } from '../platforms/gce/resources.ts';
import type { Figures, GceSettings } from '../platforms/gce/templates.ts';
import type { Patience } from '../platforms/http.ts';
import { mebibytesIn } from '../platforms/incus/limits.ts';
import type { IncusSettings } from '../platforms/incus/view.ts';
import type { NovaSettings } from '../platforms/nova/view.ts';
import type { ProxmoxSettings } from '../platforms/proxmox/view.ts';
import { DEFAULT_URL, type Target } from './login.ts';
import { durationWithin, setting, wholeNumber } from './options.ts';

export interface PlatformFlags extends Target, NovaSettings, GceSettings, IncusSettings, ProxmoxSettings {
  readonly platformTimeout: number;
}

export interface Platform {
  readonly description: string;
  /** Those of `berth sync`. */
  readonly options: () => Option[];
  /** Those that it needs, as they might be given. */
  readonly example?: string;
  /** Whether its steps start and stop hosts. If not, they are about guests. */
  readonly startsHosts?: boolean;
  readonly connect: (patience: Patience, flags: PlatformFlags) => Promise<AnyConnector>;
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
      ...ratioOptions('member'),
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
  proxmox: {
    description: "take in a Proxmox VE cluster's nodes, guests and HA rules; it reads PROXMOX_*",
    options: () => [
      ...ratioOptions('node'),
      setting('--stopped-guests <room>', 'whether a stopped guest holds its room, or leaves it free')
        .choices(['hold', 'free'])
        .default('hold'),
    ],
    connect: async (patience, flags) =>
      (await import('../platforms/proxmox/connector.ts')).proxmoxConnector(process.env, patience, flags),
  },
  gce: {
    description: "take in a zone's instance templates, and check on its machines; it reads Google's credentials",
    example: ' --project my-project --zone europe-west4-a',
    startsHosts: true,
    options: () => [
      new Option('--project <id>', "the project's id")
        .argParser(like(PROJECT_ID, 'my-project-123'))
        .makeOptionMandatory(),
      new Option('--zone <zone>', 'where machines are started')
        .argParser(like(ZONE_NAME, 'europe-west4-a'))
        .makeOptionMandatory(),
      new Option(
        '--cost <[template=]number>',
        'what a machine costs; repeatable (default: its label berth-cost, or by size)',
      ).argParser(figures(/^\d{1,9}(\.\d+)?$/)),
      new Option(
        '--max-hosts <[template=]count>',
        'how many at once; repeatable (default: its label berth-max-hosts, or 10)',
      ).argParser(figures(/^\d{1,6}$/)),
    ],
    connect: async (patience, flags) =>
      (await import('../platforms/gce/connector.ts')).gceConnector(
        process.env,
        patience,
        flags,
        flags.machineUrl ?? flags.url?.[0] ?? DEFAULT_URL,
      ),
  },
} satisfies Record<string, Platform>;

export type PlatformName = keyof typeof PLATFORMS;

export function kindsOf(name: PlatformName): StepKind[] {
  const { startsHosts }: Platform = PLATFORMS[name];
  return startsHosts ? ['start_host', 'stop_host'] : ['move', 'stop', 'start'];
}

export function platformTimeoutOption(): Option {
  return setting('--platform-timeout <duration>', 'how long the platform may take over one answer')
    .argParser(durationWithin('1s', '1h'))
    .default(60, '1m');
}

/** A quick failure is tried again, and a slow one is not. */
export function connectTo(name: PlatformName, flags: PlatformFlags): Promise<AnyConnector> {
  const timeoutMs = Math.ceil(flags.platformTimeout * 1000);
  return PLATFORMS[name].connect({ timeoutMs, delaysMs: [250, 1000], totalMs: Math.min(timeoutMs, 5000) }, flags);
}

function like(form: RegExp, example: string): (value: string) => string {
  return (value) => {
    if (form.test(value)) return value;
    throw new InvalidArgumentError(`Use one such as ${example}.`);
  };
}

function figures(form: RegExp): (value: string, earlier: Figures | undefined) => Figures {
  return (value, earlier) => {
    const [, name = '', figure = ''] = /^(?:(.+)=)?(.*)$/s.exec(value) ?? [];
    if (form.test(figure)) return new Map([...(earlier ?? []), [name, Number(figure)]]);
    throw new InvalidArgumentError('Use a number such as 4, or for one template, NAME=4.');
  };
}

function ratioOptions(host: string): Option[] {
  return [
    setting('--cpu-ratio <ratio>', `each ${host}'s overcommit of CPUs (default: as it is, or 1)`).argParser(ratio),
    setting('--memory-ratio <ratio>', `each ${host}'s overcommit of memory (default: as it is, or 1)`).argParser(ratio),
  ];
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
