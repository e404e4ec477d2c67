// The order of a consumer's hosts, and the best few of them.
import { compareText } from '../../support/text.ts';
import type { Tree } from '../fleet/tree.ts';

/** Counts before the rules' preferences: nothing is started while something that exists will do. */
export const LEVEL = { preferred: 0, active: 1, starting: 2, new: 3 } as const;

export interface Option {
  readonly host: Tree;
  readonly level: number;
  readonly preference: number;
  readonly score: number;
}

export function compare(a: Option, b: Option): number {
  return (
    a.level - b.level ||
    a.preference - b.preference ||
    b.score - a.score ||
    compareText(a.host.root.name, b.host.root.name)
  );
}

export class Shortlist {
  /** Once the list is full, the one to beat. */
  last: Option | undefined;
  #options: Option[] = [];
  readonly #size: number;

  constructor(size: number) {
    this.#size = size;
  }

  add(option: Option): void {
    if (this.#options.push(option) < this.#size) return;
    this.#options = this.sorted().slice(0, this.#size);
    this.last = this.#options.at(-1);
  }

  sorted(): Option[] {
    return this.#options.toSorted(compare);
  }
}
