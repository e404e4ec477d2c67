// Compute Engine's API on loopback, with a token service. Its lists have two items a page.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { scratchFolder } from './store.ts';

const PROJECT = '/compute/v1/projects/batch';
export const ZONE = 'europe-west4-a';
const TYPES = {
  'n2-standard-4': { guestCpus: 4, memoryMb: 16_384, architecture: 'X86_64' },
  'g2-standard-8': {
    guestCpus: 8,
    memoryMb: 32_768,
    accelerators: [{ guestAcceleratorType: 'nvidia-l4', guestAcceleratorCount: 1 }],
  },
};

export const refusal = (code, reason, message) => [code, { error: { code, message, errors: [{ reason, message }] } }];
const found = (body) => (body ? [200, body] : refusal(404, 'notFound', 'The resource was not found'));

export async function startGce() {
  const folder = scratchFolder();
  const fileOf = (name, content) => (writeFileSync(join(folder, name), content), join(folder, name));
  let tokens = 0;
  const gce = {
    reset: () =>
      Object.assign(gce, {
        templates: [],
        machines: [],
        operations: [],
        requests: [],
        /** Gives an answer in place of the real one, 'drop', or 'lose' to drop the real one. */
        intercept: () => undefined,
        /** Asked at each look: false while the operation goes on, an error, or true for success. */
        outcome: () => true,
      }),
    addTemplate(name, labels = { berth: '' }, properties = {}, scope = 'global') {
      const disks = [{ boot: true, initializeParams: { diskSizeGb: '50' } }];
      gce.templates.push({ scope, name, properties: { machineType: 'n2-standard-4', disks, labels, ...properties } });
    },
  };

  const operation = (fields, settle) => {
    const made = { name: `operation-${gce.operations.length}`, status: 'RUNNING', ...fields };
    gce.operations.push({ made, settle });
    return [200, made];
  };
  const remove = (machine) => (gce.machines = gce.machines.filter((each) => each !== machine));
  const insert = (query, body) => {
    const id = query.get('requestId');
    const earlier = gce.operations.find(({ made }) => made.clientOperationId === id);
    if (earlier) return [200, earlier.made];
    if (gce.machines.some(({ name }) => name === body.name)) return refusal(409, 'alreadyExists', 'It already exists');
    const { properties } = gce.templates.find(({ scope, name }) =>
      query.get('sourceInstanceTemplate').endsWith(`/${scope}/instanceTemplates/${name}`),
    );
    const machine = { ...properties, ...body, status: 'PROVISIONING' };
    gce.machines.push(machine);
    return operation({ operationType: 'insert', clientOperationId: id, targetLink: body.name }, (isDone) =>
      isDone ? (machine.status = 'RUNNING') : remove(machine),
    );
  };
  const look = ({ made, settle }) => {
    const outcome = made.status !== 'DONE' && gce.outcome(made);
    if (outcome) settle(outcome === true);
    return Object.assign(made, outcome && { status: 'DONE' }, outcome.code && { error: { errors: [outcome] } });
  };

  function answer(method, { pathname, searchParams: query }, body) {
    const page = (items, start = Number(query.get('pageToken'))) => [
      200,
      items.length === 0
        ? {}
        : { items: items.slice(start, start + 2), ...(items.length > start + 2 && { nextPageToken: `${start + 2}` }) },
    ];
    const [, scope] = new RegExp(`^${PROJECT}/(.+)/instanceTemplates$`).exec(pathname) ?? [];
    if (scope) return page(gce.templates.flatMap(({ scope: own, ...template }) => (own === scope ? template : [])));
    const [, kind, name] = new RegExp(`^${PROJECT}/zones/${ZONE}/(\\w+)/?(.*)`).exec(pathname) ?? [];
    if (kind === 'machineTypes') return found(TYPES[name]);
    if (kind === 'operations') return found(look(gce.operations.find(({ made }) => made.name === name)));
    if (kind !== 'instances') return found();
    if (!name) return method === 'GET' ? page(gce.machines) : insert(query, body);
    const machine = gce.machines.find((each) => each.name === name);
    if (method === 'GET' || !machine) return found(machine);
    if (machine.deletionProtection) return refusal(400, 'invalid', 'It is protected against deletion');
    if (/PROVISIONING|STOPPING/.test(machine.status)) return refusal(400, 'resourceNotReady', 'It is not ready');
    machine.status = 'STOPPING';
    return operation({ operationType: 'delete' }, () => remove(machine));
  }

  const server = createServer(async (request, response) => {
    const [{ method, url }, content] = [request, await text(request)];
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (url === '/token') return send(200, { access_token: `token-${++tokens}`, expires_in: 3600 });
    const seen = { method, url, body: content ? JSON.parse(content) : undefined, token: request.headers.authorization };
    gce.requests.push(seen);
    const instead = gce.intercept(seen);
    if (instead === 'drop') return request.socket.destroy();
    const [status, body] = Array.isArray(instead) ? instead : answer(method, new URL(url, gce.url), seen.body);
    const { BERTH_TEST_TRAFFIC: traffic } = process.env;
    const exchange = { method, url, request: seen.body, status, answer: body };
    if (traffic) appendFileSync(join(traffic, 'gce.jsonl'), `${JSON.stringify(exchange)}\n`);
    return instead === 'lose' ? request.socket.destroy() : send(status, body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  gce.url = `http://127.0.0.1:${server.address().port}`;

  const federated = {
    type: 'external_account',
    audience: 'test',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${gce.url}/token`,
    credential_source: { file: fileOf('subject', 'subject') },
  };
  gce.env = {
    CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE: `${gce.url}/compute/v1/`,
    GOOGLE_APPLICATION_CREDENTIALS: fileOf('federated.json', JSON.stringify(federated)),
    METADATA_SERVER_DETECTION: 'none',
    // Whatever is sent to another address comes here instead, and is refused.
    HTTP_PROXY: gce.url,
    HTTPS_PROXY: gce.url,
    NO_PROXY: '127.0.0.1',
  };
  gce.strays = [];
  server.on('connect', ({ url }, socket) => (gce.strays.push(url), socket.destroy()));
  gce.keyFile = () => {
    const private_key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
      type: 'pkcs8',
      format: 'pem',
    });
    return fileOf(
      'key.json',
      JSON.stringify({ type: 'service_account', client_email: 'berth@batch.example', private_key }),
    );
  };
  gce.close = () => (server.closeAllConnections(), server.close());
  return gce.reset();
}
