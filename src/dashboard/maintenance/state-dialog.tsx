// Changing the state of hosts: of those that were shown, and still qualify when it is confirmed.
import type { ComponentChildren, VNode } from 'preact';
import type { HostState, Named } from '../../api/schemas.ts';
import { count } from '../format.ts';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { Loaded } from '../parts/states.tsx';
import { useFirstFew } from '../parts/table.tsx';
import { HostLinks } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad } from '../use-load.ts';

const NAMES_SHOWN = 24;

interface Props {
  readonly verb: string;
  readonly find: () => Promise<readonly Named[]>;
  readonly change: { readonly from?: HostState; readonly state: HostState; readonly state_reason?: string };
  readonly onDone: (changed: number) => void;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

export function StateDialog({ verb, find, change: { from, ...change }, onDone, onClose, children }: Props): VNode {
  const { client } = useSession();
  const preview = useLoad(find, []);
  const apply = async (): Promise<void> => {
    const shown = new Set(preview.data?.map(({ uuid }) => uuid));
    const only = (await find()).map(({ uuid }) => uuid).filter((uuid) => shown.has(uuid));
    const select = from ? `@state=${from}` : '@name=*';
    onDone((await client.label({ kind: 'hosts', select, only, ...change })).changed.length);
  };
  const size = preview.data?.length;
  return (
    <ConfirmDialog
      title={`${verb} hosts`}
      verb={size ? `${verb} ${count(size, 'host')}` : verb}
      onConfirm={size ? apply : undefined}
      onClose={onClose}
    >
      <p class="muted">{children}</p>
      <Loaded from={preview}>{(hosts) => <Chosen hosts={hosts} />}</Loaded>
    </ConfirmDialog>
  );
}

function Chosen({ hosts }: { hosts: readonly Named[] }): VNode {
  const [shown, more] = useFirstFew(hosts, NAMES_SHOWN);
  return (
    <div class="preview stack" role="status">
      <b>{hosts.length > 0 ? `${count(hosts.length, 'host')} will change` : 'Nothing would change'}</b>
      <HostLinks hosts={shown} />
      {more}
    </div>
  );
}
