// Two members of one group on different hosts share no row, so placements lock numbers that stand for groups.
import { visiting } from '../../support/collections.ts';
import type { Subject } from '../labels/selection.ts';
import { standsFor } from '../ledger/stand-ins.ts';
import { groupsOf, type Group, type Policy } from './policy.ts';

/** Bounds the lock table and the counters. Keys that share a number only wait for one another. */
const LOCK_COUNT = 4096;

/** Taken by every request that may start a host. */
export const GROWTH_LOCK = LOCK_COUNT;

export function* ruleLocksOf(policy: Policy, subjects: readonly Subject[]): Generator<void, number[]> {
  const locks = new Set<number>();
  yield* visiting(subjects, (subject) => {
    for (const lock of locksFor(policy, groupsOf(policy, standsFor(subject)), subject.projectId)) locks.add(lock);
  });
  return [...locks];
}

/** A consumer's groups, and its project if a script could read that. */
export function locksFor({ document }: Policy, groups: readonly Group[], projectId: string): number[] {
  return [...groups.map(({ key }) => key), ...(document.script === null ? [] : [`project ${projectId}`])].map(lockFor);
}

/** Counts the changes that a replica has seen under each lock, so that a choice can tell whether it is still good. */
export class ChangeCounts {
  readonly #byLock = new Float64Array(LOCK_COUNT + 1);
  #everywhere = 0;

  /** Without locks, the change concerns every choice, as a host's label does. */
  count(locks?: readonly number[]): void {
    if (!locks) this.#everywhere++;
    for (const lock of locks ?? []) this.#byLock[lock]!++;
  }

  under(locks: readonly number[]): number {
    return locks.reduce((sum, lock) => sum + this.#byLock[lock]!, this.#everywhere);
  }
}

/** FNV-1a, since every replica must arrive at the same number. */
function lockFor(key: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193);
  return (hash >>> 8) % LOCK_COUNT;
}
