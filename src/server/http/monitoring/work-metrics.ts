// The gauges of audits, rules, sources, plans and the journal.
import {
  LEDGER_FINDING_KINDS,
  OWNER_FINDING_KINDS,
  STEP_STATES,
  type AuditSummary,
  type FindingKind,
} from '../../../api/schemas.ts';
import type { Readings } from '../../operations/readings.ts';
import { gauge, type Gauge, type Series } from './gauges.ts';

const secondsOf = (time: string | null | undefined): number | undefined => (time ? Date.parse(time) / 1000 : undefined);

export function workGauges({ audits, breaches, sources, steps, journal }: Readings): Gauge[] {
  return [
    ...auditGauges(audits),
    gauge(
      'berth_rule_breaches',
      'Consumers that are where the rule says they should not be.',
      breaches?.rules.map(({ breaches: count, ...labels }) => [labels, count]),
    ),
    gauge('berth_rule_breaches_timestamp_seconds', 'When the breaches were counted.', breaches && breaches.atMs / 1000),
    gauge(
      'berth_source_last_sync_timestamp_seconds',
      'When the source was last synced, with or without a change.',
      sources.map(({ name, syncedAt }) => [{ source: name }, syncedAt.getTime() / 1000]),
    ),
    gauge(
      'berth_steps',
      'The steps of the plans that are kept.',
      STEP_STATES.map((state) => [{ state }, steps.byState[state] ?? 0]),
    ),
    gauge(
      'berth_oldest_open_step_age_seconds',
      'How long the oldest step has been waiting, pending or running.',
      steps.oldestOpenSeconds,
    ),
    gauge(
      'berth_plan_idle_seconds',
      'Time since a step opened or ended, for a plan that has open steps and is not paused.',
      steps.idlePlans.map(({ plan, seconds }) => [{ plan }, seconds]),
    ),
    gauge('berth_journal_events', 'About how many events the journal has.', journal.events),
    gauge('berth_journal_size_bytes', 'The size of the journal on disk, with its indexes.', journal.bytes),
  ];
}

/** Each kind comes from the last audit that looked for it everywhere. One that did not look would report none. */
function auditGauges({ any, ledger, owners }: Readings['audits']): Gauge[] {
  const series = (audit: AuditSummary | undefined, kinds: readonly FindingKind[]): Series[] =>
    audit ? kinds.map((kind) => [{ kind }, audit.findings_by_kind[kind] ?? 0]) : [];
  return [
    gauge(
      'berth_last_audit_findings',
      'What the last audit that checked the whole ledger for this kind found, before any repair.',
      [...series(owners, OWNER_FINDING_KINDS), ...series(ledger, LEDGER_FINDING_KINDS)],
    ),
    gauge(
      'berth_last_audit_owners_checked',
      '1 if the last audit compared consumers with their owners.',
      any && Number(any.owners_checked),
    ),
    gauge('berth_last_audit_timestamp_seconds', 'When the last audit ran.', secondsOf(any?.created_at)),
    gauge(
      'berth_last_ledger_check_timestamp_seconds',
      'When the last audit of the whole ledger ran.',
      secondsOf(ledger?.created_at),
    ),
    gauge(
      'berth_last_orphan_check_timestamp_seconds',
      'When the audit that counted orphans ran.',
      secondsOf(owners?.created_at),
    ),
    gauge(
      'berth_last_orphan_check_owners_timestamp_seconds',
      'When the owners were listed for the audit that counted orphans.',
      secondsOf(owners?.owners_as_of),
    ),
  ];
}
