// The OpenAPI descriptions as one page, with no script and nothing fetched.
import { createHash } from 'node:crypto';
import { groupBy } from '../../../support/collections.ts';
import { descriptionOf, type Schema } from '../../../support/openapi.ts';
import { escapeHtml } from '../html.ts';
import { contentOf, curlCommand, type Described, operationsOf, type Part } from './operations.ts';

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
  body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
  h2 { margin-top: 3rem } h4 { margin: 1rem 0 .25rem } nav a { margin-right: 1rem }
  details { border-top: 1px solid #8884; padding: .4rem 0 } details > :not(summary) { margin-left: 1.2rem }
  summary { cursor: pointer } summary b { display: inline-block; width: 4.5rem }
  code { font: .9em ui-monospace, monospace; overflow-wrap: anywhere } small { opacity: .75 }
  pre { font: .85em/1.45 ui-monospace, monospace; padding: .6rem .8rem; border-radius: 6px; background: #8882; white-space: pre-wrap; overflow-wrap: anywhere }
  ul { margin: .2rem 0; padding-left: 1.2rem; border-left: 1px solid #8884; list-style: none }`;
const PLACES = { path: 'Path', header: 'Headers', query: 'Query' };
const CONSTRAINTS = ['format', 'enum', 'pattern', 'minimum', 'maximum', 'maxLength', 'maxItems', 'default'];

export const DOCS_POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`;

/** `names` are those of the files in openapi/, without their ending. */
export function docsPage(names: readonly string[], prefix: string): string {
  const links = names.map(
    (name) => `<a href="#${name}">${escapeHtml(descriptionOf(`${name}.yaml`).document.info.title)}</a>`,
  );
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Berth's APIs</title><style>${STYLE}</style><h1>Berth's APIs</h1>
<nav>${links.join(' ')} <a href="ui">Dashboard</a></nav>
<p>The examples run in order on an empty Berth. They need its address and a token, which for a trial are:</p>
<pre>export BERTH_URL=http://127.0.0.1:8778${escapeHtml(prefix)} BERTH_TOKEN=admin</pre>
${names.map(apiSection).join('\n')}</html>`;
}

function apiSection(name: string): string {
  const description = descriptionOf(`${name}.yaml`);
  const { info, 'x-walkthrough': walkthrough } = description.document;
  const operations = operationsOf(description);
  const introduction = info.description
    .split('\n\n')
    .map((text) => (text.startsWith('## ') ? `<h3>${prose(text.slice(3))}</h3>` : `<p>${prose(text)}</p>`));
  const steps = walkthrough?.operations.map((id) =>
    stepHtml(operations.find(({ operationId }) => operationId === id)!),
  );
  const sections = [...groupBy(operations, ({ tags }) => tags[0] ?? '')].map(
    ([tag, own]) => `<h3>${escapeHtml(tag)}</h3>${own.map(operationHtml).join('\n')}`,
  );
  return `<h2 id="${name}">${escapeHtml(info.title)}</h2>
<p>For code generators: <a href="docs/${name}.json">${name}.json</a>, in OpenAPI 3.1.</p>${introduction.join('')}
<details id="${name}-errors"><summary>The error document</summary><div>${bodyHtml(operations[0]?.responses['4XX'])}</div></details>
${walkthrough ? `<h3>${prose(walkthrough.title)}</h3><ol>${steps?.join('\n')}</ol>` : ''}${sections.join('\n')}`;
}

function stepHtml(operation: Described): string {
  const [status, answer] = Object.entries(operation.responses).find(([, each]) => !each['x-dry-run'])!;
  return `<li><p>${prose(operation.summary)}.</p><pre>${escapeHtml(curlCommand(operation))}</pre>
<p><small>${status}</small> ${prose(answer.description)}</p>${exampleHtml(answer)}</li>`;
}

function operationHtml(operation: Described): string {
  const { method, path, summary, description, parameters, requestBody, responses, 'x-access-rule': rule } = operation;
  const given = Object.entries(PLACES).map(([place, title]) => {
    const rows = parameters
      .filter((parameter) => parameter.in === place)
      .map(({ name, schema, ...rest }) => field(name, { ...rest, ...schema }, rest.required ?? false));
    return rows.length > 0 ? `<h4>${title}</h4><ul>${rows.join('')}</ul>` : '';
  });
  const answers = Object.entries(responses).map(
    ([status, part]) => `<h4>${status}</h4>${prose(part.description)}${status === '4XX' ? '' : bodyHtml(part)}`,
  );
  return `<details><summary><b>${method}</b><code>${escapeHtml(path)}</code> ${prose(summary)} <small>${versions({ ...operation })}</small></summary><div>
${description ? `<p>${prose(description)}</p>` : ''}${rule ? `<p>Its access rule is <code>${escapeHtml(rule)}</code>.</p>` : ''}${given.join('')}
${requestBody ? `<h4>Body</h4>${bodyHtml(requestBody)}` : ''}${answers.join('')}</div></details>`;
}

function bodyHtml(part: Part | undefined): string {
  return members(contentOf(part).schema ?? {}) + exampleHtml(part);
}

function exampleHtml(part: Part | undefined): string {
  const { example } = contentOf(part);
  return example ? `<pre>${escapeHtml(JSON.stringify(example, null, 2))}</pre>` : '';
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
