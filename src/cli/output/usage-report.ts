import type { Usage, UsageHistory, UsageHistoryRow, UsagePoint, UsageRow } from '../../api/schemas.ts';
import { type Cell, type Format, printList, say, type Table, warn } from './print.ts';

type Field<Row> = readonly [column: string, cellOf: (row: Row) => Cell];

const ROOM: readonly Field<UsageRow>[] = [
  ['available', (row) => row.available],
  ['out of service', (row) => row.out_of_service],
];

export function printUsage(format: Format, answer: Usage): void {
  const { group_by: by, usage } = answer;
  const withRoom = (room: readonly Field<UsageRow>[]): Table =>
    tableOf(usage, [
      ...keysOf(by),
      ['used', (row) => row.used],
      ...(hasCapacity(answer) ? [['capacity', (row) => row.capacity] satisfies Field<UsageRow>, ...room] : []),
    ]);
  printList(format, {
    json: answer,
    table: withRoom([...ROOM, ['full', percentFull]]),
    csv: withRoom([['free', (row) => row.free], ...ROOM]),
    empty: 'There is nothing to sum yet.',
  });
}

export function printUsageHistory(format: Format, answer: UsageHistory): void {
  const { group_by: by, from, to, notes, usage } = answer;
  type Line = UsageHistoryRow & Partial<UsagePoint>;
  const lines = usage.flatMap((row): Line[] => row.series?.map((point) => ({ ...row, ...point })) ?? [row]);
  const withFigures = (show: (figure: number) => Cell): Table =>
    tableOf<Line>(lines, [
      ...keysOf(by),
      ...(usage[0]?.series ? [['from', (line) => line.from] satisfies Field<Line>] : []),
      ['unit hours', (line) => show(line.unit_hours)],
      ['mean', (line) => show(line.mean)],
      ['peak', (line) => line.peak],
      ...(hasCapacity(answer) ? [['capacity', (line) => show(line.capacity ?? 0)] satisfies Field<Line>] : []),
    ]);
  const isTable = !format.json && !format.csv;
  if (isTable && from !== to) say(`From ${from} to ${to}.`, '');
  printList(format, {
    json: answer,
    table: withFigures((figure) => figure.toFixed(2)),
    csv: withFigures((figure) => Number(figure.toFixed(6))),
    empty: 'Nothing is recorded for this period.',
  });
  if (!format.json) for (const note of notes) warn(note);
}

function keysOf(by: string): Field<Pick<UsageRow, 'group' | 'resource_class'>>[] {
  const ofClass = ['class', (row: Pick<UsageRow, 'resource_class'>): Cell => row.resource_class] as const;
  return by === 'class' ? [ofClass] : [[by, (row): Cell => row.group], ofClass];
}

/** Consumers have none, and a project's reader sees only those. */
function hasCapacity({ group_by: by, usage }: Usage | UsageHistory): boolean {
  return by !== 'project' && !by.startsWith('consumer-label:') && usage[0]?.capacity !== null;
}

function tableOf<Row>(rows: readonly Row[], fields: readonly Field<Row>[]): Table {
  return { columns: fields.map(([name]) => name), rows: rows.map((row) => fields.map(([, cellOf]) => cellOf(row))) };
}

/** Room that is out of service does not count, so a fleet that can take nothing more is at 100%. */
function percentFull({ used, capacity, out_of_service: closed }: UsageRow): Cell {
  const usable = (capacity ?? 0) - (closed ?? 0);
  return usable > 0 ? `${Math.round((100 * used) / usable)}%` : null;
}
