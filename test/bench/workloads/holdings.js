// The claims that a workload makes: recorded, checked against the server's own total, and released.
import { randomUUID } from 'node:crypto';
import { SMALL_CLAIM } from '../fleet/plan.js';
import { firstClaim } from '../fleet/through-api.js';
import { CLIENTS, repeat } from '../load.js';

export const smallClaimOn = (providerUuid) => ({ [providerUuid]: { resources: SMALL_CLAIM } });

export async function vcpusUsedBy(api, project) {
  return (await api.get(`/usages?project_id=${project}`)).usages.VCPU ?? 0;
}

/** Each claim made through `use`'s argument must hold one VCPU, which is how they are counted. */
export async function withHoldings({ api, fleet }, use, project = `${fleet.prefix}claims`) {
  const held = new Set();
  // A request that failed may still have taken effect.
  const inDoubt = new Set();

  const hold = async (send) => {
    const consumer = randomUUID();
    inDoubt.add(consumer);
    const { body } = await send(consumer);
    inDoubt.delete(consumer);
    held.add(consumer);
    return body?.placements[0] ?? consumer;
  };
  const claim = (allocations) =>
    hold((uuid) => api.call('PUT', `/allocations/${uuid}`, { body: firstClaim(fleet, project, allocations) }));
  const place = (fields) =>
    hold((uuid) =>
      api.call('POST', '/berth/v1/placements', {
        body: { consumers: [{ uuid, project_id: project, user_id: 'bench', ...fields }] },
      }),
    );
  const release = async (consumer) => {
    const surelyHeld = held.delete(consumer);
    inDoubt.add(consumer);
    await api.call('DELETE', `/allocations/${consumer}`, { tolerated: surelyHeld ? undefined : 404 });
    inDoubt.delete(consumer);
  };
  const releaseAll = () => {
    const consumers = [...held, ...inDoubt];
    return repeat({ clients: CLIENTS, times: consumers.length, interruptible: false }, (at) => release(consumers[at]));
  };

  // Not zero if an earlier run was killed.
  const usedBefore = await vcpusUsedBy(api, project);
  const checkTotal = async () => {
    const counted = (await vcpusUsedBy(api, project)) - usedBefore;
    if (counted >= held.size && counted <= held.size + inDoubt.size) return;
    throw new Error(
      `Wrong answer: usage shows ${counted} claims, with ${held.size} held and ${inDoubt.size} in doubt.`,
    );
  };

  let result;
  try {
    result = await use({ claim, place, release });
    await checkTotal();
  } catch (error) {
    // The first error is the one that explains the run.
    await releaseAll().catch(() => {});
    throw error;
  }
  await releaseAll();
  await checkTotal();
  return result;
}
