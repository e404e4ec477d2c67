import { groupBy } from '../../support/collections.ts';
import type { Connector, HostSwitch } from '../connector.ts';
import type { Environment, Patience } from '../http.ts';
import { KeystoneSession } from '../openstack/session.ts';
import { abortMove, moveServer, stopServer, startServer } from './moves.ts';
import { Nova } from './nova.ts';
import { BERTHS_REASON, readNova, type NovaSettings } from './view.ts';

const MAX_REASON_CHARACTERS = 255;

export function novaConnector(env: Environment, patience: Patience, settings: NovaSettings): Connector {
  const nova = new Nova(new KeystoneSession(env, patience));
  return {
    read: ({ progress }) => readNova(nova, settings, progress),
    carryOut: (task, attempt) =>
      'to' in task
        ? moveServer(nova, task, attempt)
        : task.kind === 'stop'
          ? stopServer(nova, task, attempt)
          : startServer(nova, task, attempt),
    abort: (task) => abortMove(nova, task),
    switches: () => switchesOf(nova),
  };
}

/** A service with several nodes has no switch, since it would close them all. */
async function switchesOf(nova: Nova): Promise<HostSwitch[]> {
  const [services, hypervisors] = await Promise.all([nova.services(), nova.hypervisors()]);
  const nodes = groupBy(hypervisors, ({ service }) => service.host);
  return services.flatMap(({ id, host, status, disabled_reason: reason }): HostSwitch[] => {
    const [node, other] = nodes.get(host) ?? [];
    if (!node || other) return [];
    const put = (body: object): Promise<unknown> => nova.change('PUT', `/os-services/${id}`, body);
    return [
      {
        host: node.hypervisor_hostname,
        position: status === 'enabled' ? 'on' : reason?.startsWith(BERTHS_REASON) ? 'off for Berth' : 'off',
        turnOff: (why) =>
          put({
            status: 'disabled',
            disabled_reason: (BERTHS_REASON + why).slice(0, MAX_REASON_CHARACTERS).toWellFormed(),
          }),
        turnOn: () => put({ status: 'enabled' }),
      },
    ];
  });
}
