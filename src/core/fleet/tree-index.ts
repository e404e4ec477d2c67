import { entryOf, haveSameKeys, type Keyed } from '../../support/collections.ts';
import type { Provider } from '../ledger/provider.ts';
import type { Tree } from './tree.ts';

const NONE: ReadonlySet<string> = new Set();

/** Finds the trees in which some provider has a given class, trait or aggregate. */
export class TreeIndex {
  readonly #roots = new Map<string, Set<string>>();
  readonly #keysOf: (provider: Provider) => Keyed<string>;

  constructor(keysOf: (provider: Provider) => Keyed<string>) {
    this.#keysOf = keysOf;
  }

  rootsWith(key: string): ReadonlySet<string> {
    return this.#roots.get(key) ?? NONE;
  }

  /** Keys that stay are not touched, so trees keep their order from one search to the next. */
  replace(rootUuid: string, before: Tree | undefined, after: Tree | undefined): void {
    if (before && after && this.#isAlike(before, after)) return;
    const [oldKeys, newKeys] = [this.#keysIn(before), this.#keysIn(after)];
    for (const key of newKeys) {
      if (!oldKeys.delete(key)) entryOf(this.#roots, key, () => new Set()).add(rootUuid);
    }
    for (const key of oldKeys) {
      const roots = this.#roots.get(key);
      if (roots?.delete(rootUuid) && roots.size === 0) this.#roots.delete(key);
    }
  }

  /** As it is after a claim, which is nearly every change. */
  #isAlike({ providers: before }: Tree, { providers: after }: Tree): boolean {
    return (
      before.length === after.length &&
      before.every((each, at) => haveSameKeys(this.#keysOf(each), this.#keysOf(after[at]!)))
    );
  }

  #keysIn(tree: Tree | undefined): Set<string> {
    const keys = new Set<string>();
    for (const provider of tree?.providers ?? []) for (const key of this.#keysOf(provider).keys()) keys.add(key);
    return keys;
  }
}
