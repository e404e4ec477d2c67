// The fleet that the clients fight over. It is small and nearly full, so that claims meet at the last free unit.
import { createProvider, resize } from './writes.js';

const uuids = (group, count) =>
  Array.from(
    { length: count },
    (_, index) => `${group.padStart(8, '0')}-0000-4000-8000-${`${index}`.padStart(12, '0')}`,
  );

export const HOSTS = uuids('a', 6);
/** Children of the hosts. They are claimed less, so they are often empty enough to delete. */
export const DEVICES = uuids('d', 6);
export const PROVIDERS = [...HOSTS, ...DEVICES];
/** Every client writes these, so that writers race for a consumer as well as for room. */
export const COMMON_CONSUMERS = uuids('c', 3);
export const consumersOf = (clientIndex) => uuids(`e${clientIndex}`, 2);

export const parentOf = (provider) => HOSTS[DEVICES.indexOf(provider)] ?? null;

/** DISK_GB comes and goes, so that dropping a class races with claiming it. */
export function anyInventories(random) {
  const spec = (least, most) => ({
    total: random.between(least, most),
    reserved: random.between(0, 2),
    min_unit: 1,
    max_unit: 1000,
    step_size: 1,
    allocation_ratio: random.pick([1, 1, 1.5]),
  });
  return { VCPU: spec(12, 40), MEMORY_MB: spec(60, 160), ...(random.chance(0.7) && { DISK_GB: spec(8, 22) }) };
}

export function anyHoldings(random, provider = random.pick(random.chance(0.15) ? DEVICES : HOSTS)) {
  const holdings = { [provider]: { VCPU: random.between(1, 4), MEMORY_MB: random.between(1, 12) } };
  if (random.chance(0.15)) (holdings[random.pick(PROVIDERS)] ??= {}).DISK_GB = random.between(1, 4);
  return holdings;
}

export async function buildFleet(history, replica, random) {
  for (const uuid of PROVIDERS) {
    await history.write(replica, createProvider(uuid, parentOf(uuid)));
    await history.write(replica, resize(uuid, { generation: 0, inventories: anyInventories(random) }));
  }
}
