import type { VNode } from 'preact';
import {
  LEDGER_FINDING_KINDS,
  OWNER_FINDING_KINDS,
  type AuditSummary,
  type Coverage,
  type FindingKind,
} from '../../api/schemas.ts';
import { hrefOf, itemHref } from '../address.ts';
import { byKind, isOpen, KIND_MEANINGS } from '../audit/findings.ts';
import { number, words } from '../format.ts';
import { Panel } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Time } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad, useLoad } from '../use-load.ts';

const NO_OWNERS = 'No audit has judged the whole ledger against owners, so there may be orphans.';

interface Open {
  /** The audit that found them. */
  readonly id: number;
  readonly kind: FindingKind;
  readonly count: number;
}

/** Each kind comes from the last audit that looked for it everywhere. */
export function OpenFindings(): VNode {
  const { client, may } = useSession();
  const latestOf = async (covers: Coverage): Promise<AuditSummary | undefined> =>
    (await client.listAudits({ limit: 1, covers })).audits[0];
  const audits = useLiveLoad(() => Promise.all([latestOf('ledger'), latestOf('owners')]), []);
  const latest = audits.data?.[0];
  const source = latest && (
    <small>
      <a href={itemHref('audit', latest.id)}>Audit {latest.id}</a> · <Time at={latest.created_at} />
    </small>
  );
  return (
    <Panel title="Open findings" actions={source}>
      <Loaded from={audits}>
        {([ledger, owners]) =>
          ledger ? (
            <Kinds ledger={ledger} owners={owners} />
          ) : (
            <Empty title="No audit has been run on the whole ledger">
              {may('berth:audits:create') && <a href={hrefOf('audit')}>Look for orphans and other faults</a>}
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

/** The findings can be many, so they are read again only when an audit changes. */
function Kinds({ ledger, owners }: { ledger: AuditSummary; owners: AuditSummary | undefined }): VNode {
  const { client } = useSession();
  const openIn = async (id: number, kinds: readonly FindingKind[]): Promise<Open[]> =>
    byKind((await client.getAudit(id)).findings.filter(isOpen)).flatMap(([kind, { length }]) =>
      kinds.includes(kind) ? { id, kind, count: length } : [],
    );
  const kinds = useLoad(async () => {
    if (owners?.id === ledger.id) return openIn(ledger.id, [...OWNER_FINDING_KINDS, ...LEDGER_FINDING_KINDS]);
    return [
      ...(owners ? await openIn(owners.id, OWNER_FINDING_KINDS) : []),
      ...(await openIn(ledger.id, LEDGER_FINDING_KINDS)),
    ];
  }, [ledger, owners]);
  return (
    <Loaded from={kinds}>
      {(open) =>
        open.length === 0 ? (
          <Empty title={owners ? 'Nothing is open' : 'Orphans were not checked'}>{!owners && NO_OWNERS}</Empty>
        ) : (
          <ul class="items">
            {open.map(({ id, kind, count }) => (
              <li key={kind}>
                <div class="row between">
                  <a href={itemHref('audit', id)}>{words(kind)}</a>
                  <b>{number(count)}</b>
                </div>
                <p class="muted">{KIND_MEANINGS[kind]}</p>
              </li>
            ))}
            {!owners && <li class="muted">{NO_OWNERS}</li>}
          </ul>
        )
      }
    </Loaded>
  );
}
