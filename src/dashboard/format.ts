// Numbers, amounts and times as people read them.
import { compareText } from '../support/text.ts';

const WHOLE = new Intl.NumberFormat('en');
const ROUNDED = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const CLASS_TITLES = new Map([
  ['VCPU', 'vCPU'],
  ['MEMORY_MB', 'Memory'],
  ['DISK_GB', 'Disk'],
]);
/** Each is used from `fromMiB` up. The large ones start late, so that a share of one keeps its digits. */
export const SIZE_UNITS = [
  { unit: 'MiB', mib: 1, fromMiB: 0 },
  { unit: 'GiB', mib: 2 ** 10, fromMiB: 2 ** 10 },
  { unit: 'TiB', mib: 2 ** 20, fromMiB: 10 * 2 ** 20 },
  { unit: 'PiB', mib: 2 ** 30, fromMiB: 10 * 2 ** 30 },
];
export const MIB_PER_UNIT = new Map([
  ['MEMORY_MB', 1],
  ['DISK_GB', 1024],
]);
const TIME_UNITS = [
  [86_400, 'd'],
  [3600, 'h'],
  [60, 'min'],
] as const;

export function number(value: number): string {
  return WHOLE.format(value);
}

export function count(value: number, one: string, many: string = `${one}s`): string {
  return `${number(value)} ${value === 1 ? one : many}`;
}

/** Rounding never makes a share look empty or exactly full when it is not. */
export function percent(share: number): string {
  if (share === Infinity) return '∞';
  const rounded = Math.round(share * 100);
  if (share > 1) return `${Math.max(101, rounded)}%`;
  return share > 0 && rounded === 0 ? '<1%' : `${share < 1 ? Math.min(99, rounded) : 100}%`;
}

export function classTitle(resourceClass: string): string {
  return CLASS_TITLES.get(resourceClass) ?? resourceClass;
}

/** vCPU, memory and disk first. */
export function inClassOrder(classes: Iterable<string>): string[] {
  const leading = [...CLASS_TITLES.keys()];
  const rank = (name: string): number => (CLASS_TITLES.has(name) ? leading.indexOf(name) : leading.length);
  return [...classes].toSorted((a, b) => rank(a) - rank(b) || compareText(a, b));
}

export function byClass<Value>(values: Readonly<Record<string, Value>>): [string, Value][] {
  return inClassOrder(Object.keys(values)).map((name) => [name, values[name]!]);
}

/** The unit that suits amounts up to `largest`, and how many of the class's own make one. A count has none. */
export function inUnit(resourceClass: string, largest: number): { unit: string; size: number } {
  const scale = MIB_PER_UNIT.get(resourceClass);
  if (scale === undefined) return { unit: '', size: 1 };
  const { unit, mib } = SIZE_UNITS.findLast(({ fromMiB }) => Math.max(1, largest) * scale >= fromMiB)!;
  return { unit, size: mib / scale };
}

/** "16 GiB". Several values share the largest one's unit: "0.5 / 16 GiB". */
export function amount(resourceClass: string, ...values: number[]): string {
  const { unit, size } = inUnit(resourceClass, Math.max(...values));
  return `${values.map((value) => ROUNDED.format(value / size)).join(' / ')} ${unit}`.trim();
}

/** "2 vCPU · 4 GiB memory". */
export function amounts(resources: Readonly<Record<string, number>>): string {
  const noun = (name: string): string => (MIB_PER_UNIT.has(name) ? classTitle(name).toLowerCase() : classTitle(name));
  return byClass(resources)
    .map(([name, value]) => `${amount(name, value)} ${noun(name)}`.replaceAll(' ', '\u00a0'))
    .join('\u00a0· ');
}

export function ago(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const [size, unit] = TIME_UNITS.find(([each]) => seconds >= each) ?? [];
  return size ? `${Math.floor(seconds / size)} ${unit} ago` : 'just now';
}

/** "over_capacity" as "Over capacity". */
export function words(code: string): string {
  return code.replace(/[_.]/g, ' ').replace(/^./, (first) => first.toUpperCase());
}

/** Both ends are kept, because UUIDs that were made in sequence differ only at the last. */
export function shortUuid(uuid: string): string {
  return `${uuid.slice(0, 8)}…${uuid.slice(-4)}`;
}
