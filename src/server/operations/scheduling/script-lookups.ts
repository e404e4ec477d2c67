// Answers what a placement script asks, from the database and the draft.
import { figuresOf } from '../../../core/fleet/capacity.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import type { Labels } from '../../../core/labels/labels.ts';
import { amountsOf } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { standsFor } from '../../../core/ledger/stand-ins.ts';
import type { Resident } from '../../../core/policy/rule-groups.ts';
import type { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import type { Lookups, ScriptInstance } from '../../../core/scheduling/script-contract.ts';
import { entryOf } from '../../../support/collections.ts';
import { Memo } from '../../../support/memo.ts';
import { excerpt } from '../../../support/text.ts';
import type { Queryable } from '../../store/connection/session.ts';
import { readProjectLabels } from '../../store/labels.ts';
import { readInstances } from '../../store/scheduling/instances.ts';

const MAX_INSTANCES = 50_000;
const MAX_PROJECTS_KEPT = 1000;

interface StoredInstances {
  readonly uuid: string;
  readonly instances: readonly ScriptInstance[];
}

interface Reads {
  readonly projects: Memo<Promise<Labels>>;
  readonly instances: Map<string, StoredInstances[]>;
  instanceCount: number;
}

/**
 * The runs on one draft mostly ask the same, so they share what is read. A draft is made after its requests arrive,
 * and a choice that is made again under locks gets a new one.
 */
const readsByDraft = new WeakMap<FleetDraft, Reads>();

export function lookupsFor(draft: FleetDraft, source: Queryable, self: string, offered: readonly Tree[]): Lookups {
  const reads = entryOf(readsByDraft, draft, () => ({
    projects: new Memo<Promise<Labels>>(MAX_PROJECTS_KEPT),
    instances: new Map(),
    instanceCount: 0,
  }));
  // A host from a template may be on the draft, or only on offer.
  const hostNamed = (name: string): Tree => {
    const host =
      draft.table.find(draft.fleet.named(name)?.uuid ?? '') ??
      [...offered, ...draft.table.hosts].find(({ root }) => root.name === name);
    if (!host) throw new Refusal(404, `No host has the name '${excerpt(name)}'.`);
    return host;
  };
  return {
    project: async (name) => ({ name, labels: await reads.projects.get(name, () => readProjectLabels(source, name)) }),
    hostResources: async (name) => figuresOf(hostNamed(name).providers),
    instances: async ({ project, location }) => {
      const providers = location === undefined ? undefined : hostNamed(location).providers.map(({ uuid }) => uuid);
      const stored = await storedInstances(draft, source, reads, { project, providers });
      const chosen = [...draft.residents.values()]
        .filter((resident) => resident !== null)
        .filter(({ projectId }) => project === undefined || projectId === project);
      return [
        ...stored.flatMap(({ uuid, instances }) => (draft.residents.has(uuid) ? [] : instances)),
        ...chosen.flatMap((resident) => instancesOf(draft, resident)),
      ].filter((instance) => instance.name !== self && (location === undefined || instance.location === location));
    },
  };
}

async function storedInstances(
  draft: FleetDraft,
  source: Queryable,
  reads: Reads,
  filter: Parameters<typeof readInstances>[1],
): Promise<StoredInstances[]> {
  const key = JSON.stringify(filter);
  const known = reads.instances.get(key);
  if (known) return known;
  const rows = await readInstances(source, filter, MAX_INSTANCES + 1);
  if (rows.length > MAX_INSTANCES) {
    throw new Refusal(400, `More than ${MAX_INSTANCES} instances match. Ask by project or by location.`);
  }
  if (reads.instanceCount + rows.length > MAX_INSTANCES) {
    reads.instances.clear();
    reads.instanceCount = 0;
  }
  const stored = rows.map((row) => ({ uuid: row.uuid, instances: instancesOf(draft, row) }));
  reads.instances.set(key, stored);
  // An empty answer takes room too.
  reads.instanceCount += rows.length + 1;
  return stored;
}

/** One for each host that it is on. */
function instancesOf(draft: FleetDraft, resident: Resident): ScriptInstance[] {
  const { uuid: name, labels } = standsFor(resident);
  const homes = draft.homesOf(resident.allocations.map(({ provider }) => provider));
  return homes.map((home) => {
    const elsewhere = (uuid: string): boolean =>
      homes.some((other) => other !== home && other === draft.provider(uuid)?.tree);
    const resources = amountsOf(resident.allocations.filter(({ provider }) => !elsewhere(provider)));
    return { name, location: home.root.name, labels, resources };
  });
}
