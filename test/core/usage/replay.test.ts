// Usage over time, beside a model that keeps a copy of everything that is charged after each write.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomFor } from '../../faults/random.js';
import { startBerth, useBerth } from '../../support/berth.ts';
import { addProvider, claimBody, must, replacePart, times } from '../../support/ledger.ts';
import { describeOnPostgres } from '../../support/store.ts';
import { until } from '../../support/waiting.ts';

const GROUPS = {
  class: (_share, name) => name,
  project: ({ project }) => project,
  host: ({ host }) => host.name,
  'label:room': ({ host }) => host.room ?? '(no room)',
  'consumer-label:team': ({ team }) => team ?? '(no team)',
};

function writesFor(berth, random, hosts, guests) {
  const size = () => ({ VCPU: random.between(1, 8), ...(random.chance(0.5) && { PGPU: random.between(1, 2) }) });
  const on = ({ uuid, card }, { VCPU, PGPU }) => ({ [uuid]: { VCPU }, ...(PGPU && { [card]: { PGPU } }) });
  const other = ({ host }) => random.pick(hosts.filter((each) => each !== host));
  // Version 1.27 asks for no generations.
  const write = (project, claims) => {
    const bodies = Object.entries(claims).map(([uuid, holdings]) => {
      const { allocations, project_id, user_id } = claimBody(holdings, { project_id: project });
      return [uuid, { allocations, project_id, user_id }];
    });
    return must(berth.api.at(27).post('/allocations', Object.fromEntries(bodies)));
  };
  const save = (guest) => write(guest.project, { [guest.uuid]: on(guest.host, guest.size) });
  const claim = () => {
    guests.push({ uuid: randomUUID(), project: random.pick(['p', 'q']), host: random.pick(hosts), size: size() });
    return save(guests.at(-1));
  };
  const label = (path, labels) => must(berth.api.patch(`/berth/v1/${path}`, { labels }));
  const ofSettled = [
    claim,
    claim,
    (guest) => save(Object.assign(guest, { size: size() })),
    (guest) => save(Object.assign(guest, { project: random.pick(['p', 'q', 'r']) })),
    (guest) => save(Object.assign(guest, { host: other(guest) })),
    (guest) => label(`consumers/${guest.uuid}`, { team: (guest.team = random.pick(['red', 'blue', null])) }),
    (guest) => write(guests.splice(guests.indexOf(guest), 1)[0].project, { [guest.uuid]: {} }),
    ({ host }) => label(`hosts/${host.uuid}`, { room: (host.room = random.pick(['a', 'b', null])) }),
    ({ host }) => must(berth.api.put(`/resource_providers/${host.uuid}`, { name: (host.name = randomUUID()) })),
    ({ host }) => must(replacePart(berth.api, host.uuid, 'inventories', { VCPU: { total: (host.total += 10) } })),
    // As Nova starts a move: the share goes to a migration.
    (guest) => {
      guest.move = { uuid: randomUUID(), host: guest.host, size: guest.size };
      return write(guest.project, { [guest.uuid]: {}, [guest.move.uuid]: on(guest.host, guest.size) });
    },
    // As Nova evacuates: the same share on a second host.
    (guest) => {
      guest.left = guest.host;
      guest.host = other(guest);
      return write(guest.project, { [guest.uuid]: { ...on(guest.left, guest.size), ...on(guest.host, guest.size) } });
    },
  ];
  const goOn = (guest) => {
    const { move } = guest;
    if (guest.left) return save(Object.assign(guest, { left: undefined }));
    if (!move.hasArrived) {
      move.hasArrived = true;
      return save(Object.assign(guest, { host: other(guest), size: size() }));
    }
    guest.move = undefined;
    if (random.chance(0.5)) return write(guest.project, { [move.uuid]: {} });
    Object.assign(guest, { host: move.host, size: move.size });
    return write(guest.project, { [move.uuid]: {}, [guest.uuid]: on(move.host, move.size) });
  };
  return () => {
    const guest = random.pick(guests);
    return !guest ? claim() : guest.move || guest.left ? goOn(guest) : random.pick(ofSettled)(guest);
  };
}

/** Unit-milliseconds, the peak, and VCPU's capacity-milliseconds, by group and class. */
function replay(moments, grouping, fromMs, toMs) {
  const rows = {};
  const rowOf = (key) => (rows[key] ??= [0, 0, 0]);
  for (const [index, { atMs, guests, hosts }] of moments.entries()) {
    const lengthMs = Math.min(toMs, moments[index + 1]?.atMs ?? toMs) - Math.max(fromMs, atMs);
    if (lengthMs <= 0) continue;
    const held = {};
    for (const guest of guests) {
      for (const [name, amount] of Object.entries(guest.size)) {
        const key = `${GROUPS[grouping](guest, name)} ${name}`;
        held[key] = (held[key] ?? 0) + amount;
      }
    }
    for (const [key, amount] of Object.entries(held))
      Object.assign(rowOf(key), [rowOf(key)[0] + amount * lengthMs, Math.max(rowOf(key)[1], amount)]);
    for (const host of /^(class|host|label)/.test(grouping) ? hosts : [])
      for (const [name, total] of Object.entries({ VCPU: host.total, PGPU: 500 }))
        rowOf(`${GROUPS[grouping]({ host }, name)} ${name}`)[2] += total * lengthMs;
  }
  return rows;
}

async function reported(api, grouping, fromMs, toMs) {
  const [from, to] = [fromMs, toMs].map((ms) => new Date(ms).toISOString());
  const { usage } = await must(api.get(`/berth/v1/usage?group_by=${grouping}&from=${from}&to=${to}`));
  return Object.fromEntries(
    usage.map((row) => [
      `${row.group} ${row.resource_class}`,
      [Math.round(row.unit_hours * 3_600_000), row.peak, Math.round(row.capacity * (toMs - fromMs))],
    ]),
  );
}

const newest = async ({ api }) => (await must(api.get('/berth/v1/events?latest=true&limit=1'))).events[0];

describe.each([
  ['restarts, crashes and a pruned journal', false],
  ['an upgrade, which derives it from the journal alone', true],
])('history equals a replay across %s', (name, isUpgrade) => {
  const berth = useBerth();

  test('by every grouping', async () => {
    const [random, hosts, guests, moments] = [randomFor(name), [], [], []];
    for (const hostName of ['h1', 'h2', 'h3']) {
      const uuid = await addProvider(berth.api, { name: hostName, inventories: { VCPU: 1000 } });
      const card = await addProvider(berth.api, { parent: uuid, inventories: { PGPU: 500 } });
      hosts.push({ uuid, card, name: hostName, total: 1000 });
    }
    const writeOne = writesFor(berth, random, hosts, guests);
    for (let turn = 1; turn <= 300; turn++) {
      await writeOne();
      // A write that changes nothing leaves no event, and its copy is like the last.
      const atMs = Date.parse((await newest(berth))?.at ?? moments.at(-1).at);
      moments.push(structuredClone({ atMs, at: new Date(atMs).toISOString(), guests, hosts }));
      if (random.chance(0.1)) await reported(berth.api, 'class', 1, 2);
      if (turn % 75 !== 0 || turn === 300) continue;
      await berth.stop(turn === 150 ? 'SIGTERM' : 'SIGKILL');
      const isPruned = !isUpgrade || turn === 75;
      Object.assign(berth, await startBerth([...berth.store.flags, '--journal-days', isPruned ? '0' : '30']));
      if (isPruned) await until(async () => !(await newest(berth)));
    }
    if (isUpgrade) await berth.editDatabase('TRUNCATE usage_progress, usage_segments, usage_providers');
    await sleep(5);

    const { complete_from: complete } = await must(berth.api.get('/berth/v1/usage?from=2020-01-01'));
    const [firstMs, lastMs] = [Math.max(moments[0].atMs, Date.parse(complete)), moments.at(-1).atMs];
    expect(firstMs).toBeLessThanOrEqual(moments[isUpgrade ? 80 : 0].atMs);
    for (const grouping of Object.keys(GROUPS)) {
      const cut = random.between(firstMs + 1, lastMs);
      for (const span of [
        [firstMs, lastMs + 2],
        [firstMs, cut],
        [cut, lastMs + 2],
      ])
        expect(await reported(berth.api, grouping, ...span)).toEqual(replay(moments, grouping, ...span));
    }
  });
});

describeOnPostgres('with two replicas', () => {
  const berth = useBerth();

  test('claims that race with rounds on both are each counted once', async () => {
    const second = await startBerth(berth.store.flags);
    const apis = [berth.api, second.api];
    const hosts = await times(8, () => addProvider(berth.api, { inventories: { VCPU: 1000 } }));
    await times(8, async (client) => {
      for (let turn = 0; turn < 25; turn++) {
        const [api, uuid] = [apis[(client + turn) % 2], randomUUID()];
        await must(api.put(`/allocations/${uuid}`, claimBody({ [hosts[client]]: { VCPU: 1 } })));
        if (turn % 5 === 0) await must(api.delete(`/allocations/${uuid}`));
        if (client < 2) await reported(apis[client], 'class', 1, 2);
      }
    });
    await second.stop();
    const fromMs = Date.now() + 1;
    await sleep(20);
    expect(await reported(berth.api, 'project', fromMs, fromMs + 10)).toEqual({ 'project VCPU': [1600, 160, 0] });
    expect(second.log.filter(({ level }) => level === 'error')).toEqual([]);
  });
});
