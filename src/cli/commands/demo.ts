import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { stringify } from 'csv-stringify/sync';
import type { UsageBackfilled } from '../../api/schemas.ts';
import { BerthError, type BerthClient } from '../../client/client.ts';
import { Failure } from '../../support/failure.ts';
import { DEMO_PLACEMENTS, DEMO_PROVIDERS, DEMO_RULES, DEMO_SERVERS } from '../demo-fleet.ts';
import { demoHistory } from '../demo-history.ts';
import { BERTH, printJson, say } from '../output/print.ts';
import { withProgress } from '../output/progress.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

const OWNERS = stringify([
  ['uuid', 'host', 'project_id', 'user_id', 'resources'],
  ...DEMO_SERVERS.filter(({ host }) => host).map(({ uuid, host, project, flavor }) => {
    return [
      uuid,
      host,
      project,
      'demo',
      Object.entries(flavor)
        .map((pair) => pair.join(':'))
        .join(' '),
    ];
  }),
  // With no host, since plans may move them.
  ...DEMO_PLACEMENTS.map(({ uuid, project_id: project }) => [uuid, '', project, 'demo', '']),
]);

export function demoCommand(): Command {
  return remoteCommand('demo', 'fill an empty Berth with a small fleet that has a few faults to find', {
    examples: ['berth demo'],
  })
    .option('--owners-file <file>', 'where to write the list of who exists', 'demo-owners.csv')
    .action(demo);
}

async function demo(options: RemoteOptions & { ownersFile: string }, command: Command): Promise<void> {
  const { ownersFile: file } = options;
  const client = connect(options);
  const { hosts } = await client.listHosts({ limit: 1 });
  if (hosts.length > 0) throw new Failure('This Berth already has providers. The demo only fills an empty one.');
  const { rules, script } = await client.getPolicy();
  if (rules.length > 0 || script)
    throw new Failure('This Berth already has a policy. The demo only fills an empty one.');
  // First, so that a bad path leaves Berth empty; and again last, because an audit trusts it as of its time.
  writeOwners(file);
  await withProgress('Building the demo fleet', () => fill(client));
  const history = await addHistory(client);
  writeOwners(file);

  const quote = (word: string): string => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const server =
    options.url && command.getOptionValueSource('url') === 'cli' ? ` --url ${quote(options.url.join())}` : '';
  const commands = [
    'hosts',
    `audit --owners ${quote(file)} --min-age 0`,
    'explain --resource VCPU=24 --required HW_CPU_X86_AVX512F',
    `audit --owners ${quote(file)} --min-age 0 --delete`,
    `heal --owners ${quote(file)} --dry-run`,
    'history node-08',
    ...(history ? [`usage --from ${history.from.slice(0, 10)} --by project`] : []),
    'place --resource VCPU=2 --label app=db --dry-run',
    'plan drain --select @name=node-01 --assume-same-resources',
    'resilience --by label:room --assume-same-resources',
  ].map((line) => `${BERTH} ${line}${server}`);
  if (options.json) printJson({ owners_file: file, commands });
  else {
    say(
      `Added ${DEMO_PROVIDERS.length} providers and their consumers, with a few faults. ${file} lists who really exists.`,
    );
    if (history) say('It comes with a month of usage history, which is made up.');
    say('', 'Try these:', ...commands.map((line) => `  ${line}`));
  }
}

/** A Berth that once had providers has a history of its own, which stays as it is. */
async function addHistory(client: BerthClient): Promise<UsageBackfilled | undefined> {
  // It ends where the real history starts.
  const { events } = await client.listEvents({ provider: DEMO_PROVIDERS[0]!.uuid, limit: 1 });
  return client.backfillUsage(demoHistory(Date.parse(events[0]!.at))).catch((error: unknown) => {
    if (error instanceof BerthError && (error.code === 'berth.history_exists' || error.status === 403))
      return undefined;
    throw error;
  });
}

function writeOwners(file: string): void {
  try {
    if (existsSync(file) && readFileSync(file, 'utf8') !== OWNERS) throw new Error('it exists, with other content');
    writeFileSync(file, OWNERS);
  } catch (error) {
    throw new Failure(`Cannot write ${file}: ${(error as Error).message}. Choose another --owners-file.`);
  }
}

async function fill(client: BerthClient): Promise<void> {
  const replace = async (uuid: string, part: string, value: object): Promise<void> => {
    const { generation } = await client.request<{ generation: number }>('GET', `/resource_providers/${uuid}`);
    await client.request('PUT', `/resource_providers/${uuid}/${part}`, {
      [part]: value,
      resource_provider_generation: generation,
    });
  };
  for (const { uuid, name, parent, inventories, traits, aggregates, room } of DEMO_PROVIDERS) {
    await client.request('POST', '/resource_providers', { uuid, name, parent_provider_uuid: parent });
    for (const [part, value] of Object.entries({ inventories, traits, aggregates })) {
      if (Object.keys(value).length > 0) await replace(uuid, part, value);
    }
    if (room) await client.changeHost(uuid, { labels: { room } });
  }
  const claims = DEMO_SERVERS.map(({ uuid, project, holdings }) => {
    const allocations = Object.fromEntries(
      Object.entries(holdings).map(([provider, resources]) => [provider, { resources }]),
    );
    return [
      uuid,
      { allocations, project_id: project, user_id: 'demo', consumer_type: 'INSTANCE', consumer_generation: null },
    ] as const;
  });
  await client.claimMany(Object.fromEntries(claims));
  for (const { uuid, laterInventories } of DEMO_PROVIDERS)
    if (laterInventories) await replace(uuid, 'inventories', laterInventories);
  await client.setPolicy({ generation: (await client.getPolicy()).generation, rules: DEMO_RULES });
  await client.place({ consumers: DEMO_PLACEMENTS });
}
