// A list that the server searches, selects, sorts and pages, so it is as quick with 10,000 rows as with ten.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Query } from '../../api/operations.ts';
import type { HostList, Named } from '../../api/schemas.ts';
import { changeParams, hrefOf, type Params } from '../address.ts';
import { number } from '../format.ts';
import { Field, Form, TextInput } from '../parts/form.tsx';
import { Empty, Loaded, Notice } from '../parts/states.tsx';
import { Table, type Column, type Sorting } from '../parts/table.tsx';
import { useSession } from '../session.ts';
import { useLoad } from '../use-load.ts';
import { BulkActions } from './bulk-actions.tsx';
import { type Selectable, targetOf } from './bulk-change.ts';
import { FIRST_PAGE, PAGE_ROWS, Pager } from './pager.tsx';
import { tickColumn } from './tick-column.tsx';
import { useTicks, type Ticks } from './use-ticks.ts';

const EVERYTHING = '@name=*';

interface Props<Row> {
  readonly kind: Selectable;
  readonly params: Params;
  readonly read: (query: Query<'listHosts'>) => Promise<Omit<HostList, 'hosts'> & { rows: readonly Row[] }>;
  readonly columns: (rows: readonly Row[]) => Column<Row>[];
  readonly defaultSort: string;
  readonly startsDescending: (sort: string) => boolean;
  readonly examples: { readonly search: string; readonly select: string };
  readonly whenNone: VNode;
}

export function Listing<Row extends Named>(props: Props<Row>): VNode {
  const { kind, params, read, columns, examples, whenNone } = props;
  const { search, select, sort, marker } = params;
  const order = params.order === 'desc' ? 'desc' : undefined;
  const query = { search, select, sort, order, marker, limit: PAGE_ROWS, count: true } as const;
  const page = useLoad(() => read(query), [query]);
  const ticks = useTicks(JSON.stringify([search, select]), page.data?.rows ?? []);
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
      <Loaded from={page}>
        {({ rows, total = 0, next }) => (
          <div class="panel">
            {total === 0 && (search || select ? <NoMatch kind={kind} /> : whenNone)}
            {rows.length > 0 && (
              <Table
                rows={rows}
                columns={[...(canTick ? [tickColumn(ticks, rows)] : []), ...columns(rows)]}
                sorting={sortingOf(props)}
              />
            )}
            {total > 0 && (
              <Pager params={params} shown={rows.length} total={total} next={next} disabled={page.pending} />
            )}
            <TickBar kind={kind} params={params} ticks={ticks} total={total} onDone={onDone} />
          </div>
        )}
      </Loaded>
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
