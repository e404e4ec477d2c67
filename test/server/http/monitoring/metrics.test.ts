import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { auditOf } from '../../../support/audits.ts';
import { useBerth } from '../../../support/berth.ts';
import { startedDrain } from '../../../support/executors.ts';
import { addConsumer, addProvider, must, replacePart, times } from '../../../support/ledger.ts';
import { until } from '../../../support/waiting.ts';

const berth = useBerth();

/** Values by series, as it is written. */
async function scrape() {
  const lines = (await must(berth.api.get('/metrics'))).split('\n').filter((line) => /^\w/.test(line));
  const values = Object.fromEntries(
    lines.map((line) => /^(.*) (\S+)$/s.exec(line)).map(([, key, value]) => [key, Number(value)]),
  );
  expect(Object.keys(values)).toHaveLength(lines.length);
  return values;
}

test('room on a host that is down is not available, and one host over capacity shows beside an empty one', async () => {
  const full = await addProvider(berth.api, { name: 'full', inventories: { PCPU: 8 } });
  await addProvider(berth.api, { name: 'dead', inventories: { PCPU: 8 } });
  await addProvider(berth.api, { name: 'open', inventories: { PCPU: 3 } });
  await addConsumer(berth.api, { [full]: { PCPU: 8 } });
  await must(replacePart(berth.api, full, 'inventories', { PCPU: { total: 6 } }));
  await must(berth.api.patch('/berth/v1/hosts/dead', { state: 'down' }));
  expect(await scrape()).toMatchObject({
    'berth_host_state{host="dead",state="down"}': 1,
    'berth_hosts_by_state{state="active"}': 2,
    'berth_hosts_by_state{state="cordoned"}': 0,
    'berth_resource_available{resource_class="PCPU"}': 3,
    'berth_resource_out_of_service{resource_class="PCPU"}': 8,
    'berth_inventories_over_capacity{resource_class="PCPU"}': 1,
  });
});

test('placements are counted by outcome, and a project has its use beside its limit', async () => {
  const project_id = 'a "team"\\';
  await addProvider(berth.api, { inventories: { VCPU: 8 } });
  await must(berth.api.patch(`/berth/v1/projects/${encodeURIComponent(project_id)}`, { limits: { VCPU: 3 } }));
  const place = (resources, dry_run) =>
    berth.api.post('/berth/v1/placements', {
      dry_run,
      consumers: [{ uuid: randomUUID(), project_id, user_id: 'u', request: { resources } }],
    });
  await place({ VCPU: 2 }, true);
  for (const resources of [{ VCPU: 2 }, { VCPU: 2 }, { PGPU: 1 }]) await place(resources);
  expect(await scrape()).toMatchObject({
    'berth_placements_total{outcome="placed"}': 1,
    'berth_placements_total{outcome="over_quota"}': 1,
    'berth_placements_total{outcome="no_fit"}': 1,
    'berth_placements_total{outcome="failed"}': 0,
    [String.raw`berth_project_consumers{project="a \"team\"\\"}`]: 1,
    [String.raw`berth_project_resource_used{project="a \"team\"\\",resource_class="VCPU"}`]: 2,
    [String.raw`berth_project_resource_limit{project="a \"team\"\\",resource_class="VCPU"}`]: 3,
  });
});

test('breaches are counted with no audit, and follow the ledger', async () => {
  const host = await addProvider(berth.api, { inventories: { VCPU: 8 } });
  const [first] = await times(2, () => addConsumer(berth.api, { [host]: { VCPU: 1 } }, { project_id: 'db' }));
  const rules = [{ name: 'split', kind: 'apart', select: '@project=db' }];
  await must(berth.api.put('/berth/v1/policy', { generation: 0, rules }));
  const breaches = async () => (await scrape())['berth_rule_breaches{rule="split",strict="true"}'];
  await until(async () => (await breaches()) === 2);
  await must(berth.api.delete(`/allocations/${first}`));
  await until(async () => (await breaches()) === 0);
  expect((await must(berth.api.get('/berth/v1/audits'))).audits).toEqual([]);
});

test("a step's age counts from its start, and a plan is idle until a step ends or it is paused", async () => {
  const { id } = await startedDrain(berth.api, 2);
  const idle = `berth_plan_idle_seconds{plan="${id}"}`;
  await berth.editDatabase("UPDATE steps SET opened_at = now() - interval '1 day'");
  const stuck = await scrape();
  expect(stuck['berth_steps{state="pending"}']).toBe(2);
  expect(stuck[idle]).toBeGreaterThanOrEqual(86_400);

  const { steps } = await must(berth.api.get(`/berth/v1/plans/${id}`));
  const fail = (step) => must(berth.api.post(`/berth/v1/steps/${step.id}/result`, { outcome: 'failed', force: true }));
  await fail(steps[0]);
  const moving = await scrape();
  expect(moving['berth_steps{state="failed"}']).toBe(1);
  expect(moving.berth_oldest_open_step_age_seconds).toBeGreaterThanOrEqual(86_400);
  expect(moving[idle]).toBeLessThan(86_400);

  await must(berth.api.post(`/berth/v1/plans/${id}/pause`));
  expect((await scrape())[idle]).toBeUndefined();
  await must(berth.api.post(`/berth/v1/plans/${id}/cancel`));
  expect((await scrape()).berth_oldest_open_step_age_seconds).toBe(0);
});

test('a preview is not open, however old it is when it starts', async () => {
  const host = await addProvider(berth.api, { name: 'leaving', inventories: { VCPU: 8 } });
  await addConsumer(berth.api, { [host]: { VCPU: 1 } });
  const { id } = await must(
    berth.api.post('/berth/v1/plans', { goal: 'drain', select: '@name=leaving', assume_same_resources: true }),
  );
  await berth.editDatabase("UPDATE steps SET opened_at = now() - interval '1 day'");
  await must(berth.api.post(`/berth/v1/plans/${id}/start`));
  const age = (await scrape()).berth_oldest_open_step_age_seconds;
  expect(age).toBeGreaterThan(0);
  expect(age).toBeLessThan(86_400);
});

test('every metric that the alert rules or the manual name is served, and the manual names all', async () => {
  await startedDrain(berth.api);
  await must(
    berth.api.put('/berth/v1/sources/lab', {
      as_of: new Date().toISOString(),
      hosts: [{ name: 'synced', inventories: { VCPU: 1 } }],
      consumers: [],
    }),
  );
  await auditOf(berth.api, [randomUUID()]);
  await until(async () => 'berth_rule_breaches_timestamp_seconds' in (await scrape()));
  const values = await scrape();
  const served = new Set(Object.keys(values).map((key) => key.replace(/(_bucket|_sum|_count)?(\{.*)?$/s, '')));
  const [{ rules }] = parse(readFileSync('examples/alerts.yaml', 'utf8')).groups;
  for (const { expr, annotations } of rules) {
    const names = expr.match(/berth_\w+/g);
    for (const name of names) expect(served).toContain(name);
    for (const series of expr.match(/berth_\w+\{.*?\}/g) ?? []) expect(Object.keys(values)).toContain(series);
    for (const [, label] of annotations.summary.matchAll(/\$labels\.(\w+)/g))
      expect(Object.keys(values)).toContainEqual(expect.stringContaining(`${names[0]}{${label}=`));
  }
  const described = new Set(readFileSync('docs/reference/monitoring.md', 'utf8').match(/(?<=`)(berth|process)_\w+/g));
  expect(described).toEqual(served.add('berth_metric_truncated'));
  expect(values.berth_journal_events).toBe((await must(berth.api.get('/berth/v1/events'))).events.length);
  expect(values.berth_journal_size_bytes).toBeGreaterThan(0);
});

test('past the bounds, projects with a limit and then the largest are kept, and the cut is told', async () => {
  expect(Object.keys(await scrape()).filter((key) => key.startsWith('berth_metric_truncated'))).toEqual([]);
  await berth.editDatabase(`
    INSERT INTO consumers (uuid, project_id, user_id, generation)
    SELECT gen_random_uuid(), 'tenant-' || least(n, 4999), 'u', 1 FROM generate_series(1, 5001) AS n;
    INSERT INTO quotas
    SELECT 'wide-' || n, (SELECT jsonb_object_agg('CUSTOM_' || class, 1) FROM generate_series(1, 100) AS class), '{}', '{}', '{}'
    FROM generate_series(1, 101) AS n`);
  const values = await scrape();
  const count = (name) => Object.keys(values).filter((key) => key.startsWith(`${name}{`)).length;
  expect([count('berth_project_consumers'), count('berth_project_resource_limit')]).toEqual([2000, 10_000]);
  expect(values).toMatchObject({
    'berth_project_consumers{project="wide-101"}': 0,
    'berth_project_consumers{project="tenant-4999"}': 3,
    'berth_metric_truncated{metric="berth_project_consumers"}': 1,
    'berth_metric_truncated{metric="berth_project_resource_limit"}': 1,
  });
});
