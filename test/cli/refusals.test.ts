import { useBerth } from '../support/berth.ts';
import { closedPort } from '../support/flaky-proxy.ts';

const berth = useBerth();
const UUID = '11111111-1111-4111-8111-111111111111';

async function refusal(args, options) {
  const { code, stdout, stderr } = await berth.cli([...args, '--json'], options);
  const document = JSON.parse(stdout);
  expect(stderr).toContain(document.detail);
  return { exit: code, ...document };
}

test.each([
  ['hosts --select ==', 400],
  ['host show nowhere', 404],
  ['host cordon nowhere', 404],
  ['host retire nowhere', 404],
  ['consumers --host nowhere', 404],
  ['label hosts --select == a=b', 400],
  [`release ${UUID}`, 404],
  ['template show nothing', 404],
  ['place --resource VCPU=1', 409],
  ['plan show 9', 404],
  ['plan wait 9', 404],
  ['run --plan 9 --exec true', 404],
  ['audit undo 9', 404],
  ['token revoke nobody', 404],
])("berth %s --json prints the server's refusal", async (command, status) => {
  expect(await refusal(command.split(' '))).toMatchObject({ exit: 1, status, code: expect.stringMatching(/^berth\./) });
});

test.each([
  ['apply missing.yaml', 'berth.command_failed', 'missing.yaml'],
  ['audit --owners missing.csv', 'berth.command_failed', 'missing.csv'],
  ['db status --database-url nonsense', 'berth.command_failed', '--database-url'],
  ['hosts --colour', 'berth.bad_usage', '--colour'],
  ['plan show one', 'berth.bad_usage', 'one'],
])('berth %s --json prints its own', async (command, code, named) => {
  expect(await refusal(command.split(' '))).toEqual({ exit: 1, code, detail: expect.stringContaining(named) });
});

test('a server that is away has a code too, and only the terminal gets advice', async () => {
  const url = await closedPort();
  const { stdout, stderr } = await berth.cli(['hosts', '--json', '--url', url]);
  expect(JSON.parse(stdout)).toEqual({ code: 'berth.no_answer', detail: `No answer from ${url} (ECONNREFUSED).` });
  expect(stderr).toContain('point to one with --url or BERTH_URL');
});

test('--url takes several replicas', async () => {
  const { code, stdout } = await berth.cli(['hosts', '--json', '--url', `${await closedPort()},${berth.url}`]);
  expect([code, JSON.parse(stdout)]).toEqual([0, { hosts: [] }]);
});
