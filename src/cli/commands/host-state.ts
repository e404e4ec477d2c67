import type { Command } from 'commander';
import type { HostDetail, HostEdit, HostState, Labelling } from '../../api/schemas.ts';
import type { BerthClient } from '../../client/client.ts';
import { Failure } from '../../support/failure.ts';
import { ALIAS_LABEL, labelIn } from '../../support/labels.ts';
import { plural } from '../../support/text.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { printJson, say } from '../output/print.ts';
import { connect, remoteCommand, type WriteFlags } from '../remote.ts';

interface Options extends WriteFlags {
  readonly select?: string;
  readonly reason?: string;
}

export function hostStateCommands(): Command[] {
  return [
    stateCommand('cordon', 'cordoned', 'stop offering hosts for new work; what they hold stays'),
    stateCommand('uncordon', 'active', 'offer hosts for new work again'),
    stateCommand('down', 'down', 'record that hosts have failed, and stop offering them'),
  ];
}

function stateCommand(verb: string, state: HostState, description: string): Command {
  const command = remoteCommand(verb, description, {
    examples: [`berth host ${verb} node-01 node-02`, `berth host ${verb} --select room=a --dry-run`],
  })
    .argument('[hosts...]', 'names or UUIDs')
    .option('--select <selector>', 'all that this picks; down or provisioning hosts only if it names that @state')
    .option('--dry-run', 'only say what would change');
  if (state !== 'active') command.option('--reason <text>', 'why; it is shown with the host, beside who set it');
  return command.action(async (names: string[], options: Options) => {
    const { select, dryRun = false } = options;
    if ((select === undefined) === (names.length === 0)) throw new Failure('Give either hosts or --select.');
    const client = connect(options);
    const edit = { state, state_reason: options.reason };
    const result = await (select === undefined
      ? changeNamed(client, names, edit, dryRun)
      : client.label({ kind: 'hosts', select, ...edit, dry_run: dryRun }));
    // Maintenance must not begin on the strength of a mistyped selector.
    if (result.matched === 0) throw new Failure(`The selector '${select}' picks no host.`);
    if (options.json) printJson(result);
    else printChange(result, state, select !== undefined);
  });
}

/** Finds them all first, so that a mistyped name changes nothing. */
async function changeNamed(client: BerthClient, names: string[], edit: HostEdit, dryRun: boolean): Promise<Labelling> {
  const hosts = new Map<string, HostDetail>();
  for (const name of names) {
    if (name === '') throw new Failure("A host's name is empty.");
    const host = await client.getHost(name);
    if (![host.name, labelIn(host.labels, ALIAS_LABEL)].includes(name) && host.uuid !== canonicalUuid(name))
      throw new Failure(`${name} is not a host: it is part of ${host.name}.`);
    hosts.set(host.uuid, host);
  }
  if (!dryRun) for (const uuid of hosts.keys()) await client.changeHost(uuid, edit);
  const changed = [...hosts.values()]
    .filter((host) => host.state !== edit.state || (edit.state_reason ?? host.state_reason) !== host.state_reason)
    .map(({ uuid, name, labels }) => ({ uuid, name, labels }));
  return { dry_run: dryRun, matched: hosts.size, changed };
}

function printChange({ dry_run: dryRun, matched, changed }: Labelling, state: HostState, selected: boolean): void {
  if (changed.length > 0) {
    const heading = `${dryRun ? 'Would mark' : 'Marked'} ${plural(changed.length, 'host')} ${state}:`;
    say(heading, ...changed.map(({ name }) => `  ${name}`));
  }
  const kept = selected
    ? `, or ${state === 'down' ? '' : 'down or '}provisioning (add @state=down to the selector to change those that are down)`
    : '';
  if (matched > changed.length) say(`${plural(matched - changed.length, 'host')} unchanged: already ${state}${kept}.`);
}
