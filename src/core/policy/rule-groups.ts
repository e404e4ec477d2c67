import { entryOf, unique } from '../../support/collections.ts';
import type { Subject } from '../labels/selection.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import { standsFor } from '../ledger/stand-ins.ts';
import { groupsOf, type Group, type Policy } from './policy.ts';

export type Resident = Subject & Pick<Consumer, 'allocations'>;

export interface Member {
  /** For a hold or a migration, the consumer that it stands in for. */
  readonly consumer: string;
  readonly isHold: boolean;
  readonly providers: readonly string[];
}

/** The fleet is one, for the policy in force. */
export interface Rulebook {
  readonly policy: Policy;
  readonly groups: RuleGroups;
}

const NO_MEMBERS: ReadonlyMap<string, Member> = new Map();

/** Where the members of each apart and together group are. No other consumer takes up memory. */
export class RuleGroups {
  readonly #members = new Map<string, Map<string, Member>>();

  /** By the UUID of the consumer, or of its hold or migration. */
  membersOf(groupKey: string): ReadonlyMap<string, Member> {
    return this.#members.get(groupKey) ?? NO_MEMBERS;
  }

  /** Gives the groups that it joins. */
  add(policy: Policy, resident: Resident): Group[] {
    const groups = groupsOf(policy, standsFor(resident));
    for (const { key } of groups) entryOf(this.#members, key, () => new Map()).set(resident.uuid, memberFor(resident));
    return groups;
  }

  /** Gives the groups that it leaves. */
  remove(policy: Policy, resident: Subject): Group[] {
    const groups = groupsOf(policy, standsFor(resident));
    for (const { key } of groups) {
      const members = this.#members.get(key);
      if (members?.delete(resident.uuid) && members.size === 0) this.#members.delete(key);
    }
    return groups;
  }
}

export function memberFor(resident: Resident): Member {
  const providers = unique(resident.allocations.map(({ provider }) => provider));
  return { consumer: standsFor(resident).uuid, isHold: isHold(resident), providers };
}
