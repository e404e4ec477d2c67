// An instance's size, from Incus's limits.cpu and limits.memory.
import type { Config } from './incus.ts';

const MIB = 1024 ** 2;
const PREFIXES = ['', 'k', 'm', 'g', 't', 'p', 'e'];
const MAX_AMOUNT = 2 ** 31 - 1;

export interface Size {
  readonly cpus: number;
  readonly memoryMb: number;
}

/** What Incus gives a virtual machine with no limits. */
export const MACHINE_SIZE: Size = { cpus: 1, memoryMb: 1024 };

/** A limit that cannot be read is undefined, and one that is not set is the default. `pinned` is a set such as 0-3,8. */
export function sizeOf(
  config: Config,
  hostMemoryBytes: number,
  defaults: Size,
): Partial<Size> & { pinned: string | undefined } {
  const [cpu, memory] = [config['limits.cpu']?.replaceAll(' ', ''), config['limits.memory']?.trim()];
  const isCount = /^\d+$/.test(cpu ?? '');
  const share = /^(\d+(?:\.\d+)?)%$/.exec(memory ?? '')?.[1];
  const cpus = cpu ? (isCount ? Number(cpu) : countPinned(cpu)) : defaults.cpus;
  const memoryMb = memory
    ? share
      ? Math.ceil((hostMemoryBytes * Number(share)) / 100 / MIB)
      : mebibytesIn(memory)
    : defaults.memoryMb;
  return { cpus: amount(cpus), memoryMb: amount(memoryMb), pinned: cpu && !isCount && cpus ? cpu : undefined };
}

/** A GB is 1000^3 bytes, a GiB 1024^3, and a bare number is bytes. It is rounded up. */
export function mebibytesIn(text: string): number | undefined {
  const [, count, prefix = '', binary] = /^(\d+(?:\.\d+)?) ?(?:(?:([kmgtpe])(i)?)?b)?$/.exec(text.toLowerCase()) ?? [];
  return amount(Math.ceil((Number(count) * (binary ? 1024 : 1000) ** PREFIXES.indexOf(prefix)) / MIB));
}

function amount(value: number | undefined): number | undefined {
  return value && value >= 1 ? Math.min(value, MAX_AMOUNT) : undefined;
}

/** Ranges may overlap, and are never written out. */
function countPinned(text: string): number | undefined {
  const ranges = text.split(',').map((part) => {
    const [, first, last = first] = /^(\d{1,6})(?:-(\d{1,6}))?$/.exec(part) ?? [];
    return { first: Number(first), last: Number(last) };
  });
  if (!ranges.every(({ first, last }) => first <= last)) return undefined;
  let [count, next] = [0, 0];
  for (const { first, last } of ranges.toSorted((a, b) => a.first - b.first)) {
    count += Math.max(0, last + 1 - Math.max(first, next));
    next = Math.max(next, last + 1);
  }
  return count;
}
