// Finds the consumers that a mend would correct. It sees every consumer once.
import type { Fleet } from '../fleet/fleet.ts';
import { hostsOf } from '../fleet/hosts.ts';
import type { Tree } from '../fleet/tree.ts';
import type { Claim } from '../ledger/claims.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import { isMigration } from '../ledger/stand-ins.ts';
import type { Finding } from './findings.ts';
import { mendingClaimFor } from './heal.ts';
import { OwnerChecks } from './owner-checks.ts';
import type { Listed, OwnerIndex } from './owner-index.ts';
import type { Stamps } from './repair.ts';

export interface Case {
  readonly owner: Listed;
  /** A claim, or the reason that there is none. */
  readonly remedy: Claim | string;
  /** Absent for an owner that has no consumer. */
  readonly fault?: { readonly finding: Finding; readonly revision: number };
}

export class MendFinder {
  readonly #fleet: Fleet;
  readonly #ownerIndex: OwnerIndex;
  readonly #checks: OwnerChecks;
  readonly #wrong: { consumer: Consumer & Stamps; findings: Finding[] }[] = [];
  /** By project and host. */
  readonly #migrations = new Map<string, string>();
  consumersSeen = 0;

  constructor(fleet: Fleet, ownerIndex: OwnerIndex) {
    this.#fleet = fleet;
    this.#ownerIndex = ownerIndex;
    this.#checks = new OwnerChecks(fleet, ownerIndex, {});
  }

  see(consumer: Consumer & Stamps): void {
    this.consumersSeen++;
    if (isMigration(consumer)) {
      for (const host of hostsOf(this.#fleet, consumer.allocations))
        this.#migrations.set(keyOf(consumer, host), consumer.uuid);
    } else if (this.#checks.hasOwner(consumer) && !isHold(consumer)) {
      const findings = this.#checks.mismatches(consumer).filter(({ kind }) => kind !== 'leftover');
      if (findings.length > 0) this.#wrong.push({ consumer, findings });
    }
  }

  /** `moving` are the consumers of the steps under way. */
  finish(asOfMs: number, moving: ReadonlySet<string>): Case[] {
    return this.#wrong.map(({ consumer, findings }) => {
      const owner = this.#ownerIndex.get(consumer.uuid)!;
      const remedy = this.#doubtAbout(owner, consumer, asOfMs, moving) ?? mendingClaimFor(this.#fleet, owner, consumer);
      const details = findings.map(({ detail }) => detail);
      if (typeof remedy !== 'string' && hostsOf(this.#fleet, remedy.allocations).length > 1)
        details.push('The classes that its owner does not list stay there.');
      const finding = { ...findings[0]!, detail: details.join(' ') };
      return { owner, remedy, fault: { finding, revision: consumer.revision } };
    });
  }

  #doubtAbout(
    owner: Listed,
    consumer: Consumer & Stamps,
    asOfMs: number,
    moving: ReadonlySet<string>,
  ): string | undefined {
    if (consumer.updatedAt.getTime() > asOfMs) return 'Its allocation changed after the owners were listed.';
    if (moving.has(consumer.uuid)) return 'A plan is moving it.';
    // While Nova moves or resizes a server, its list gives the old host or size, and the ledger the new.
    const hosts = [...owner.homes, ...hostsOf(this.#fleet, consumer.allocations)];
    const migration = hosts.map((host) => this.#migrations.get(keyOf(consumer, host))).find(Boolean);
    return migration && `It may be moving: the migration ${migration}, of the same project, holds its host.`;
  }
}

function keyOf({ projectId }: Consumer, { root }: Tree): string {
  return `${root.uuid} ${projectId}`;
}
