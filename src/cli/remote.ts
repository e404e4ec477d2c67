// What the commands that talk to a server have in common.
import { Command, InvalidArgumentError, Option } from 'commander';
import { Client } from '../client/client.ts';
import { setting } from './options.ts';
import type { Format } from './output.ts';

export interface RemoteOptions extends Format {
  readonly url: string;
  readonly token?: string;
}

interface Traits {
  readonly isList?: boolean;
  readonly examples: readonly string[];
}

export function remoteCommand(name: string, description: string, { isList, examples }: Traits): Command {
  const command = new Command(name)
    .description(description)
    .addOption(
      setting('--url <url>', 'the server, with its prefix if it has one')
        .argParser(parseUrl)
        .default('http://127.0.0.1:8778'),
    )
    .addOption(setting('--token <token>', 'the token to send (default: admin)'))
    .option('--json', 'print JSON');
  if (isList) command.addOption(new Option('--csv', 'print CSV').conflicts('json'));
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

export function connect({ url, token }: RemoteOptions): Client {
  return new Client({ url, token: () => Promise.resolve(token ?? 'admin'), fetch: send });
}

/** Node 20's own fetch can drop a request whose connection is reset at once, and the command would end in silence. */
async function send(url: string, init: RequestInit): Promise<Response> {
  const undici = await import('undici');
  return undici.fetch(url, init as Parameters<typeof undici.fetch>[1]);
}

function parseUrl(value: string): string {
  if (/^https?:\/\/[^@?#]+$/i.test(value) && URL.canParse(value)) return value;
  throw new InvalidArgumentError('Use a URL such as http://127.0.0.1:8778.');
}
