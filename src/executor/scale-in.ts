// Stops a source's hosts once they have been idle for long enough.
import type { BerthClient } from '../client/client.ts';
import { SOURCE_LABEL, termFor } from '../support/labels.ts';
import { firstFew } from '../support/text.ts';

/** Keeps the selector within its limit. */
const HOSTS_A_PLAN = 30;

/** Hosts that are cordoned are left to a person. */
export async function idleHostsOf(client: BerthClient, source: string, idleSeconds: number): Promise<string[]> {
  const select = `${termFor(SOURCE_LABEL, source)}, @state in (active, down)`;
  const plan = await client.createPlan({ goal: 'scale-in', empty_for_seconds: idleSeconds, select }, { dry_run: true });
  return plan.hosts.map(({ name }) => name);
}

/** Each call says what it has started. A host whose stop has failed is not tried again. */
export function scalingIn(source: string, idleSeconds: number): (client: BerthClient) => Promise<string[]> {
  const request = { goal: 'scale-in', empty_for_seconds: idleSeconds } as const;
  let tried = new Set<string>();
  return async (client) => {
    // A plan is stored, so one is made only when there is something to do.
    const idle = await idleHostsOf(client, source, idleSeconds);
    const due = idle.filter((name) => !tried.has(name)).slice(0, HOSTS_A_PLAN);
    if (due.length === 0) return [];
    const { id } = await client.startPlan(
      (await client.createPlan({ ...request, select: termFor('@name', ...due) })).id,
    );
    tried = new Set([...idle.filter((name) => tried.has(name)), ...due]);
    return [`Plan ${id} stops what is idle: ${firstFew(due)}.`];
  };
}
