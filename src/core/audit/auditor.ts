// One audit: sees every consumer once, and keeps only what it finds.
import type { AuditRequest, FindingKind } from '../../api/schemas.ts';
import { addTo, visiting } from '../../support/collections.ts';
import { plural } from '../../support/text.ts';
import { findProvider } from '../fleet/find-provider.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { isWithin, subtreeOf, type TreeProvider } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import type { QuotaRow } from '../ledger/quota.ts';
import { BreachFinder } from '../scheduling/breaches.ts';
import { type Finding, FINDING_KINDS, type Report } from './findings.ts';
import { breachFinding, checkInventories, checkUnits } from './ledger-checks.ts';
import { OwnerChecks } from './owner-checks.ts';
import type { Listed, OwnerIndex } from './owner-index.ts';
import { QuotaChecks } from './quota-checks.ts';
import type { Stamps } from './repair.ts';

/** Past this, a kind is counted but not kept. So many usually mean the wrong owners. */
const DEFAULT_MIN_AGE_SECONDS = 3600;
const MAX_FINDINGS_OF_A_KIND = 100_000;

type Seen = Consumer & Stamps;

/** A finding, with the revision that its consumer must still have for a repair to touch it. */
export interface Pinned {
  readonly finding: Finding;
  readonly revision: number | null;
}

export class Auditor {
  readonly #fleet: Fleet;
  readonly #request: AuditRequest;
  readonly #top: TreeProvider | undefined;
  readonly #owners: OwnerChecks | undefined;
  readonly #minAgeSeconds: number;
  readonly #asOfMs: number | undefined;
  readonly #counts: Record<keyof Report['counts'], number>;
  readonly #found: Pinned[] = [];
  readonly #countsByKind = new Map<FindingKind, number>();
  readonly #ownerless: Seen[] = [];
  readonly #moving: ReadonlySet<string>;
  readonly #breaches: BreachFinder;
  readonly #quotas: QuotaChecks;
  /** Only kept for an audit of a part of the ledger. */
  readonly #inScope: Set<string> | undefined;

  /**
   * `nowMs` is the database's time when the audit began. Owners cannot be true as of any later one.
   * `moving` are the consumers of the steps under way, and their holds.
   */
  constructor(
    fleet: Fleet,
    request: AuditRequest,
    ownerIndex: OwnerIndex,
    nowMs: number,
    moving: ReadonlySet<string>,
    quotas: readonly QuotaRow[] = [],
  ) {
    const { resource_provider: provider, owners_as_of: asOf } = request;
    this.#fleet = fleet;
    this.#request = request;
    this.#moving = moving;
    this.#quotas = new QuotaChecks(
      fleet,
      quotas.filter(({ project_id: id }) => (request.project_id ?? id) === id),
    );
    this.#breaches = new BreachFinder(fleet, fleet.policy);
    this.#inScope = (provider ?? request.project_id ?? request.consumer_type) ? new Set() : undefined;
    this.#top = provider === undefined ? undefined : findProvider(fleet, provider);
    this.#owners =
      ownerIndex.size > 0 && !request.incomplete?.length ? new OwnerChecks(fleet, ownerIndex, request) : undefined;
    this.#minAgeSeconds = request.min_age_seconds ?? DEFAULT_MIN_AGE_SECONDS;
    this.#asOfMs = asOf === undefined ? undefined : Math.min(Date.parse(asOf), nowMs);
    this.#counts = {
      consumers: 0,
      in_scope: 0,
      too_young: 0,
      other_type: 0,
      judged: 0,
      owners: ownerIndex.size,
      unknown_owners: 0,
    };
  }

  see(consumer: Seen): void {
    this.#counts.consumers++;
    this.#owners?.notice(consumer);
    this.#breaches.see(consumer);
    this.#quotas.see(consumer);
    if (!this.#hasWantedOwner(consumer.projectId, consumer.type ?? 'unknown')) return;
    if (this.#top && !consumer.allocations.some(({ provider }) => this.#covers(provider))) return;
    this.#counts.in_scope++;
    this.#inScope?.add(consumer.uuid);
    this.#keep(
      checkUnits(this.#fleet, consumer).filter(({ provider }) => provider !== null && this.#covers(provider)),
      consumer,
    );
    if (!this.#owners || (this.#moving.has(consumer.uuid) && isHold(consumer))) return;

    const isOldEnough = consumer.updatedAt.getTime() <= this.#asOfMs! - this.#minAgeSeconds * 1000;
    if (this.#request.known_types?.includes(consumer.type ?? 'unknown') === false) this.#counts.other_type++;
    else if (!isOldEnough) this.#counts.too_young++;
    else this.#judge(this.#owners, consumer);
  }

  #judge(owners: OwnerChecks, consumer: Seen): void {
    this.#counts.judged++;
    if (!owners.hasOwner(consumer)) this.#ownerless.push(consumer);
    else if (!this.#moving.has(consumer.uuid)) {
      const isInScope = ({ kind, provider }: Finding): boolean =>
        kind !== 'leftover' || (provider !== null && this.#coversHost(provider));
      this.#keep(owners.mismatches(consumer).filter(isInScope), consumer);
    }
  }

  /** `sums` are the allocations added up by provider and class. */
  *finish(
    sums: ReadonlyMap<string, ReadonlyMap<string, number>>,
  ): Generator<void, { report: Report; findings: Pinned[] }> {
    const breaches = (yield* this.#breaches.finish()).filter(
      ({ strict, consumer }) => strict && this.#inScope?.has(consumer) !== false,
    );
    yield* visiting(breaches, (breach) => this.#keep([breachFinding(breach)]));
    yield* visiting(
      this.#ownerless,
      (consumer) => this.#owners && this.#keep([this.#owners.orphan(consumer)], consumer),
    );
    this.#keep(
      (yield* this.#quotas.finish()).filter(
        ({ provider }) => !this.#top || (provider !== null && this.#coversHost(provider)),
      ),
    );
    const missing = this.#owners?.missingAllocations((owner) => this.#wantsOwner(owner)) ?? [];
    yield* visiting(missing, (finding) => this.#keep([finding]));
    yield* visiting(this.#top ? subtreeOf(this.#top) : this.#fleet.providers.values(), (provider) =>
      this.#keep(checkInventories(provider, sums.get(provider.uuid))),
    );
    const findings = this.#found.toSorted(
      (a, b) => FINDING_KINDS.indexOf(a.finding.kind) - FINDING_KINDS.indexOf(b.finding.kind),
    );
    return { report: this.#report(), findings };
  }

  #keep(findings: Iterable<Finding>, consumer?: Seen): void {
    for (const finding of findings) {
      if (addTo(this.#countsByKind, finding.kind, 1) > MAX_FINDINGS_OF_A_KIND) continue;
      this.#found.push({ finding, revision: consumer?.revision ?? null });
    }
  }

  #covers(providerUuid: string): boolean {
    const provider = this.#fleet.providers.get(providerUuid);
    return !this.#top || (provider !== undefined && isWithin(provider, this.#top));
  }

  #coversHost(rootUuid: string): boolean {
    return !this.#top || this.#top.tree.root.uuid === rootUuid;
  }

  #hasWantedOwner(projectId: string | undefined, type: string | undefined): boolean {
    const { project_id: wantedProject = projectId, consumer_type: wantedType = type } = this.#request;
    return projectId === wantedProject && type === wantedType;
  }

  #wantsOwner({ project_id, consumer_type, homes }: Listed): boolean {
    return this.#hasWantedOwner(project_id, consumer_type) && (!this.#top || homes.includes(this.#top.tree));
  }

  #report(): Report {
    const { project_id = null, consumer_type = null, incomplete = [] } = this.#request;
    const { confirmed_gone: gone, owners_sources: sources = [] } = this.#request;
    const byKind = FINDING_KINDS.flatMap((kind) => [...this.#countsByKind].filter(([counted]) => counted === kind));
    return {
      scope: { resource_provider: this.#top?.uuid ?? null, project_id, consumer_type },
      owners_checked: this.#owners !== undefined,
      owners_as_of: this.#asOfMs === undefined ? null : new Date(this.#asOfMs).toISOString(),
      owners_confirmed: gone !== undefined && sources.every(({ kind }) => kind !== 'file'),
      min_age_seconds: this.#minAgeSeconds,
      incomplete,
      counts: { ...this.#counts, unknown_owners: this.#owners?.unknownOwners ?? 0 },
      findings_by_kind: Object.fromEntries(byKind),
      notes: this.#notes(),
    };
  }

  #notes(): string[] {
    const { too_young: young, other_type: other } = this.#counts;
    const were = (count: number): string => plural(count, 'consumer was', 'consumers were');
    const why = this.#request.incomplete?.length ? 'the view of owners is incomplete' : 'no owners were given';
    return [
      !this.#owners && `Orphans were not checked, because ${why}.`,
      Math.max(...this.#countsByKind.values()) > MAX_FINDINGS_OF_A_KIND &&
        `Only the first ${MAX_FINDINGS_OF_A_KIND} findings of a kind are kept.`,
      young > 0 &&
        `${were(young)} too young to judge: changed after ${new Date(this.#asOfMs! - this.#minAgeSeconds * 1000).toISOString()}.`,
      other > 0 &&
        `${were(other)} not judged: the owners speak only for the types ${this.#request.known_types?.join(', ')}.`,
      this.#owners &&
        this.#request.owners_complete === false &&
        'The list of owners may leave some out, so nothing is removed on its word.',
    ].filter((note) => typeof note === 'string');
  }
}
