import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileWith, jsonOf } from '../support/audits.ts';
import { useBerth } from '../support/berth.ts';
import { must } from '../support/ledger.ts';

const berth = useBerth();
const policy = (args, input) => berth.cli(['policy', ...args], { input });
const apart = (strict) => `rules:\n  - { name: split, kind: apart, select: app=db, strict: ${strict} }\n`;
const failure = (pattern) => ({ code: 1, stderr: expect.stringMatching(pattern) });

test('what get prints can be set once, script and all, and --force needs no generation', async () => {
  const script = 'examples/placement-script.js';
  expect(await policy(['set', '-'], 'strategy: pack')).toMatchObject(
    failure(/line 1: generation: it is missing.*--force/),
  );
  expect((await policy(['set', '-', '--force', '--script', script], 'strategy: pack')).stdout).toBe(
    'The policy is now at generation 1: pack, 0 rules, a script.\n',
  );
  const { stdout: printed } = await policy(['get']);
  expect(printed).toContain('script: |\n');
  expect(await policy(['set', '-'], printed)).toMatchObject({ code: 0 });
  expect(await jsonOf(berth, ['policy', 'get'])).toMatchObject({ generation: 2, script: readFileSync(script, 'utf8') });
  expect(await policy(['set', '-'], printed)).toMatchObject(
    failure(/line 1: generation: .*generation 2, not 1.*--force/),
  );
});

test('a fault is shown in the file that holds it', async () => {
  const script = fileWith('function instance_placement( {');
  expect(await policy(['check', '-', '--script', script], 'strategy: pack')).toMatchObject(
    failure(`^berth: ${script}: script:`),
  );
  const draft = 'rules:\n  - name: a\n    kind: apart\n    select: app=db tier=1\n';
  expect(await policy(['check', '-'], draft)).toMatchObject(failure(/line 4: rules\[0\].select: .*two terms/));
});

test('check lists breaches, and exits 3 only for a strict rule', async () => {
  await policy(['set', '-', '--force'], 'rules:');
  await must(berth.api.put('/berth/v1/fleet', { hosts: [{ name: 'only', inventories: { VCPU: 2 } }] }));
  const member = { project_id: 'p', user_id: 'u', labels: { app: 'db' }, request: { resources: { VCPU: 1 } } };
  await must(
    berth.api.post('/berth/v1/placements', { consumers: [1, 2].map(() => ({ ...member, uuid: randomUUID() })) }),
  );
  expect(await policy(['check'])).toMatchObject({ code: 0, stdout: 'Nobody is in breach.\n' });
  expect(await policy(['check', '-'], apart(false))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/split +no .* only/),
  });
  await policy(['set', '-', '--force'], apart(true));
  expect(await policy(['check'])).toMatchObject({ code: 3, stdout: expect.stringMatching(/split +yes .* only/) });
});
