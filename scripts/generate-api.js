// Writes src/api/ from the OpenAPI documents. With --check it writes nothing, and fails if src/api/ is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { comment, declarations, locate, resolve, typeOf } from './schema-types.js';

/** Those of Placement's operations that a scheduler needs. */
const OF_PLACEMENT = new Set(['listCandidates', 'claim', 'claimMany', 'getAllocations', 'release']);
const HEADER = '// Generated from openapi/ by `npm run api`. Do not edit.\n';

function operationsOf(file) {
  return Object.entries(locate(file, '#/paths').node).flatMap(([path, given]) => {
    const item = resolve(file, given);
    const { parameters: shared = [], ...methods } = item.node;
    return Object.entries(methods).map(([method, operation]) => {
      const parameters = [...shared, ...(operation.parameters ?? [])].map((each) => resolve(item.file, each));
      return { ...operation, file: item.file, method: method.toUpperCase(), path, parameters };
    });
  });
}

/** What a caller gives before the options: the path's values, and then the body or the candidates query. */
function argumentsOf({ file, parameters, requestBody }) {
  const inPath = parameters.filter(({ node }) => node.in === 'path');
  const exploded = parameters.filter(({ node }) => node.explode);
  return [
    ...inPath.map((each) => ({ name: each.node.name, place: 'path', type: typeOf(each.file, each.node.schema) })),
    ...exploded.map(() => ({ name: 'request', place: 'request', type: 'CandidatesQuery' })),
    ...(requestBody ? [{ name: 'body', place: 'body', type: bodyType(file, requestBody) }] : []),
  ];
}

const bodyType = (file, { content }) => (content ? typeOf(file, content['application/json'].schema) : 'void');
const namedQuery = ({ parameters }) => parameters.filter(({ node }) => node.in === 'query' && !node.explode);
const fieldsOf = (list) => `{ ${list.map(({ name, type }) => `readonly ${name}: ${type};`).join('\n')} }`;

function replyOf({ file, responses }) {
  const [status, response] = Object.entries(responses).find(([key, each]) => key.startsWith('2') && !each['x-dry-run']);
  return { status: Number(status), type: bodyType(file, response) };
}

function typesOf(operation) {
  const given = argumentsOf(operation);
  const query = namedQuery(operation).map(({ file, node }) => {
    const optional = 'default' in resolve(file, node.schema).node ? '' : '?';
    return `\n${comment(node)}readonly ${node.name}${optional}: ${typeOf(file, node.schema)};`;
  });
  return `${operation.operationId}: {
    path: ${fieldsOf(given.filter(({ place }) => place === 'path'))};
    query: {${query.join('')}};
    body: ${given.find(({ place }) => place === 'body')?.type ?? 'undefined'};
    reply: ${replyOf(operation).type};
  };`;
}

function routeOf(operation) {
  const { operationId, method, path, 'x-repeatable': repeatable = method === 'GET', 'x-access-rule': rule } = operation;
  return `${operationId}: ${JSON.stringify({ method, path, status: replyOf(operation).status, repeatable, rule })},`;
}

function methodOf(operation) {
  const { operationId: id, summary, description = '', requestBody } = operation;
  const given = argumentsOf(operation);
  const declared = given.map(
    ({ name, type }) => `${name}: ${type}${name === 'body' && !requestBody.required ? ' = {}' : ''}`,
  );
  const options = namedQuery(operation).length > 0 ? `Query<'${id}'> & CallOptions` : 'CallOptions';
  const inPath = given.filter(({ place }) => place === 'path').map(({ name }) => name);
  const input = [inPath.length > 0 && `path: { ${inPath} }`, ...given.slice(inPath.length).map(({ name }) => name)];
  return `${comment({ description: `${summary}. ${description}` })}${id}(${[...declared, `options?: ${options}`]}):
    Promise<${replyOf(operation).type}> { return this.call('${id}', { ${input.filter(Boolean)} }, options); }`;
}

const operations = [
  ...operationsOf('berth.yaml'),
  ...operationsOf('placement.yaml').filter(({ operationId }) => OF_PLACEMENT.has(operationId)),
];
const operationTypes = `
/** By operationId. \`query\` is as a handler gets it, with the defaults filled in. */
export interface Operations { ${operations.map(typesOf).join('\n')} }

export type OperationId = keyof Operations;
/** As a caller gives it. */
export type Query<Id extends OperationId> = Partial<Operations[Id]['query']>;

export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly status: number;
  /** Whether it can be sent again after a lost answer, or the field of the body that makes it so. */
  readonly repeatable: boolean | string;
  /** The access rule of a route under /berth/v1. */
  readonly rule?: string;
}

export const ROUTES = { ${operations.map(routeOf).join('\n')} } as const satisfies Record<OperationId, Route>;

export type BerthOperationId = { [Id in OperationId]: (typeof ROUTES)[Id] extends { rule: string } ? Id : never }[OperationId];
export type AccessRule = (typeof ROUTES)[BerthOperationId]['rule'];`;
const methods = `
import type { OperationId, Operations, Query } from './operations.ts';

/** The parameters of /allocation_candidates, or its query string. A list repeats its parameter. */
export type CandidatesQuery = string | Readonly<Record<string, string | number | readonly string[] | undefined>>;

export interface CallInput {
  readonly path?: Readonly<Record<string, string | number>>;
  readonly request?: CandidatesQuery;
  readonly body?: object;
}

/** A method for each operation. The last argument holds the named query parameters, beside the options. */
export abstract class Methods<CallOptions> {
  protected abstract call<Id extends OperationId>(id: Id, input: CallInput, options?: CallOptions): Promise<Operations[Id]['reply']>;

  ${operations.map(methodOf).join('\n\n')}
}`;
typeOf('berth/common.yaml', { $ref: '#/schemas/Errors' });

const declared = declarations();
function withImports(source) {
  const code = source.replace(/\/\*\*.*?\*\//gs, '');
  const used = [...declared.keys()].filter((name) => new RegExp(`\\b${name}\\b`).test(code));
  return `import type { ${used} } from './schemas.ts';${source.startsWith('\nimport') ? '' : '\n'}${source}`;
}

const sources = {
  'src/api/schemas.ts': `\n${[...declared.values()].join('\n\n')}`,
  'src/api/operations.ts': withImports(operationTypes),
  'src/api/methods.ts': withImports(methods),
};
for (const [path, source] of Object.entries(sources)) {
  const text = await format(HEADER + source, { ...(await resolveConfig(path)), filepath: path });
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (readFileSync(path, 'utf8') !== text) {
    console.error(`${path} does not match openapi/. Run "npm run api".`);
    process.exitCode = 1;
  }
}
