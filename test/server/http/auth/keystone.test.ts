import { CallerCache } from '../../../../src/server/http/auth/caller-cache.ts';
import { startBerth } from '../../../support/berth.ts';
import { times } from '../../../support/ledger.ts';
import { runBerth } from '../../../support/process.js';
import { startCloud } from '../../../support/stand-in-cloud.ts';
import { createStore } from '../../../support/store.ts';
import { until } from '../../../support/waiting.ts';

let cloud, store, berth;
let issued = 0;

function issue(fields = {}) {
  const secret = `keystone-secret-${issued++}`;
  cloud.tokens[secret] = {
    user: { id: 'ann' },
    project: { id: 'mine' },
    roles: [{ name: 'Admin' }],
    expires_at: new Date(Date.now() + 3_600_000).toISOString(),
    ...fields,
  };
  return secret;
}
const list = (secret, headers) => berth.api.as({ 'x-auth-token': secret, ...headers }).get('/resource_providers');

beforeAll(async () => {
  [cloud, store] = await Promise.all([startCloud(), createStore()]);
  const flags = ['--auth', 'keystone', '--keystone-public-url', 'https://keystone.test/v3', '--accept-api-tokens'];
  berth = await startBerth([...store.flags, ...flags], { env: { ...cloud.env, TZ: 'Asia/Tokyo' } });
  cloud.placementUrl = berth.url;
});
afterEach(() => (cloud.intercept = () => undefined));
afterAll(async () => {
  await berth.stop();
  await store.drop();
  cloud.close();
  expect(JSON.stringify(berth.log)).not.toMatch(/"level":"error"|keystone-secret|open sesame/);
});

test.each([
  ['an admin', {}, 200],
  ['a member that claims more in X-Roles', { roles: [{ name: 'member' }] }, 403],
  ['system scope', { project: undefined, system: { all: true } }, 403],
  ['domain scope', { project: undefined, domain: { id: 'default' } }, 403],
  ['no scope', { project: undefined, roles: undefined }, 403],
  ['a past expiry', { expires_at: '2020-01-01T00:00:00.000000Z' }, 401],
  ['an expiry without its zone', { expires_at: new Date(Date.now() + 3_600_000).toISOString().slice(0, -1) }, 200],
  ['an application credential', { application_credential: { restricted: true } }, 200],
  ['an application credential with access rules', { application_credential: { access_rules: [{}] } }, 401],
  ['no user', { user: undefined }, 503],
])('a token with %s', async (_, fields, status) => {
  expect((await list(issue(fields))).status).toBe(status);
});

test.each(['', 'admin', 'caf\u00e9', 'x'.repeat(5000)])('bad token %# is told where to log in', async (secret) => {
  expect(await list(secret)).toMatchObject({
    status: 401,
    headers: { 'www-authenticate': 'Keystone uri="https://keystone.test/v3"' },
  });
});

test('a service token adds no rights, and must be valid', async () => {
  expect((await list(issue({ roles: [] }), { 'x-service-token': issue() })).status).toBe(403);
  expect((await list(issue(), { 'x-service-token': 'forged' })).status).toBe(401);
});

test("an expired token passes beside a service's, and never alone", async () => {
  const expired = issue({ expires_at: '2020-01-01T00:00:00Z', isExpired: true });
  const [service, other] = [issue({ roles: [{ name: 'service' }] }), issue()];
  const statusWith = async (voucher) => (await list(expired, voucher && { 'x-service-token': voucher })).status;
  expect([await statusWith(service), await statusWith(), await statusWith(other)]).toEqual([200, 401, 401]);
  const lapsed = issue({ roles: [{ name: 'service' }], expires_at: '2020-01-01T00:00:00Z', isExpired: true });
  expect(await statusWith(lapsed)).toBe(401);
});

test.each(['drop', 503])('a Keystone that fails once with %s is asked again', async (fault) => {
  const faults = [[fault, {}]];
  cloud.intercept = () => faults.pop();
  expect([(await list(issue())).status, faults]).toEqual([200, []]);
});

test("Berth's own tokens work beside Keystone's, and are never sent there", async () => {
  const admin = berth.api.as({ 'x-auth-token': issue() });
  const { secret } = (await admin.post('/berth/v1/tokens', { name: 'prometheus', roles: ['monitor'] })).body;
  const before = cloud.validations;
  const scrape = async (token) => (await berth.api.raw('GET', '/metrics', { authorization: `Bearer ${token}` })).status;
  expect([await scrape(secret), await scrape(`${secret}0`), (await list(secret)).status]).toEqual([200, 401, 403]);
  expect(cloud.validations).toBe(before);
});

test('a valid token is validated once, and is not remembered past its expiry', async () => {
  const [secret, before] = [issue(), cloud.validations];
  await times(10, () => list(secret));
  await list(secret);
  expect(cloud.validations).toBe(before + 1);

  const brief = issue({ expires_at: new Date(Date.now() + 1500).toISOString() });
  expect((await list(brief)).status).toBe(200);
  await until(async () => (await list(brief)).status === 401);
});

test('the cache drops its oldest token when full, and keeps none if its lifetime is 0', async () => {
  const validations = async (cache) => {
    let asked = '';
    for (const secret of 'abacba')
      await cache.get(secret, async () => ({ caller: (asked += secret), expiresAtMs: Infinity }));
    return asked;
  };
  expect(await validations(new CallerCache(60_000, 2))).toBe('abca');
  expect(await validations(new CallerCache(0))).toBe('abacba');
});

test('when its own token stops working, Berth logs in again, once', async () => {
  const before = cloud.logins;
  cloud.issued = 'renewed';
  expect((await times(5, () => list(issue()))).map(({ status }) => status)).toEqual([200, 200, 200, 200, 200]);
  expect(cloud.logins).toBe(before + 1);
});

test.each([401, 403, 500])('a Keystone that answers %i gives 503, which is not remembered', async (status) => {
  const secret = issue();
  cloud.intercept = () => [status, {}];
  expect(await list(secret)).toMatchObject({ status: 503, code: 'berth.keystone_unavailable' });
  cloud.intercept = () => undefined;
  expect((await list(secret)).status).toBe(200);
});

test('the CLI logs in from OS_*, with a URL or through the catalog, unless it is given a token', async () => {
  cloud.tokens[cloud.issued] = cloud.tokens[issue({ user: { id: 'operator' } })];
  const { env } = cloud;
  expect((await runBerth(['whoami'], { env })).stdout).toContain('operator (keystone)');
  expect((await berth.cli(['whoami'], { env })).stdout).toContain('operator (keystone)');
  const token = issue({ project: undefined, system: { all: true } });
  expect((await berth.cli(['whoami', '--token', token], { env })).stdout).toMatch(/ann .*\n.*system/);
});
