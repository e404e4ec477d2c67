// Each kind of write, as the request to send and as the effect that model.js replays.
//   claims:      { consumer: { project, generation, holdings } }, with the generation that the client expects
//   inventories: { provider: { generation, inventories } }
import { mapValues, paths } from '../views.js';

export const KINDS = {
  claim: 'claim',
  move: 'move',
  moveTwo: 'move two consumers',
  release: 'release',
  reshape: 'reshape',
  resize: 'shrink or grow',
  create: 'create provider',
  delete: 'delete provider',
};

const claimBody = ({ project, generation, holdings }) => ({
  allocations: mapValues(holdings, (resources) => ({ resources })),
  project_id: project,
  user_id: 'user',
  consumer_type: 'INSTANCE',
  consumer_generation: generation,
});

const inventoriesBody = ({ generation, inventories }) => ({ resource_provider_generation: generation, inventories });

const write = (kind, effect, method, path, body) => ({ kind, effect, request: { method, path, body } });

export function claim(consumer, wanted) {
  const kind = wanted.generation === null ? KINDS.claim : KINDS.move;
  return write(kind, { claims: { [consumer]: wanted } }, 'PUT', paths.consumer(consumer), claimBody(wanted));
}

export const claimTogether = (claims) =>
  write(KINDS.moveTwo, { claims }, 'POST', '/allocations', mapValues(claims, claimBody));

export const release = (consumer) => write(KINDS.release, { released: consumer }, 'DELETE', paths.consumer(consumer));

export const reshape = (inventories, claims) =>
  write(KINDS.reshape, { inventories, claims, reshapes: true }, 'POST', '/reshaper', {
    inventories: mapValues(inventories, inventoriesBody),
    allocations: mapValues(claims, claimBody),
  });

export function resize(provider, wanted) {
  const effect = { inventories: { [provider]: wanted } };
  return write(KINDS.resize, effect, 'PUT', paths.inventories(provider), inventoriesBody(wanted));
}

export function createProvider(uuid, parent) {
  const body = { uuid, name: uuid, parent_provider_uuid: parent };
  return write(KINDS.create, { created: { uuid, parent } }, 'POST', '/resource_providers', body);
}

export const deleteProvider = (uuid) => write(KINDS.delete, { deleted: uuid }, 'DELETE', `/resource_providers/${uuid}`);
