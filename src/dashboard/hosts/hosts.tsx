import type { VNode } from 'preact';
import type { Host } from '../../api/schemas.ts';
import { addTo } from '../../support/collections.ts';
import type { Params } from '../address.ts';
import { classTitle, inClassOrder, percent } from '../format.ts';
import { fullnessOf, type Fullness } from '../fullness.ts';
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
      <Listing<Host>
        kind="hosts"
        params={params}
        read={(query) => client.listHosts(query).then(({ hosts, ...page }) => ({ ...page, items: hosts }))}
        columns={(hosts) => columnsFor(hosts, params.sort)}
        defaultSort="name"
        startsDescending={(sort) => sort !== 'name'}
        examples={{ search: 'Name, UUID or label value', select: 'room=a, @state!=active' }}
        whenNone={<NoHostsYet />}
      />
    </Page>
  );
}

function columnsFor(hosts: readonly Host[], sort: string | undefined): Column<Host>[] {
  const classes = commonClasses(hosts, sort);
  return [
    { title: 'Name', sort: 'name', kind: 'lead', cell: (host) => <HostLink host={host} /> },
    { title: 'State', sort: 'state', cell: ({ state }) => <Badge state={state} /> },
    { title: 'Fullest', sort: 'fullest', cell: ({ resources }) => describeFullest(fullnessOf(resources)) },
    ...classes.map((name): Column<Host> => ({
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

/** It may be a class that has no column. */
function describeFullest(fullness: Fullness | undefined): VNode | undefined {
  return (
    fullness &&
    (fullness.share === 0 ? (
      <small>Empty</small>
    ) : (
      <small>
        {classTitle(fullness.resourceClass)} <b class={fullness.level}>{percent(fullness.share)}</b>
      </small>
    ))
  );
}

/** The classes that most of these hosts have, and the one that they are sorted by. */
function commonClasses(hosts: readonly Host[], sort: string | undefined): string[] {
  const uses = new Map<string, number>();
  for (const name of hosts.flatMap(({ resources }) => Object.keys(resources)))
    addTo(uses, name, name === sort ? Infinity : 1);
  const commonest = inClassOrder(uses.keys()).toSorted((a, b) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0));
  return inClassOrder(commonest.slice(0, CLASS_COLUMNS));
}
