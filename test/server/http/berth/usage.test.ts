import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBerth, useBerth } from '../../../support/berth.ts';
import { addConsumer, addProvider, must } from '../../../support/ledger.ts';
import { scratchFolder } from '../../../support/store.ts';
import { useBerthWithTokens } from '../../../support/tokens.ts';
import { until } from '../../../support/waiting.ts';

const FORGET = 'TRUNCATE usage_progress, usage_segments, usage_providers';
const usage = (api, query) => api.get(`/berth/v1/usage?${query}`);
const figures = async (api, query, field) =>
  Object.fromEntries(
    (await must(usage(api, query))).usage.map((row) => [`${row.group} ${row.resource_class}`, row[field]]),
  );

/** The peaks of a moment after all that has been written. */
async function chargedNow(api, grouping) {
  const from = new Date(Date.now() + 1).toISOString();
  await sleep(10);
  return figures(api, `from=${from}&group_by=${grouping}`, 'peak');
}

describe('a journal from before there was any history', () => {
  const berth = useBerth();
  const day = (ago) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
  const [first, second, third] = [day(10), day(9), day(8)];

  beforeAll(async () => {
    const host = await addProvider(berth.api, { name: 'h', inventories: { VCPU: 16 } });
    const brief = await addConsumer(berth.api, { [host]: { VCPU: 4 } }, { project_id: '=brief' });
    await must(berth.api.delete(`/allocations/${brief}`));
    await addConsumer(berth.api, { [host]: { VCPU: 2 } }, { project_id: 'long' });
    await berth.editDatabase(`${FORGET};
      UPDATE journal SET at = '${first}T00:00:00Z'::timestamptz + CASE
        WHEN consumer_uuid IS NULL THEN interval '0' WHEN consumer_uuid <> '${brief}' THEN interval '36 hours'
        WHEN kind = 'consumer.created' THEN interval '1 hour' ELSE interval '1 hour 90 seconds' END`);
  });

  test('gives 0.1 hours for 4 VCPU held for 90 seconds, and says from when it is complete', async () => {
    expect(await must(usage(berth.api, `from=2020-01-01&to=${second}`))).toEqual({
      group_by: 'class',
      from: `${first}T00:00:00Z`,
      to: `${second}T00:00:00Z`,
      complete_from: `${first}T00:00:00Z`,
      notes: [`History is complete from ${first}T00:00:00Z. Nothing earlier is counted.`],
      usage: [{ group: 'VCPU', resource_class: 'VCPU', unit_hours: 0.1, mean: 1 / 240, peak: 4, capacity: 16 }],
    });
  });

  test('gives a series by the days of a time zone', async () => {
    const { usage: rows } = await must(usage(berth.api, `from=${second}&to=${day(7)}&step=day&time_zone=Asia/Tokyo`));
    expect(rows[0].series).toEqual([
      expect.objectContaining({ from: `${second}T00:00:00+09:00`, unit_hours: 6, peak: 2, capacity: 16 }),
      expect.objectContaining({ from: `${third}T00:00:00+09:00`, unit_hours: 48, mean: 2, capacity: 16 }),
    ]);
  });

  test('is shown as CSV, as a table and for a month', async () => {
    const period = ['usage', '--from', first, '--to', third, '--by', 'project'];
    expect(await berth.cli([...period, '--csv'])).toEqual({
      code: 0,
      stdout: "project,class,unit_hours,mean,peak\n'=brief,VCPU,0.1,0.002083,4\nlong,VCPU,24,0.5,2\n",
      stderr: '',
    });
    expect((await berth.cli([...period, '--step', 'day'])).stdout).toMatch(
      `long     VCPU   ${second}T00:00:00Z       24.00`,
    );
    const month = await berth.cli(['usage', '--month', '2019-12', '--time-zone', 'Europe/Berlin', '--json']);
    expect(JSON.parse(month.stdout)).toMatchObject({ to: '2020-01-01T00:00:00+01:00', usage: [] });
  });

  test.each([
    [`to=${first}`, /needs 'from'/],
    [`from=${first}&resource_class=VPCU`, /Did you mean VCPU/],
    ['step=day', /needs 'from'/],
    ['from=2026-02-30', /Use a date such as/],
    ['from=2026-11-01T09:00:00', /with its offset/],
    [`from=${first}&to=${first}`, /for one day give the next/],
    [`from=${first}&time_zone=Berlin`, /no time zone 'Berlin'/],
    [`from=${first}&group_by=aggregate`, /use label:KEY/],
    ['project_id=long&group_by=host', /cannot be grouped by host/],
  ])('%s is refused', async (query, reason) => {
    expect(await usage(berth.api, query)).toMatchObject({ status: 400, detail: expect.stringMatching(reason) });
  });

  test('is kept for --usage-days', async () => {
    await berth.stop();
    Object.assign(berth, await startBerth([...berth.store.flags, '--usage-days', '9']));
    const read = () => must(usage(berth.api, `from=${first}&to=${third}&group_by=project`));
    await until(async () => (await read()).complete_from === `${second}T00:00:00Z`);
    expect((await read()).usage).toMatchObject([{ group: 'long', unit_hours: 24 }]);
    expect(await berth.editDatabase("SELECT FROM usage_segments WHERE project_id = '=brief'")).toEqual([]);
  });
});

describe('what is charged', () => {
  const berth = useBerthWithTokens();
  let host;

  beforeAll(async () => {
    await must(berth.admin.put('/resource_classes/CUSTOM_OLD'));
    host = await addProvider(berth.admin, { name: 'a', inventories: { VCPU: 16, CUSTOM_OLD: 4 } });
    await addProvider(berth.admin, { name: 'b', inventories: { VCPU: 16 } });
    const mine = await addConsumer(berth.admin, { [host]: { VCPU: 4 } }, { project_id: 'mine' });
    await must(berth.admin.patch(`/berth/v1/consumers/${mine}`, { labels: { team: '(red)' } }));
    await addConsumer(berth.admin, { [host]: { CUSTOM_OLD: 1 } }, { project_id: 'theirs' });
  });

  test("the present is grouped by consumers' labels too", async () => {
    expect(await figures(berth.admin, 'group_by=consumer-label:team', 'used')).toEqual({
      '"(red)" VCPU': 4,
      '(no team) CUSTOM_OLD': 1,
    });
  });

  test('a reader sees only their own project, and a monitor all', async () => {
    const as = async (request) => berth.api.as({ 'x-auth-token': await berth.issue(request) });
    const reader = await as({ name: 'reader', roles: ['reader'], project_id: 'mine' });
    expect(await chargedNow(reader, 'project')).toEqual({ 'mine VCPU': 4 });
    expect(await chargedNow(reader, 'consumer-label:team')).toEqual({ '"(red)" VCPU': 4 });
    expect(await figures(reader, 'from=2020-01-01', 'capacity')).toEqual({ 'VCPU VCPU': null });
    expect(await figures(reader, '', 'used')).toEqual({ 'VCPU VCPU': 4 });
    for (const query of ['project_id=theirs', 'group_by=host', 'group_by=label:room&from=2020-01-01'])
      expect((await usage(reader, query)).status).toBe(403);
    const monitor = await as({ name: 'monitor', roles: ['monitor'] });
    expect(await chargedNow(monitor, 'project')).toEqual({ 'mine VCPU': 4, 'theirs CUSTOM_OLD': 1 });
  });

  test('a hold is not charged', async () => {
    const drain = { goal: 'drain', select: '@name=a', assume_same_resources: true };
    const { id } = await must(berth.admin.post('/berth/v1/plans', drain));
    await must(berth.admin.post(`/berth/v1/plans/${id}/start`, { allow_blockers: true }));
    expect(await figures(berth.admin, 'resource_class=VCPU', 'used')).toEqual({ 'VCPU VCPU': 8 });
    expect(await chargedNow(berth.admin, 'host&resource_class=VCPU')).toEqual({ 'a VCPU': 4, 'b VCPU': 0 });
  });

  test('a renamed class is charged under its new name from then on', async () => {
    const api = berth.api.at(6, { 'x-auth-token': berth.secret });
    await must(api.put('/resource_classes/CUSTOM_OLD', { name: 'CUSTOM_NEW' }));
    expect(await chargedNow(berth.admin, 'class')).toEqual({ 'CUSTOM_NEW CUSTOM_NEW': 1, 'VCPU VCPU': 4 });
    expect(await figures(berth.admin, 'from=2020-01-01&project_id=theirs', 'peak')).toEqual({
      'CUSTOM_NEW CUSTOM_NEW': 1,
      'CUSTOM_OLD CUSTOM_OLD': 1,
    });
  });

  test('a host from a template keeps its labels and capacity, however soon it is deleted', async () => {
    await must(
      berth.admin.put('/berth/v1/templates/t', { max_hosts: 1, labels: { zone: 'z' }, inventories: { PGPU: 2 } }),
    );
    const wanted = { uuid: randomUUID(), project_id: 'p', user_id: 'u', request: { resources: { PGPU: 1 } } };
    await must(berth.admin.post('/berth/v1/placements', { consumers: [wanted], allow_new_hosts: true }));
    const [{ id }] = (await must(berth.admin.get('/berth/v1/plans'))).plans;
    await must(berth.admin.post(`/berth/v1/plans/${id}/cancel`));
    const { usage: rows } = await must(usage(berth.admin, 'from=2020-01-01&group_by=label:zone&resource_class=PGPU'));
    expect(rows.map(({ group, capacity, mean }) => [group, capacity / mean])).toEqual([['z', 2]]);
  });

  test('earlier usage must end before history starts, and name real inventories', async () => {
    const add = (to, amounts) =>
      berth.admin.post('/berth/v1/usage/backfill', {
        note: 'From the old system.',
        claims: [{ from: '2024-01-01T00:00:00Z', to, project_id: 'p', allocations: { [host]: amounts } }],
      });
    expect((await add(new Date().toISOString(), { VCPU: 1 })).code).toBe('berth.history_exists');
    expect((await add('2023-01-01T00:00:00Z', { VCPU: 1 })).detail).toMatch("later than 'from'");
    expect((await add('2024-01-02T00:00:00Z', { PGPU: 1 })).detail).toMatch('has PGPU');
  });
});

describe('the demo', () => {
  const berth = useBerth();

  test('comes with a month of history, and says that it is made up', async () => {
    const { stdout } = await berth.cli(['demo'], { cwd: scratchFolder() });
    const report = await berth.cli([.../berth (usage .*)/.exec(stdout)[1].split(' '), '--step', 'day', '--json']);
    const { notes, usage: rows } = JSON.parse(report.stdout);
    expect(notes).toContainEqual(expect.stringContaining('It is made up'));
    expect(rows.find(({ group }) => group === 'web').series.filter(({ peak }) => peak > 0).length).toBeGreaterThan(30);
    const { usage: byHost } = await must(usage(berth.api, 'from=2020-01-01&group_by=host&step=hour'));
    expect(byHost.flatMap(({ series }) => series.slice(0, -2)).every(({ capacity }) => capacity > 0)).toBe(true);
  });
});
