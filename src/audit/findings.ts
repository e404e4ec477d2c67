// What an audit finds. Findings are stored, and served as they are.
import type { Holdings } from '../model/consumer.ts';

/** In the order in which they are reported. */
export const FINDING_KINDS = [
  'orphan',
  'leftover',
  'missing_allocation',
  'wrong_host',
  'over_capacity',
  'unit_violation',
  'counter_drift',
  'rule_breach',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export type Action = 'delete' | 'trim' | 'recount' | 'none';

export interface Finding {
  readonly kind: FindingKind;
  readonly consumer: string | null;
  readonly provider: string | null;
  readonly provider_name: string | null;
  readonly action: Action;
  readonly detail: string;
  readonly next_step: string;
  /** For a delete or a trim, exactly what would be removed. */
  readonly allocations?: Holdings;
  readonly resource_class?: string;
  readonly rule?: string;
  readonly figures?: Readonly<Record<string, number>>;
}

/** Set by a repair, and then by its undo. */
export type Outcome = 'repaired' | 'skipped' | 'restored' | 'not_restored';

export interface KeptFinding extends Finding {
  readonly outcome: Outcome | null;
  /** Why it was skipped or not restored. */
  readonly reason: string | null;
}

export interface Report {
  readonly scope: {
    readonly resource_provider: string | null;
    readonly project_id: string | null;
    readonly consumer_type: string | null;
  };
  readonly owners_checked: boolean;
  readonly owners_as_of: string | null;
  readonly min_age_seconds: number;
  readonly incomplete: readonly string[];
  /** `consumers` is the whole ledger; the next three count those in scope. */
  readonly counts: { consumers: number; in_scope: number; too_young: number; other_type: number; owners: number };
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

export interface Audit extends AuditSummary {
  readonly findings: readonly KeptFinding[];
}

/** The fields that say where a finding is. */
export function about(
  consumer: string | null,
  provider: { uuid: string; name: string } | undefined,
): Pick<Finding, 'consumer' | 'provider' | 'provider_name'> {
  return { consumer, provider: provider?.uuid ?? null, provider_name: provider?.name ?? null };
}
