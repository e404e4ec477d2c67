// Instance templates that carry the label `berth`, as Berth's templates.
import pLimit from 'p-limit';
import type { Template } from '../../api/schemas.ts';
import { entryOf, sumOf } from '../../support/collections.ts';
import { tenantLabels } from '../tenant-labels.ts';
import type { Compute } from './compute.ts';
import {
  type Disk,
  type InstanceTemplate,
  isSpot,
  lastPartOf,
  type MachineType,
  type Place,
  PROJECT,
  TEMPLATE,
  ZONE,
} from './resources.ts';

const DEFAULT_MAX_HOSTS = 10;
const LOCAL_SSD_GB = 375;
const TYPES_AT_ONCE = 8;
const ARCHITECTURES: Readonly<Record<string, string>> = { ARM64: 'HW_ARCH_AARCH64', X86_64: 'HW_ARCH_X86_64' };

/** By the name of an instance template. The empty name is for those that have no figure of their own. */
export type Figures = ReadonlyMap<string, number>;

export interface GceSettings extends Partial<Place> {
  readonly cost?: Figures;
  readonly maxHosts?: Figures;
  /** Where a machine finds Berth. */
  readonly machineUrl?: string;
}

type Skip = (why: string) => void;

export async function readTemplates(
  compute: Compute,
  place: Place,
  source: string,
  settings: GceSettings,
  skip: Skip,
): Promise<Template[]> {
  const marked = (await compute.templates(place)).filter(({ properties }) => properties?.labels?.berth !== undefined);
  // The region's come last, so one of those takes the place of the project's of the same name.
  const byName = new Map(marked.map((each) => [each.name, each]));
  const stray = [...(settings.cost?.keys() ?? []), ...(settings.maxHosts?.keys() ?? [])].find(
    (it) => it && !byName.has(it),
  );
  if (stray) skip(`A flag names ${stray}, which is no instance template with the label berth.`);
  if (byName.size === 0) skip(`No instance template of ${place.project} has the label berth.`);
  const [types, inTurn] = [new Map<string, Promise<MachineType | undefined>>(), pLimit(TYPES_AT_ONCE)];
  const read = await Promise.all(
    [...byName.values()].map(async (given): Promise<Template[]> => {
      const typeName = lastPartOf(given.properties?.machineType ?? '');
      const type =
        typeName && (await entryOf(types, typeName, () => inTurn(() => compute.machineType(place, typeName))));
      const skipOwn: Skip = (why) => skip(`${given.name}: ${why}.`);
      if (!type) {
        skipOwn(`${place.zone} has no machine type '${typeName}'`);
        return [];
      }
      const sized = templateFrom(given, type, settings, skipOwn);
      if (!sized) return [];
      const { labels, ...template } = sized;
      const own = {
        [PROJECT]: place.project,
        [ZONE]: place.zone,
        [TEMPLATE]: given.path,
        'gce/machine-type': typeName,
      };
      // Several zones may offer one instance template.
      return [
        { ...template, name: source === 'gce' ? given.name : `${given.name}.${source}`, labels: { ...labels, ...own } },
      ];
    }),
  );
  return read.flat();
}

/** One with a mistyped label is left out. To fail the sync instead would hide every preemption. */
function templateFrom(
  { name, properties = {} }: InstanceTemplate,
  type: MachineType,
  settings: GceSettings,
  skip: Skip,
): Template | undefined {
  const { labels = {}, disks = [], guestAccelerators = [] } = properties;
  // A template may repeat the accelerators that its machine type comes with.
  const gpus = new Map(
    [
      ...(type.accelerators ?? []).map((each) => [each.guestAcceleratorType, each.guestAcceleratorCount] as const),
      ...guestAccelerators.map((each) => [lastPartOf(each.acceleratorType), each.acceleratorCount] as const),
    ].filter(([, count]) => count > 0),
  );
  const sizes = disks.filter(({ source }) => !source).map(gigabytesOf);
  if (sizes.includes(0)) skip("a disk has only its image's size, so DISK_GB leaves it out");
  const amounts = {
    VCPU: type.guestCpus,
    MEMORY_MB: type.memoryMb,
    DISK_GB: sumOf(sizes),
    PGPU: sumOf([...gpus.values()]),
  };

  const figure = (key: string, flags: Figures | undefined, form: RegExp): number | undefined => {
    const text = labels[key] ?? labels[key.replaceAll('-', '_')];
    if (text === undefined || flags?.has(name)) return flags?.get(name) ?? flags?.get('');
    // A label's value cannot hold a point.
    if (form.test(text)) return Number(text.replace(/[-_]/, '.'));
    skip(`its label ${key}=${text} is not a number such as 12${key === 'berth-cost' ? ' or 0_35' : ''}`);
    return NaN;
  };
  const cost = figure('berth-cost', settings.cost, /^\d{1,9}([-_]\d+)?$/);
  const maxHosts = figure('berth-max-hosts', settings.maxHosts, /^\d{1,6}$/);
  if ([cost, maxHosts].includes(NaN)) return undefined;
  const theirs = Object.entries(labels).filter(([key]) => !/^berth($|[-_])/.test(key));
  return {
    cost: cost ?? amounts.VCPU + amounts.MEMORY_MB / 8192 + 16 * amounts.PGPU,
    max_hosts: maxHosts ?? DEFAULT_MAX_HOSTS,
    inventories: Object.fromEntries(Object.entries(amounts).filter(([, amount]) => amount > 0)),
    traits: [
      ...[...gpus.keys()].map((model) => `CUSTOM_${model.toUpperCase().replace(/\W/g, '_')}`),
      ...(isSpot(properties) ? ['CUSTOM_SPOT'] : []),
      ...[ARCHITECTURES[type.architecture ?? ''] ?? []].flat(),
    ],
    labels: tenantLabels(theirs, ['gce/'], skip),
  };
}

function gigabytesOf({ type, diskSizeGb, initializeParams }: Disk): number {
  return Number(initializeParams?.diskSizeGb ?? diskSizeGb ?? (type === 'SCRATCH' ? LOCAL_SSD_GB : 0));
}
