import { AccessRules, RULE_NAMES } from '../../../../src/server/http/auth/access.ts';
import { parseRuleFile } from '../../../../src/server/http/auth/rule-file.ts';
import { fileWith } from '../../../support/audits.ts';
import { startBerth } from '../../../support/berth.ts';
import { runBerth } from '../../../support/process.js';
import { createStore, scratchFolder } from '../../../support/store.ts';

const LIST = 'placement:traits:list';
const load = (text, legacy = false) => new AccessRules(parseRuleFile(text), legacy);
const caller = (roles, scope = 'project') => ({
  userId: 'ann',
  scope,
  projectId: scope === 'project' ? 'mine' : null,
  roles: roles.split(' '),
});

test.each([
  ['', 'x', 'project', true],
  ['@', 'x', 'fleet', true],
  ['@', 'admin', 'system', false],
  ['!', 'admin', 'project', false],
  ['role:a OR role:B And role:c', 'a', 'project', true],
  ['(role:a or role:b) and role:c', 'a', 'project', false],
  ['NOT role:a and role:B', 'b', 'project', true],
  ['not (role:a or role:b)', 'b', 'project', false],
  ['project_id:mine', 'x', 'project', true],
  ['project_id:theirs', 'x', 'project', false],
  ['(project_id:%(project_id)s)', 'x', 'project', true],
  ['project_id:%(project_id)s', 'x', 'fleet', false],
  ['rule:system_or_project_reader', 'reader', 'system', true],
  ['rule:system_admin_api', 'admin', 'project', false],
  ['rule:system_admin_api or role:admin', 'admin', 'domain', false],
  ['not system_scope:all or role:a', 'a', 'system', false],
])('"%s" for the roles %s in %s scope is %s', (rule, roles, scope, passes) => {
  expect(load(`"${LIST}": "${rule}"`).passedBy(caller(roles, scope)).includes(LIST)).toBe(passes);
});

test.each([
  ['nothing', ''],
  ['comments alone', '# "placement:usages": "!"\r\n\r\n'],
  ['an empty document', '---\n'],
  ['an empty object', '{}'],
])('a file of %s leaves the defaults', (_, text) => {
  expect(load(text).passedBy(caller('service'))).toHaveLength(RULE_NAMES.length - 6);
});

test.each([
  [`\n${LIST}: "is_admin:True"`, `line 2, rule "${LIST}": 'is_admin:True' is not a check`],
  [`${LIST}: "role:%(role)s"`, 'is not a check'],
  [`${LIST}: "role:a,role:b"`, 'is not a check'],
  [`${LIST}: "role:a or"`, 'but found the end'],
  [`${LIST}: "role:a role:b"`, "but found 'role:b'"],
  [`${LIST}: "(role:a"`, "or ')'"],
  [`${LIST}: " "`, 'expected a check'],
  [`${LIST}: "${'('.repeat(5000)}"`, 'more than 1000 words'],
  [`${LIST}: !`, 'one quoted string'],
  [`${LIST}:`, 'one quoted string'],
  [`${LIST}: [["role:a"]]`, 'one quoted string'],
  [`${LIST}: @`, 'line 1: '],
  [`${LIST}: "!"\n${LIST}: "@"`, 'line 2: Map keys must be unique'],
  [`# A comment\r${LIST}: oops`, 'line 2, rule'],
  ['- role:admin', 'line 1: expected lines such as'],
  [`${LIST}: rule:admin`, 'there is no rule "admin". The nearest is "admin_api"'],
  [`${LIST}: rule:constructor`, 'there is no rule "constructor"'],
  ['placement:trait:list: "@"', `The nearest is "${LIST}"`],
  [`admin_or_service_api: rule:${LIST}`, 'line 1, rule "admin_or_service_api": it refers to itself'],
  ['a: rule:b\nb: rule:a', 'a -> b -> a'],
])('bad file %# is refused', (text, message) => {
  expect(() => load(text)).toThrow(message);
});

test("opening Placement's rules opens none of Berth's, and nothing opens the token rules", () => {
  const open = (names) => load(names.map((name) => `${name}: "@"`).join('\n')).passedBy(caller('member'));
  const placement = RULE_NAMES.filter((name) => name.startsWith('placement:'));
  expect(open(placement)).toEqual(['berth:whoami', ...placement]);
  expect(open([...RULE_NAMES, 'admin_api'])).toEqual(RULE_NAMES.filter((name) => !name.startsWith('berth:tokens:')));
});

test('the legacy defaults let admin reshape, unless the file says otherwise', () => {
  expect(load('', true).passedBy(caller('admin'))).toEqual(RULE_NAMES);
  expect(load('service_api: role:service', true).passedBy(caller('admin'))).not.toContain('placement:reshaper:reshape');
});

test('a server follows a policy.json as Windows saves it, and warns of a rule without effect', async () => {
  const rules = {
    operator: 'role:operator',
    admin_api: 'role:root',
    admin_or_service_api: 'rule:operator OR role:service',
    'berth:consumers:list': 'rule:project_reader_api',
  };
  const file = fileWith(`\uFEFF${JSON.stringify(rules, null, '\t').replaceAll('\n', '\r\n')}`);
  const store = await createStore();
  const berth = await startBerth([...store.flags, '--access-rules', file]);
  const get = (roles, path) => berth.api.as({ 'x-auth-token': 'ann:mine', 'x-roles': roles }).get(path);
  const answers = await Promise.all([
    get('operator', '/traits'),
    get('admin', '/traits'),
    ...['?project_id=mine', '?project_id=theirs', ''].map((query) => get('reader', `/berth/v1/consumers${query}`)),
  ]);
  await berth.stop();
  await store.drop();
  expect(answers.map(({ status }) => status)).toEqual([200, 403, 200, 403, 403]);
  expect(answers[1].detail).toContain('It needs the role operator or service.');
  expect(berth.log[0].message).toContain('"admin_api" has no effect');
});

test.each([
  [`${LIST}: "user_id:1"`, /^berth: Cannot use the access rules in .*: line 1, rule/],
  [Buffer.from(`${LIST}: "!"`, 'utf16le'), /Save it as UTF-8/],
])('a server does not start on bad file %#', async (content, message) => {
  expect(await runBerth(['serve', '--access-rules', fileWith(content)], { cwd: scratchFolder() })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
  });
});
