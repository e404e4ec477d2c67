// How far a roll has got with each host. It follows from the steps, so the two cannot disagree.
import type { Goal, RollDomain, StepState } from '../../api/schemas.ts';
import { firstFew } from '../../support/text.ts';
import type { Provider } from '../ledger/provider.ts';
import type { Outline } from './plan.ts';
import type { Action, Step } from './step.ts';
import { consumersOf } from './step.ts';

type Stage = RollDomain['hosts'][number]['stage'];

const STAGES: Record<StepState, Stage> = {
  proposed: 'waiting',
  waiting: 'draining',
  pending: 'maintaining',
  running: 'maintaining',
  succeeded: 'done',
  failed: 'failed',
  cancelled: 'skipped',
};

export function rollProgress({ domains = [] }: Pick<Outline, 'domains'>, steps: readonly Step[]): RollDomain[] {
  const states = new Map(
    steps.flatMap((step) => (step.kind === 'maintain_host' ? [[step.host.uuid, step.state]] : [])),
  );
  return domains.map(({ name, hosts }) => ({
    name,
    // A host that the preview could not empty has no step before its turn.
    hosts: hosts.map((host) => ({ ...host, stage: STAGES[states.get(host.uuid) ?? 'proposed'] })),
  }));
}

/** The host whose maintenance a step of a roll serves. A move that makes room or evens out serves no single one. */
export function hostServedBy({ goal, ...action }: Action & { readonly goal?: Goal }): string | undefined {
  if (goal === 'rebalance') return undefined;
  return 'host' in action ? action.host.uuid : action.consumers[0]?.from.uuid;
}

/** The starts among a roll's steps whose consumers it has stopped, and has not begun to start. */
export function owedStarts(steps: readonly Step[]): Step[] {
  const stops = steps.filter(({ kind, state }) => kind === 'stop' && state === 'succeeded');
  const stopped = new Set(stops.flatMap(consumersOf).map(({ uuid }) => uuid));
  return steps.filter(
    (step) =>
      step.kind === 'start' &&
      step.state !== 'running' &&
      step.state !== 'succeeded' &&
      stopped.has(step.consumers[0]!.uuid),
  );
}

/** Why the command of a host that was to be drained must not run now. `own` are the roll's steps on that host. */
export function maintenanceFault(host: Provider, holders: readonly string[], own: readonly Step[]): string | undefined {
  if (host.state === 'active') return `${host.name} has been put back in service.`;
  const stopped = new Set(
    owedStarts(own)
      .flatMap(consumersOf)
      .map(({ uuid }) => uuid),
  );
  const left = holders.filter((uuid) => !stopped.has(uuid));
  return left.length > 0 ? `${host.name} is not empty: it has ${firstFew(left)}.` : undefined;
}
