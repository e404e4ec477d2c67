import { randomUUID } from 'node:crypto';
import { APIS } from '../../../../src/server/http/app.ts';
import { auditOf } from '../../../support/audits.ts';
import { useBerth } from '../../../support/berth.ts';
import { addConsumer, addProvider, claim, must } from '../../../support/ledger.ts';

const berth = useBerth(['--prefix', '/placement']);

test('the probes need no token', async () => {
  expect(await berth.api.raw('GET', '/healthz')).toMatchObject({ status: 200, body: { status: 'ok' } });
  expect(await berth.api.raw('GET', '/readyz')).toMatchObject({ status: 200, body: { status: 'ready' } });
});

test('one scrape has requests, claims, capacity with children included, and the last audit', async () => {
  const root = await addProvider(berth.api, { name: 'a "host"\\\n', inventories: { VCPU: 4 } });
  const child = await addProvider(berth.api, { parent: root, inventories: { VCPU: 2 } });
  const consumer = await addConsumer(berth.api, { [root]: { VCPU: 1 }, [child]: { VCPU: 2 } });
  await claim(berth.api, randomUUID(), { [child]: { VCPU: 1 } });
  await claim(berth.api, consumer, { [root]: { VCPU: 1 } });
  await berth.api.get('/no/such/route');
  await auditOf(berth.api, [randomUUID()]);

  const { body, headers } = await berth.api.as({ 'x-roles': 'monitor' }).get('/metrics');
  expect(headers['content-type']).toContain('text/plain');
  expect(body.split('\n')).toEqual(
    expect.arrayContaining([
      'berth_http_requests_total{method="PUT",route="/allocations/{consumer_uuid}",status="409"} 2',
      'berth_http_requests_total{method="other",route="other",status="404"} 1',
      'berth_http_request_duration_seconds_count{method="PUT",route="/allocations/{consumer_uuid}"} 3',
      'berth_claims_total{outcome="accepted"} 1',
      'berth_claims_total{outcome="no_room"} 1',
      'berth_claims_total{outcome="conflict"} 1',
      'berth_database_up 1',
      String.raw`berth_host_resource_capacity{host="a \"host\"\\\n",resource_class="VCPU"} 6`,
      'berth_resource_used{resource_class="VCPU"} 3',
      'berth_last_audit_findings{kind="orphan"} 1',
      'berth_last_audit_findings{kind="leftover"} 0',
    ]),
  );
});

test('an audit that has no owners, is narrowed, judges nobody or records a mend leaves the orphan gauge', async () => {
  const host = await addProvider(berth.api, { inventories: { VCPU: 4 } });
  const uuid = await addConsumer(berth.api, { [host]: { VCPU: 1 } });
  const orphans = async () => /kind="orphan"} (\d+)/.exec((await berth.api.get('/metrics')).body)[1];
  const { findings_by_kind: found } = await auditOf(berth.api, [randomUUID()]);
  const owners = [{ uuid, resources: { VCPU: 2 } }];
  for (const audit of [
    () => must(berth.api.post('/berth/v1/audits', {})),
    () => auditOf(berth.api, [uuid], { resource_provider: host }),
    () => auditOf(berth.api, [uuid], { project_id: 'nobody' }),
    () => auditOf(berth.api, [uuid], { min_age_seconds: 3600 }),
    () => auditOf(berth.api, [uuid], { incomplete: ['A cell is down.'] }),
    () => must(berth.api.post('/berth/v1/heal', { owners, owners_as_of: new Date().toISOString(), mend: true })),
  ]) {
    await audit();
    expect(await orphans()).toBe(String(found.orphan));
  }
  await auditOf(berth.api, [uuid]);
  expect(await orphans()).toBe(String(found.orphan - 1));
});

test('the docs page shows every route with its fields, and may load nothing', async () => {
  const { body, headers } = await berth.api.raw('GET', '/docs');
  for (const { method, path } of APIS.flatMap(({ routes }) => routes))
    expect(body).toContain(`<b>${method}</b><code>${path}</code>`);
  expect(body).toMatch(/<code>consumer_type<\/code> <small>string, required, [^<]*from 1.38/);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; style-src 'sha256-/);
  expect(body).not.toMatch(/<script|<link|src=/);
});
