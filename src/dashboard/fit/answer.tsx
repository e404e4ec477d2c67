// The verdict on a request, the funnel of its constraints, and the hosts that came nearest.
import type { VNode } from 'preact';
import type { Explanation, Miss } from '../../api/schemas.ts';
import { requestFrom } from '../../frontend/request.ts';
import type { Params } from '../address.ts';
import { amounts, classTitle, count, number } from '../format.ts';
import { Figure, Panel } from '../parts/layout.tsx';
import { Empty, Loaded, Notes, Notice } from '../parts/states.tsx';
import { HostLink, Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';
import { ChosenHosts } from './chosen-hosts.tsx';
import { questionIn, type Question } from './question.ts';
import { judge, type Verdict } from './verdict.ts';

const NOT_TRIED =
  'Your token may not try a placement (berth:placements), so no host is chosen, and a real one may yet be refused.';

export function Answer({ params, round }: { params: Params; round: number }): VNode {
  const session = useSession();
  const answer = useLiveLoad(() => judge(session, questionIn(params)), [params, round]);
  return <Loaded from={answer}>{(verdict) => <Details {...verdict} />}</Loaded>;
}

function Details(verdict: Verdict): VNode {
  const { question, fits, reason, explanation, chosen } = verdict;
  return (
    <>
      <Notice tone={fits ? 'good' : 'warn'}>
        <b>{fits ? 'It fits.' : 'It does not fit.'}</b> {describeAsked(question)} <Text>{reason}</Text>
      </Notice>
      <Notes notes={chosen ? explanation.notes : [...explanation.notes, NOT_TRIED]} />
      <Totals {...verdict} />
      {fits && chosen && <ChosenHosts chosen={chosen} />}
      <div class="columns lopsided">
        <Funnel {...explanation} />
        <NearestMisses misses={explanation.nearest} />
      </div>
    </>
  );
}

/** It shows how the units were understood. */
function describeAsked({ query, count: many }: Question): string {
  const { resources } = requestFrom(query);
  return resources ? `You asked for ${number(many)} × ${amounts(resources)}.` : '';
}

function Totals({ question, explanation, explainsRules, headroom }: Verdict): VNode {
  const [limit] = headroom?.limits ?? [];
  return (
    <div class="figures">
      <Figure
        title={explainsRules && question.count > 1 ? 'Hosts for the one left over' : 'Hosts that fit'}
        value={number(explanation.fitting)}
      >
        <p class="muted">
          of {count(explanation.hosts, 'host')}, {explainsRules ? 'under' : 'before'} the rules
        </p>
      </Figure>
      {headroom && (
        <Figure title="Headroom" value={number(headroom.count)}>
          <p class="muted">more like this, on {count(headroom.hosts, 'active host')}, under the strict rules</p>
        </Figure>
      )}
      {limit && (
        <Figure title="Runs out first" value={classTitle(limit.resource_class)}>
          <p class="muted">on {count(limit.hosts, 'host')}</p>
        </Figure>
      )}
    </div>
  );
}

function Funnel({ hosts, constraints }: Explanation): VNode {
  const width = (part: number): { width: string } => ({ width: `${(100 * part) / (hosts || 1)}%` });
  const stages = [{ constraint: 'All hosts', reason: '', removed: 0, remaining: hosts }, ...constraints];
  return (
    <Panel title="Funnel" actions={<small>Hosts left after each constraint</small>}>
      <ol class="items">
        {stages.map(({ constraint, reason, removed, remaining }, index) => (
          <li key={index}>
            <div class="row between">
              <span>
                {index === 0 ? constraint : <code>{constraint}</code>}{' '}
                {removed > 0 && <span class="muted">{`${number(removed)} ${reason}`}</span>}
              </span>
              <b>{number(remaining)}</b>
            </div>
            <span class="bar thick" aria-hidden="true">
              {remaining > 0 && <span style={width(remaining)} />}
              {removed > 0 && <span class="lost" style={width(removed)} />}
            </span>
          </li>
        ))}
      </ol>
    </Panel>
  );
}

function NearestMisses({ misses }: { misses: readonly Miss[] }): VNode {
  return (
    <Panel title="Nearest misses">
      {misses.length === 0 && <Empty title="No host misses" />}
      <ol class="items">
        {misses.map(({ host, reason }) => (
          <li key={host.uuid}>
            <HostLink host={host} />
            <p class="muted">{reason}</p>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
