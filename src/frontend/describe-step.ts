// Steps, attempts and blockers in words.
import type { Attempt, Blocker, Labels, Leftover, Named, Step } from '../api/schemas.ts';
import { unique } from '../support/collections.ts';
import { describeLabels, nameOf } from '../support/labels.ts';
import { firstFew } from '../support/text.ts';

export function describeStep(step: Step): string {
  const names = (hosts: readonly Named[]): string => firstFew(unique(hosts.map(({ name }) => name)));
  const who = firstFew(step.consumers.map(nameOf));
  const source = names(step.consumers.map(({ from }) => from));
  switch (step.kind) {
    case 'move':
      return `move ${who} from ${source} to ${names(step.consumers.map(({ to }) => to))}`;
    case 'stop':
    case 'start':
      return `${step.kind} ${who} on ${source}`;
    case 'start_host':
    case 'stop_host':
    case 'maintain_host':
      return `${step.kind} ${step.host.name}`;
  }
}

export function describeExit({ exit_status: status, error }: Pick<Attempt, 'exit_status' | 'error'>): string {
  return status === null ? (error ?? 'No exit status.') : `Exit status ${status}.`;
}

function describeConsumer(uuid: string, labels: Labels): string {
  const name = nameOf({ uuid, labels });
  if (name !== uuid) return `${name} (${uuid})`;
  return Object.keys(labels).length > 0 ? `${uuid} (${describeLabels(labels)})` : uuid;
}

export function blockerLines({ consumer, labels, host, rules, detail }: Blocker): string[] {
  const under = rules.length > 0 ? `, under ${rules.length === 1 ? 'rule' : 'rules'} ${rules.join(', ')}` : '';
  return [`  ${describeConsumer(consumer, labels)} on ${host.name}${under}`, `    ${detail}`];
}

export function leftoverLine({ consumer, labels, host, through }: Leftover): string {
  const how = through ? `, through its ${through.kind} ${through.uuid}` : '';
  return `  ${describeConsumer(consumer, labels)} on ${host.name}${how}`;
}
