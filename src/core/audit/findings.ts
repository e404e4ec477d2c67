// What an audit finds, as it is stored.
import {
  LEDGER_FINDING_KINDS,
  OWNER_FINDING_KINDS,
  type AuditSummary,
  type Finding as KeptFinding,
  type Named,
} from '../../api/schemas.ts';

/** In the order in which they are reported. */
export const FINDING_KINDS = [...OWNER_FINDING_KINDS, ...LEDGER_FINDING_KINDS];

export type Action = Finding['action'];
/** A recount removes nothing, so it has nothing to put back. */
export const CHANGES_TO_UNDO: readonly Action[] = ['delete', 'trim', 'mend'];

/** Its outcome and the reason are kept beside it. The store adds `consumer_name`. */
export type Finding = Omit<KeptFinding, 'outcome' | 'reason'>;

/** Set by a repair, and then by its undo. Those that a dry run gives are never stored. */
export type Outcome = 'repaired' | 'skipped' | 'restored' | 'not_restored';

/** How the reason starts, where a forced undo would restore the finding. */
export const NO_ROOM = 'It no longer fits.';

/** It is stored, so a field that was added later is optional. */
export type Report = Omit<AuditSummary, 'id' | 'created_at' | 'actor' | 'repaired_at' | 'undone_at'>;

/** The fields that say where a finding is. */
export function about(
  consumer: string | null,
  provider: Named | undefined,
): Pick<Finding, 'consumer' | 'provider' | 'provider_name'> {
  return { consumer, provider: provider?.uuid ?? null, provider_name: provider?.name ?? null };
}
