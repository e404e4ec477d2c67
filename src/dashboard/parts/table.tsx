import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { number } from '../format.ts';
import { Icon } from './icons.tsx';

const MORE_ROWS = 200;

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => ComponentChildren;
  /** In place of the title. */
  readonly head?: ComponentChildren;
  /** The API's name for the order that this column gives. */
  readonly sort?: string;
  /** On a phone, `lead` heads the row's card and `wide` takes a whole line of it. */
  readonly kind?: 'ticks' | 'lead' | 'wide' | 'usage';
}

export interface Sorting {
  readonly sort: string;
  readonly descending: boolean;
  readonly onSort: (sort: string) => void;
}

interface Props<Row> {
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly sorting?: Sorting;
  /** How many rows to show before the rest are asked for. */
  readonly first?: number;
}

export function Table<Row>({ columns, rows, sorting, first = 50 }: Props<Row>): VNode {
  const [shown, more] = useFirstFew(rows, first);
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading key={column.title} column={column} sorting={sorting} />
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={index}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} class={kind} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

/** The start of a long list, and a button that lengthens it. */
export function useFirstFew<Item>(items: readonly Item[], first: number): [Item[], VNode | false] {
  const [limit, setLimit] = useState(first);
  const more = items.length > limit && (
    <footer class="more">
      <span class="muted">
        {number(limit)} of {number(items.length)}
      </span>
      <button onClick={() => setLimit(limit + MORE_ROWS)}>Show more</button>
    </footer>
  );
  return [items.slice(0, limit), more];
}

function Heading<Row>({ column, sorting }: { column: Column<Row>; sorting: Sorting | undefined }): VNode {
  const { title, head, sort, kind } = column;
  if (!sort || !sorting) {
    return (
      <th scope="col" class={kind}>
        {head ?? title}
      </th>
    );
  }
  const direction = sorting.descending ? 'descending' : 'ascending';
  return (
    <th scope="col" class={kind} aria-sort={sorting.sort === sort ? direction : 'none'}>
      <button onClick={() => sorting.onSort(sort)}>
        {title}
        {sorting.sort === sort && <Icon name={sorting.descending ? 'down' : 'up'} />}
      </button>
    </th>
  );
}
