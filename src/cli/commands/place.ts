import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { Labels, PlacementRequest, Placements, Policy, Request, WantedConsumer } from '../../api/schemas.ts';
import { type BerthClient, BerthError } from '../../client/client.ts';
import { consumerTypeFrom } from '../../frontend/consumers.ts';
import { Failure } from '../../support/failure.ts';
import { readText } from '../files/text.ts';
import { withDocument } from '../files/with-document.ts';
import { repeatable, wholeNumber, durationWithin } from '../options.ts';
import { printPlacements, printRefusal } from '../output/place-report.ts';
import { warn } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { QueryFlags, labelOption } from '../query-flags.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

const DEFAULT_OWNER = 'default';
const CONSUMER_FLAGS = ['project', 'user', 'consumerType', 'label', 'uuid', 'count', 'ttl'] as const;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

interface PlaceOptions extends RemoteOptions {
  readonly project?: string;
  readonly user?: string;
  readonly consumerType?: string;
  readonly label?: Labels;
  readonly uuid?: string[];
  readonly count?: number;
  readonly ttl?: number;
  readonly replace?: boolean;
  readonly dryRun?: boolean;
  readonly allowNewHosts?: boolean;
  readonly policy?: string;
  readonly script?: string;
}

export function placeCommand(): Command {
  const command = remoteCommand('place', 'choose hosts under the policy and claim on them, for all or none', {
    examples: [
      'berth place --resource VCPU=4 --resource MEMORY_MB=8192 --label app=db --count 2',
      'berth place request.yaml --dry-run --policy draft.yaml',
    ],
  }).argument('[file]', "the request's body in YAML or JSON, in place of flags; - for standard input");
  const flags = new QueryFlags(command);
  return command
    .option('--project <id>', `the project that owns it (default: ${DEFAULT_OWNER})`)
    .option('--user <id>', `the user who owns it (default: ${DEFAULT_OWNER})`)
    .option('--consumer-type <type>', 'its type (default: BERTH)', consumerTypeFrom)
    .addOption(labelOption())
    .option('--uuid <uuid>', 'its UUID, which makes the request safe to repeat; repeatable', repeatable)
    .option('--count <count>', 'how many alike (default: 1, or one for each --uuid)', wholeNumber(1, 1000))
    .option('--ttl <duration>', 'release it unless it is renewed within this time', durationWithin('1s', '365d'))
    .option('--replace', 'give a consumer that exists this request, on the host that it has')
    .option('--dry-run', 'only say where it would go')
    .option('--allow-new-hosts', 'start a host from a template if none fits')
    .option('--policy <file>', 'a draft policy to try; needs --dry-run')
    .option('--script <file>', "a draft script to try in place of the policy's; needs --dry-run")
    .action((file: string | undefined, options: PlaceOptions) =>
      file === undefined ? fromFlags(flags.document(), options) : fromFile(file, flags.document(), options),
    );
}

function fromFile(file: string, request: Request | undefined, options: PlaceOptions): Promise<void> {
  if (request || CONSUMER_FLAGS.some((flag) => options[flag] !== undefined))
    throw new Failure(`Describe the consumers either in a file (${file}) or with flags.`);
  return withDocument(file, 'placement', (body) => place(body, options, []));
}

async function fromFlags(request: Request | undefined, options: PlaceOptions): Promise<void> {
  if (!request) throw new Failure('Give a file, or at least one --resource, such as --resource VCPU=4.');
  const { uuid: given, count = given?.length ?? 1 } = options;
  if (given && given.length !== count) throw new Failure(`--count ${count} needs as many --uuid flags, or none.`);
  if (options.replace && !given) throw new Failure('--replace needs the --uuid of the consumer to resize.');
  const uuids = given ?? Array.from({ length: count }, () => randomUUID());
  const stored = options.replace ? await connect(options).getConsumer(uuids[0]!) : undefined;
  const { project = stored?.project_id ?? DEFAULT_OWNER, user = stored?.user_id ?? DEFAULT_OWNER } = options;
  const shared = {
    project_id: project,
    user_id: user,
    consumer_type: options.consumerType,
    labels: options.label,
    ttl_seconds: options.ttl && Math.ceil(options.ttl),
    request,
  };
  const consumers = uuids.map((uuid): WantedConsumer => ({ uuid, ...shared }));
  return place({ consumers }, options, given ? [] : uuids);
}

async function place(body: PlacementRequest, options: PlaceOptions, generated: readonly string[]): Promise<void> {
  const client = connect(options);
  const request = {
    ...body,
    dry_run: options.dryRun ?? body.dry_run,
    replace: options.replace ?? body.replace,
    allow_new_hosts: options.allowNewHosts ?? body.allow_new_hosts,
  };
  if ((options.policy ?? options.script) !== undefined && !request.dry_run)
    throw new Failure('A draft can only be tried: add --dry-run.');
  try {
    const answer = await withDraft(client, request, options, (whole) =>
      withProgress('Placing', () => send(client, whole, request.dry_run ? [] : generated)),
    );
    printPlacements(answer, options);
  } catch (error) {
    if (error instanceof BerthError && error.status === 409 && !options.json)
      printRefusal(error, body.consumers.length > 1);
    throw error;
  }
}

async function withDraft(
  client: BerthClient,
  request: PlacementRequest,
  options: PlaceOptions,
  use: (request: PlacementRequest) => Promise<Placements>,
): Promise<Placements> {
  const script = options.script === undefined ? undefined : { script: await readText(options.script) };
  const under = (policy: Policy): Promise<Placements> => use({ ...request, policy: { ...policy, ...script } });
  if (options.policy !== undefined) return withDocument(options.policy, 'policy', under, ['policy']);
  return script ? under(request.policy ?? (await client.getPolicy())) : use(request);
}

/** Without an answer, only the generated UUIDs can find the consumers again. */
async function send(client: BerthClient, request: PlacementRequest, generated: readonly string[]): Promise<Placements> {
  if (generated.length === 0) return client.place(request);
  const advise = (): void =>
    warn(`If this reached Berth, it may be placed. Repeat it safely by adding: --uuid ${generated.join(' --uuid ')}`);
  const onSignal = (signal: NodeJS.Signals): void => {
    advise();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    return await client.place(request);
  } catch (error) {
    if (!(error instanceof BerthError) || error.status >= 500) advise();
    throw error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
