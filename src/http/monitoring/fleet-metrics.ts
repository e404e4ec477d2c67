// The ledger's gauges, written straight from the fleet: a registry would keep a second copy of every series.
import { FINDING_KINDS, type AuditSummary } from '../../audit/findings.ts';
import { figuresOf, type Figures } from '../../model/capacity.ts';
import { chunksOf } from '../../model/collections.ts';
import type { Fleet } from '../../model/fleet.ts';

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

export function auditMetrics(audit: AuditSummary | undefined): string {
  if (!audit) return '';
  const name = 'berth_last_audit_findings';
  return [
    heading(name, 'What the last audit found, before any repair.'),
    ...FINDING_KINDS.map((kind) => `${name}{kind="${kind}"} ${audit.findings_by_kind[kind] ?? 0}\n`),
    gauge(
      'berth_last_audit_owners_checked',
      '1 if the last audit compared consumers with their owners.',
      Number(audit.owners_checked),
    ),
    gauge('berth_last_audit_timestamp_seconds', 'When the last audit ran.', Date.parse(audit.created_at) / 1000),
  ].join('');
}
