// What an audit finds, as it is stored.
import {
  type Breach,
  type FindingKind,
  LEDGER_FINDING_KINDS,
  OWNER_FINDING_KINDS,
  type OwnersSource,
} from '../../api/schemas.ts';
import type { Holdings } from '../ledger/consumer.ts';

/** In the order in which they are reported. */
export const FINDING_KINDS = [...OWNER_FINDING_KINDS, ...LEDGER_FINDING_KINDS];

export type Action = 'delete' | 'trim' | 'recount' | 'mend' | 'none';
/** A recount removes nothing, so it has nothing to put back. */
export const CHANGES_TO_UNDO: readonly Action[] = ['delete', 'trim', 'mend'];

export interface Finding {
  readonly kind: FindingKind;
  readonly consumer: string | null;
  /** Its `name` label. The store adds it. */
  readonly consumer_name?: string | undefined;
  readonly provider: string | null;
  readonly provider_name: string | null;
  readonly action: Action;
  readonly detail: string;
  readonly next_step: string;
  readonly code?: 'owners_partial' | undefined;
  /** For a delete or a trim, exactly what would be removed. For a mend, all that the consumer is to hold. */
  readonly allocations?: Holdings | undefined;
  readonly resource_class?: string;
  readonly rule?: string;
  readonly figures?: Readonly<Record<string, number>>;
}

/** Set by a repair, and then by its undo. */
export type Outcome = 'repaired' | 'skipped' | 'restored' | 'not_restored';

/** How the reason starts, where a forced undo would restore the finding. */
export const NO_ROOM = 'It no longer fits.';

export interface KeptFinding extends Finding {
  /** A dry run gives the last two, which are never stored. */
  readonly outcome: Outcome | null | 'would_repair' | 'would_restore';
  /** Why it was skipped or not restored. */
  readonly reason: string | null;
}

/** It is stored, so a field that was added later is optional. */
export interface Report {
  /** True for the record of a mend, which looks for nothing else. */
  readonly mend?: boolean;
  /** Set for the record of what a sync of this source removed. */
  readonly source?: string;
  readonly scope: {
    readonly resource_provider: string | null;
    readonly project_id: string | null;
    readonly consumer_type: string | null;
  };
  readonly owners_checked: boolean;
  readonly owners_as_of: string | null;
  readonly owners_sources?: readonly OwnersSource[];
  /** Of the owners' UUIDs, one a line, in the order given. */
  readonly owners_sha256?: string | null;
  /** No list was taken on trust: the platform was asked about each orphan. */
  readonly owners_confirmed?: boolean;
  readonly min_age_seconds: number;
  readonly incomplete: readonly string[];
  readonly counts: {
    /** In the whole ledger. The next four count those in scope. */
    consumers: number;
    in_scope: number;
    too_young: number;
    other_type: number;
    /** Those that were compared with the owners. */
    judged: number;
    owners: number;
    unknown_owners?: number;
  };
  readonly findings_by_kind: Partial<Record<FindingKind, number>>;
  readonly notes: readonly string[];
}

export interface AuditSummary extends Report {
  readonly id: number;
  readonly created_at: string;
  readonly actor: string;
  readonly repaired_at: string | null;
  readonly undone_at: string | null;
}

export interface RepairGuard {
  readonly guard: 'incomplete' | 'cap' | 'share_deleted' | 'unknown_owners';
  readonly detail: string;
}

export interface Audit extends AuditSummary {
  readonly findings: readonly KeptFinding[];
  /** What would stop its repair. */
  readonly guards: readonly RepairGuard[];
  readonly dry_run?: boolean;
}

export interface Undone extends Audit {
  /** The breaches of rules that the undo brings about. */
  readonly breaches: readonly Breach[];
}

/** The fields that say where a finding is. */
export function about(
  consumer: string | null,
  provider: { uuid: string; name: string } | undefined,
): Pick<Finding, 'consumer' | 'provider' | 'provider_name'> {
  return { consumer, provider: provider?.uuid ?? null, provider_name: provider?.name ?? null };
}
