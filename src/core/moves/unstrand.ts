// Moves consumers away from scarce classes that they have no use for, and leave with too little beside them.
import type { Pace } from '../../support/pacing.ts';
import { strandedOn } from '../scheduling/measure.ts';
import { Improver } from './improver.ts';
import { peakOf } from './layout.ts';

/** Under spread no share in use may rise above the fleet's peak. Says whether anybody moved. */
export async function unstrand(improver: Improver, packs: boolean, pace: Pace): Promise<boolean> {
  const { layout } = improver;
  const { draft } = layout.sequence;
  if (draft.table.rareClasses.size === 0) return false;
  const limit = packs ? 1 : peakOf(layout);
  const hopeless = new Set<string>();
  let hasChanged = false;
  for (const position of layout.open) {
    for (const unit of await pace(layout.unitsOn(position))) {
      const isStranding = strandedOn(draft, layout.hostAt(position), unit.amounts, true).length > 0;
      if (!isStranding || hopeless.has(unit.kind) || improver.isOver) continue;
      if (await improver.pursue({ kind: 'unstrand', unit, limit }, false)) hasChanged = true;
      else if (!unit.isBound) hopeless.add(unit.kind);
    }
  }
  return hasChanged;
}
