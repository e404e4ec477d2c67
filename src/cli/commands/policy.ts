import { Command } from 'commander';
import type { Policy, PolicyAnswer } from '../../api/schemas.ts';
import { type BerthClient, BerthError } from '../../client/client.ts';
import { Failure } from '../../support/failure.ts';
import { plural } from '../../support/text.ts';
import { FieldFault } from '../files/field-fault.ts';
import { fileName, readText } from '../files/text.ts';
import { withDocument } from '../files/with-document.ts';
import { printDocument } from '../output/print-document.ts';
import { BERTH, printJson, printList, say, warn } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions, type WriteFlags } from '../remote.ts';

const EXIT_IN_BREACH = 3;
const SCRIPT_FLAG = ['--script <file>', "JavaScript to use as the policy's script"] as const;
const OR_FORCE = 'Or pass --force, which replaces whatever is there.';

interface PolicyFlags extends WriteFlags {
  readonly script?: string;
  readonly force?: boolean;
}

export function policyCommand(): Command {
  const get = remoteCommand('get', 'print the policy in force, as a file', {
    examples: ['berth policy get > policy.yaml'],
  }).action(async (options: RemoteOptions) => printDocument(options, await connect(options).getPolicy()));
  const set = remoteCommand('set', 'replace the policy', {
    examples: ['berth policy set policy.yaml', 'berth policy set policy.yaml --script placement.js --force'],
  })
    .argument('<file>', 'YAML or JSON; - for standard input')
    .option(...SCRIPT_FLAG)
    .option('--force', 'replace the policy in force, whatever its generation')
    .option('--dry-run', 'only check the file, and say what it would replace')
    .action(setPolicy);
  const check = remoteCommand('check', 'list who is in breach; exits 3 if a strict rule is broken', {
    isList: true,
    examples: ['berth policy check', 'berth policy check draft.yaml'],
  })
    .argument('[file]', 'a draft to check instead of the policy in force')
    .option(...SCRIPT_FLAG)
    .action(checkPolicy);
  return new Command('policy')
    .description('show, replace or check the strategy, the rules and the script')
    .addCommand(get)
    .addCommand(set)
    .addCommand(check);
}

async function setPolicy(file: string, flags: PolicyFlags): Promise<void> {
  const client = connect(flags);
  const { dryRun = false } = flags;
  const before = await client.getPolicy();
  const saved = await withDocument(file, 'policy', async (document) => {
    const generation = flags.force ? before.generation : document.generation;
    if (generation === undefined) {
      throw new FieldFault(
        ['generation'],
        `it is missing. Start from "berth policy get", so as to undo nobody's change. ${OR_FORCE}`,
      );
    }
    // The server's dry run takes a draft, whose generation it does not look at.
    if (dryRun && generation !== before.generation)
      throw new FieldFault(['generation'], `the policy in force is at generation ${before.generation}. ${OR_FORCE}`);
    return send(client, { ...document, generation }, flags, dryRun);
  });
  const { generation, strategy, rules, script } = saved;
  const parts = `${strategy}, ${plural(rules.length, 'rule')}, ${script === null ? 'no' : 'a'} script`;
  if (flags.json) printJson(saved);
  else if (dryRun) say(`Would replace the policy of generation ${generation} with: ${parts}.`);
  else say(`The policy is now at generation ${generation}: ${parts}.`);
  if (before.script !== null && script === null)
    warn(
      `The script in force ${dryRun ? 'would go' : 'is gone'}, since the file has none. The event policy.updated keeps it.`,
    );
  const { notes = [], breach_count: count = 0 } = dryRun ? saved : await client.setPolicy(saved, { dry_run: true });
  for (const note of notes) warn(note);
  if (count > 0)
    warn(
      `There ${count === 1 ? 'is' : 'are'} ${plural(count, 'breach', 'breaches')} of it now. "${BERTH} policy check${dryRun ? ' FILE' : ''}" lists them.`,
    );
}

async function checkPolicy(file: string | undefined, flags: PolicyFlags): Promise<void> {
  const client = connect(flags);
  const tryOut = (document: Policy): Promise<PolicyAnswer> =>
    send(client, { ...document, generation: undefined }, flags, true);
  const answer = await (file === undefined ? tryOut(await client.getPolicy()) : withDocument(file, 'policy', tryOut));
  const { breaches = [], breach_count: count = 0 } = answer;
  const rows = breaches.map(({ rule, strict, consumer, host, detail }) => [
    rule,
    strict ? 'yes' : 'no',
    consumer,
    host.name,
    detail,
  ]);
  const table = { columns: ['rule', 'strict', 'consumer', 'host', 'detail'], rows };
  printList(flags, { json: answer, table, empty: 'Nobody is in breach.' });
  for (const note of answer.notes ?? []) warn(note);
  if (count > breaches.length && !flags.json && !flags.csv) say(`These are the first ${breaches.length} of ${count}.`);
  if (breaches.some(({ strict }) => strict)) process.exitCode = EXIT_IN_BREACH;
}

async function send(
  client: BerthClient,
  document: Policy,
  { script }: PolicyFlags,
  dryRun: boolean,
): Promise<PolicyAnswer> {
  const body = script === undefined ? document : { ...document, script: await readText(script) };
  try {
    return await client.setPolicy(body, { dry_run: dryRun });
  } catch (error) {
    if (!(error instanceof BerthError)) throw error;
    if (error.code === 'berth.policy_generation_conflict')
      throw new FieldFault(['generation'], `${error.message} ${OR_FORCE}`, error);
    const { field } = error.details;
    if (script !== undefined && field?.[0] === 'script')
      throw new Failure(`${fileName(script)}: ${error.message}`, 1, error);
    throw error;
  }
}
