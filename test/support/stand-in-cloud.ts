// Stands in for Keystone and Nova, to stage what a real cloud does only by accident. CI also runs the real ones.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { json } from 'node:stream/consumers';

const PAGE_SIZE = 2;

/** With `tls`, the options of an HTTPS server. */
export async function startCloud(tls) {
  const cloud = {
    servers: [],
    migrations: [],
    hypervisors: [],
    services: [],
    groups: [],
    unlisted: [],
    /** What Keystone knows of each caller's token, by its secret. */
    tokens: {},
    /** The token that a login gets. Changing it makes the earlier ones stop working. */
    issued: 'issued',
    logins: 0,
    validations: 0,
    placementUrl: undefined,
    intercept: () => undefined,
  };
  const page = (key, items, idField, marker) => {
    const start = items.findIndex((item) => item[idField] === marker) + 1;
    return [200, { [key]: items.slice(start, start + PAGE_SIZE) }];
  };

  function nova({ pathname, searchParams }) {
    const marker = searchParams.get('marker');
    const wantsDeleted = searchParams.has('deleted');
    if (pathname === '/servers/detail')
      return page(
        'servers',
        cloud.servers.filter(({ status }) => (status === 'SOFT_DELETED') === wantsDeleted),
        'id',
        marker,
      );
    if (pathname === '/os-migrations') return page('migrations', cloud.migrations, 'uuid', marker);
    if (pathname === '/os-hypervisors/detail') return page('hypervisors', cloud.hypervisors, 'id', marker);
    if (pathname === '/os-server-groups')
      return [200, { server_groups: cloud.groups.slice(searchParams.get('offset')).slice(0, PAGE_SIZE) }];
    if (pathname === '/os-services') return [200, { services: cloud.services }];
    const hypervisor = cloud.hypervisors.find(({ id }) => pathname === `/os-hypervisors/${id}`);
    if (hypervisor) return [200, { hypervisor }];
    const server = [...cloud.servers, ...cloud.unlisted].find(({ id }) => pathname === `/servers/${id}`);
    return server ? [200, { server }] : [404, { itemNotFound: {} }];
  }

  async function keystone(request) {
    const { identity } = (await json(request)).auth;
    const secret = identity.password?.user.password ?? identity.token?.id ?? identity.application_credential.secret;
    const catalog = [{ type: 'compute', endpoints: [{ interface: 'public', url: cloud.url }] }];
    if (cloud.placementUrl)
      catalog.push({ type: 'placement', endpoints: [{ interface: 'public', url: cloud.placementUrl }] });
    cloud.logins++;
    return secret === 'open sesame' ? [201, { token: { catalog } }] : [401, { error: { message: secret } }];
  }

  function validate({ headers }, { searchParams }) {
    if (headers['x-auth-token'] !== cloud.issued) return [401, { error: {} }];
    cloud.validations++;
    const token = cloud.tokens[headers['x-subject-token']];
    const isHidden = token?.isExpired && !searchParams.has('allow_expired');
    return token && !isHidden ? [200, { token }] : [404, { error: {} }];
  }

  function answer(url, request) {
    if (request.method === 'POST') return keystone(request);
    return url.pathname === '/v3/auth/tokens' ? validate(request, url) : nova(url);
  }

  const server = (tls ? createTlsServer : createServer)(tls ?? {}, async (request, response) => {
    const url = new URL(request.url, cloud.url);
    const [status, body] = (await cloud.intercept(url, request)) ?? (await answer(url, request));
    if (status === 'drop') return void request.socket.destroy();
    response
      .writeHead(status, { 'content-type': 'application/json', 'x-subject-token': cloud.issued })
      .end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cloud.url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  cloud.env = { OS_AUTH_URL: cloud.url, OS_USERNAME: 'admin', OS_PASSWORD: 'open sesame', OS_PROJECT_NAME: 'admin' };
  cloud.close = () => server.close().closeAllConnections();
  return cloud;
}
