// Compares consumers with their owners. Wherever there is doubt, a finding is only reported.
import type { AuditRequest } from '../../api/schemas.ts';
import { describeAmounts, excerpt, firstFew } from '../../support/text.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { hostOf, hostsOf } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import { holdingsOf, type Allocation, type Consumer } from '../ledger/consumer.ts';
import { isMigration } from '../ledger/stand-ins.ts';
import { about, type Finding } from './findings.ts';
import { MAY_BE_CUT, type Listed, type OwnerIndex } from './owner-index.ts';
import { wrongResources } from './stated-resources.ts';

const PARTIAL_LIST = 'The list of owners may leave some out. Audit against one that is known to be complete.';
const FOREIGN_HOST = 'It is not on a host that this source of owners knows. Check whose it is.';
const NO_MIGRATIONS = 'It is a migration, and the owners name none, so it may be under way. Ask Nova, or list them.';

const namesOf = (trees: readonly Tree[]): string => firstFew(trees.map(({ root }) => root.name));

export class OwnerChecks {
  readonly #fleet: Fleet;
  readonly #ownerIndex: OwnerIndex;
  readonly #complete: boolean;
  readonly #knownHosts: ReadonlySet<string | undefined> | undefined;
  /** By UUID, with the owner that each held resources for. */
  readonly #gone: ReadonlyMap<string | undefined, string | undefined> | undefined;
  /** For each owner that has a consumer, whether that holds anything on the owner's host. */
  readonly #atHome = new Map<string, boolean>();
  #listsMigrations = false;

  constructor(fleet: Fleet, ownerIndex: OwnerIndex, evidence: AuditRequest) {
    const { known_hosts: hosts, confirmed_gone: gone } = evidence;
    this.#fleet = fleet;
    this.#ownerIndex = ownerIndex;
    this.#complete = evidence.owners_complete ?? true;
    this.#knownHosts = hosts && new Set(hosts.map(canonicalUuid));
    this.#gone =
      gone && new Map(gone.map(({ uuid, held_for }) => [canonicalUuid(uuid), held_for && canonicalUuid(held_for)]));
  }

  /** Must see every consumer in the ledger, in scope or not, before orphans or missing allocations are judged. */
  notice(consumer: Consumer): void {
    const owner = this.#ownerIndex.get(consumer.uuid);
    if (!owner) return;
    this.#atHome.set(consumer.uuid, this.#homesHeld(owner, consumer.allocations).length > 0);
    this.#listsMigrations ||= isMigration(consumer);
  }

  /** How many of the owners have no consumer. */
  get unknownOwners(): number {
    return this.#ownerIndex.size - this.#atHome.size;
  }

  hasOwner({ uuid }: Consumer): boolean {
    return this.#ownerIndex.has(uuid);
  }

  orphan(consumer: Consumer): Finding {
    const { uuid, allocations } = consumer;
    const hosts = hostsOf(this.#fleet, allocations);
    const doubt = this.#doubtAboutOrphan(consumer, hosts);
    return {
      kind: 'orphan',
      ...about(uuid, hosts[0]?.root ?? this.#fleet.providers.get(allocations[0]?.provider ?? '')),
      action: doubt ? 'none' : 'delete',
      detail: `No owner has this UUID. It holds ${this.#describe(allocations) || 'nothing'}.`,
      ...nextStep(doubt, 'Repair deletes it.'),
      allocations: holdingsOf(allocations),
    };
  }

  /** Findings about where a consumer that has an owner holds its shares, and how large they are. */
  mismatches({ uuid, allocations }: Consumer): Finding[] {
    const owner = this.#ownerIndex.get(uuid);
    if (!owner || owner.in_transition) return [];
    return [...this.#misplaced(owner, allocations), ...wrongResources(this.#fleet, owner, allocations)];
  }

  #misplaced(owner: Listed, allocations: readonly Allocation[]): Finding[] {
    const hosts = hostsOf(this.#fleet, allocations);
    if (hosts.length === 0 || (owner.homes.length === 0 && !owner.unmatchedHost)) return [];
    const homes = this.#homesHeld(owner, allocations);
    if (homes.length === 0 || owner.unmatchedHost) return [wrongHost(owner, hosts)];
    const classesAtHome = new Set(
      allocations.flatMap(({ provider, resourceClass }) =>
        hostOf(this.#fleet, provider) === homes[0] ? [resourceClass] : [],
      ),
    );
    const suspects = homes.length > 1 ? hosts : hosts.filter((tree) => tree !== homes[0]);
    return suspects.map((tree) => {
      const share = allocations.filter(({ provider }) => hostOf(this.#fleet, provider) === tree);
      const repeatsHome = share.some(({ resourceClass }) => classesAtHome.has(resourceClass));
      const doubt = this.#doubtAboutLeftover(owner, tree, repeatsHome);
      return {
        kind: 'leftover',
        ...about(owner.uuid, tree.root),
        action: doubt ? 'none' : 'trim',
        detail: `Its owner runs on ${namesOf(homes).replaceAll(', ', ' or ')}, but it also holds ${this.#describe(share)}.`,
        ...nextStep(doubt, 'Repair removes that share and keeps the rest.'),
        allocations: holdingsOf(share),
      };
    });
  }

  *missingAllocations(isInScope: (owner: Listed) => boolean): Generator<Finding> {
    for (const owner of this.#ownerIndex.values()) {
      if (!owner.in_transition && !this.#atHome.has(owner.uuid) && isInScope(owner)) yield missingAllocation(owner);
    }
  }

  #doubtAboutOrphan(consumer: Consumer, hosts: readonly Tree[]): string | undefined {
    const { uuid } = consumer;
    if (isMigration(consumer) && !this.#gone && !this.#listsMigrations) return NO_MIGRATIONS;
    if (!this.#complete) return PARTIAL_LIST;
    if (this.#knownHosts && (hosts.length === 0 || !hosts.every((tree) => this.#isKnown(tree)))) return FOREIGN_HOST;
    if (this.#gone && !this.#gone.has(uuid)) return 'It was not looked up by its own UUID. Audit again.';
    const heir = this.#gone?.get(uuid);
    if (heir && this.#ownerIndex.has(heir) && !this.#atHome.get(heir)) {
      return `It may be the only record of what ${heir} uses. Give that owner its own allocation, then audit again.`;
    }
    return undefined;
  }

  #doubtAboutLeftover(owner: Listed, tree: Tree, repeatsHome: boolean): string | undefined {
    if (!this.#complete) return PARTIAL_LIST;
    if (owner.may_be_cut === 'state') return MAY_BE_CUT;
    if (owner.homes.includes(tree)) return "More than one provider matches its owner's host. Name the host in full.";
    if (!this.#isKnown(tree)) return FOREIGN_HOST;
    if (!owner.left_hosts) {
      return repeatsHome
        ? undefined
        : 'It holds no such class on its own host, so it may be using that share. Check before releasing it.';
    }
    const hasLeft = owner.left_hosts.some((uuid) => canonicalUuid(uuid) === tree.root.uuid);
    return hasLeft ? undefined : 'No finished evacuation explains that share. Check that nothing runs there.';
  }

  #isKnown({ root }: Tree): boolean {
    return this.#knownHosts?.has(root.uuid) ?? true;
  }

  #homesHeld({ homes }: Listed, allocations: readonly Allocation[]): Tree[] {
    return homes.filter((tree) => allocations.some(({ provider }) => hostOf(this.#fleet, provider) === tree));
  }

  #describe(allocations: readonly Allocation[]): string {
    return Object.entries(holdingsOf(allocations))
      .map(([uuid, amounts]) => `${describeAmounts(amounts)} on ${this.#fleet.providers.get(uuid)?.name ?? uuid}`)
      .join('; ');
  }
}

function nextStep(doubt: string | undefined, repair: string): Pick<Finding, 'next_step' | 'code'> {
  return { next_step: doubt ?? repair, code: doubt === PARTIAL_LIST ? 'owners_partial' : undefined };
}

export function missingAllocation(owner: Listed): Finding {
  const host = owner.unmatchedHost ?? namesOf(owner.homes);
  return {
    kind: 'missing_allocation',
    ...about(owner.uuid, owner.homes.length === 1 ? owner.homes[0]?.root : undefined),
    action: 'none',
    detail: `The owner exists${host && ` on ${excerpt(host)}`}, but has no allocation.`,
    next_step: 'If it still runs, a heal can create one.',
  };
}

function wrongHost(owner: Listed, held: readonly Tree[]): Finding {
  const said = owner.unmatchedHost
    ? `'${excerpt(owner.unmatchedHost)}', which matches no provider`
    : namesOf(owner.homes);
  return {
    kind: 'wrong_host',
    ...about(owner.uuid, held[0]?.root),
    action: 'none',
    detail: `Its owner is said to run on ${said}, but its allocation is on ${namesOf(held)}.`,
    next_step: 'Either may be right. Find out where it runs. If the owners are right, a mend moves the allocation.',
  };
}
