// One search for a host or a guest, from any view.
import type { VNode } from 'preact';
import type { Host } from '../../api/schemas.ts';
import { goTo, hrefOf, type Params } from '../address.ts';
import { FOUND_COLUMNS } from '../consumers/columns.tsx';
import { Badge } from '../parts/badge.tsx';
import { Form, TextInput } from '../parts/form.tsx';
import { Page, Panel } from '../parts/layout.tsx';
import { Paged } from '../parts/paged.tsx';
import { Empty } from '../parts/states.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { HostLink } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { usePages, type PageOf } from '../use-pages.ts';

export const SEARCH_PATH = 'search';
const PAGE_ROWS = 10;

const HOST_COLUMNS: readonly Column<Host>[] = [
  { title: 'Name', kind: 'lead', cell: (host) => <HostLink host={host} /> },
  { title: 'State', cell: ({ state }) => <Badge state={state} /> },
  { title: 'UUID', kind: 'wide', cell: ({ uuid }) => <span class="uuid">{uuid}</span> },
];

export function SearchBox({ text }: { text: string | undefined }): VNode | null {
  const { may } = useSession();
  if (!may('berth:hosts:list') && !may('berth:consumers:list')) return null;
  return (
    <Form class="search-box" onSubmit={(values) => values.text && goTo(hrefOf(SEARCH_PATH, values))}>
      <TextInput name="text" value={text} aria-label="Find" placeholder="Find a host or guest" />
    </Form>
  );
}

export function SearchResults({ params: { text = '' } }: { params: Params }): VNode {
  const { client, may } = useSession();
  return (
    <Page
      title={`Results for “${text}”`}
      about="By part of a name or a label’s value, or by the first four or more characters of a UUID"
    >
      {may('berth:hosts:list') && (
        <Found
          title="Hosts"
          search={text}
          columns={HOST_COLUMNS}
          read={(query) => client.listHosts(query).then((list) => ({ ...list, items: list.hosts }))}
        />
      )}
      {may('berth:consumers:list') && (
        <Found
          title="Consumers"
          search={text}
          columns={FOUND_COLUMNS}
          read={(query) => client.listConsumers(query).then((list) => ({ ...list, items: list.consumers }))}
        />
      )}
    </Page>
  );
}

interface FoundProps<Row> {
  readonly title: string;
  readonly search: string;
  readonly columns: readonly Column<Row>[];
  readonly read: (query: {
    search: string;
    uuid_match: 'start';
    count: true;
    limit: number;
    marker?: string;
  }) => Promise<PageOf<Row>>;
}

function Found<Row>({ title, search, columns, read }: FoundProps<Row>): VNode {
  const pages = usePages((page) => read({ ...page, search, uuid_match: 'start', count: true }), [search], {
    limit: PAGE_ROWS,
  });
  return (
    <Panel title={title}>
      <Paged from={pages} whenNone={<Empty title={`No ${title.toLowerCase()} match`} />}>
        {(rows) => <Table rows={rows} columns={columns} />}
      </Paged>
    </Panel>
  );
}
