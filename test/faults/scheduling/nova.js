// A migration as Nova writes it: park the share with a migration, claim the destination, then free the source or roll back.
import { KINDS } from './caller.js';
import { CLASS, migrationUuid, PROJECT, requestOf } from './fleet.js';

/** Says whether the consumer moved. A repeated write is refused if the first committed, so each is followed by a read. */
export async function migrate(caller, step, { uuid, from, to }, rollsBack) {
  const migration = migrationUuid(uuid, step);
  const read = async (consumer) => {
    const { allocations, consumer_generation: generation } = await caller.read(`/allocations/${consumer}`);
    return { host: Object.keys(allocations)[0], generation };
  };
  const claim = (consumer, host, generation = null) => ({
    [consumer]: {
      allocations: host ? { [host.uuid]: { resources: { [CLASS]: requestOf(uuid).size } } } : {},
      project_id: PROJECT,
      user_id: 'user',
      consumer_type: consumer === uuid ? 'INSTANCE' : 'MIGRATION',
      consumer_generation: generation,
    },
  });
  const write = (kind, claims) => caller.insist(kind, 'POST /allocations', claims, { consumers: Object.keys(claims) });

  const before = await read(uuid);
  if (before.host !== from.uuid) return false;
  await write(KINDS.park, { ...claim(uuid, null, before.generation), ...claim(migration, from) });
  const parked = await read(migration);
  if (!parked.host) return false;
  await write(KINDS.arrive, claim(uuid, to));
  const after = await read(uuid);
  if (after.host && !rollsBack) {
    await caller.insist(KINDS.free, `DELETE /allocations/${migration}`, undefined, { consumers: [migration] });
    return true;
  }
  await write(KINDS.rollBack, { ...claim(uuid, from, after.generation), ...claim(migration, null, parked.generation) });
  return false;
}
