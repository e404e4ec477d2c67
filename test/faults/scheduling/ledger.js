// The model's picture of the scheduled hosts, and the rules as the test understands them. It shares no code with src/.
//
// A share is what one row of the ledger holds: { role, consumer, host, isForced }. Its role is 'own', 'hold' or
// 'migration', and it counts as `consumer` in each. It is forced if Berth did not choose the host, as after an undo.
import { HOSTS, LOCATED_ROOMS, requestOf } from './fleet.js';

export class Ledger {
  hosts = new Map(HOSTS.map((host) => [host.uuid, { ...host, state: 'active' }]));
  /** By the row's UUID. */
  shares = new Map();

  sharesOn(host) {
    return [...this.shares.values()].filter((share) => share.host === host);
  }

  /** A host that is gone has no capacity. */
  roomOn(host) {
    const used = this.sharesOn(host).reduce((sum, { consumer }) => sum + requestOf(consumer).size, 0);
    return (this.hosts.get(host)?.capacity ?? 0) - used;
  }

  startedHosts() {
    return [...this.hosts.values()].filter(({ isStarted }) => isStarted);
  }

  /** Why a share that Berth has just chosen breaks its rule, if it does. */
  breachBy({ consumer, host, role }) {
    const { rule, group } = requestOf(consumer);
    const roomOf = (uuid) => this.hosts.get(uuid)?.room;
    if (rule === 'located') return LOCATED_ROOMS.includes(roomOf(host)) ? undefined : `is in room ${roomOf(host)}`;
    const conflicts = {
      none: () => false,
      'hosts-apart': (other) => other.host === host,
      'rooms-apart': (other) => roomOf(other.host) === roomOf(host),
      // The holds of a group that is moving are together on one host, and its members on another.
      together: (other) => other.role === role && other.host !== host,
    }[rule];
    const rival = [...this.shares.values()].find((other) => {
      const request = requestOf(other.consumer);
      const isMate = other.consumer !== consumer && request.rule === rule && request.group === group;
      // The write that forces a share takes no lock on its group, so a choice at that moment may not have seen it.
      return isMate && !other.isForced && conflicts(other);
    });
    return rival && `breaks ${rule} with ${rival.consumer} (${rival.role}) on ${rival.host}`;
  }
}
