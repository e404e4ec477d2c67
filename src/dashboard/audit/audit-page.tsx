import type { VNode } from 'preact';
import type { Audit, Finding, FindingKind } from '../../api/schemas.ts';
import { judgedNobody } from '../../frontend/audits.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { hrefOf, numberIn } from '../address.ts';
import { count, number, words } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Facts, Page, Panel } from '../parts/layout.tsx';
import { Empty, Loaded, Notes, Notice } from '../parts/states.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { ConsumerLink, HostLink, Text, Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';
import { byKind, KIND_MEANINGS, stateOf } from './findings.ts';
import { Guards, RepairActions } from './repair.tsx';

const COLUMNS: readonly Column<Finding>[] = [
  {
    title: 'Consumer',
    cell: ({ consumer, consumer_name: name = '' }) => consumer && <ConsumerLink uuid={consumer} labels={{ name }} />,
  },
  {
    title: 'Provider',
    cell: ({ provider: uuid, provider_name: name }) => uuid && name && <HostLink host={{ uuid, name }} />,
  },
  {
    title: 'Detail',
    kind: 'wide',
    cell: ({ detail, reason }) => (
      <>
        <Text>{detail}</Text>
        {reason && (
          <p class="muted">
            <Text>{reason}</Text>
          </p>
        )}
      </>
    ),
  },
  {
    title: 'Repair',
    cell: ({ action, outcome }) =>
      outcome ? <Badge state={outcome} /> : action === 'none' ? <span class="muted">By hand</span> : words(action),
  },
];

const TOO_YOUNG_ADVICE = 'To judge them, run another audit and lower “Spare consumers younger than”.';

export function AuditPage({ id }: { id: string }): VNode {
  const { client } = useSession();
  const load = useLiveLoad(() => client.getAudit(numberIn(id, 'audit')), [id]);
  const { data: audit } = load;
  return (
    <Page
      title={`Audit ${id}`}
      parent={{ title: 'Audit', href: hrefOf('audit') }}
      badge={audit && <Badge state={stateOf(audit)} />}
      actions={audit && <RepairActions audit={audit} onChange={load.reload} />}
    >
      <Loaded from={load}>{(found) => <Details audit={found} />}</Loaded>
    </Page>
  );
}

function Details({ audit }: { audit: Audit }): VNode {
  const { counts, findings, owners_as_of: asOf } = audit;
  const scope = Object.values(audit.scope).filter(Boolean).join(', ');
  const sources = audit.owners_sources?.map(({ name, owners }) => `${name} (${number(owners)})`).join(', ');
  const facts = {
    Run: (
      <>
        <Time at={audit.created_at} /> by <Text>{audit.actor}</Text>
      </>
    ),
    Consumers: `${number(counts.in_scope)}, of which ${number(audit.counts.judged)} judged`,
    Owners:
      audit.owners_checked && asOf
        ? `${number(counts.owners)}, as of ${new Date(asOf).toLocaleString()}`
        : 'Not compared',
    'Owners from': sources && <Text>{sources}</Text>,
    'Narrowed to': scope && <Text>{scope}</Text>,
  };
  const outcomes = [...groupBy(findings, ({ outcome }) => outcome)].flatMap(([outcome, own]) =>
    outcome ? `${number(own.length)} ${words(outcome).toLowerCase()}` : [],
  );
  return (
    <>
      <Facts facts={facts} />
      <Guards guards={audit.guards} />
      {outcomes.length > 0 && (
        <Notice tone="info">
          Of {count(findings.length, 'finding')}: {outcomes.join(', ')}.
        </Notice>
      )}
      <Notes notes={audit.counts.too_young > 0 ? [...audit.notes, TOO_YOUNG_ADVICE] : audit.notes} />
      {findings.length === 0 && (
        <div class="panel">
          {judgedNobody(audit) ? (
            <Empty title="No consumer was judged">There may be orphans. The other checks found nothing.</Empty>
          ) : (
            <Empty title="No findings" />
          )}
        </div>
      )}
      {byKind(findings).map(([kind, own]) => (
        <Kind key={kind} kind={kind} findings={own} total={audit.findings_by_kind[kind] ?? own.length} />
      ))}
    </>
  );
}

function Kind({ kind, findings, total }: { kind: FindingKind; findings: readonly Finding[]; total: number }): VNode {
  const nextSteps = unique(findings.map(({ next_step }) => next_step)).slice(0, 3);
  return (
    <Panel
      title={words(kind)}
      about={[KIND_MEANINGS[kind], ...nextSteps].join(' ')}
      actions={<small>{count(total, 'finding')}</small>}
    >
      <div class="findings">
        <Table rows={findings} columns={COLUMNS} first={10} />
      </div>
    </Panel>
  );
}
