// Steps, attempts and blockers in words.
import { describeLabels, type Labels } from '../core/labels/labels.ts';
import type { Action, Attempt, Blocker, Leftover } from '../core/plans/plan.ts';
import { firstFew } from '../support/text.ts';

export function describeStep({ kind, host, consumers }: Action): string {
  if (host) return `${kind} ${host.name}`;
  const names = (side: 'from' | 'to'): string => firstFew([...new Set(consumers.map((each) => each[side]!.name))]);
  const who = firstFew(consumers.map(({ uuid }) => uuid));
  return kind === 'move' ? `move ${who} from ${names('from')} to ${names('to')}` : `stop ${who} on ${names('from')}`;
}

export function describeExit({ exit_status: status, error }: Attempt): string {
  return status === null ? (error ?? 'No exit status.') : `Exit status ${status}.`;
}

function describeConsumer(uuid: string, labels: Labels): string {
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
