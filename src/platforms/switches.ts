// Keeps a platform's own scheduler off the hosts that Berth has closed, and lets it back once they are open.
import type { BerthClient } from '../client/client.ts';
import { collect } from '../support/collections.ts';
import { TaskFailed, type HostSwitch } from './connector.ts';

export interface Switched {
  readonly lines: readonly string[];
  /** What the platform refused. The rest was done. */
  readonly faults: readonly string[];
}

/** A sync only turns hosts back on, so one whose credentials can only read works until somebody runs a plan. */
export async function alignSwitches(
  client: BerthClient,
  switches: readonly HostSwitch[],
  { source, mayTurnOff, dryRun = false }: { source: string; mayTurnOff: boolean; dryRun?: boolean | undefined },
): Promise<Switched> {
  const closed = new Map((await collect(client.hosts({ select: '@state!=active' }))).map((host) => [host.name, host]));
  const [lines, faults]: [string[], string[]] = [[], []];
  for (const { host: name, position, turnOff, turnOn } of switches) {
    const host = closed.get(name);
    try {
      if (position === 'off for Berth' && !host) {
        if (!dryRun) await turnOn();
        lines.push(`${name} ${dryRun ? 'would be' : 'is'} open to the platform's scheduler again.`);
      } else if (
        position === 'on' &&
        mayTurnOff &&
        host &&
        host.state_owner !== 'source' &&
        (host.source ?? source) === source
      ) {
        await turnOff(host.state_reason ?? host.state);
        lines.push(`${name} is now closed to the platform's scheduler.`);
      }
    } catch (error) {
      if (!(error instanceof TaskFailed)) throw error;
      faults.push(`${name} could not be ${host ? 'closed' : 'opened'} to the platform's scheduler. ${error.message}`);
    }
  }
  return { lines, faults };
}
