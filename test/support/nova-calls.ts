// The calls that Nova makes to Placement when it moves a server, on a stage whose consumers and hosts have names.
import { claimBody, must } from './ledger.ts';

export const computes = (count, VCPU = 8) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`n${index + 1}`, { inventories: { VCPU }, traits: ['COMPUTE_NODE'] }]),
  );

export function novaOn(stage) {
  const api = stage.api.at(36);
  /** `wanted` maps consumers to their VCPU by host. All are written at once, with their present generations. */
  const write = async (wanted) => {
    const body = {};
    for (const [name, hosts] of Object.entries(wanted)) {
      const { consumer_generation = null } = await must(api.get(`/allocations/${stage.uuid(name)}`));
      const holdings = Object.entries(hosts).map(([host, VCPU]) => [stage.uuids[host], { VCPU }]);
      body[stage.uuid(name)] = claimBody(Object.fromEntries(holdings), {
        consumer_generation,
        consumer_type: undefined,
      });
    }
    return api.post('/allocations', body);
  };
  return {
    write,
    /** How many candidates there are on a host, or on any. */
    async ask(VCPU, host) {
      const query = `resources=VCPU:${VCPU}${host ? `&in_tree=${stage.uuids[host]}` : ''}`;
      return (await must(api.get(`/allocation_candidates?${query}`))).allocation_requests.length;
    },
    claim: (server, hosts) => must(write({ [server]: hosts })),
    park: (server, source) => must(write({ [server]: {}, migration: source })),
    free: () => must(write({ migration: {} })),
    back: (server, source) => must(write({ migration: {}, [server]: source })),
  };
}
