// Jest loads this once for each worker, and everything else anew for each file. So the API's description is read and
// compiled here, for client.ts.
import { TestEnvironment } from 'jest-environment-node';
import { APIS } from '../../dist/server/http/app.js';
import { checkJson } from '../../dist/server/http/validation.js';
import { entryOf } from '../../dist/support/collections.js';
import { jsonSchemaOf } from '../../dist/support/openapi.js';

export default class Environment extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.checkAgainstDescription = checkAgainstDescription;
  }
}

const compilables = new WeakMap();

/** An answer may hold one recursive schema in several places, and ajv wants another anchor for each. */
function compilable(schema) {
  let anchors = 0;
  const copy = (node, anchor) => {
    if (typeof node !== 'object' || node === null) return node;
    if (Array.isArray(node)) return node.map((item) => copy(item, anchor));
    const nearest = node.$dynamicAnchor ? `anchor-${anchors++}` : anchor;
    return {
      ...Object.fromEntries(Object.entries(node).map(([key, value]) => [key, copy(value, nearest)])),
      ...(node.$dynamicAnchor && { $dynamicAnchor: nearest }),
      ...(node.$dynamicRef && { $dynamicRef: `#${nearest}` }),
    };
  };
  return entryOf(compilables, schema, () => copy(schema));
}

function checkAgainstDescription(method, path, version, { status, body }) {
  for (const { description, routes } of APIS) {
    const pathname = path.split('?')[0];
    const route = routes.find(
      (each) => each.method === method && new RegExp(`^${each.path.replace(/\{\w+\}/g, '[^/]+')}$`).test(pathname),
    );
    const operation = route && description.operation(method, route.path, version);
    if (!operation || status >= 500) continue;
    const described = operation.responses[status < 400 ? status : '4XX'];
    if (!described) throw new Error(`${method} ${route.path} answered ${status}, which the description lacks`);
    if (jsonSchemaOf(described)) checkJson(compilable(jsonSchemaOf(described)), body);
  }
}
