// One group's hosts. The group is one stop for Tab, and the arrow keys move within it.
import type { VNode } from 'preact';
import { describeState, isOutOfService } from '../../frontend/hosts.ts';
import { printable } from '../../support/text.ts';
import { itemHref } from '../address.ts';
import { classTitle, percent } from '../format.ts';
import { LEVEL_WORDS } from '../fullness.ts';
import { Text } from '../parts/text.tsx';
import type { Cell } from './heat-groups.ts';

export const SHADES = 5;

export function HeatCells({ cells, named }: { cells: readonly Cell[]; named: boolean }): VNode {
  return (
    <div class="heat-cells" onKeyDown={moveFocus}>
      {cells.map((cell, index) => (
        <a
          key={cell.host.uuid}
          class={`cell ${lookOf(cell)}`}
          href={itemHref('hosts', cell.host.uuid)}
          title={describe(cell)}
          tabIndex={index === 0 ? 0 : -1}
        >
          {named && <TileText {...cell} />}
        </a>
      ))}
    </div>
  );
}

function TileText({ host, fullness }: Cell): VNode {
  const note = isOutOfService(host) ? describeState(host) : fullness && classTitle(fullness.resourceClass);
  return (
    <>
      <Text>{host.name}</Text>
      <b>{fullness ? percent(fullness.share) : '–'}</b>
      <small>{note}</small>
    </>
  );
}

function lookOf({ host, fullness }: Cell): string {
  const state = isOutOfService(host) ? ' inactive' : '';
  if (!fullness) return `absent${state}`;
  return (fullness.level === 'room' ? `shade-${Math.floor(fullness.share * SHADES)}` : fullness.level) + state;
}

function describe({ host, fullness }: Cell): string {
  const use = fullness ? `${percent(fullness.share)} of ${classTitle(fullness.resourceClass)}` : 'no such inventory';
  const level = fullness && fullness.level !== 'room' ? `, ${LEVEL_WORDS[fullness.level].toLowerCase()}` : '';
  return `${printable(host.name)}: ${use}${level}${isOutOfService(host) ? `, ${describeState(host)}` : ''}`;
}

function moveFocus(event: KeyboardEvent): void {
  const grid = event.currentTarget as HTMLElement;
  const across = getComputedStyle(grid).gridTemplateColumns.split(' ').length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  if (step === undefined || event.altKey) return;
  event.preventDefault();
  const links = [...grid.children] as HTMLElement[];
  links[links.indexOf(event.target as HTMLElement) + step]?.focus();
}
