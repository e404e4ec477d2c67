// Joins the choice to the placement script: asks it about one consumer, and answers what it asks in turn.
import { randomUUID } from 'node:crypto';
import { figuresOf } from '../../../core/fleet/capacity.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { amountsOf } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { standsFor } from '../../../core/ledger/stand-ins.ts';
import type { Resident } from '../../../core/policy/rule-groups.ts';
import { RUNNERS_UP, type Chooser, type Consult } from '../../../core/scheduling/chooser.ts';
import type { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { Growth } from '../../../core/scheduling/growth.ts';
import type { Lookups, ScriptHost, ScriptInstance, ScriptRunner } from '../../../core/scheduling/script-contract.ts';
import { BACKTRACKING_STEPS } from '../../../core/scheduling/solver.ts';
import { entryOf } from '../../../support/collections.ts';
import type { Pace } from '../../../support/pacing.ts';
import { excerpt } from '../../../support/text.ts';
import { isTransaction, type Queryable } from '../../store/connection/session.ts';
import { readProjectLabels } from '../../store/labels.ts';
import { readInstances } from '../../store/scheduling/instances.ts';

const MAX_INSTANCES = 50_000;

/** A tree is replaced whenever it changes, which drops its entry. */
const scriptHosts = new WeakMap<Tree, ScriptHost>();

interface Purpose {
  /** Only a new placement is explained. */
  readonly isExplained?: boolean;
  readonly pace: Pace;
  readonly allowNewHosts?: boolean;
}

/** How to choose under the draft's policy. A script's questions are answered from `source`. */
export function chooserFor(
  runner: ScriptRunner,
  { policy }: FleetDraft,
  source: Queryable,
  { isExplained, pace, allowNewHosts }: Purpose,
): Chooser {
  const { script } = policy.document;
  return {
    pace,
    shortlistSize: isExplained ? 1 + RUNNERS_UP : 1,
    backtrackingSteps: BACKTRACKING_STEPS,
    growth: allowNewHosts ? new Growth(randomUUID, Date.now()) : undefined,
    consult: script === null ? undefined : consultFor(runner, script, source),
  };
}

function consultFor(runner: ScriptRunner, script: string, source: Queryable): Consult {
  return (draft, { subject: { uuid, projectId, labels }, amounts, reason = 'new' }, options) => {
    const hosts = options.map(({ host }) => host);
    const request = { name: uuid, project: projectId, labels, resources: amounts, reason };
    return runner.run(
      { source: script, request, candidates: hosts.map(scriptHost), holdsLocks: isTransaction(source) },
      lookups(draft, source, uuid, hosts),
    );
  };
}

function scriptHost(host: Tree): ScriptHost {
  return entryOf(scriptHosts, host, () => {
    const free = Object.entries(figuresOf(host.providers)).map(([name, figures]) => [name, figures.free] as const);
    return { server_name: host.root.name, labels: host.root.labels, free: Object.fromEntries(free) };
  });
}

function lookups(draft: FleetDraft, source: Queryable, self: string, candidates: readonly Tree[]): Lookups {
  // A host from a template may be on the draft, or only on offer.
  const hostNamed = (name: string): Tree => {
    const host =
      draft.table.find(draft.fleet.named(name)?.uuid ?? '') ??
      [...candidates, ...draft.table.hosts].find(({ root }) => root.name === name);
    if (!host) throw new Refusal(404, `No host has the name '${excerpt(name)}'.`);
    return host;
  };
  return {
    project: async (name) => ({ name, labels: await readProjectLabels(source, name) }),
    hostResources: async (name) => figuresOf(hostNamed(name).providers),
    instances: async ({ project, location }) => {
      const providers = location === undefined ? undefined : hostNamed(location).providers.map(({ uuid }) => uuid);
      const stored = await readInstances(source, { project, providers }, MAX_INSTANCES + 1);
      if (stored.length > MAX_INSTANCES) {
        throw new Refusal(400, `More than ${MAX_INSTANCES} instances match. Ask by project or by location.`);
      }
      const chosen = [...draft.residents.values()].filter((resident) => resident !== null);
      return [...stored.filter(({ uuid }) => !draft.residents.has(uuid)), ...chosen]
        .filter(({ projectId }) => project === undefined || projectId === project)
        .flatMap((resident) => instancesOf(draft, resident))
        .filter((instance) => instance.name !== self && (location === undefined || instance.location === location));
    },
  };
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
