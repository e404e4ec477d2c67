// Who exists, from files and from Nova together. Both audit and heal start here.
import { InvalidArgumentError, Option } from 'commander';
import type { AuditRequest, Owner, OwnersSource } from '../../api/schemas.ts';
import { NOVA_TYPES } from '../../platforms/nova/consumer-types.ts';
import { limitsOf } from '../../frontend/owners-file/parse.ts';
import { novaEvidence } from '../../platforms/nova/evidence.ts';
import { Nova } from '../../platforms/nova/nova.ts';
import { Failure } from '../../support/failure.ts';
import type { Progress } from '../../support/progress.ts';
import { isTime } from '../../support/time.ts';
import { repeatable } from '../options.ts';
import { readOwnersFile } from './read-owners.ts';

export interface OwnerOptions {
  readonly owners?: string[];
  readonly nova?: boolean;
  readonly ownersAsOf?: string;
  readonly ownersComplete?: boolean;
}

type Evidence = Omit<AuditRequest, 'owners'> & { owners?: Owner[] };

export function ownerOptions(): Option[] {
  return [
    new Option(
      '--owners <file>',
      'who exists: UUIDs, a table, CSV, JSON or YAML; - for standard input; repeatable',
    ).argParser(repeatable),
    new Option('--nova', "ask Nova who exists, with an admin's OS_* variables"),
    new Option(
      '--owners-as-of <time>',
      "when the owners were listed (default: the oldest file's time, or now)",
    ).argParser(parseTime),
  ];
}

/** `listSuspects` gives the consumers that Nova should be asked about if it does not list them. */
export async function gatherEvidence(
  options: OwnerOptions,
  progress: Progress,
  listSuspects: (types: readonly string[]) => Promise<string[]>,
  startedMs = performance.timeOrigin,
): Promise<Evidence> {
  const files = [];
  for (const path of options.owners ?? []) files.push(await readOwnersFile(path));
  if (files.length === 0 && !options.nova) return {};
  const oldestMs = Math.min(startedMs, ...files.flatMap(({ modifiedAtMs }) => modifiedAtMs ?? []));
  const owners_as_of = options.ownersAsOf ?? new Date(oldestMs).toISOString();
  const fromFiles = files.flatMap(({ owners }) => owners);
  const sources = files.map(({ name, owners, sha256, modifiedAtMs = startedMs }): OwnersSource => {
    const listed_at = options.ownersAsOf ?? new Date(modifiedAtMs).toISOString();
    return { kind: 'file', name, owners: owners.length, listed_at, sha256 };
  });
  if (!options.nova) {
    const limits = limitsOf(files, options.ownersComplete ?? false);
    return { owners: fromFiles, owners_as_of, owners_sources: sources, ...limits };
  }

  const named = new Set(fromFiles.map(({ uuid }) => uuid));
  const suspects = (await listSuspects(NOVA_TYPES)).filter((uuid) => !named.has(uuid));
  const evidence = await novaEvidence(await connectToNova(), suspects, progress);
  if (evidence.incomplete) return { incomplete: evidence.incomplete };
  const owners = [...evidence.owners, ...fromFiles];
  if (owners.length === 0)
    throw new Failure('Nova lists no servers. An empty list would make every consumer an orphan.');
  const listed_at = new Date(startedMs).toISOString();
  const nova: OwnersSource = { kind: 'nova', name: 'Nova', owners: evidence.owners.length, listed_at };
  return { ...evidence, owners, owners_as_of, owners_sources: [nova, ...sources] };
}

/** Loaded on demand: the HTTP library takes longer to load than most commands take to run. */
async function connectToNova(): Promise<Nova> {
  const { KeystoneSession } = await import('../../platforms/openstack/session.ts');
  return new Nova(new KeystoneSession(process.env));
}

function parseTime(value: string): string {
  if (value === 'now') return new Date(performance.timeOrigin).toISOString();
  if (isTime(value)) return new Date(value).toISOString();
  throw new InvalidArgumentError('Use a time with its zone, such as 2026-01-31T09:00:00Z, or "now".');
}
