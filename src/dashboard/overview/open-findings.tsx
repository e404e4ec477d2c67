import type { VNode } from 'preact';
import type { AuditSummary } from '../../audit/findings.ts';
import { hrefOf, itemHref } from '../address.ts';
import { byKind, isOpen, KIND_MEANINGS, latestAudits } from '../audit/findings.ts';
import { number, words } from '../format.ts';
import { Panel } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad, useLoad } from '../use-load.ts';

export function OpenFindings(): VNode {
  const { client, may } = useSession();
  const audits = useLiveLoad(() => latestAudits(client, 1), []);
  const latest = audits.data?.[0];
  const source = latest && (
    <small>
      <a href={itemHref('audit', latest.id)}>Audit {latest.id}</a> · <Time at={latest.created_at} />
    </small>
  );
  return (
    <Panel title="Open findings" actions={source}>
      <Loaded from={audits}>
        {([audit]) =>
          audit ? (
            <Kinds audit={audit} />
          ) : (
            <Empty title="No audit has been run">
              {may('berth:audits:create') && <a href={hrefOf('audit')}>Look for orphans and other faults</a>}
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

/** The findings can be many, so they are read again only when the audit changes. */
function Kinds({ audit: { id, repaired_at, undone_at } }: { audit: AuditSummary }): VNode {
  const { client } = useSession();
  const kinds = useLoad(
    async () => byKind((await client.auditById(id)).findings.filter(isOpen)),
    [id, repaired_at, undone_at],
  );
  return (
    <Loaded from={kinds}>
      {(open) =>
        open.length === 0 ? (
          <Empty title="Nothing is open" />
        ) : (
          <ul class="items">
            {open.map(([kind, findings]) => (
              <li key={kind}>
                <div class="row between">
                  <a href={itemHref('audit', id)}>{words(kind)}</a>
                  <b>{number(findings.length)}</b>
                </div>
                <p class="muted">{KIND_MEANINGS[kind]}</p>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
