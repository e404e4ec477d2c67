import { Command, InvalidArgumentError } from 'commander';
import type { IssuedToken, TokenRequest } from '../../api/schemas.ts';
import { collect } from '../../support/collections.ts';
import { Failure } from '../../support/failure.ts';
import { commaSeparated, type DatabaseFlags, databaseOptions, duration } from '../options.ts';
import { printJson, printList, say, shortTime, warn } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions, type WriteFlags } from '../remote.ts';

const DEFAULT_ROLES = ['admin', 'service', 'monitor', 'reader'];

interface CreateOptions extends RemoteOptions, DatabaseFlags {
  readonly role: string[];
  readonly project?: string;
  readonly expiresIn?: number;
}

export function tokenCommand(): Command {
  return new Command('token')
    .description('make, list and revoke the API tokens of --auth tokens')
    .addCommand(createCommand())
    .addCommand(
      remoteCommand('list', 'list the tokens, without their secrets', {
        isList: true,
        examples: ['berth token list'],
      }).action(list),
    )
    .addCommand(
      remoteCommand('revoke', 'end a token on every replica at once', { examples: ['berth token revoke grafana'] })
        .argument('<name>', "the token's name", parseName)
        .option('--dry-run', 'only say what would be revoked')
        .action(revoke),
    );
}

function createCommand(): Command {
  const command = remoteCommand('create', 'make a token and print its secret, once; database flags need no server', {
    examples: [
      'berth token create first-admin --role admin --database-url postgresql://berth@db/berth',
      'berth token create grafana --role monitor --expires-in 90d',
    ],
  })
    .argument('<name>', 'what the token is for; history shows it as the author', parseName)
    .requiredOption('--role <role>', `${DEFAULT_ROLES.join(', ')}, or one from --access-rules; repeatable`, parseRoles)
    .option('--project <id>', 'the project whose usage the reader role may see')
    .option('--expires-in <duration>', 'such as 12h or 90d (default: never)', parseLifetime);
  for (const option of databaseOptions()) command.addOption(option);
  return command.action(create);
}

async function create(name: string, options: CreateOptions, command: Command): Promise<void> {
  const { role: roles, project, expiresIn } = options;
  const request: TokenRequest = { name, roles, project_id: project, expires_in_seconds: expiresIn };
  const token = await (usesDatabase(command)
    ? (await import('../in-process/token-in-database.ts')).createInDatabase(options, request)
    : connect(options).createToken(request));
  if (options.json) printJson(token);
  else say(token.secret);
  for (const note of notesOn(token)) warn(note);
}

/** Flags decide before variables do. Among variables the server wins, since it checks who is asking. */
function usesDatabase(command: Command): boolean {
  const given = (source: string, ...names: string[]): boolean =>
    names.some((name) => command.getOptionValueSource(name) === source);
  const [database, server] = [given('cli', 'databaseUrl', 'dataDir'), given('cli', 'url', 'token')];
  if (database && server) throw new Failure('Give --url and --token, or --database-url or --data-dir, but not both.');
  if (database || server) return database;
  return given('env', 'databaseUrl', 'dataDir') && !given('env', 'url', 'token');
}

function notesOn({ name, roles, project_id: project, expires_at: expiry }: IssuedToken): string[] {
  const unusual = roles.filter((role) => !DEFAULT_ROLES.includes(role));
  const fleetWide = roles.filter((role) => role !== 'reader' && DEFAULT_ROLES.includes(role));
  return [
    `Made the token ${name}, which ${expiry ? `expires at ${shortTime(expiry)}` : 'never expires'}. Its secret is not shown again.`,
    ...unusual.map((role) => `No default rule knows the role ${role}.`),
    ...(project === null ? [] : fleetWide.map((role) => `The role ${role} is not confined by --project.`)),
    ...(project === null && roles.includes('reader') ? ['The role reader sees nothing without --project.'] : []),
  ];
}

async function list(options: RemoteOptions): Promise<void> {
  const tokens = await collect(connect(options).tokens());
  const rows = tokens.map((token) => [
    token.name,
    token.roles.join(','),
    token.project_id,
    shortTime(token.created_at),
    token.created_by,
    token.expires_at && shortTime(token.expires_at),
    token.expired ? 'expired' : 'valid',
  ]);
  const table = { columns: ['name', 'roles', 'project', 'created', 'by', 'expires', 'state'], rows };
  printList(options, { json: { tokens }, table, empty: 'There are no tokens.' });
}

async function revoke(name: string, options: WriteFlags): Promise<void> {
  const token = await connect(options).revokeToken(name, { dry_run: options.dryRun });
  if (options.json) printJson(token);
  else say(`${options.dryRun ? 'Would revoke' : 'Revoked'} the token ${token.name}.`);
}

/** Commander would repeat a refused value, and a URL is logged, so a secret must get to neither. */
function parseName(value: string): string {
  if (/^berth_[0-9a-f]{64}$/.test(value.trim()))
    throw new Failure('That is a secret. Give the name, which "berth whoami" shows when run with that token.');
  if (/^[A-Za-z0-9][\w.@-]{0,63}$/.test(value)) return value;
  throw new InvalidArgumentError('Use up to 64 letters, digits and _ . @ -, starting with a letter or a digit.');
}

function parseRoles(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...commaSeparated(String)(value)];
}

function parseLifetime(value: string): number {
  const seconds = Math.round(duration(value));
  if (seconds > 0) return seconds;
  throw new InvalidArgumentError('Use 1s or more. For a token that never expires, leave the flag out.');
}
