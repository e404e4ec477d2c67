// A list that the server searches, selects, sorts and pages, so it is as quick with 10,000 rows as with ten.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Query } from '../../api/operations.ts';
import type { Named } from '../../api/schemas.ts';
import { changeParams, hrefOf, type Params } from '../address.ts';
import { Field, Form, TextInput, Tick } from '../parts/form.tsx';
import { Paged } from '../parts/paged.tsx';
import { Empty, Notice } from '../parts/states.tsx';
import { Table, type Column, type Sorting } from '../parts/table.tsx';
import { useSession } from '../session.ts';
import { FIRST_PAGE, usePages, type PageOf } from '../use-pages.ts';
import type { Filter, Selectable } from './bulk-change.ts';
import { jumpToActions, TickBar } from './tick-bar.tsx';
import { tickColumn } from './tick-column.tsx';
import { useTicks } from './use-ticks.ts';

const PAGE_ROWS = 50;

interface Props<Row> {
  readonly kind: Selectable;
  readonly params: Params;
  readonly read: (query: Query<'listHosts'>) => Promise<PageOf<Row>>;
  readonly columns: (rows: readonly Row[]) => Column<Row>[];
  readonly defaultSort: string;
  readonly startsDescending: (sort: string) => boolean;
  readonly examples: { readonly search: string; readonly select: string };
  readonly whenNone: VNode;
}

export function Listing<Row extends Named>(props: Props<Row>): VNode {
  const { kind, params, read, columns, whenNone } = props;
  const filter = filterIn(props);
  const query = {
    ...filter,
    sort: params.sort,
    order: params.order === 'desc' ? 'desc' : undefined,
    count: true,
  } as const;
  const page = usePages((place) => read({ ...query, ...place }), [query], { limit: PAGE_ROWS, params });
  const ticks = useTicks(JSON.stringify(filter));
  const [total, isOutdated] = [page.data?.total ?? 0, Boolean(page.outdated)];
  const [done, setDone] = useState<{ message: string; params: Params }>();
  const canTick = useSession().may('berth:labels');
  const onDone = (message: string): void => {
    setDone({ message, params });
    ticks.clear();
    page.reload();
  };
  return (
    <>
      <Filters {...props} />
      <div class="panel" onKeyDown={jumpToActions}>
        {canTick && total > 0 && (
          <TickBar kind={kind} filter={filter} ticks={ticks} total={total} isOutdated={isOutdated} onDone={onDone} />
        )}
        <Paged from={page} whenNone={Object.values(filter).some(Boolean) ? <NoMatch kind={kind} /> : whenNone}>
          {(rows) => (
            <Table
              rows={rows}
              columns={[...(canTick ? [tickColumn(ticks, rows, isOutdated)] : []), ...columns(rows)]}
              sorting={sortingOf(props)}
            />
          )}
        </Paged>
      </div>
      {done?.params === params && !ticks.all && ticks.exceptions.length === 0 && (
        <div class="outcome">
          <Notice tone="good">{done.message}</Notice>
        </div>
      )}
    </>
  );
}

function filterIn<Row>({ kind, params }: Props<Row>): Filter {
  const isOver = kind === 'hosts' && params.over_capacity === 'true';
  return { search: params.search || undefined, select: params.select || undefined, over_capacity: isOver || undefined };
}

function sortingOf<Row>({ params, defaultSort, startsDescending }: Props<Row>): Sorting {
  const [current, descending] = [params.sort ?? defaultSort, params.order === 'desc'];
  const onSort = (sort: string): void => {
    const turnsDown = sort === current ? !descending : startsDescending(sort);
    changeParams({ sort, order: turnsDown ? 'desc' : undefined, ...FIRST_PAGE });
  };
  return { sort: current, descending, onSort };
}

function Filters<Row>({ kind, params, examples }: Props<Row>): VNode {
  return (
    <Form class="fields" onSubmit={(values) => changeParams({ ...values, ...FIRST_PAGE })}>
      <Field label="Search">
        <TextInput name="search" value={params.search} placeholder={examples.search} />
      </Field>
      <Field label="Selector">
        <TextInput name="select" value={params.select} placeholder={examples.select} />
      </Field>
      <button>Filter</button>
      {kind === 'hosts' && (
        <Tick
          checked={params.over_capacity === 'true'}
          onChange={(isOn) => changeParams({ over_capacity: isOn ? 'true' : undefined, ...FIRST_PAGE })}
        >
          Only over capacity
        </Tick>
      )}
    </Form>
  );
}

function NoMatch({ kind }: { kind: Selectable }): VNode {
  return (
    <Empty title={`No ${kind} match`}>
      <a href={hrefOf(kind)}>Clear the filters</a>
    </Empty>
  );
}
