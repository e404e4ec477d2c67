import type { Connector } from '../connector.ts';
import type { Environment, Patience } from '../http.ts';
import { MobilityReader } from './mobility.ts';
import { abortTask, moveGuest, startGuest, stopGuest, type Resting } from './moves.ts';
import { Proxmox } from './proxmox.ts';
import { readProxmox, type ProxmoxSettings } from './view.ts';

export function proxmoxConnector(env: Environment, patience: Patience, settings: ProxmoxSettings): Connector {
  const proxmox = new Proxmox(env, patience);
  const reader = new MobilityReader(proxmox);
  const resting: Resting = new Set();
  return {
    read: (survey) => readProxmox(proxmox, reader, settings, survey),
    carryOut: (task, attempt) => {
      if ('to' in task) return moveGuest(proxmox, task, attempt);
      return task.kind === 'stop'
        ? stopGuest(proxmox, task, resting, attempt)
        : startGuest(proxmox, task, resting, attempt);
    },
    abort: (task) => abortTask(proxmox, task),
    // The API cannot close a node. It is asked all the same, so that a run with bad credentials takes no step.
    switches: () => proxmox.membership().then(() => []),
  };
}
