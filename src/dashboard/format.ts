// Numbers, amounts and times as people read them.
import { compareText } from '../model/capacity.ts';

const WHOLE = new Intl.NumberFormat('en');
const ROUNDED = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const CLASS_TITLES = new Map([
  ['VCPU', 'vCPU'],
  ['MEMORY_MB', 'Memory'],
  ['DISK_GB', 'Disk'],
]);
const SIZE_UNITS = ['MiB', 'GiB', 'TiB', 'PiB'];
const FIRST_SIZE_UNIT = new Map([
  ['MEMORY_MB', 0],
  ['DISK_GB', 1],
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

/** "16 GiB". Several values share the largest one's unit: "0.5 / 16 GiB". */
export function amount(resourceClass: string, ...values: number[]): string {
  const first = FIRST_SIZE_UNIT.get(resourceClass);
  if (first === undefined) return values.map(number).join(' / ');
  const steps = Math.min(Math.floor(Math.log2(Math.max(1, ...values)) / 10), SIZE_UNITS.length - 1 - first);
  return `${values.map((value) => ROUNDED.format(value / 1024 ** steps)).join(' / ')} ${SIZE_UNITS[first + steps]}`;
}

/** "2 vCPU · 4 GiB memory". */
export function amounts(resources: Readonly<Record<string, number>>): string {
  const noun = (name: string): string =>
    FIRST_SIZE_UNIT.has(name) ? classTitle(name).toLowerCase() : classTitle(name);
  return byClass(resources)
    .map(([name, value]) => `${amount(name, value)} ${noun(name)}`.replaceAll(' ', '\u00a0'))
    .join(' · ');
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
