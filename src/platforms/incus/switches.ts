// scheduler.instance=manual keeps Incus's scheduler off a member. A move that names the member still reaches it.
import type { HostSwitch } from '../connector.ts';
import type { Incus, Member } from './incus.ts';

const SCHEDULER = 'scheduler.instance';
/** It marks the setting as Berth's, and holds the value to put back. */
const BEFORE = 'user.berth/scheduler-was';
const UNSET = 'unset';

export function positionOf({ config }: Member): HostSwitch['position'] {
  // The mark must go even if somebody has changed the setting, or their own later `manual` would pass for Berth's.
  if (config?.[BEFORE]) return 'off for Berth';
  return config?.[SCHEDULER] === 'manual' ? 'off' : 'on';
}

export async function switchesOf(incus: Incus): Promise<HostSwitch[]> {
  return (await incus.members()).map((member) => ({
    host: member.server_name,
    position: positionOf(member),
    turnOff: () =>
      incus.configureMember(member.server_name, (config) =>
        config[SCHEDULER] === 'manual'
          ? config
          : { ...config, [SCHEDULER]: 'manual', [BEFORE]: config[SCHEDULER] || UNSET },
      ),
    turnOn: () =>
      incus.configureMember(member.server_name, ({ [BEFORE]: before, ...config }) =>
        before && config[SCHEDULER] === 'manual'
          ? { ...config, [SCHEDULER]: before === UNSET ? undefined : before }
          : config,
      ),
  }));
}
