// The hosts, rules and consumers for which Berth chooses. They have a class of their own, so that neither workload
// takes the other's room.

export const PROJECT = 'scheduled';
export const CLASS = 'PCPU';
export const POOL = 'pool=scheduled';

export const HOSTS = [...'aaabbbcc'].map((room, index) => ({
  uuid: `0000000b-0000-4000-8000-00000000000${index}`,
  name: `host-${index}`,
  room,
  capacity: 14,
}));

/** The time-out is short enough to pass while Berth or an executor is away. */
export const TEMPLATE = { name: 'spare', room: 'cloud', capacity: 6, maxHosts: 2, startTimeoutSeconds: 3 };

export const LOCATED_ROOMS = ['a', 'b'];
/** A consumer is under one of these. Few groups, which all tenants share, make placements race for the same one. */
export const RULES = ['none', 'hosts-apart', 'rooms-apart', 'together', 'located'];
export const GROUPS = 3;

const describe = ({ room, capacity }) => ({ labels: { pool: 'scheduled', room }, inventories: { [CLASS]: capacity } });
const rule = (name, kind, rest) => ({ name, kind, select: `rule=${name}`, ...rest });

/** What to PUT where. */
export const DOCUMENTS = {
  '/berth/v1/fleet': { hosts: HOSTS.map((host) => ({ uuid: host.uuid, name: host.name, ...describe(host) })) },
  [`/berth/v1/templates/${TEMPLATE.name}`]: {
    max_hosts: TEMPLATE.maxHosts,
    start_timeout_seconds: TEMPLATE.startTimeoutSeconds,
    ...describe(TEMPLATE),
  },
  '/berth/v1/policy': {
    generation: 0,
    rules: [
      rule('hosts-apart', 'apart', { per: 'group' }),
      rule('rooms-apart', 'apart', { per: 'group', across: 'room' }),
      rule('together', 'together', { per: 'group' }),
      rule('located', 'locate', { tiers: LOCATED_ROOMS.map((room) => `room=${room}`) }),
    ],
  },
};

const PREFIX = '5c000000';

/**
 * A consumer's UUID spells out what was asked for it. So the model takes neither labels nor amounts from Berth, and need
 * not remember any request. `order` numbers the requests, and `member` the consumers of one.
 */
export const consumerUuid = ({ rule: name, group, size, order, member }) =>
  `${PREFIX}-000${RULES.indexOf(name)}-400${group}-800${size}-${`${order}`.padStart(11, '0')}${member}`;

export const requestOf = (uuid) => ({
  rule: RULES[uuid[12]],
  group: uuid[17],
  size: Number(uuid[22]),
  order: Number(uuid.slice(24, -1)),
});

/** A migration's UUID ends as its consumer's does. */
export const migrationUuid = (consumer, step) => `f${`${step}`.padStart(7, '0')}${consumer.slice(PREFIX.length)}`;
export const consumerBehind = (uuid) => PREFIX + uuid.slice(PREFIX.length);
