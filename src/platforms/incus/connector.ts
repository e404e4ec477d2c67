import type { Connector } from '../connector.ts';
import type { Environment, Patience } from '../http.ts';
import { Incus } from './incus.ts';
import { abortMove, moveInstance, stopInstance, startInstance } from './moves.ts';
import { switchesOf } from './switches.ts';
import { readIncus, type IncusSettings } from './view.ts';

export function incusConnector(env: Environment, patience: Patience, settings: IncusSettings): Connector {
  const incus = new Incus(env, patience);
  return {
    read: ({ source, progress }) => readIncus(incus, source, settings, progress),
    carryOut: (task, attempt) =>
      'to' in task
        ? moveInstance(incus, task, attempt)
        : task.kind === 'stop'
          ? stopInstance(incus, task, attempt)
          : startInstance(incus, task, attempt),
    abort: (task) => abortMove(incus, task),
    switches: () => switchesOf(incus),
  };
}
