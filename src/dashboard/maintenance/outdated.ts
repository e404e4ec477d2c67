// Whether starting a plan now would do what its preview shows.
import type { Plan, Step } from '../../api/schemas.ts';
import type { BerthClient } from '../../client/client.ts';
import { describeStep } from '../../frontend/describe-step.ts';
import { nameOf } from '../../support/labels.ts';
import { firstFew } from '../../support/text.ts';
import { count } from '../format.ts';

/** Each way in which it would not, as a sentence. */
export async function changesSince(client: BerthClient, preview: Plan, mayPlan: boolean): Promise<string[]> {
  const { id, goal, request } = preview;
  const started = await client.startPlan(id, { dry_run: true });
  const changes = changedSteps(preview, started);
  // A start looks neither at what the selector picks now, nor at a roll's later batches. A new plan does, but it may
  // choose other destinations that are as good, so those are not compared. A rebalance is nothing but destinations.
  const isReplanned = mayPlan && goal !== 'grow' && goal !== 'rebalance';
  const fresh = isReplanned ? await client.createPlan({ ...request, goal }, { dry_run: true }) : preview;
  const gained = (what: string, namesIn: (plan: Plan) => string[], before: Plan, after: Plan): void => {
    const known = new Set(namesIn(before));
    const names = namesIn(after).filter((name) => !known.has(name));
    if (names.length > 0) changes.push(`${what}: ${firstFew(names)}.`);
  };
  gained('Came since', (plan) => blockedIn(plan, true), preview, started);
  gained('Can no longer move', (plan) => blockedIn(plan, false), preview, fresh);
  gained('Would now be stopped', stoppedIn, preview, fresh);
  gained('Now also picked', hostsIn, preview, fresh);
  gained('No longer picked', hostsIn, fresh, preview);
  return changes;
}

function changedSteps(preview: Plan, started: Plan): string[] {
  const route = ({ consumers }: Step): string => consumers.map(({ uuid, to }) => `${uuid} ${to?.uuid}`).join();
  const now = new Map(started.steps.map((step) => [step.id, step]));
  const changed = preview.steps.filter((before) => {
    const after = now.get(before.id) ?? before;
    return after.state === 'failed' || after.state === 'cancelled' || route(after) !== route(before);
  });
  const [first] = changed;
  if (!first) return [];
  const example = `such as to ${describeStep(first)}. ${now.get(first.id)?.note ?? ''}`;
  return [`${count(changed.length, 'step')} would fail or change, ${example}`];
}

function blockedIn({ blockers }: Plan, hasArrived: boolean): string[] {
  return blockers
    .filter(({ cause }) => (cause === 'arrived') === hasArrived)
    .map(({ consumer: uuid, labels }) => nameOf({ uuid, labels }));
}

export function stoppedIn({ steps }: Plan): string[] {
  return steps.flatMap((step) => (step.kind === 'stop' ? step.consumers.map(nameOf) : []));
}

function hostsIn({ hosts }: Plan): string[] {
  return hosts.map(({ name }) => name);
}
