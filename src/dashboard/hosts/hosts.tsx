import type { VNode } from 'preact';
import type { HostView } from '../../client/views.ts';
import { addTo } from '../../model/collections.ts';
import type { Params } from '../address.ts';
import { classTitle, inClassOrder } from '../format.ts';
import { Listing } from '../lists/listing.tsx';
import { Badge } from '../parts/badge.tsx';
import { Page } from '../parts/layout.tsx';
import { Meter } from '../parts/meter.tsx';
import { NoHostsYet } from '../parts/states.tsx';
import type { Column } from '../parts/table.tsx';
import { HostLink, LabelChips } from '../parts/text.tsx';
import { useSession } from '../session.ts';

const CLASS_COLUMNS = 4;

export function Hosts({ params }: { params: Params }): VNode {
  const { client } = useSession();
  return (
    <Page title="Hosts" about="Each root provider, with everything in its tree">
      <Listing<HostView>
        kind="hosts"
        params={params}
        read={(query) => client.hostPage(query).then(({ hosts, ...page }) => ({ ...page, rows: hosts }))}
        columns={(hosts) => columnsFor(hosts, params.sort)}
        defaultSort="name"
        startsDescending={(sort) => sort !== 'name'}
        examples={{ search: 'Name, UUID or label value', select: 'room=a, @state!=active' }}
        whenNone={<NoHostsYet />}
      />
    </Page>
  );
}

function columnsFor(hosts: readonly HostView[], sort: string | undefined): Column<HostView>[] {
  return [
    { title: 'Name', sort: 'name', kind: 'lead', cell: (host) => <HostLink host={host} /> },
    { title: 'State', sort: 'state', cell: ({ state }) => <Badge state={state} /> },
    ...commonClasses(hosts, sort).map((name): Column<HostView> => ({
      title: classTitle(name),
      sort: name,
      kind: 'usage',
      cell: ({ resources: { [name]: figures } }) => figures && <Meter resourceClass={name} figures={figures} />,
    })),
    {
      title: 'Labels',
      kind: 'wide',
      cell: ({ labels }) => Object.keys(labels).length > 0 && <LabelChips labels={labels} section="hosts" />,
    },
  ];
}

/** The classes that most of these hosts have, and the one that they are sorted by. */
function commonClasses(hosts: readonly HostView[], sort: string | undefined): string[] {
  const uses = new Map<string, number>();
  for (const name of hosts.flatMap(({ resources }) => Object.keys(resources)))
    addTo(uses, name, name === sort ? Infinity : 1);
  const commonest = inClassOrder(uses.keys()).toSorted((a, b) => uses.get(b)! - uses.get(a)!);
  return inClassOrder(commonest.slice(0, CLASS_COLUMNS));
}
