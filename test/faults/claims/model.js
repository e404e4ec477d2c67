// Placement's rules, one write at a time, on a state as views.js describes it. It shares no code with src/.
import { capacityOf, heldOn } from '../views.js';

/** What a write changes when applied to this state: the arguments for each of `views`. */
export function touchedBy(state, { claims = {}, inventories = {}, released, created, deleted }) {
  const consumer = [...Object.keys(claims), ...(released ? [released] : [])];
  const holders = [...Object.values(claims), ...consumer.flatMap((uuid) => state.consumers.get(uuid) ?? [])];
  const held = holders.flatMap(({ holdings }) => Object.keys(holdings));
  const providers = [...new Set([...held, ...Object.keys(inventories), created?.uuid, deleted])].filter(Boolean);
  const project = [...new Set(holders.map((holder) => holder.project))];
  return { consumer, project, usages: providers, inventories: providers };
}

/** Applies a write even if it is not allowed, so that one wrong verdict is reported once. Returns what was wrong. */
export function apply(state, effect) {
  const wrong = { overCapacity: [], forbidden: [] };
  const forbid = (reason) => wrong.forbidden.push(reason);
  const providers = touchedBy(state, effect).usages;
  const heldBefore = providers.map((uuid) => heldOn(state, uuid));

  if (effect.inventories) setInventories(state, effect, forbid);
  if (effect.claims) setClaims(state, effect.claims, forbid);
  if (effect.released && !state.consumers.delete(effect.released)) forbid(`${effect.released} did not exist`);
  if (effect.deleted && !state.providers.delete(effect.deleted)) forbid(`${effect.deleted} did not exist`);
  if (effect.created) {
    const { uuid, parent } = effect.created;
    if (state.providers.has(uuid)) forbid(`${uuid} existed already`);
    state.providers.set(uuid, { parent, generation: 0, inventories: {} });
  }

  providers.forEach((uuid, index) => {
    for (const [name, held] of Object.entries(heldOn(state, uuid))) {
      const spec = state.providers.get(uuid)?.inventories[name];
      if (!spec) forbid(`${held} ${name} is held on ${uuid}, which has none`);
      // An inventory may shrink below its use. Only a write that adds to the use must fit.
      else if (held > (heldBefore[index][name] ?? 0) && held > capacityOf(spec)) {
        wrong.overCapacity.push(`took ${name} on ${uuid} to ${held} of ${capacityOf(spec)}`);
      }
    }
  });
  return wrong;
}

function setInventories(state, { inventories: wanted, reshapes }, forbid) {
  for (const [uuid, { generation, inventories }] of Object.entries(wanted)) {
    const provider = state.providers.get(uuid);
    if (provider?.generation !== generation)
      forbid(`${uuid} was at generation ${provider?.generation}, not ${generation}`);
    if (provider) Object.assign(provider, { inventories, generation: provider.generation + (reshapes ? 2 : 1) });
  }
}

function setClaims(state, claims, forbid) {
  for (const [uuid, { project, generation, holdings }] of Object.entries(claims)) {
    const actual = state.consumers.get(uuid)?.generation ?? null;
    if (actual !== generation) forbid(`${uuid} was at generation ${actual}, not ${generation}`);
    state.consumers.set(uuid, { project, generation: (actual ?? 0) + 1, holdings });
  }
  for (const uuid of new Set(Object.values(claims).flatMap(({ holdings }) => Object.keys(holdings)))) {
    const provider = state.providers.get(uuid);
    if (provider) provider.generation++;
  }
}
