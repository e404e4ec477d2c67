// keystone.js OPENSTACK_FOLDER PORT BERTH_URL: holds --auth keystone to a real Keystone, which it stops at the end.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { runBerth } from '../test/support/process.js';

const [folder, port, berthUrl] = process.argv.slice(2);
const inDefaultDomain = (name) => ({ name, domain: { id: 'default' } });

async function keystone(path, body, secret) {
  const headers = { 'content-type': 'application/json', ...(secret && { 'x-auth-token': secret }) };
  const response = await fetch(process.env.OS_AUTH_URL + path, { method: 'POST', headers, body: JSON.stringify(body) });
  assert.equal(response.status, 201, `POST ${path}`);
  return { secret: response.headers.get('x-subject-token'), ...Object.values(await response.json())[0] };
}
function logIn(name, scope) {
  const password = { user: { ...inDefaultDomain(name), password: 'secret' } };
  return keystone('/auth/tokens', { auth: { identity: { methods: ['password'], password }, scope } });
}
const inProject = (name) => ({ project: inDefaultDomain(name) });

async function expectStatus(status, what, secret, path = '/resource_providers') {
  const headers = { 'x-auth-token': secret, 'x-roles': 'admin', 'openstack-api-version': 'placement latest' };
  assert.equal((await fetch(berthUrl + path, { headers })).status, status, what);
}

const openstack = (...args) => JSON.parse(execFileSync('openstack', [...args, '-f', 'json']));
const { uuid } = openstack('resource', 'provider', 'create', 'through-keystone');
const { stdout, stderr } = await runBerth(['hosts', '--json']);
assert.ok(stdout.includes(uuid), `the CLI finds Berth in the catalog too: ${stderr}`);

const admin = await logIn('admin', inProject('admin'));
const reader = await logIn('reader', inProject('demo'));
await expectStatus(200, 'admin', admin.secret);
await expectStatus(401, 'a forged token', [...admin.secret].with(60, admin.secret[60] === 'A' ? 'B' : 'A').join(''));
await expectStatus(401, "noauth2's token", 'admin');
await expectStatus(403, 'a reader that claims a role', reader.secret);
await expectStatus(200, "a reader's own project", reader.secret, `/usages?project_id=${reader.project.id}`);
await expectStatus(403, 'the wrong project', reader.secret, `/usages?project_id=${admin.project.id}`);
await expectStatus(403, 'system scope', (await logIn('admin', { system: { all: true } })).secret);

async function logInAsApplication(fields) {
  const path = `/users/${admin.user.id}/application_credentials`;
  const { id, secret } = await keystone(path, { application_credential: fields }, admin.secret);
  const identity = { methods: ['application_credential'], application_credential: { id, secret } };
  return keystone('/auth/tokens', { auth: { identity } });
}
const limited = await logInAsApplication({
  name: 'limited',
  access_rules: [{ service: 'compute', method: 'GET', path: '/servers' }],
});
await expectStatus(401, 'a credential with access rules', limited.secret);

// A credential's token ends with the credential, which spares waiting an hour.
const expiresAtMs = Date.now() + 5000;
const brief = await logInAsApplication({ name: 'brief', expires_at: new Date(expiresAtMs).toISOString() });
await expectStatus(200, 'a token about to expire', brief.secret);
await sleep(expiresAtMs + 1000 - Date.now());
await expectStatus(401, 'an expired token', brief.secret);

const service = await logIn('service', inProject('service'));
const statusBeside = async (voucher) =>
  (
    await fetch(`${berthUrl}/resource_providers`, {
      headers: { 'x-auth-token': brief.secret, 'x-service-token': voucher },
    })
  ).status;
assert.deepEqual([await statusBeside(service.secret), await statusBeside(reader.secret)], [200, 401]);
await expectStatus(401, 'an expired token that was vouched for before', brief.secret);

const byToken = { OS_AUTH_TYPE: 'token', OS_TOKEN: admin.secret, OS_PASSWORD: '' };
assert.match((await runBerth(['whoami'], { env: byToken })).stdout, /\(keystone\)/);
const scraper = (await runBerth(['token', 'create', 'prometheus', '--role', 'monitor'])).stdout.trim();
await expectStatus(200, "one of Berth's own tokens", scraper, '/metrics');

const unseen = await logIn('service', inProject('service'));
execFileSync(`${folder}/run`, ['stop', port]);
await expectStatus(503, 'Keystone is down', unseen.secret);
await expectStatus(200, 'a remembered token while Keystone is down', admin.secret);
console.log('Both clients work through the catalog, bad tokens are refused, and a down Keystone gives 503.');
