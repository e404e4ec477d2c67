// What the loss of each room would strand. It places everything again, so it is never on a timer.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DomainVerdict, Resilience } from '../../api/schemas.ts';
import { changeParams, type Params } from '../address.ts';
import { count, number } from '../format.ts';
import { labelKeysOf } from '../label-keys.ts';
import { Badge } from '../parts/badge.tsx';
import { Choice, Tick } from '../parts/form.tsx';
import { Panel } from '../parts/layout.tsx';
import { Empty, Loaded, Notes } from '../parts/states.tsx';
import { useFirstFew } from '../parts/table.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad } from '../use-load.ts';
import { Blockers } from './blockers.tsx';

/** A fleet up to this size is checked on sight. A larger one waits to be asked. */
const SMALL_FLEET_HOSTS = 500;
const FIRST_DOMAINS = 24;

export function ResiliencePanel({ params }: { params: Params }): VNode {
  const { client, may } = useSession();
  const sample = useLoad(
    async () =>
      may('berth:hosts:list') ? client.listHosts({ limit: SMALL_FLEET_HOSTS }) : { hosts: [], next: 'unknown' },
    [],
  );
  const labels = labelKeysOf(sample.data?.hosts ?? []).map((key) => [`label:${key}`, `Label: ${key}`] as const);
  const [by, assume] = [params.by ?? labels[0]?.[0] ?? 'host', params.assume === 'true'];
  const [round, setRound] = useState(0);
  const isWanted = round > 0 || sample.data?.next === null;
  const controls = (
    <>
      <Tick checked={assume} onChange={(on) => changeParams({ assume: on ? 'true' : undefined })}>
        Assume same resources
      </Tick>
      <Choice
        label="Lose one"
        value={by}
        options={[...labels, ['host', 'Host']]}
        onChange={(value) => changeParams({ by: value })}
      />
      <button onClick={() => setRound(round + 1)}>{isWanted ? 'Check again' : 'Check'}</button>
    </>
  );
  return (
    <Panel title="Resilience" actions={sample.data && controls}>
      <Loaded from={sample}>
        {() =>
          isWanted ? (
            <Check key={JSON.stringify([by, assume, round])} by={by} assume={assume} />
          ) : (
            <Empty title="Not checked yet">
              It places every consumer again, which takes a while in a fleet this large.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Check({ by, assume }: { by: string; assume: boolean }): VNode {
  const { client } = useSession();
  const verdicts = useLoad(() => client.getResilience({ by, assume_same_resources: assume }), []);
  return (
    <Loaded from={verdicts}>
      {(found) => (
        <>
          <Notes notes={found.notes} />
          <Domains {...found} />
          <p class="more muted">
            As it stood at {verdicts.readAt?.toLocaleTimeString()}. It is checked again only when you ask.
          </p>
        </>
      )}
    </Loaded>
  );
}

function Domains({ domains }: Resilience): VNode {
  const [shown, more] = useFirstFew(
    domains.toSorted((a, b) => Number(b.stranded_count > 0) - Number(a.stranded_count > 0)),
    FIRST_DOMAINS,
  );
  const [chosen, choose] = useState<DomainVerdict>();
  if (domains.length === 0) return <Empty title="There are no hosts to lose" />;
  return (
    <>
      <ul class="domains padded">
        {shown.map((domain) => (
          <Domain
            key={titleOf(domain)}
            domain={domain}
            isOpen={domain === chosen}
            onToggle={() => choose(domain === chosen ? undefined : domain)}
          />
        ))}
      </ul>
      {more}
    </>
  );
}

function titleOf({ label, name }: DomainVerdict): string {
  return label === null ? name : `${label} ${name}`;
}

function Domain({ domain, isOpen, onToggle }: { domain: DomainVerdict; isOpen: boolean; onToggle: () => void }): VNode {
  const { hosts, consumers, stranded_count: stranded } = domain;
  return (
    <>
      <li class={stranded > 0 ? 'at-risk' : undefined}>
        <div class="row between">
          <b>
            <Text>{titleOf(domain)}</Text>
          </b>
          <Badge state={stranded > 0 ? 'at_risk' : 'survives'} />
        </div>
        <p class="muted">
          {count(hosts, 'host')} · {count(consumers, 'consumer')}
        </p>
        {stranded > 0 ? (
          <button class="link" aria-expanded={isOpen} onClick={onToggle}>
            {number(stranded)} stranded: {isOpen ? 'hide' : 'see why'}
          </button>
        ) : (
          <p class="muted">Nobody is stranded</p>
        )}
      </li>
      {isOpen && (
        <li class="stranded">
          <Blockers blockers={domain.stranded} />
          {stranded > domain.stranded.length && (
            <p class="more muted">
              Berth lists only the first {number(domain.stranded.length)} of {number(stranded)}. Preview a drain of
              these hosts to see who cannot move.
            </p>
          )}
        </li>
      )}
    </>
  );
}
