// What a rebalance does for load under spread: it relieves the fullest hosts.
import { sortedBy, type NonEmpty, computing } from '../../support/collections.ts';
import type { Pace } from '../../support/pacing.ts';
import type { Spot } from './aim.ts';
import { TOLERANCE } from './chain.ts';
import { Improver, DEEP_SEARCHES } from './improver.ts';
import { loadAt, peakOf } from './layout.ts';

/** The load that one move must take off: the whole fleet's peak, or else that of one host. */
const PRICE = { fleet: 0.007, host: 0.08 };
/** No chain is long enough to lower more than these. */
const FULLEST_SPOTS = 16;

/** Always works on the fullest class of any host that it has not given up on. Under pack, only on those over capacity. */
export async function evenOut(improver: Improver, packs: boolean, pace: Pace): Promise<boolean> {
  const { layout } = improver;
  const gauges = layout.loadGauges;
  const givenUp = new Map(gauges.map((gauge) => [gauge, new Set<number>()]));
  const limit = peakOf(layout);
  const fullestFirst = (): Spot[] => {
    const spots = gauges.flatMap((gauge) =>
      [...layout.open].flatMap((position) => (gauge.capacity[position]! > 0 ? { gauge, position } : [])),
    );
    return sortedBy(spots, ({ gauge, position }) => -loadAt(gauge, position));
  };
  let [hasChanged, deepLeft] = [false, DEEP_SEARCHES];
  const relieve = async (spots: NonEmpty<Spot>, price: number, isDeep: boolean): Promise<boolean> => {
    const isRelieved = await improver.pursue({ kind: 'relieve', spots, limit, price }, isDeep);
    if (isDeep && !isRelieved) deepLeft--;
    return isRelieved;
  };
  const relieveOne = async (): Promise<boolean> => {
    const spots = await pace(computing(fullestFirst));
    const least = new Map(spots.map(({ gauge, position }) => [gauge, loadAt(gauge, position)]));
    for (const spot of spots) {
      const { gauge, position } = spot;
      const load = loadAt(gauge, position);
      const threshold = packs ? gauge.weight : least.get(gauge)! + TOLERANCE * gauge.weight;
      if (load <= threshold || givenUp.get(gauge)?.has(position) || improver.isOver) continue;
      // A chain is worth its moves only for the class that runs out first.
      const isDeep = deepLeft > 0 && !gauges.some((other) => loadAt(other, position) > load);
      const fullest: NonEmpty<Spot> = [spot, ...spots.slice(1, FULLEST_SPOTS)];
      if (spot === spots[0] && isDeep && (await relieve(fullest, PRICE.fleet, isDeep))) return true;
      if (await relieve([spot], PRICE.host, isDeep)) return true;
      givenUp.get(gauge)?.add(position);
    }
    return false;
  };
  while (await relieveOne()) hasChanged = true;
  return hasChanged;
}
