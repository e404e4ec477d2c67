// Moves consumers away from scarce classes that they have no use for, and leave with too little beside them.
import type { Pace } from '../../support/pacing.ts';
import { isEmpty } from '../fleet/tree.ts';
import { strandedOn } from '../scheduling/measure.ts';
import { Improver } from './improver.ts';
import { peakOf } from './layout.ts';
import type { Mover } from './movers.ts';

/** Whether one strands depends on its neighbours, whom moves for load take away again. So the two could go on for ever. */
const MAX_TURNS = 4;

/**
 * Under spread no share in use may rise above the fleet's peak, and under pack no empty host is taken. It counts each
 * one's `turns`, and says whether anybody moved.
 */
export async function unstrand(
  improver: Improver,
  packs: boolean,
  turns: Map<Mover, number>,
  pace: Pace,
): Promise<boolean> {
  const { layout } = improver;
  const { draft } = layout.sequence;
  if (draft.table.rareClasses.size === 0) return false;
  const limit = packs ? 1 : peakOf(layout);
  const closed = new Set(packs ? [...layout.open].filter((position) => isEmpty(layout.hostAt(position))) : []);
  const hopeless = new Set<string>();
  let hasChanged = false;
  for (const position of layout.open) {
    for (const unit of await pace(layout.unitsOn(position))) {
      const isStranding = strandedOn(draft, layout.hostAt(position), unit.amounts, true).length > 0;
      if (!isStranding || hopeless.has(unit.kind) || improver.isOver) continue;
      const [mover] = unit.movers;
      const taken = turns.get(mover) ?? 0;
      if (taken === MAX_TURNS) improver.tied.add(mover);
      else if (await improver.pursue({ kind: 'unstrand', unit, limit, closed }, false)) {
        turns.set(mover, taken + 1);
        hasChanged = true;
      } else if (!unit.isBound) hopeless.add(unit.kind);
    }
  }
  return hasChanged;
}
