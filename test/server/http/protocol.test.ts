import { randomUUID } from 'node:crypto';
import { useBerth } from '../../support/berth.ts';
import { addProvider, claim, claimBody } from '../../support/ledger.ts';
import { until } from '../../support/waiting.ts';

const berth = useBerth(['--prefix', '/placement/']);
const ADMIN = { 'x-auth-token': 'admin' };

describe('versions', () => {
  test.each(['', '/'])('the prefix followed by %j gives the version document without a token', async (path) => {
    const { status, body, headers } = await berth.api.raw('GET', path);
    expect(status).toBe(200);
    expect(body.versions[0]).toMatchObject({ min_version: '1.0', max_version: '1.39' });
    expect(headers).toMatchObject({ 'openstack-api-version': 'placement 1.0', vary: 'openstack-api-version' });
  });

  test.each([
    ['placement latest', '1.39'],
    ['compute 2.80, Placement 1.17', '1.17'],
    ['compute 2.80', '1.0'],
  ])('%s is served as %s', async (asked, served) => {
    const { headers } = await berth.api.raw('GET', '/', { 'openstack-api-version': asked });
    expect(headers['openstack-api-version']).toBe(`placement ${served}`);
  });

  test('a version too high is 406 with the range, and a malformed one 400', async () => {
    const high = await berth.api.raw('GET', '/', { 'openstack-api-version': 'placement 1.40' });
    expect(high.body.errors[0]).toMatchObject({ status: 406, min_version: '1.0', max_version: '1.39' });
    expect((await berth.api.raw('GET', '/', { 'openstack-api-version': 'placement new' })).status).toBe(400);
  });

  test('routes, error codes and cache headers begin with their microversions', async () => {
    expect((await berth.api.at(5).get('/traits')).status).toBe(404);
    expect((await berth.api.at(6).get('/traits')).status).toBe(200);
    expect((await berth.api.at(22).get('/nowhere')).code).toBeUndefined();
    expect((await berth.api.at(23).get('/nowhere')).code).toBe('placement.undefined_code');
    expect((await berth.api.at(14).get('/traits')).headers['cache-control']).toBeUndefined();
    expect((await berth.api.at(15).get('/traits')).headers).toMatchObject({
      'cache-control': 'no-cache',
      'last-modified': expect.stringMatching(/GMT$/),
    });
  });
});

test('Location is absolute and links are paths, both with the prefix', async () => {
  const { headers, body } = await berth.api.post('/resource_providers', { name: 'prefixed' });
  expect(headers.location).toBe(`${berth.url}/resource_providers/${body.uuid}`);
  expect(body.links[0]).toEqual({ rel: 'self', href: `/placement/resource_providers/${body.uuid}` });
});

test('405, 406 and 415 say what would have worked', async () => {
  expect(await berth.api.raw('DELETE', '/resource_providers', ADMIN)).toMatchObject({
    status: 405,
    headers: { allow: 'GET, POST' },
  });
  expect(await berth.api.raw('GET', '/resource_providers', { ...ADMIN, accept: 'text/plain' })).toMatchObject({
    status: 406,
    body: expect.stringContaining('Only application/json'),
  });
  expect(await berth.api.as({ 'content-type': 'text/csv' }).post('/resource_providers', 'a,b')).toMatchObject({
    status: 415,
    detail: 'The media type text/csv is not supported, use application/json',
  });
});

test("an error page shows a caller's markup as text", async () => {
  const { body } = await berth.api.raw('DELETE', `/resource_providers/${encodeURIComponent('<img src=x>')}`, {
    ...ADMIN,
    accept: 'text/html',
  });
  expect(body).toContain('&#60;img src=x&#62;');
});

test("each request has one log line, with a fresh id and the caller's, and without the token", async () => {
  const theirs = `req-${randomUUID()}`;
  const { headers } = await berth.api
    .as({ 'x-openstack-request-id': theirs, 'x-auth-token': 'hunter2' })
    .get('/traits?name=in:A');
  const ours = headers['x-openstack-request-id'];
  await until(() => berth.log.some((entry) => entry.request_id === ours));
  expect(ours).not.toBe(theirs);
  expect(berth.log.filter((entry) => entry.request_id === ours)).toMatchObject([
    { message: 'GET /placement/traits?name=in:A', status: 200, global_request_id: theirs },
  ]);
  expect(JSON.stringify(berth.log)).not.toContain('hunter2');
});

test.each([
  ['no token', {}, 'GET /resource_providers', 401],
  ['an unknown user', { 'x-auth-token': 'ann' }, 'GET /resource_providers', 403],
  ['the service role', { 'x-auth-token': 'nova', 'x-roles': 'member, Service' }, 'GET /resource_providers', 200],
  ['admin with other roles', { ...ADMIN, 'x-roles': 'member' }, 'GET /resource_providers', 403],
  ['a system-scoped admin', { ...ADMIN, 'openstack-system-scope': 'all' }, 'GET /resource_providers', 403],
  ['admin', { ...ADMIN, 'content-type': 'application/json' }, 'POST /reshaper', 403],
  ['a reader', { 'x-auth-token': 'ann:mine', 'x-roles': 'reader' }, 'GET /usages?project_id=mine', 200],
  ['a reader', { 'x-auth-token': 'ann:mine', 'x-roles': 'reader' }, 'GET /usages?project_id=theirs', 403],
  [
    'a reader',
    { 'x-auth-token': 'ann:mine', 'x-roles': 'reader' },
    'GET /usages?project_id=mine&project_id=theirs',
    403,
  ],
])('%s (%j) asking %s gets %i', async (_, headers, line, status) => {
  const answer = await berth.api.raw(...line.split(' '), { ...headers, 'openstack-api-version': 'placement latest' });
  expect(answer.status).toBe(status);
});

describe('bad input', () => {
  const inventory = (fields) => `{"resource_provider_generation": 0, "inventories": {"VCPU": {"total": 8, ${fields}}}}`;

  test.each([
    ['a NUL', '/resource_providers', { name: 'a\0b' }, "field 'name'"],
    ['a lone surrogate', '/resource_providers', '{"name": "\\ud800"}', "field 'name'"],
    ['bytes that are not UTF-8', '/resource_providers', Buffer.from('{"name": "\xff"}', 'latin1'), 'utf-8'],
    [
      'deep nesting',
      '/resource_providers',
      `{"name": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`,
      "32 levels deep in field 'name",
    ],
    ['a class name that ends in a newline', '/resource_classes', { name: 'CUSTOM_A\n' }, "instance['name']"],
    ['a NUL in an owner', '/allocations', { [randomUUID()]: claimBody({}, { user_id: '\0' }) }, '.user_id'],
  ])('%s is a 400 that names the field', async (_, path, body, named) => {
    expect(await berth.api.post(path, body)).toMatchObject({ status: 400, detail: expect.stringContaining(named) });
  });

  test.each([
    ['"allocation_ratio": NaN', 'allocation_ratio'],
    ['"allocation_ratio": 1e999', 'allocation_ratio'],
    ['"reserved": 2000, "allocation_ratio": -1', 'allocation_ratio'],
    ['"reserved": 9, "allocation_ratio": 0.5', 'reserved'],
  ])('an inventory with %s is a 400 that names %s', async (fields, named) => {
    const answer = await berth.api.put(
      `/resource_providers/${await addProvider(berth.api)}/inventories`,
      inventory(fields),
    );
    expect(answer).toMatchObject({ status: 400, detail: expect.stringContaining(named) });
  });

  test.each([
    ['/allocation_candidates?resources=VCPU:1&limit=x&limit=1', "instance['limit']"],
    ['/resource_providers?name=a%00', "parameter 'name'"],
    ['/resource_providers?name=%ED%A0%80', "parameter 'name'"],
    ['/traits/CUSTOM_%00', "path's name"],
    ['/resource_providers?__proto__=1', "'__proto__' was unexpected"],
  ])('%s is a 400 that names the field', async (path, named) => {
    expect(await berth.api.get(path)).toMatchObject({ status: 400, detail: expect.stringContaining(named) });
  });

  test('a name in a path may not end in a newline either, and the error stays on one line', async () => {
    expect((await berth.api.put('/traits/CUSTOM_A%0A')).status).toBe(400);
    expect((await berth.api.put('/resource_classes/CUSTOM_A%0A')).detail).toMatch(
      /^JSON does not validate: 'CUSTOM_A\\u000a' [^\n]*$/,
    );
    expect((await berth.api.raw('GET', '/traits/%FF', ADMIN)).status).toBe(400);
  });

  test('a body past the limit is 413, and an error quotes little of one below it', async () => {
    expect(await berth.api.post('/resource_providers', { name: 'x'.repeat(32 * 2 ** 20) })).toMatchObject({
      status: 413,
      detail: 'The request body is larger than 8388608 bytes.',
    });
    const { status, detail } = await berth.api.post('/resource_providers', { name: 'x'.repeat(2 ** 20) });
    expect(status).toBe(400);
    expect(detail.length).toBeLessThan(400);
  });

  test("a URL as long as Nova's is served, and one past the limit is refused by name", async () => {
    const listing = (count) =>
      `/resource_providers?member_of=in:${Array.from({ length: count }, () => randomUUID()).join()}`;
    expect((await berth.api.get(listing(1100))).status).toBe(200);
    expect(await berth.api.raw('GET', listing(3600), ADMIN)).toMatchObject({
      status: 431,
      detail: expect.stringContaining('131072 bytes'),
    });
  });

  test('an upper-case media type and a byte order mark are accepted', async () => {
    const answer = await berth.api
      .as({ 'content-type': 'APPLICATION/JSON; charset=UTF-8' })
      .post('/resource_providers', '\uFEFF{"name": "marked"}');
    expect(answer.body.name).toBe('marked');
  });

  test('text that means something to SQL, JSON or an array stays text', async () => {
    const text = `'); DROP TABLE providers; -- "{a,b}" \\ $1 ? ☃ 𝄞`;
    const uuid = await addProvider(berth.api, { name: text, inventories: { VCPU: 1 } });
    await claim(berth.api, randomUUID(), { [uuid]: { VCPU: 1 } }, { project_id: text });
    expect(
      (await berth.api.get(`/resource_providers?name=${encodeURIComponent(text)}`)).body.resource_providers,
    ).toMatchObject([{ uuid, name: text }]);
    expect((await berth.api.at(9).get(`/usages?project_id=${encodeURIComponent(text)}`)).body.usages).toEqual({
      VCPU: 1,
    });
  });
});
