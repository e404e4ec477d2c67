// The hosts that are marked down, and marking them down and up.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Host, LabelRequest, Named } from '../../api/schemas.ts';
import { describeStateOrigin } from '../../frontend/hosts.ts';
import { termFor } from '../../support/labels.ts';
import { hrefOf, type Params } from '../address.ts';
import { Field, Form, TextInput } from '../parts/form.tsx';
import { Panel } from '../parts/layout.tsx';
import { PagedList } from '../parts/paged.tsx';
import { Empty } from '../parts/states.tsx';
import { HostLink, Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { usePages } from '../use-pages.ts';
import { PreviewButton } from './preview.tsx';
import { StateDialog } from './state-dialog.tsx';

const PAGE_ROWS = 10;
const DOWN = '@state=down';

type Marking = Pick<LabelRequest, 'select' | 'state_reason'> & { readonly state: 'down' | 'active' };

export function DownHosts(): VNode {
  const { client, may } = useSession();
  const mayMark = may('berth:labels') && may('berth:hosts:update');
  const [marking, setMarking] = useState<Marking>();
  const hosts = usePages(
    (page) =>
      client
        .listHosts({ ...page, select: DOWN, count: true })
        .then(({ hosts: items, ...rest }) => ({ items, ...rest })),
    [],
    { limit: PAGE_ROWS },
  );
  const total = hosts.data?.total ?? 0;
  const markUp = (select: string): void => setMarking({ select, state: 'active' });
  const markDown = ({ down = '', reason }: Params): void =>
    setMarking({ select: down, state: 'down', state_reason: reason || undefined });
  return (
    <Panel
      title="Hosts that are down"
      about="Berth never guesses that a host is dead. Fence it, mark it down, and recover what it ran."
      actions={
        total > 0 && (
          <>
            {mayMark && total > 1 && <button onClick={() => markUp(DOWN)}>Mark all up…</button>}
            <PreviewButton request={{ goal: 'recover' }}>Preview recovery of all</PreviewButton>
          </>
        )
      }
    >
      <PagedList from={hosts} whenNone={<Empty title="No host is marked down" />}>
        {(host) => <DownHost key={host.uuid} host={host} onUp={mayMark ? markUp : undefined} />}
      </PagedList>
      {mayMark && (
        <Form class="fields more" onSubmit={markDown}>
          <Field label="Hosts that have failed">
            <TextInput name="down" placeholder="@name=node-01" required />
          </Field>
          <Field label="Reason">
            <TextInput name="reason" placeholder="Optional" />
          </Field>
          <button>Mark down…</button>
        </Form>
      )}
      {marking && <MarkDialog {...marking} onDone={hosts.reload} onClose={() => setMarking(undefined)} />}
    </Panel>
  );
}

function DownHost({ host, onUp }: { host: Host; onUp: ((select: string) => void) | undefined }): VNode {
  const select = termFor('@name', host.name);
  return (
    <li aria-label={host.name}>
      <div class="row between">
        <HostLink host={host} />
        <span class="row">
          <a href={hrefOf('maintenance', { goal: 'recover', select })} onClick={() => scrollTo(0, 0)}>
            Recover…
          </a>
          {onUp && (
            <button class="link" onClick={() => onUp(`${select},${DOWN}`)}>
              Mark up…
            </button>
          )}
        </span>
      </div>
      <p class="muted">
        <Text>{describeStateOrigin(host).join('')}</Text>
      </p>
    </li>
  );
}

function MarkDialog({
  select,
  onDone,
  onClose,
  ...change
}: Marking & { onDone: () => void; onClose: () => void }): VNode {
  const { client } = useSession();
  const find = async (): Promise<readonly Named[]> =>
    (await client.label({ kind: 'hosts', select, ...change, dry_run: true })).changed;
  return change.state === 'down' ? (
    <StateDialog verb="Mark down" {...{ find, change, onDone, onClose }}>
      They are offered for nothing new, and steps that would move work to them fail. What they hold stays until a
      recovery moves it.
    </StateDialog>
  ) : (
    <StateDialog verb="Mark up" change={{ ...change, from: 'down' }} {...{ find, onDone, onClose }}>
      They become active, and are offered for new work again. Steps of a recovery that have not begun fail.
    </StateDialog>
  );
}
