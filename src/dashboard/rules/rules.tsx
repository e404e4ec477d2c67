import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { PolicyAnswer, Rule, Source } from '../../api/schemas.ts';
import { collect } from '../../support/collections.ts';
import { hrefOf } from '../address.ts';
import { number, words } from '../format.ts';
import { Facts, Page } from '../parts/layout.tsx';
import { Empty, Loaded, Notes, Notice } from '../parts/states.tsx';
import { useFirstFew } from '../parts/table.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';
import { RuleDialog, type Edit } from './rule-dialog.tsx';
import { RuleItem } from './rule-item.tsx';

/** Each asks how many it binds. */
const FIRST_RULES = 20;

export function Rules(): VNode {
  const { client, may } = useSession();
  const mayEdit = may('berth:policy:update');
  const [edit, setEdit] = useState<Edit>();
  const load = useLiveLoad(async () => {
    const policy = await client.getPolicy();
    const [sources, check] = await Promise.all([
      may('berth:sources:list') ? collect(client.sources()) : [],
      mayEdit ? client.setPolicy(policy, { dry_run: true }) : undefined,
    ]);
    return { policy, sources, check };
  }, []);
  const { policy } = load.data ?? {};
  return (
    <Page
      title="Rules"
      about="Where consumers may go. They bind placements and plans."
      actions={policy && mayEdit && <button onClick={() => setEdit({ policy })}>Add rule…</button>}
    >
      <Loaded from={load}>
        {(found) => (
          <>
            <Facts facts={factsOf(found.policy)} />
            {found.check ? (
              <Verdict {...found.check} />
            ) : (
              <Notice tone="info">
                To see who breaks a rule, a token needs <code>berth:policy:update</code>.
              </Notice>
            )}
            <RuleList {...found} onEdit={mayEdit ? setEdit : undefined} />
          </>
        )}
      </Loaded>
      {edit && <RuleDialog {...edit} onSaved={load.reload} onClose={() => setEdit(undefined)} />}
    </Page>
  );
}

function factsOf({ strategy, weights, script }: PolicyAnswer): Record<string, string> {
  return {
    Strategy: words(strategy),
    Weights: Object.entries(weights)
      .map(([name, weight]) => `${name} × ${weight}`)
      .join(', '),
    Script: script === null ? 'None' : 'One is in force',
  };
}

function Verdict({ notes = [], breaches = [], breach_count: total = 0 }: PolicyAnswer): VNode {
  return (
    <>
      <Notes notes={notes} />
      {total > 0 && (
        <Notice tone="warn">
          {total > breaches.length &&
            `Only the first ${number(breaches.length)} of ${number(total)} breaches are listed. `}
          A <a href={hrefOf('maintenance', { goal: 'rebalance' })}>rebalance</a> moves consumers to mend breaches.
        </Notice>
      )}
    </>
  );
}

interface ListProps {
  readonly policy: PolicyAnswer;
  readonly sources: readonly Source[];
  readonly check: PolicyAnswer | undefined;
  readonly onEdit: ((edit: Edit) => void) | undefined;
}

function RuleList({ policy, sources, check, onEdit }: ListProps): VNode {
  const [shown, more] = useFirstFew<{ rule: Rule; source?: string }>(
    [
      ...policy.rules.map((rule) => ({ rule })),
      ...sources.flatMap(({ name, rules }) => rules.map((rule) => ({ rule, source: name }))),
    ],
    FIRST_RULES,
  );
  const actionsFor = (rule: Rule): VNode | undefined =>
    onEdit && (
      <>
        <button class="link" onClick={() => onEdit({ policy, rule })}>
          Edit…
        </button>
        <button class="link" onClick={() => onEdit({ policy, rule, removes: true })}>
          Remove…
        </button>
      </>
    );
  return (
    <div class="panel">
      {shown.length === 0 && <Empty title="There are no rules">Any consumer may go wherever it fits.</Empty>}
      <ol class="items rules">
        {shown.map(({ rule, source }) => (
          // A source's rule is changed on its platform.
          <RuleItem key={`${source} ${rule.name}`} {...{ rule, source, check }} actions={!source && actionsFor(rule)} />
        ))}
      </ol>
      {more}
    </div>
  );
}
