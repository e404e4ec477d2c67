import { classExists, nameNotFound } from '../../../core/ledger/refusals.ts';
import { addNames, deleteName, renameClass } from '../../operations/providers/names.ts';
import { descriptionOf } from '../../../support/openapi.ts';
import { route, type Call, type Reply } from '../route.ts';
import { checkJson } from '../validation.ts';
import { LATEST, SINCE } from './microversions.ts';

const KIND = 'resource_class';
const CUSTOM_NAME = descriptionOf('placement.yaml').schema('CustomName', LATEST);

export const resourceClassRoutes = [
  route('GET /resource_classes', 'placement:resource_classes:list', async (call) => {
    const { vocabulary } = await call.service.mirror.current();
    return { body: { resource_classes: [...vocabulary[KIND].keys()].map((name) => view(call, name)) } };
  }),

  route('POST /resource_classes', 'placement:resource_classes:create', async ({ service, author, body }) => {
    const { name } = body<{ name: string }>();
    if (!(await addNames(service.database, author, KIND, [name]))) throw classExists(name);
    return { status: 201, location: `/resource_classes/${name}` };
  }),

  route('GET /resource_classes/{name}', 'placement:resource_classes:show', async (call) => {
    const name = call.param('name');
    const modifiedAtMs = (await call.service.mirror.current()).vocabulary[KIND].get(name);
    if (modifiedAtMs === undefined) throw nameNotFound(KIND, name);
    return { body: view(call, name), modifiedAtMs };
  }),

  route('PUT /resource_classes/{name}', 'placement:resource_classes:update', (call) =>
    call.version >= SINCE.putCreatesClass ? ensure(call) : rename(call),
  ),

  route('DELETE /resource_classes/{name}', 'placement:resource_classes:delete', async ({ service, author, param }) => {
    await deleteName(service.database, author, KIND, param('name'));
    return { status: 204 };
  }),
];

async function ensure({ service, author, param }: Call): Promise<Reply> {
  const name = param('name');
  checkJson(CUSTOM_NAME, { name });
  const created = await addNames(service.database, author, KIND, [name]);
  return { status: created ? 201 : 204, location: `/resource_classes/${name}` };
}

async function rename(call: Call): Promise<Reply> {
  const { name } = call.body<{ name: string }>();
  await renameClass(call.service.database, call.author, call.param('name'), name);
  return { body: view(call, name) };
}

function view({ prefix }: Call, name: string): object {
  return { name, links: [{ rel: 'self', href: `${prefix}/resource_classes/${name}` }] };
}
