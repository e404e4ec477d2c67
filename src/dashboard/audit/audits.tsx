import type { VNode } from 'preact';
import type { AuditSummary } from '../../api/schemas.ts';
import { itemHref } from '../address.ts';
import { count } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Page, Panel } from '../parts/layout.tsx';
import { PagedList } from '../parts/paged.tsx';
import { Empty } from '../parts/states.tsx';
import { Text, Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { usePages } from '../use-pages.ts';
import { AuditForm } from './audit-form.tsx';
import { stateOf } from './findings.ts';

const PAGE_ROWS = 10;

export function Audits(): VNode {
  const { client, may } = useSession();
  const audits = usePages((page) => client.listAudits(page).then(({ audits: items, next }) => ({ items, next })), [], {
    limit: PAGE_ROWS,
  });
  return (
    <Page title="Audit" about="Find and repair faults in the ledger">
      <div class="columns">
        {may('berth:audits:create') && <AuditForm />}
        <Panel title="Recent audits">
          <PagedList
            from={audits}
            whenNone={
              <Empty title="No audit has been run">
                To ask Nova who exists, run <code>berth audit --nova</code>. It appears here too.
              </Empty>
            }
          >
            {(audit) => <AuditItem key={audit.id} audit={audit} />}
          </PagedList>
        </Panel>
      </div>
    </Page>
  );
}

function AuditItem({ audit }: { audit: AuditSummary }): VNode {
  const findings = Object.values(audit.findings_by_kind).reduce((sum, each) => sum + each, 0);
  return (
    <li>
      <div class="row between">
        <a href={itemHref('audit', audit.id)}>Audit {audit.id}</a>
        <Badge state={stateOf(audit)} />
      </div>
      <p class="muted">
        {count(findings, 'finding')} in {count(audit.counts.in_scope, 'consumer')} · <Text>{audit.actor}</Text> ·{' '}
        <Time at={audit.created_at} />
      </p>
    </li>
  );
}
