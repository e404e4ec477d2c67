import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { APIS } from '../../../src/server/http/app.ts';
import { useBerth } from '../../support/berth.ts';

const berth = useBerth(['--prefix', '/placement']);
const NAMES = ['placement', 'berth', 'monitoring'];
const documents = {};
let page;

const nodesOf = (node) =>
  typeof node === 'object' && node !== null ? [node, ...Object.values(node).flatMap(nodesOf)] : [];
const operationsOf = ({ paths }) => nodesOf(paths).filter(({ operationId }) => operationId);
const exampleOf = (part) => part?.content?.['application/json'].example;

beforeAll(async () => {
  page = (await berth.api.raw('GET', '/docs')).body;
  for (const [, path, name] of page.matchAll(/href="(docs\/(\w+)\.json)"/g))
    documents[name] = await (await fetch(new URL(path, `${berth.url}/docs`))).json();
});

test('the page tells of tokens, the version header, generations and errors, and links each document', () => {
  for (const heading of ['Tokens', 'The version header', 'Generations', 'Errors', 'A first claim'])
    expect(page).toContain(`<h3>${heading}</h3>`);
  expect(Object.keys(documents)).toEqual(NAMES);
});

test.each(NAMES)('%s.json has every route, refers only to itself, and has examples that fit', (name) => {
  const document = documents[name];
  const { routes } = APIS.find(({ description }) => description.document.info.title === document.info.title);
  expect(routes.filter(({ method, path }) => !document.paths[path]?.[method.toLowerCase()])).toEqual([]);
  expect(document.servers).toEqual([{ url: '/placement' }]);

  const known = Object.keys(document.components.schemas).map((schema) => `#/components/schemas/${schema}`);
  const nodes = nodesOf(document);
  expect(nodes.filter((node) => (node.$ref && !known.includes(node.$ref)) || node.$dynamicRef)).toEqual([]);
  expect(nodes.filter((node) => node['x-until'])).toEqual([]);

  const ajv = new Ajv2020({ strict: false, validateFormats: false, validateSchema: false });
  const examples = new Map(nodes.filter((node) => 'example' in node).map((node) => [JSON.stringify(node), node]));
  for (const { schema, example } of examples.values()) {
    ajv.validate({ ...schema, components: document.components }, example);
    expect(ajv.errors).toBeNull();
  }
});

test('any other document is 404', async () => {
  for (const file of ['placement.yaml', '..%2Fpackage.json', 'constructor'])
    expect((await berth.api.get(`/docs/${file}`)).status).toBe(404);
});

test("the page's commands send every example, and get the answers that it shows", async () => {
  const commands = page
    .match(/(?<=<pre>)curl [^<]*/g)
    .map((html) => html.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)));
  const statuses = page.match(/(?<=<p><small>)\d{3}(?=<)/g);
  const steps = Object.values(documents).flatMap((document) =>
    (document['x-walkthrough']?.operations ?? []).map((id) =>
      operationsOf(document).find(({ operationId }) => operationId === id),
    ),
  );
  const unsent = Object.values(documents)
    .flatMap(operationsOf)
    .filter((operation) => exampleOf(operation.requestBody) && !steps.includes(operation));
  expect([commands.length, statuses.length, unsent]).toEqual([steps.length, steps.length, []]);

  for (const [index, { operationId, requestBody, responses }] of steps.entries()) {
    const { stdout } = await promisify(execFile)('bash', ['-ec', `${commands[index]} -sS -w '\\n%{http_code}'`], {
      env: { ...process.env, BERTH_URL: berth.url, BERTH_TOKEN: 'admin' },
    });
    const status = statuses[index];
    const answer = responses[status];
    expect([operationId, stdout]).toEqual([operationId, expect.stringMatching(`\n${status}$`)]);
    if (exampleOf(answer)) expect(JSON.parse(stdout.slice(0, -status.length))).toEqual(exampleOf(answer));
    if (operationId !== 'claim') continue;
    const refused = await berth.api.put(`/allocations/${crypto.randomUUID()}`, exampleOf(requestBody));
    expect(refused.body.errors).toEqual([{ ...exampleOf(responses['4XX']).errors[0], request_id: expect.any(String) }]);
  }
});
