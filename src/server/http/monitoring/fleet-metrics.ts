// The ledger's gauges, written straight from the fleet: a registry would keep a second copy of every series.
import {
  LEDGER_FINDING_KINDS,
  OWNER_FINDING_KINDS,
  type AuditSummary,
  type Coverage,
  type FindingKind,
} from '../../../api/schemas.ts';
import { figuresOf, type Figures } from '../../../core/fleet/capacity.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { chunksOf } from '../../../support/collections.ts';
import type { StoredSource } from '../../operations/sources/sources.ts';

const HOSTS_PER_CHUNK = 500;
const FIGURES = {
  capacity: 'Capacity: (total - reserved) * allocation_ratio',
  used: 'The amount allocated',
} satisfies Partial<Record<keyof Figures, string>>;

const heading = (name: string, help: string): string => `# HELP ${name} ${help}\n# TYPE ${name} gauge\n`;
const quoted = (value: string): string => `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

export function gauge(name: string, help: string, value: number): string {
  return `${heading(name, help)}${name} ${value}\n`;
}

/** Yields after each chunk. */
export function* fleetMetrics(fleet: Fleet): Generator<void, Buffer[]> {
  // Trees are immutable, so this list is one moment however long the writing takes.
  const trees = [...fleet.trees.values()];
  const chunks = [Buffer.from(gauge('berth_hosts', 'Root providers.', trees.length))];
  for (const [figure, help] of Object.entries(FIGURES) as [keyof typeof FIGURES, string][]) {
    const [byHost, byClass] = [`berth_host_resource_${figure}`, `berth_resource_${figure}`];
    const totals = new Map<string, number>();
    chunks.push(Buffer.from(heading(byHost, `${help}, by host, children included.`)));
    for (const some of chunksOf(trees, HOSTS_PER_CHUNK)) {
      let text = '';
      for (const { root, providers } of some) {
        for (const [name, { [figure]: value }] of Object.entries(figuresOf(providers))) {
          text += `${byHost}{host=${quoted(root.name)},resource_class="${name}"} ${value}\n`;
          totals.set(name, (totals.get(name) ?? 0) + value);
        }
      }
      chunks.push(Buffer.from(text));
      yield;
    }
    const lines = [...totals].map(([name, value]) => `${byClass}{resource_class="${name}"} ${value}\n`);
    chunks.push(Buffer.from(heading(byClass, `${help}, over the whole fleet.`) + lines.join('')));
  }
  return chunks;
}

/** Each kind comes from the last audit that looked for it everywhere. One that did not look would report none. */
export function auditMetrics({ any, ledger, owners }: Record<Coverage | 'any', AuditSummary | undefined>): string {
  if (!any) return '';
  const name = 'berth_last_audit_findings';
  const series = (audit: AuditSummary | undefined, kinds: readonly FindingKind[]): string[] =>
    audit ? kinds.map((kind) => `${name}{kind="${kind}"} ${audit.findings_by_kind[kind] ?? 0}\n`) : [];
  const secondsOf = ({ created_at: at }: AuditSummary): number => Date.parse(at) / 1000;
  return [
    heading(name, 'What the last audit that checked the whole ledger for this kind found, before any repair.'),
    ...series(owners, OWNER_FINDING_KINDS),
    ...series(ledger, LEDGER_FINDING_KINDS),
    gauge(
      'berth_last_audit_owners_checked',
      '1 if the last audit compared consumers with their owners.',
      Number(any.owners_checked),
    ),
    gauge('berth_last_audit_timestamp_seconds', 'When the last audit ran.', secondsOf(any)),
    owners
      ? gauge(
          'berth_last_orphan_check_timestamp_seconds',
          'When the audit that counted orphans ran.',
          secondsOf(owners),
        )
      : '',
  ].join('');
}

export function sourceMetrics(sources: readonly StoredSource[]): string {
  if (sources.length === 0) return '';
  const metric = 'berth_source_last_sync_timestamp_seconds';
  const series = sources.map(
    ({ name, syncedAt }) => `${metric}{source=${quoted(name)}} ${syncedAt.getTime() / 1000}\n`,
  );
  return heading(metric, 'When the source was last synced, with or without a change.') + series.join('');
}
