// Events, newest first, of the fleet or of one host or consumer.
import type { VNode } from 'preact';
import type { JournalEvent } from '../../api/schemas.ts';
import { consumerLabelsIn, describeEvent } from '../../frontend/describe-event.ts';
import { words } from '../format.ts';
import { useSession } from '../session.ts';
import { usePages } from '../use-pages.ts';
import { Panel } from './layout.tsx';
import { PagedList } from './paged.tsx';
import { Empty } from './states.tsx';
import { ConsumerLink, HostLink, Text, Time } from './text.tsx';

interface Props {
  readonly title: string;
  readonly about?: { readonly provider?: string; readonly consumer?: string };
  readonly limit: number;
  /** When it changes, there is a new event to read. */
  readonly revision?: string;
}

export function History(props: Props): VNode | null {
  return useSession().may('berth:events:list') ? <Events {...props} /> : null;
}

function Events({ title, about = {}, limit, revision }: Props): VNode {
  const { client } = useSession();
  const events = usePages(
    async ({ marker }) => {
      // One more than is shown tells whether there are older ones.
      const query = { ...about, latest: true, before: marker ? Number(marker) : undefined, limit: limit + 1 };
      const found = (await client.listEvents(query)).events.toReversed();
      return { items: found.slice(0, limit), next: found.length > limit ? String(found[limit - 1]?.id) : null };
    },
    [about, revision],
    { limit },
  );
  return (
    <Panel title={title}>
      <PagedList from={events} whenNone={<Empty title="Nothing has happened lately" />}>
        {(event) => <EventItem key={event.id} event={event} />}
      </PagedList>
    </Panel>
  );
}

function EventItem({ event }: { event: JournalEvent }): VNode {
  const { kind, consumer, providers, at, actor } = event;
  const [provider] = providers;
  const change = describeEvent(event).replaceAll(' -> ', ' → ');
  return (
    <li>
      <div class="row between">
        <span>
          <b>{words(kind)}</b>{' '}
          {consumer ? (
            <ConsumerLink uuid={consumer} labels={consumerLabelsIn(event)} />
          ) : (
            provider && <ProviderName provider={provider} />
          )}
        </span>
        <small>
          <Text>{actor}</Text> · <Time at={at} />
        </small>
      </div>
      <p class="muted brief" title={change}>
        <Text>{change}</Text>
      </p>
    </li>
  );
}

/** One that is deleted has no page to link to. */
function ProviderName({ provider: { uuid, name, deleted } }: { provider: JournalEvent['providers'][number] }): VNode {
  return deleted || name === null ? <Text>{name ?? uuid}</Text> : <HostLink host={{ uuid, name }} />;
}
