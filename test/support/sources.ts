// A platform that a test edits, and then syncs.
import { randomUUID } from 'node:crypto';
import { must } from './ledger.ts';
import { setStage } from './stage.ts';

/** It starts from an empty Berth, with the hosts n1 to n3 and nobody on them. */
export async function setPlatform(api, name = 'lab') {
  for (const source of (await must(api.get('/berth/v1/sources'))).sources)
    await must(api.delete(`/berth/v1/sources/${source.name}`));
  const stage = await setStage(api, {});
  const platform = {
    stage,
    hosts: Object.fromEntries(['n1', 'n2', 'n3'].map((host) => [host, { inventories: { VCPU: 8 } }])),
    guests: {},
    /** A name that an earlier test used gets a new UUID. */
    add(guest, host, fields) {
      stage.uuids[guest] = randomUUID();
      return (platform.guests[guest] = {
        uuid: stage.uuids[guest],
        name: guest,
        project_id: 'project',
        host,
        resources: { VCPU: 2 },
        ...fields,
      });
    },
    view: (fields) => ({
      as_of: new Date(Date.now() + 1000).toISOString(),
      hosts: Object.entries(platform.hosts).map(([host, entry]) => ({ name: host, ...entry })),
      consumers: Object.values(platform.guests),
      ...fields,
    }),
    put: (fields, query = '') => api.put(`/berth/v1/sources/${name}${query}`, platform.view(fields)),
    sync: (fields, query) => must(platform.put(fields, query)),
    consumer: (guest) => stage.own(`consumers/${stage.uuids[guest]}`),
    host: (host) => stage.own(`hosts/${host}`),
    lastEvent: async () => (await stage.own('events?latest=true&limit=1')).events[0].id,
  };
  return platform;
}

/** Such as "changed web: host n1 -> n2". */
export const linesOf = ({ hosts, consumers }) =>
  [...hosts, ...consumers].map(
    ({ outcome, name, changes }) => `${outcome} ${name}${changes.length > 0 ? `: ${changes.join('; ')}` : ''}`,
  );
