// Claims that expire, and waiting for events.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BerthClient } from '../../../src/client/client.ts';
import { startBerth, useBerth } from '../../support/berth.ts';
import { claimBody, must } from '../../support/ledger.ts';
import { launchBerth } from '../../support/process.js';
import { alike, setStage } from '../../support/stage.ts';
import { until } from '../../support/waiting.ts';

const berth = useBerth(['--max-in-flight', '8']);
let [stage, cursor] = [];
beforeEach(async () => {
  stage = await setStage(berth.api, alike(2, { VCPU: 8 }));
  cursor = (await stage.own('events?latest=true')).next;
});

const renew = (...names) => must(berth.api.post('/berth/v1/consumers/renew', { consumers: names.map(stage.uuid) }));
const eventsOf = async (query) => (await stage.own(`events?after=${cursor}&${query}`)).events;
const names = async () => Object.keys(await stage.whereabouts()).toSorted();

test('a claim that is not renewed is released once, and its event says why', async () => {
  await stage.placed({ brief: { ttl_seconds: 1 }, long: { ttl_seconds: 600 }, permanent: {} });
  const { expires_at: due } = await stage.own(`consumers/${stage.uuid('long')}`);
  expect(await eventsOf('kind=consumer.deleted&wait=30')).toMatchObject([
    { consumer: stage.uuid('brief'), cause: expect.stringContaining('expired') },
  ]);
  const before = await eventsOf('');
  expect(await renew('brief', 'long', 'long', 'permanent')).toEqual({ renewed: 1, gone: [stage.uuid('brief')] });
  expect([await eventsOf(''), await names()]).toEqual([before, ['long', 'permanent']]);
  expect((await stage.own(`consumers/${stage.uuid('long')}`)).expires_at > due).toBe(true);
});

test('it still expires after a resize and a move, and no longer once a source has it', async () => {
  await stage.placeOn('n1', { moved: { ttl_seconds: 600 }, taken: { ttl_seconds: 600 } });
  await stage.placed({ moved: { VCPU: 2 } }, { replace: true });
  await stage.carryOut(await stage.plan({ goal: 'drain', select: '@name=n1' }));
  const consumers = [
    { uuid: stage.uuid('taken'), name: 'taken', project_id: 'project', host: 'n2', resources: { VCPU: 1 } },
  ];
  await must(
    berth.api.put('/berth/v1/sources/lab', {
      as_of: (await stage.own('sources')).now,
      hosts: [{ name: 'n2' }],
      consumers,
    }),
  );
  const ttlOf = async (name) => (await stage.own(`consumers/${stage.uuid(name)}`)).ttl_seconds;
  expect([await ttlOf('moved'), await ttlOf('taken')]).toEqual([600, undefined]);
});

test('a claim keeps its expiry through a migration, and takes an abandoned one with it', async () => {
  await stage.placeOn('n1', { job: { ttl_seconds: 5 } });
  const on = (host) => claimBody({ [stage.uuids[host]]: { VCPU: 1 } });
  await must(
    berth.api.post('/allocations', {
      [stage.uuid('job')]: claimBody({}, { consumer_generation: 1 }),
      [stage.uuid('migration')]: on('n1'),
    }),
  );
  expect(await renew('job')).toEqual({ renewed: 1, gone: [] });
  await must(berth.api.put(`/allocations/${stage.uuid('job')}`, on('n2')));
  await until(async () => (await names()).length === 0);
  expect(await renew('job')).toEqual({ renewed: 0, gone: [stage.uuid('job')] });
});

test("the client's renewer keeps claims alive, and says which is gone", async () => {
  const gone = [];
  const renewer = new BerthClient({ url: berth.url, token: 'admin' }).keepRenewed({
    ttlSeconds: 1,
    onGone: (uuid) => gone.push(uuid),
  });
  await stage.placed({ kept: { ttl_seconds: 3 }, released: { ttl_seconds: 600 }, forgotten: { ttl_seconds: 4 } });
  for (const name of ['kept', 'released']) renewer.add(stage.uuid(name));
  await must(berth.api.delete(`/allocations/${stage.uuid('released')}`));
  await until(async () => !(await names()).includes('forgotten'));
  expect([await names(), gone]).toEqual([['kept'], [stage.uuid('released')]]);
  renewer.stop();
});

test('after an outage a claim gets time to be renewed, and then expires', async () => {
  await stage.placed({ job: { ttl_seconds: 8 } });
  await berth.stop();
  await sleep(8000);
  Object.assign(berth, await startBerth([...berth.store.flags, '--max-in-flight', '8']));
  stage.api = berth.api;
  await sleep(1000);
  expect(await renew('job')).toEqual({ renewed: 1, gone: [] });
  await until(async () => (await names()).length === 0);
});

test('many can wait for events, keep out no other request, and wake only for their kind', async () => {
  const waits = [];
  while (waits.length < 12) {
    waits.push(eventsOf('kind=host&wait=60'));
    await stage.own('hosts');
  }
  await stage.placed({ a: {} });
  await stage.mark('cordoned', 'n2');
  for (const events of await Promise.all(waits)) expect(events).toMatchObject([{ kind: 'host.state' }]);
  expect(await eventsOf('kind=plan&wait=0.2')).toEqual([]);
  expect((await berth.api.get('/berth/v1/events?kind=consumers')).detail).toContain('No event has the kind');
});

test('since starts at a time, and berth events follows', async () => {
  await stage.placed({ first: { labels: { name: 'first' } } });
  await sleep(5);
  await stage.placed({ second: { labels: { name: 'second' } } });
  const [, { at: since }] = await eventsOf('kind=consumer');
  expect((await stage.own(`events?since=${since}`)).events.map(({ consumer }) => stage.nameOf(consumer))).toEqual([
    'second',
  ]);
  expect(await eventsOf('since=9999-01-01T00:00:00%2B23:00')).toEqual([]);
  const child = launchBerth(['events', '--follow', '--kind', 'consumer', '--since', since, '--url', berth.url]);
  let output = '';
  child.stdout.on('data', (data) => (output += data));
  await until(() => output.includes('second'));
  await must(berth.api.delete(`/allocations/${stage.uuid('first')}`));
  await until(() => output.includes('deleted'));
  child.kill();
  await once(child, 'close');
  expect(output.match(/consumer\.\w+ +\w+/g)).toEqual(['consumer.created  second', 'consumer.deleted  first']);
});
