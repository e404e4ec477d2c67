// Every host at a glance. A few get tiles with names; thousands get a dot each.
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Host } from '../../api/schemas.ts';
import { isOutOfService } from '../../frontend/hosts.ts';
import { changeParams, hrefOf, type Params } from '../address.ts';
import { classTitle, count, inClassOrder, number } from '../format.ts';
import { LEVEL_WORDS } from '../fullness.ts';
import { Choice } from '../parts/form.tsx';
import { Panel } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { useFirstFew } from '../parts/table.tsx';
import { Text } from '../parts/text.tsx';
import type { Load } from '../use-load.ts';
import { HeatCells, SHADES } from './heat-cells.tsx';
import { cellsOf, groupingsOf, groupsOf, type Cell, type Group } from './heat-groups.ts';

const MOST_TILES = 60;
const MOST_SQUARES = 1500;
const FIRST_GROUPS = 300;
const OVER_CAPACITY = { over_capacity: 'true' };

interface Props {
  readonly hosts: Load<Host[] | undefined>;
  readonly classes: readonly string[];
  readonly params: Params;
}

export function HeatMap({ hosts, classes, params }: Props): VNode {
  const groupings = useMemo(() => groupingsOf(hosts.data ?? []), [hosts.data]);
  const grouping = params.group ?? groupings[0]![0];
  // The same element is not drawn again, so another panel's refresh costs the map nothing.
  const map = useMemo(
    () => <Groups cells={cellsOf(hosts.data ?? [], params.class)} grouping={grouping} />,
    [hosts.data, grouping, params.class],
  );
  const classOptions = inClassOrder(classes).map((name) => [name, classTitle(name)] as const);
  const choices = (
    <>
      <Choice label="Group by" value={grouping} options={groupings} onChange={(group) => changeParams({ group })} />
      <Choice
        label="Shade by"
        value={params.class ?? ''}
        options={[['', 'Fullest class'], ...classOptions]}
        onChange={(name) => changeParams({ class: name })}
      />
    </>
  );
  return (
    <Panel title="Heat map" actions={hosts.data && choices}>
      <Loaded from={hosts}>{() => map}</Loaded>
    </Panel>
  );
}

function Groups({ cells, grouping }: { cells: readonly Cell[]; grouping: string }): VNode {
  const [groups, more] = useFirstFew(groupsOf(cells, grouping), FIRST_GROUPS);
  const size = cells.length <= MOST_TILES ? 'tiles' : cells.length <= MOST_SQUARES ? 'squares' : 'dots';
  return (
    <>
      <Legend cells={cells} />
      <div class={`heat ${size}`}>
        {groups.map((group) => (
          <div key={group.select} class="heat-group" style={{ '--cells': String(group.cells.length) }}>
            <GroupHeading {...group} />
            <HeatCells cells={group.cells} named={size === 'tiles'} />
          </div>
        ))}
      </div>
      {more}
    </>
  );
}

function countAt(cells: readonly Cell[], level: 'full' | 'over'): number {
  return cells.filter(({ fullness }) => fullness?.level === level).length;
}

function GroupHeading({ title, select, cells }: Group): VNode {
  const over = countAt(cells, 'over');
  return (
    <h3>
      <a class="clamped" href={hrefOf('hosts', { select })} title={select}>
        <Text>{title}</Text>
      </a>
      <small class="clamped">{count(cells.length, 'host')}</small>
      {over > 0 && (
        <a href={hrefOf('hosts', { select, ...OVER_CAPACITY })}>
          <b class="over">{number(over)} over</b>
        </a>
      )}
    </h3>
  );
}

function Legend({ cells }: { cells: readonly Cell[] }): VNode {
  const over = countAt(cells, 'over');
  return (
    <div class="legend">
      <span>
        0%
        <span class="scale">
          {Array.from({ length: SHADES }, (_, shade) => (
            <i key={shade} class={`cell shade-${shade}`} />
          ))}
        </span>
        99%
      </span>
      <span>
        <i class="cell full" /> {LEVEL_WORDS.full} <b>{number(countAt(cells, 'full'))}</b>
      </span>
      <span>
        <i class="cell over" />{' '}
        {over > 0 ? <a href={hrefOf('hosts', OVER_CAPACITY)}>{LEVEL_WORDS.over}</a> : LEVEL_WORDS.over}{' '}
        <b>{number(over)}</b>
      </span>
      <span>
        <i class="cell shade-0 inactive" /> Out of service{' '}
        <b>{number(cells.filter(({ host }) => isOutOfService(host)).length)}</b>
      </span>
    </div>
  );
}
