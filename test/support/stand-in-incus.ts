// Stands in for Incus, to stage running instances, which the real one in CI cannot start.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { selfSigned } from './certificates.ts';

const sync = (metadata) => [200, { type: 'sync', metadata }];
export const refusal = (status, error) => [status, { type: 'error', error }];

export async function startIncus() {
  const incus = {
    reset() {
      const member = (name) => ({
        server_name: name,
        status: 'Online',
        architecture: 'x86_64',
        failure_domain: 'default',
        groups: ['default'],
        config: {},
      });
      /** `calls` has each change, and `fates` the error or 'hang' for the next of its kind. */
      Object.assign(incus, {
        members: [member('n1'), member('n2')],
        instances: [],
        operations: [],
        calls: [],
        fates: {},
        intercept: () => {},
      });
    },
    add(name, config = {}, fields = {}) {
      const instance = {
        name,
        project: 'default',
        location: 'n1',
        status: 'Running',
        type: 'container',
        ephemeral: false,
        created_at: new Date().toISOString(),
        ...fields,
      };
      incus.instances.push(Object.assign(instance, { config: { 'volatile.uuid': randomUUID(), ...config } }));
      return instance;
    },
  };
  const isAway = ({ location }) => incus.members.find((each) => each.server_name === location).status === 'Offline';
  const shown = (instance) =>
    isAway(instance)
      ? { ...instance, status: 'Error', config: null }
      : { ...instance, expanded_config: instance.config };

  function operate(instance, kind, call, effect) {
    incus.calls.push(call);
    const fate = incus.fates[kind];
    delete incus.fates[kind];
    const operation = {
      id: randomUUID(),
      class: 'task',
      description: 'Migrating instance',
      may_cancel: true,
      status_code: 103,
      err: '',
      resources: { instances: [`/1.0/instances/${instance.name}`] },
    };
    operation.end = (err = '') => (Object.assign(operation, { err, status_code: err ? 400 : 200 }), err || effect());
    incus.operations.push(operation);
    if (fate !== 'hang') operation.end(fate);
    return [202, { type: 'async', metadata: operation }];
  }

  function onInstance(instance, method, searchParams, body) {
    if (method === 'GET') return isAway(instance) ? refusal(500, 'Server is offline') : sync(shown(instance));
    if (method === 'PATCH') {
      instance.config = Object.fromEntries(
        Object.entries({ ...instance.config, ...body.config }).filter(([, value]) => value),
      );
      return sync({});
    }
    if (method === 'PUT')
      return operate(
        instance,
        body.action,
        `${body.action} ${instance.name}`,
        () => (instance.status = body.action === 'stop' ? 'Stopped' : 'Running'),
      );
    if (!body.live && instance.status !== 'Stopped' && !isAway(instance))
      return refusal(400, 'Instance must be stopped to be moved statelessly');
    return operate(instance, 'move', `${body.live ? 'live' : 'cold'} ${instance.name}`, () =>
      Object.assign(instance, { location: searchParams.get('target') }, !body.live && { status: 'Stopped' }),
    );
  }

  function answer(method, { pathname, searchParams }, body) {
    const [kind, name] = pathname.replace('cluster/', '').split('/').slice(2);
    if (kind === 'resources') return sync({ cpu: { total: 16 }, memory: { total: 16 * 1024 ** 3 } });
    if (kind === 'certificates') return sync({ restricted: false });
    if (!name)
      return sync(
        { members: incus.members, instances: incus.instances.map(shown), operations: { all: incus.operations } }[kind],
      );
    const found = incus[kind].find((each) => [each.name, each.server_name, each.id].includes(name));
    if (!found) return refusal(404, 'Not found');
    if (kind === 'instances') return onInstance(found, method, searchParams, body);
    if (method === 'DELETE') found.end('Cancelled');
    if (method === 'PUT') found.config = body.config;
    return sync(found);
  }

  const [own, client] = [selfSigned(), selfSigned()];
  const server = createServer(own, async (request, response) => {
    const [url, body] = [new URL(request.url, 'https://incus'), JSON.parse((await text(request)) || '{}')];
    const [status, envelope] = incus.intercept(url, request) ?? answer(request.method, url, body);
    if (status === 'drop') request.socket.destroy();
    else if (status !== 'hang')
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(envelope));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  incus.env = {
    INCUS_URL: `https://127.0.0.1:${server.address().port}`,
    INCUS_CLIENT_CERT: client.certFile,
    INCUS_CLIENT_KEY: client.keyFile,
    INCUS_SERVER_CERT: own.certFile,
  };
  incus.close = () => server.close().closeAllConnections();
  return incus;
}
