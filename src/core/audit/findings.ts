// What an audit finds. Findings are stored, and served as they are.
import type { Holdings } from '../ledger/consumer.ts';
import type { Breach } from '../scheduling/answers.ts';
import type { OwnersSource } from './request.ts';

/** Those that only a comparison with owners can find. */
export const OWNER_KINDS = ['orphan', 'leftover', 'missing_allocation', 'wrong_host', 'wrong_resources'] as const;
export const LEDGER_KINDS = ['over_capacity', 'unit_violation', 'counter_drift', 'rule_breach'] as const;
/** In the order in which they are reported. */
export const FINDING_KINDS = [...OWNER_KINDS, ...LEDGER_KINDS] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export type Action = 'delete' | 'trim' | 'recount' | 'mend' | 'none';
/** A recount removes nothing, so it has nothing to put back. */
export const CHANGES_TO_UNDO: readonly Action[] = ['delete', 'trim', 'mend'];

export interface Finding {
  readonly kind: FindingKind;
  readonly consumer: string | null;
  readonly provider: string | null;
  readonly provider_name: string | null;
  readonly action: Action;
  readonly detail: string;
  readonly next_step: string;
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
    judged?: number;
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

/** An audit of the whole ledger, or one that also compared its consumers with owners. */
export type Coverage = 'ledger' | 'owners';

/** How many consumers were compared with the owners. */
export function judgedIn({ owners_checked: checked, counts }: Report): number {
  return counts.judged ?? (checked ? counts.in_scope - counts.too_young - counts.other_type : 0);
}

/** Such an audit finds no orphan, however many there are. */
export function judgedNobody(report: Report): boolean {
  return judgedIn(report) === 0;
}

/** The fields that say where a finding is. */
export function about(
  consumer: string | null,
  provider: { uuid: string; name: string } | undefined,
): Pick<Finding, 'consumer' | 'provider' | 'provider_name'> {
  return { consumer, provider: provider?.uuid ?? null, provider_name: provider?.name ?? null };
}
