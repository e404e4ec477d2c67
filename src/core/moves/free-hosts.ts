// What a rebalance does for load under pack.
import { sortedBy, sumOf } from '../../support/collections.ts';
import type { Pace } from '../../support/pacing.ts';
import { isEmpty } from '../fleet/tree.ts';
import { costOf } from '../scheduling/growth.ts';
import { classesOf } from '../scheduling/host-table.ts';
import { DEEP_SEARCHES, Improver } from './improver.ts';
import { Layout, type Unit } from './layout.ts';

/** Empties hosts onto others that are in use. If none can be, it tries one empty host as a further destination. */
export async function freeHosts(improver: Improver, pace: Pace): Promise<boolean> {
  const { layout } = improver;
  const empty = [...layout.open].filter((position) => isEmpty(layout.hostAt(position)));
  if ((await emptyInTurn(improver, new Set(empty), pace)).length > 0) return true;
  const costAt = (position: number): number => costOf(layout.sequence.draft.fleet, layout.hostAt(position));
  const [spare] = sortedBy(
    sortedBy(empty, (position) => -sizeOfHost(layout, position)),
    costAt,
  );
  if (spare === undefined) return false;
  return improver.allOrNone(async () => {
    const freed = await emptyInTurn(improver, new Set(empty.filter((position) => position !== spare)), pace);
    const saving = sumOf(freed.map(costAt)) - costAt(spare);
    return freed.length > 0 && (saving > 0 || (saving === 0 && freed.length > 1));
  });
}

/** Each goes wholly or not at all: the dearest for its size first, then the smallest, then the one with the least to move. */
async function emptyInTurn(improver: Improver, closed: Set<number>, pace: Pace): Promise<number[]> {
  const { layout } = improver;
  const hosts = [];
  for (const position of [...layout.open].filter((each) => !isEmpty(layout.hostAt(each)))) {
    const moves = sumOf((await pace(layout.unitsOn(position))).map(({ movers, size }) => movers.length + size));
    const size = sizeOfHost(layout, position);
    hosts.push({
      position,
      moves,
      size,
      price: costOf(layout.sequence.draft.fleet, layout.hostAt(position)) / (size || 1),
    });
  }
  const freed: number[] = [];
  let deepLeft = DEEP_SEARCHES;
  for (const { position } of hosts.toSorted((a, b) => b.price - a.price || a.size - b.size || a.moves - b.moves)) {
    if (improver.isOver) break;
    closed.add(position);
    const units = await pace(layout.unitsOn(position));
    const vacate = async (): Promise<boolean> => {
      for (const unit of units)
        if (!(await improver.pursue({ kind: 'vacate', unit, closed }, deepLeft > 0))) return false;
      return true;
    };
    const isHopeful = couldEmpty(layout, position, units, closed);
    if (isHopeful && (await improver.allOrNone(vacate))) freed.push(position);
    else {
      closed.delete(position);
      deepLeft -= Number(isHopeful);
      if (isHopeful && improver.isShortOfMoves) break;
    }
  }
  return freed;
}

/** In parts of the first open host, which is as good a yardstick as any. */
function sizeOfHost({ loadGauges, open }: Layout, position: number): number {
  const [first = position] = open;
  return sumOf(loadGauges.map(({ capacity }) => capacity[position]! / (capacity[first] || capacity[position] || 1)));
}

/** Whether all who are there may move, and the other hosts in use have as much free as they hold. */
function couldEmpty(layout: Layout, position: number, units: readonly Unit[], closed: ReadonlySet<number>): boolean {
  return [...classesOf(layout.hostAt(position)).keys()].every((name) => {
    const { used, free } = layout.gauge(name);
    let short = used[position]!;
    if (short > sumOf(units.map(({ amounts }) => amounts[name] ?? 0))) return false;
    for (const other of layout.open) if (short > 0 && !closed.has(other)) short -= free[other]!;
    return short <= 0 || layout.sequence.draft.fleet.sharers(name).length > 0;
  });
}
