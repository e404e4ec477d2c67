// The verdict on a request, the funnel of its constraints, and the hosts that came nearest.
import type { VNode } from 'preact';
import type { Explanation, Headroom, Miss } from '../../api/schemas.ts';
import { classTitle, count, number } from '../format.ts';
import { Figure, Panel } from '../parts/layout.tsx';
import { Empty, Loaded, Notes, Notice } from '../parts/states.tsx';
import { HostLink, Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad } from '../use-load.ts';

export function Answer({ query, round }: { query: string; round: number }): VNode {
  const { client, may } = useSession();
  const answer = useLoad(
    () => Promise.all([client.explain(query), may('berth:headroom') ? client.getHeadroom(query) : undefined]),
    [query, round],
  );
  return (
    <Loaded from={answer}>
      {([explanation, headroom]) => (
        <>
          <Notice tone={explanation.fitting > 0 ? 'good' : 'warn'}>
            <b>{explanation.fitting > 0 ? 'It fits.' : 'It does not fit.'}</b> <Text>{explanation.summary}</Text>
          </Notice>
          <Notes notes={explanation.notes} />
          <Totals explanation={explanation} headroom={headroom} />
          <div class="columns lopsided">
            <Funnel {...explanation} />
            <NearestMisses misses={explanation.nearest} />
          </div>
        </>
      )}
    </Loaded>
  );
}

function Totals({ explanation, headroom }: { explanation: Explanation; headroom: Headroom | undefined }): VNode {
  const [limit] = headroom?.limits ?? [];
  return (
    <div class="figures">
      <Figure title="Hosts that fit" value={number(explanation.fitting)}>
        <p class="muted">of {count(explanation.hosts, 'host')}</p>
      </Figure>
      {headroom && (
        <Figure title="Headroom" value={number(headroom.count)}>
          <p class="muted">more like this, on {count(headroom.hosts, 'active host')}</p>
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
