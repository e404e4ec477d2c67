// What a rebalance does for load under pack.
import { sortedBy, sumOf } from '../../support/collections.ts';
import type { Pace } from '../../support/pacing.ts';
import { isEmpty } from '../fleet/tree.ts';
import { costOf } from '../scheduling/growth.ts';
import { classesOf } from '../scheduling/host-table.ts';
import { DEEP_SEARCHES, Improver } from './improver.ts';
import { Layout, type Unit } from './layout.ts';

/** Empties hosts onto others that are in use, each wholly or not at all: first those that save the most for their moves. */
export async function freeHosts(improver: Improver, pace: Pace): Promise<boolean> {
  const { layout } = improver;
  const closed = new Set([...layout.open].filter((position) => isEmpty(layout.hostAt(position))));
  const inUse = [...layout.open].filter((position) => !closed.has(position));
  const efforts = new Map<number, number>();
  for (const position of inUse) {
    const moves = sumOf((await pace(layout.unitsOn(position))).map(({ movers, size }) => movers.length + size));
    // A host from no template saves little, as Berth cannot stop it.
    efforts.set(position, moves / (costOf(layout.sequence.draft.fleet, layout.hostAt(position)) + 1e-9));
  }
  let [hasChanged, deepLeft] = [false, DEEP_SEARCHES];
  for (const position of sortedBy(inUse, (each) => efforts.get(each)!)) {
    if (improver.isOver) break;
    closed.add(position);
    const units = await pace(layout.unitsOn(position));
    const vacate = async (): Promise<boolean> => {
      for (const unit of units)
        if (!(await improver.pursue({ kind: 'vacate', unit, closed }, deepLeft > 0))) return false;
      return true;
    };
    const isHopeful = couldEmpty(layout, position, units, closed);
    if (isHopeful && (await improver.allOrNone(vacate))) hasChanged = true;
    else {
      closed.delete(position);
      deepLeft -= Number(isHopeful);
      if (isHopeful && improver.isShortOfMoves) break;
    }
  }
  return hasChanged;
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
