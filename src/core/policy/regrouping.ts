import type { Policy } from './policy.ts';
import { RuleGroups, type Resident } from './rule-groups.ts';

/**
 * The groups of a new policy, built from a scan of the consumers while they go on changing. It must be made before the
 * scan's snapshot, and is right once the scan has ended and the journal has been followed past that snapshot.
 */
export class Regrouping {
  readonly policy: Policy;
  readonly groups = new RuleGroups();
  /** The journal knows these better than the scan does. */
  readonly #followed = new Set<string>();

  constructor(policy: Policy) {
    this.policy = policy;
  }

  addScanned(resident: Resident): void {
    if (!this.#followed.has(resident.uuid)) this.groups.add(this.policy, resident);
  }

  /** It may be a change that the scan saw too. The changes after it then lead to the same end. */
  follow(consumer: Resident, isPresent: boolean): void {
    this.#followed.add(consumer.uuid);
    if (isPresent) this.groups.add(this.policy, consumer);
    else this.groups.remove(this.policy, consumer);
  }
}
