import type { Connector, HostTask } from '../connector.ts';
import type { Environment, Patience } from '../http.ts';
import { Compute } from './compute.ts';
import { accountOf, deleteMachine, startMachine } from './machines.ts';
import type { GceSettings } from './templates.ts';
import { readGce } from './view.ts';

export async function gceConnector(
  env: Environment,
  patience: Patience,
  settings: GceSettings,
  berthUrl: string,
): Promise<Connector<HostTask>> {
  const compute = new Compute(env, patience);
  await compute.credentials();
  return {
    read: (survey) => readGce(compute, settings, survey),
    carryOut: ({ kind, host }, attempt) =>
      kind === 'start_host' ? startMachine(compute, host, berthUrl, attempt) : deleteMachine(compute, host, attempt),
    abort: (task) => accountOf(compute, task),
    // It has no scheduler that would put work on a machine.
    switches: () => Promise.resolve([]),
  };
}
