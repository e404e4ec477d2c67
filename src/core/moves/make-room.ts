// Finds hosts for consumers that must leave theirs and fit nowhere, by moving others.
import { unique } from '../../support/collections.ts';
import type { Pace } from '../../support/pacing.ts';
import { isDown, isPool, takesWork, type Tree } from '../fleet/tree.ts';
import type { Amounts } from '../ledger/consumer.ts';
import { groupsOf } from '../policy/policy.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { Improver, type ReadMovers } from './improver.ts';
import { type Setback } from './move.ts';
import type { Mover } from './movers.ts';

export function isDestination(host: Tree): boolean {
  return takesWork(host) && !isPool(host);
}

/** Whether the free room of all the destinations adds up to these amounts. If not, no moves can gather it on one. */
export function hasRoomInAll({ table, fleet }: FleetDraft, amounts: Amounts): boolean {
  return Object.entries(amounts).every(([name, amount]) => {
    const { free } = table.column(name);
    let missing = amount;
    for (let position = 0; missing > 0 && position < table.hosts.length; position++)
      if (free[position]! > 0 && isDestination(table.hosts[position]!)) missing -= free[position]!;
    return missing <= 0 || fleet.sharers(name).length > 0;
  });
}

/** Gives those that are still stranded. */
export async function makeRoom<Stranded extends Setback>(
  improver: Improver,
  stranded: readonly Stranded[],
  readMovers: ReadMovers | undefined,
  pace: Pace,
): Promise<Stranded[]> {
  const { layout } = improver;
  const hopeless = new Set<string>();
  const rescue = async (movers: readonly Mover[]): Promise<boolean> => {
    for (const unit of await pace(layout.unitsAmong(movers))) {
      const kind = `${unit.kind} ${unit.isBound && unit.movers[0].consumer.uuid}`;
      if (
        !hopeless.has(kind) &&
        hasRoomInAll(layout.sequence.draft, unit.amounts) &&
        (await improver.pursue({ kind: 'evacuate', unit }, true, readMovers))
      )
        continue;
      hopeless.add(kind);
      return false;
    }
    return true;
  };
  const left = [];
  for (const each of stranded) {
    const isWorthTrying = each.verdict.kind === 'stuck' && !improver.isOver;
    const isRescued =
      isWorthTrying &&
      ((await improver.allOrNone(() => rescue(each.unit))) ||
        (readMovers && (await moveWithMates(improver, each.unit, readMovers, pace))));
    if (!isRescued) left.push(each);
  }
  return left;
}

/** A group that must stay together can leave its place only as a whole. Its one step has one goal, so not in a recovery. */
async function moveWithMates(
  improver: Improver,
  unit: readonly Mover[],
  readMovers: ReadMovers,
  pace: Pace,
): Promise<boolean> {
  const { layout } = improver;
  const { draft } = layout.sequence;
  const groups = unit
    .flatMap(({ consumer }) => groupsOf(draft.policy, consumer))
    .filter(({ rule }) => rule.kind === 'together' && rule.strict);
  const mates = unique(groups.map(({ key }) => key)).flatMap((key) => [...draft.membersOf(key).values()]);
  const positions = unique(draft.homesOf(mates.flatMap(({ providers }) => providers)))
    .map(({ root }) => draft.table.positionOf(root.uuid)!)
    .filter((position) => layout.open.has(position));
  if (positions.length === 0 || unit.some(({ home }) => isDown(home))) return false;
  await improver.read(positions, readMovers);
  const movers = [...unit];
  for (const position of positions)
    for (const each of await pace(layout.unitsOn(position)))
      movers.push(...each.movers.filter(({ consumer }) => mates.some((mate) => mate.consumer === consumer.uuid)));
  return (await improver.move(movers, undefined, () => true)) === undefined;
}
