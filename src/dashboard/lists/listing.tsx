// A list that the server searches, selects, sorts and pages, so it is as quick with 10,000 rows as with ten.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Query } from '../../api/operations.ts';
import type { Named } from '../../api/schemas.ts';
import { changeParams, hrefOf, type Params } from '../address.ts';
import { number } from '../format.ts';
import { Field, Form, TextInput } from '../parts/form.tsx';
import { Paged } from '../parts/paged.tsx';
import { Empty, Notice } from '../parts/states.tsx';
import { Table, type Column, type Sorting } from '../parts/table.tsx';
import { useSession } from '../session.ts';
import { FIRST_PAGE, usePages, type PageOf } from '../use-pages.ts';
import { BulkActions } from './bulk-actions.tsx';
import { type Selectable, targetOf } from './bulk-change.ts';
import { tickColumn } from './tick-column.tsx';
import { useTicks, type Ticks } from './use-ticks.ts';

const PAGE_ROWS = 50;
const EVERYTHING = '@name=*';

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
  const { kind, params, read, columns, examples, whenNone } = props;
  const { search, select, sort } = params;
  const order = params.order === 'desc' ? 'desc' : undefined;
  const query = { search, select, sort, order, count: true } as const;
  const page = usePages((place) => read({ ...query, ...place }), [query], { limit: PAGE_ROWS, params });
  const ticks = useTicks(JSON.stringify([search, select]), page.data?.items ?? []);
  const [done, setDone] = useState<{ message: string; params: Params }>();
  const canTick = useSession().may('berth:labels');
  const onDone = (message: string): void => {
    setDone({ message, params });
    ticks.clear();
    page.reload();
  };
  return (
    <>
      <Filters params={params} examples={examples} />
      <div class="panel">
        <Paged from={page} whenNone={search || select ? <NoMatch kind={kind} /> : whenNone}>
          {(rows) => (
            <Table
              rows={rows}
              columns={[...(canTick ? [tickColumn(ticks, rows)] : []), ...columns(rows)]}
              sorting={sortingOf(props)}
            />
          )}
        </Paged>
        <TickBar kind={kind} params={params} ticks={ticks} total={page.data?.total ?? 0} onDone={onDone} />
      </div>
      {done?.params === params && !ticks.all && ticks.rows.length === 0 && (
        <div class="outcome">
          <Notice tone="good">{done.message}</Notice>
        </div>
      )}
    </>
  );
}

function sortingOf<Row>({ params, defaultSort, startsDescending }: Props<Row>): Sorting {
  const [current, descending] = [params.sort ?? defaultSort, params.order === 'desc'];
  const onSort = (sort: string): void => {
    const turnsDown = sort === current ? !descending : startsDescending(sort);
    changeParams({ sort, order: turnsDown ? 'desc' : undefined, ...FIRST_PAGE });
  };
  return { sort: current, descending, onSort };
}

function Filters({ params, examples }: Pick<Props<unknown>, 'params' | 'examples'>): VNode {
  return (
    <Form class="fields" onSubmit={(values) => changeParams({ ...values, ...FIRST_PAGE })}>
      <Field label="Search">
        <TextInput name="search" value={params.search} placeholder={examples.search} />
      </Field>
      <Field label="Selector">
        <TextInput name="select" value={params.select} placeholder={examples.select} />
      </Field>
      <button>Filter</button>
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

interface TickBarProps extends Pick<Props<unknown>, 'kind' | 'params'> {
  readonly ticks: Ticks;
  readonly total: number;
  readonly onDone: (message: string) => void;
}

function TickBar({ kind, params: { search, select }, ticks, total, onDone }: TickBarProps): VNode | null {
  if (!ticks.all && ticks.rows.length === 0) return null;
  const target = ticks.all ? { kind, search, select: select || EVERYTHING, size: total } : targetOf(kind, ticks.rows);
  return (
    <div class="tick-bar" role="group" aria-label="Ticked rows">
      <div class="row">
        <b>{ticks.all ? `All ${number(total)} that match` : `${number(target.size)} ticked`}</b>
        {target.size < total && (
          <button class="link" onClick={ticks.tickAll}>
            Tick all {number(total)} that match
          </button>
        )}
        <button class="link" onClick={ticks.clear}>
          Clear
        </button>
      </div>
      <div class="row">
        <BulkActions
          target={target}
          verbs={kind === 'hosts' ? ['Label', 'Cordon', 'Uncordon'] : ['Label']}
          onDone={onDone}
        />
      </div>
    </div>
  );
}
