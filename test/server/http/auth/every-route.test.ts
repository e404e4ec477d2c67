import { APIS } from '../../../../src/server/http/app.ts';
import { useBerthWithTokens } from '../../../support/tokens.ts';

const berth = useBerthWithTokens();
const ROLES = ['admin', 'service', 'monitor', 'reader', 'member'];
const secrets = {};

// The reader's token is for the project that every request names.
const WHO_MAY = {
  'anonymous admin service monitor reader member': [
    'GET /',
    'GET /healthz',
    'GET /readyz',
    'GET /docs',
    'GET /docs/{file}',
    'GET /ui',
    'GET /ui/',
    'GET /ui/{file}',
  ],
  'admin service monitor reader member': ['GET /berth/v1/whoami'],
  'admin service monitor reader': ['GET /usages', 'GET /berth/v1/projects', 'GET /berth/v1/usage'],
  'admin service monitor': [
    'GET /resource_providers/{uuid}/usages',
    'GET /berth/v1/hosts',
    'GET /berth/v1/hosts/{host}',
    'GET /berth/v1/headroom',
    'GET /berth/v1/sources',
    'GET /berth/v1/sources/{name}',
    'GET /metrics',
  ],
  admin: ['GET POST /berth/v1/tokens', 'DELETE /berth/v1/tokens/{name}', 'POST /berth/v1/usage/backfill'],
  service: ['POST /reshaper'],
  'admin service': [
    'POST /allocations',
    'GET PUT DELETE /allocations/{consumer_uuid}',
    'GET /allocation_candidates',
    'GET POST /resource_providers',
    'GET PUT DELETE /resource_providers/{uuid}',
    'GET PUT /resource_providers/{uuid}/aggregates',
    'GET /resource_providers/{uuid}/allocations',
    'GET POST PUT DELETE /resource_providers/{uuid}/inventories',
    'GET PUT DELETE /resource_providers/{uuid}/inventories/{resource_class}',
    'GET PUT DELETE /resource_providers/{uuid}/traits',
    'GET /traits',
    'GET PUT DELETE /traits/{name}',
    'GET POST /resource_classes',
    'GET PUT DELETE /resource_classes/{name}',
    'PATCH DELETE /berth/v1/hosts/{host}',
    'GET /berth/v1/consumers',
    'GET PATCH /berth/v1/consumers/{uuid}',
    'GET PATCH /berth/v1/projects/{id}',
    'POST /berth/v1/labels',
    'GET PUT /berth/v1/fleet',
    'GET /berth/v1/templates',
    'GET PUT DELETE /berth/v1/templates/{name}',
    'PUT DELETE /berth/v1/sources/{name}',
    'GET PUT /berth/v1/policy',
    'POST /berth/v1/placements',
    'GET POST /berth/v1/plans',
    'GET /berth/v1/plans/{id}',
    'POST /berth/v1/plans/{id}/pause',
    'POST /berth/v1/plans/{id}/resume',
    'POST /berth/v1/steps/{id}/retry',
    'POST /berth/v1/consumers/renew',
    'GET /berth/v1/quotas',
    'POST /berth/v1/plans/{id}/start',
    'POST /berth/v1/plans/{id}/cancel',
    'POST /berth/v1/steps/lease',
    'POST /berth/v1/steps/{id}/renew',
    'POST /berth/v1/steps/{id}/result',
    'GET /berth/v1/resilience',
    'GET /berth/v1/explain',
    'GET /berth/v1/events',
    'GET POST /berth/v1/audits',
    'GET /berth/v1/audits/{id}',
    'POST /berth/v1/audits/{id}/repair',
    'POST /berth/v1/audits/{id}/undo',
    'POST /berth/v1/heal',
  ],
};

beforeAll(async () => {
  for (const role of ROLES)
    secrets[role] = await berth.issue({ name: role, roles: [role], ...(role === 'reader' && { project_id: 'mine' }) });
});

test('every route admits exactly the roles in the table, whatever else the headers claim', async () => {
  const expected = {};
  for (const [roles, lines] of Object.entries(WHO_MAY)) {
    for (const words of lines.map((line) => line.split(' ')))
      for (const method of words.slice(0, -1)) expected[`${method} ${words.at(-1)}`] = roles;
  }

  const admitted = {};
  const badRefusals = [];
  for (const { method, path, rule } of APIS.flatMap(({ routes }) => routes)) {
    const roles = [];
    for (const role of ['anonymous', ...ROLES]) {
      const api = berth.api.as({ 'x-auth-token': secrets[role] ?? '', 'x-roles': 'admin,service' });
      const body = ['GET', 'DELETE'].includes(method) ? undefined : {};
      const url = `${path.replace(/\{\w+\}/g, 'absent')}?project_id=mine`;
      const { status, detail } = await api[method.toLowerCase()](url, body);
      if (status !== (role === 'anonymous' ? 401 : 403)) roles.push(role);
      else if (status === 403 && !detail.includes(`${rule} to be performed. It needs the role `))
        badRefusals.push(detail);
    }
    admitted[`${method} ${path}`] = roles.join(' ');
  }
  expect(admitted).toEqual(expected);
  expect(badRefusals).toEqual([]);
});

test("a reader sees no other project's usage, and is told what would", async () => {
  const api = berth.api.as({ 'x-auth-token': secrets.reader, 'x-project-id': 'theirs' });
  expect((await api.get('/usages?project_id=theirs')).detail).toContain(
    'It needs the role admin or service or monitor, or (the role reader and a token for that project).',
  );
});

test("an executor's token cannot give the admin's result", async () => {
  const force = (role) =>
    berth.api
      .as({ 'x-auth-token': secrets[role] })
      .post('/berth/v1/steps/1/result', { outcome: 'failed', force: true });
  expect([(await force('service')).status, (await force('admin')).status]).toEqual([403, 404]);
});
