// What the commands that talk to a server have in common.
import { Command, Option } from 'commander';
import { BerthClient } from '../client/client.ts';
import { connectionTo, DEFAULT_URL, type Target } from './login.ts';
import { httpUrls, setting } from './options.ts';
import type { Format } from './output/print.ts';

export interface RemoteOptions extends Format, Target {}

export interface WriteFlags extends RemoteOptions {
  readonly dryRun?: boolean;
}

interface Traits {
  readonly isList?: boolean;
  readonly examples: readonly string[];
}

export function remoteCommand(name: string, description: string, { isList, examples }: Traits): Command {
  const command = new Command(name)
    .description(description)
    .addOption(
      setting(
        '--url <url>',
        `the server, with any prefix; commas part replicas (default: Keystone's catalog, or ${DEFAULT_URL})`,
      ).argParser(httpUrls),
    )
    .addOption(setting('--token <token>', 'the token to send (default: a Keystone login from OS_*, or admin)'))
    .addOption(setting('--ca-file <file>', 'the PEM certificates that vouch for the server (default: OS_CACERT)'))
    .option('--json', 'print JSON');
  if (isList) command.addOption(new Option('--csv', 'print CSV').conflicts('json'));
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

export function connect(target: Target): BerthClient {
  return new BerthClient(connectionTo(target, process.env));
}
