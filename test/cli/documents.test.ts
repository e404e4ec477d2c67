// Files as people save and type them give the clean file's result, or a message that names the cause.
import { withDocument } from '../../src/cli/files/with-document.ts';
import { FieldFault } from '../../src/cli/files/field-fault.ts';
import { fileWith } from '../support/audits.ts';

const read = (content, kind = 'fleet') => withDocument(fileWith(content), kind, async (document) => document);

const CLEAN = `hosts:
  - name: "007"
    state: down
    labels: { rack: "01", os: "1.10", Spare: "true" }
    inventories: { VCPU: 8 }
    traits: ["!CUSTOM_A"]
`;
const labels = { rack: '01', os: '1.10', Spare: 'true' };
const RESULT = { hosts: [{ name: '007', state: 'down', labels, inventories: { VCPU: 8 }, traits: ['!CUSTOM_A'] }] };

test.each([
  ['CRLF and a BOM', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['CR after a comment', `# ours\n${CLEAN}`.replaceAll('\n', '\r')],
  ['blank lines, markers and trailing tabs', `\n---\n${CLEAN.replaceAll('\n', '\t\n\n')}---\n`],
  ['no quotes', CLEAN.replaceAll('"', '')],
  ['a quoted number', CLEAN.replace('8', '"8"')],
  [
    'other letter cases',
    CLEAN.replace('hosts', 'Hosts')
      .replace('state: down', 'STATE: Down')
      .replace('VCPU', 'vcpu')
      .replace('CUSTOM_A', 'custom_a'),
  ],
  ['one value for a list', CLEAN.replace('["!CUSTOM_A"]', '!CUSTOM_A')],
  ['empty sections', `defaults:\n${CLEAN}    children:\n    aggregates: null\n`],
  [
    'anchors',
    `x-base: &base { state: active, inventories: { VCPU: 8 } }\n${CLEAN.replace('inventories: { VCPU: 8 }', '<<: *base')}`,
  ],
  ['JSON indented with tabs', JSON.stringify(RESULT, null, '\t')],
])('%s', async (_, content) => expect(await read(content)).toEqual(RESULT));

test('children are read like hosts at any depth', async () => {
  const { hosts } = await read(
    'hosts: [{name: a, children: [{name: b, children: [{Name: 01, inventories: {pgpu: "1"}}]}]}]',
  );
  expect(hosts[0].children[0].children).toEqual([{ name: '01', inventories: { PGPU: 1 } }]);
});

test('policies and placement requests are read by their own schemas', async () => {
  expect(
    await read('Strategy: Pack\nscript:\nrules:\n- name: 1\n  kind: APART\n  select: !spare\n  strict: no\n', 'policy'),
  ).toEqual({
    strategy: 'pack',
    rules: [{ name: '1', kind: 'apart', select: '!spare', strict: false }],
  });
  expect(
    await read(
      'consumers: [{project-id: 010, request: {Resources_GPU: {pgpu: "1"}, required: [!A, [B, C]]}}]',
      'placement',
    ),
  ).toEqual({
    consumers: [{ project_id: '010', request: { resources_GPU: { PGPU: 1 }, required: ['!A', ['B', 'C']] } }],
  });
});

const bomb = Array.from({ length: 9 }, (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`);

test.each([
  ['', 'line 1: the file is empty'],
  ['# nothing\n---\n', 'line 1: the file is empty'],
  [Buffer.from('hosts: [{name: é}]', 'latin1'), 'not UTF-8'],
  [Buffer.from(CLEAN, 'utf16le'), 'not UTF-8'],
  ['- name: a', 'line 1: the file must be a map'],
  ['hosts:\n\t- name: a', 'line 2: YAML is indented with spaces'],
  [`${CLEAN}---\n${CLEAN}`, 'line 7: a second document'],
  [`${CLEAN}    State: up`, 'line 7: hosts[0].state: the key is given twice'],
  ['{"hosts": [],\n"hosts": []}', 'line 2: hosts: the key is given twice'],
  [
    'hosts:\n- inventories:\n    VCPU:\n',
    'line 3: hosts[0].inventories.VCPU: it has no value. To remove it, write null',
  ],
  ['hosts:\n- inventories: {MEMORY_MB: 1,024}', 'line 2: hosts[0].inventories.024: it has no value'],
  ['hosts:\n-\n- name: a', 'line 2: hosts[0]: the item is empty'],
  ['hosts:\n- name: {host}-gpu', /line 2: .* in quotes/],
  ['hosts:\n- {name: n[1-2]}', /line 2: .* in quotes/],
  ['hosts:\n- name: [a,b]', /line 2: hosts\[0].name: .* in quotes/],
  ['hosts:\n- name: !a, b', /line 2: .* in quotes/],
  ['hosts:\n- name: !a b', /line 2: .* in quotes/],
  [CLEAN.replace('state: ', 'state:\u00a0'), /line 3: .*no-break space/],
  ['hosts:\n- name: a\n\u00a0\u00a0state: down', /line 3: .*no-break space/],
  [`\`\`\`yaml\n${CLEAN}\`\`\``, /line 1: .*backticks/],
  ['// ours\n{"hosts": []}', /line 1: .*starts with #/],
  ['hosts:\n- name: "\\0"', /line 2: hosts\[0].name: .*NUL/],
  [`hosts: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'line 1: '],
  ['hosts: *none', 'line 1: no anchor &none'],
  ['hosts: &a [*a]', 'inside its own anchor'],
  [['a0: &a0 x', ...bomb].join('\n'), 'stands for more than'],
])('refusal %#', (content, cause) => expect(read(content)).rejects.toThrow(cause));

test("a refusal's field leads to its line, in whichever file holds it", async () => {
  const [policy, request] = [fileWith('\nRules:\n- name: a\n\n  kind: x\n'), fileWith('\n\nconsumers:\n- uuid: x')];
  const refuse = (field) =>
    withDocument(
      policy,
      'policy',
      () => withDocument(request, 'placement', () => Promise.reject(new FieldFault(field, 'no.'))),
      ['policy'],
    );
  await expect(refuse(['policy', 'rules', 0, 'kind'])).rejects.toThrow(`${policy}, line 5: policy.rules[0].kind: no.`);
  await expect(refuse(['policy', 'rules', 0, 'select'])).rejects.toThrow(`${policy}, line 3:`);
  await expect(refuse(['consumers', 0, 'uuid'])).rejects.toThrow(`${request}, line 4:`);
});
