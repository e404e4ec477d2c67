// Joins the choice to the placement script, which it asks about one consumer at a time.
import { randomUUID } from 'node:crypto';
import { figuresOf } from '../../../core/fleet/capacity.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { RUNNERS_UP, type Chooser, type Consult } from '../../../core/scheduling/chooser.ts';
import type { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { Growth } from '../../../core/scheduling/growth.ts';
import type { Lookups, ScriptHost, ScriptRunner } from '../../../core/scheduling/script-contract.ts';
import { BACKTRACKING_STEPS } from '../../../core/scheduling/solver.ts';
import { entryOf } from '../../../support/collections.ts';
import type { Pace } from '../../../support/pacing.ts';
import { isTransaction, type Queryable } from '../../store/connection/session.ts';
import { lookupsFor } from './script-lookups.ts';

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
  return (draft, { subject: { uuid, projectId, labels }, amounts, reason = 'new' }, { options, more }) => {
    const hosts = options.map(({ host }) => host);
    const request = { name: uuid, project: projectId, labels, resources: amounts, reason };
    const moreCandidates: Lookups['moreCandidates'] =
      more &&
      (async (all) => {
        const { options: added, isLast } = await more(all);
        return { hosts: added.map(({ host }) => scriptHost(host)), isLast };
      });
    return runner.run(
      { source: script, request, candidates: hosts.map(scriptHost), holdsLocks: isTransaction(source) },
      { ...lookupsFor(draft, source, uuid, hosts), moreCandidates },
    );
  };
}

function scriptHost(host: Tree): ScriptHost {
  return entryOf(scriptHosts, host, () => {
    const free = Object.entries(figuresOf(host.providers)).map(([name, figures]) => [name, figures.free] as const);
    return { server_name: host.root.name, labels: host.root.labels, free: Object.fromEntries(free) };
  });
}
