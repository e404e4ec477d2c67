// The OpenAPI descriptions as one page, with no script and nothing fetched.
import { createHash } from 'node:crypto';
import { groupBy } from '../../../support/collections.ts';
import type { Description, Schema } from '../../../support/openapi.ts';
import { escapeHtml } from '../html.ts';

interface Part {
  readonly $ref?: string;
  readonly name?: string;
  readonly in?: string;
  readonly required?: boolean;
  readonly description?: string;
  readonly schema?: Schema;
  readonly content?: Record<string, { schema?: Schema }>;
  readonly 'x-since'?: string;
}

interface Described extends Part {
  readonly tags: readonly string[];
  readonly summary: string;
  readonly parameters?: readonly Part[];
  readonly requestBody?: Part;
  readonly responses: Record<string, Part>;
}

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
  body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
  h2 { margin-top: 3rem } h4 { margin: 1rem 0 .25rem } nav a { margin-right: 1rem }
  details { border-top: 1px solid #8884; padding: .4rem 0 } details > :not(summary) { margin-left: 1.2rem }
  summary { cursor: pointer } summary b { display: inline-block; width: 4.5rem }
  code { font: .9em ui-monospace, monospace; overflow-wrap: anywhere } small { opacity: .75 }
  ul { margin: .2rem 0; padding-left: 1.2rem; border-left: 1px solid #8884; list-style: none }`;
const CONSTRAINTS = ['format', 'enum', 'pattern', 'minimum', 'maximum', 'maxLength', 'maxItems', 'default'];

export const DOCS_POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`;

export function docsPage(descriptions: readonly Description[]): string {
  const links = descriptions.map(
    ({ document }, index) => `<a href="#api-${index}">${escapeHtml(document.info.title)}</a>`,
  );
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Berth's APIs</title><style>${STYLE}</style><h1>Berth's APIs</h1><nav>${links.join('')}</nav>
${descriptions.map(apiSection).join('\n')}</html>`;
}

function apiSection(description: Description, index: number): string {
  const { info, paths } = description.document;
  const operations = Object.entries(paths).flatMap(([path, item]) =>
    Object.entries(item ?? {})
      .filter(([method]) => method !== 'parameters')
      .map(([method, operation]) => ({ path, method, operation: description.expand(operation) as Described })),
  );
  const sections = [...groupBy(operations, ({ operation }) => operation.tags[0] ?? '')].map(
    ([tag, own]) =>
      `<h3>${escapeHtml(tag)}</h3>${own.map(({ method, path, operation }) => operationHtml(method, path, operation)).join('\n')}`,
  );
  const introduction = info.description.split('\n\n').map((paragraph) => `<p>${prose(paragraph)}</p>`);
  return `<h2 id="api-${index}">${escapeHtml(info.title)}</h2>${introduction.join('')}${sections.join('\n')}`;
}

function operationHtml(method: string, path: string, operation: Described): string {
  const { summary, description, parameters = [], requestBody, responses } = operation;
  const bodyOf = (part: Part): string => members(Object.values(part.content ?? {})[0]?.schema ?? {});
  const query = parameters.map(({ name = '', schema, in: _place, ...rest }) =>
    field(name, { ...rest, ...schema }, rest.required ?? false),
  );
  const answers = Object.entries(responses).map(
    ([status, part]) => `<h4>${status}</h4>${prose(part.description)}${status === '4XX' ? '' : bodyOf(part)}`,
  );
  return `<details><summary><b>${method.toUpperCase()}</b><code>${escapeHtml(path)}</code> ${prose(summary)} <small>${versions({ ...operation })}</small></summary><div>
${description ? `<p>${prose(description)}</p>` : ''}${query.length > 0 ? `<h4>Query</h4><ul>${query.join('')}</ul>` : ''}
${requestBody ? `<h4>Body</h4>${bodyOf(requestBody)}` : ''}${answers.join('')}</div></details>`;
}

function field(name: string, schema: Schema, required: boolean): string {
  const facts = [
    [(schema.type as string | undefined) ?? []].flat().join(' or '),
    required && 'required',
    ...CONSTRAINTS.map((key) => key in schema && `${key} ${JSON.stringify(schema[key])}`),
    versions(schema),
  ];
  return `<li><code>${escapeHtml(name)}</code> <small>${escapeHtml(facts.filter(Boolean).join(', '))}</small> ${prose(schema.description as string | undefined)}${members(schema)}</li>`;
}

function members(schema: Schema): string {
  const { properties, patternProperties, additionalProperties, items, anyOf, oneOf, required } = schema as Record<
    string,
    Schema | undefined
  >;
  const children = [
    ...Object.entries({ ...properties, ...patternProperties }),
    ...(typeof additionalProperties === 'object' ? [['(any key)', additionalProperties] as const] : []),
    ...(items ? [['(each item)', items] as const] : []),
    ...Object.values(anyOf ?? oneOf ?? {}).map((branch) => ['(one form)', branch] as const),
  ];
  const rows = children.map(([name, child]) =>
    field(name, child as Schema, Array.isArray(required) && required.includes(name)),
  );
  return rows.length > 0 ? `<ul>${rows.join('')}</ul>` : '';
}

function versions({ 'x-since': since, 'x-until': until }: Schema): string {
  return [since && `from ${since as string}`, until && `until ${until as string}`].filter(Boolean).join(' ');
}

function prose(text: string = ''): string {
  return escapeHtml(text).replace(/`([^`]+)`/g, '<code>$1</code>');
}
