// Whether what a plan set out to do is so. Only the ledger decides: steps can all succeed while a host fills up again.
import type { Leftover, PlanSummary } from '../../api/schemas.ts';
import { entryOf } from '../../support/collections.ts';
import { nameOf } from '../../support/labels.ts';
import { firstFew, plural } from '../../support/text.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { hostsOf, named, treesUsedBy } from '../fleet/hosts.ts';
import { takesWork, type Tree } from '../fleet/tree.ts';
import type { Consumer } from '../ledger/consumer.ts';
import { isHold } from '../ledger/holds.ts';
import { isInService } from '../ledger/provider.ts';
import { standsFor } from '../ledger/stand-ins.ts';
import { isAsPlanned } from './arrival.ts';
import type { GoalCheck, Outline, Verdict } from './plan.ts';
import { rollProgress, owedStarts } from './roll-progress.ts';
import { consumersOf, isHostStep, movesOf, type Step } from './step.ts';

const LEFT_LISTED = 1000;

type MustLeave = (holder: Consumer, host: string) => boolean;
type Intent = Pick<PlanSummary, 'goal'> &
  Pick<Outline, 'hosts' | 'domains' | 'blockers'> & { readonly steps: readonly Step[] };

/** Give it every holder of `hosts`, and then ask for the verdict or the check. */
export class GoalJudge {
  /** Those that somebody was to leave. */
  readonly hosts: readonly Tree[];
  readonly #fleet: Fleet;
  readonly #plan: Intent;
  readonly #mustLeave: MustLeave;
  /** For these, a share on a live host is no sign of an evacuation: Nova claims before it rebuilds, which may fail. */
  readonly #unmoved: ReadonlySet<string>;
  readonly #left: Leftover[] = [];

  constructor(fleet: Fleet, plan: Intent) {
    const { hosts, mustLeave } = departuresOf(plan);
    this.hosts = [...hosts].flatMap((uuid) => fleet.trees.get(uuid) ?? []);
    this.#fleet = fleet;
    this.#plan = plan;
    this.#mustLeave = mustLeave;
    this.#unmoved = new Set([
      ...plan.steps.flatMap((step) => (step.state === 'failed' ? consumersOf(step).map(({ uuid }) => uuid) : [])),
      ...plan.blockers.flatMap(({ cause, consumer }) => (cause === 'two_hosts' ? consumer : [])),
    ]);
  }

  see(holder: Consumer): void {
    const { uuid, labels } = standsFor(holder);
    const used = treesUsedBy(this.#fleet, holder.allocations);
    if (this.#unmoved.has(uuid)) used.push(...hostsOf(this.#fleet, holder.allocations));
    const host = used.find(({ root }) => this.#mustLeave(holder, root.uuid));
    if (!host) return;
    const through =
      uuid === holder.uuid ? null : ({ kind: isHold(holder) ? 'hold' : 'migration', uuid: holder.uuid } as const);
    this.#left.push({ consumer: uuid, labels, host: named(host), through });
  }

  verdict(): Verdict {
    const blocked = new Set(this.#plan.blockers.map(({ consumer }) => consumer));
    return {
      is_met: this.#left.length === 0 && this.#shortfall() === undefined,
      remaining: this.#left.filter(({ consumer }) => !blocked.has(consumer)).length,
    };
  }

  /** `verdict` is the one from the plan's end. */
  check(verdict: Verdict): GoalCheck {
    const isOpen = ({ uuid }: Leftover['host']): boolean => this.#hostIs(uuid, takesWork);
    // Once a plan was done, who comes to a host that is back in service has not been left there.
    const left = verdict.is_met ? this.#left.filter(({ host }) => !isOpen(host)) : this.#left;
    const reopened = this.#plan.goal === 'drain' ? this.#plan.hosts.filter(isOpen) : [];
    const unmet =
      (left.length > 0 ? describeLeft(left) : this.#shortfall()) ??
      about(reopened, 'in service, so new work may be placed there') ??
      (this.#left.length > 0 ? describeLeft(this.#left) : null);
    return { goal_holds: unmet === null, unmet, left: left.slice(0, LEFT_LISTED), left_count: left.length };
  }

  /** What is amiss, apart from who is left. */
  #shortfall(): string | undefined {
    const { goal, hosts, steps, blockers } = this.#plan;
    const isGone = ({ uuid }: Leftover['host']): boolean => !this.#fleet.trees.has(uuid);
    const isUp = ({ uuid }: Leftover['host']): boolean => this.#hostIs(uuid, ({ root }) => isInService(root));
    if (goal === 'scale-in') {
      const unstopped = steps.filter(isHostStep).flatMap(({ state, host }) => (state === 'failed' ? host : []));
      return (
        about(
          hosts.filter((host) => !isGone(host)),
          'still in the fleet',
        ) ?? about(unstopped, 'gone from the fleet, but may still be running')
      );
    }
    if (goal === 'roll') {
      const rolled = rollProgress(this.#plan, steps).flatMap((domain) => domain.hosts);
      const stopped = owedStarts(steps)
        .filter(({ state }) => state === 'failed')
        .flatMap(consumersOf);
      return (
        about(
          rolled.filter((host) => host.stage !== 'done' && !isGone(host)),
          'not maintained',
        ) ?? (stopped.length > 0 ? `${firstFew(stopped.map(nameOf))} did not start again.` : undefined)
      );
    }
    const replaced = hosts.filter((host) => isGone(host) && this.#fleet.named(host.name));
    if (goal === 'drain' && replaced.length > 0)
      return about(replaced, 'new since this plan, which drained what had the name before');
    if (goal === 'grow')
      return about(
        hosts.filter((host) => !isUp(host)),
        'not in service',
      );
    const failed = steps.filter(({ state }) => state === 'failed').length;
    if (goal !== 'rebalance' || failed + blockers.length === 0) return undefined;
    return `It ended with ${plural(failed, 'failed step')} and ${plural(blockers.length, 'blocker')}.`;
  }

  #hostIs(uuid: string, test: (host: Tree) => boolean): boolean {
    const host = this.#fleet.trees.get(uuid);
    return host !== undefined && test(host);
  }
}

/** A drain or a recovery wants everybody off its hosts, but those that it has stopped. A rebalance wants only its movers off. */
function departuresOf({ goal, hosts, steps }: Intent): {
  hosts: Set<string>;
  mustLeave: MustLeave;
} {
  if (goal === 'drain' || goal === 'recover') {
    const emptied = new Set(hosts.map(({ uuid }) => uuid));
    const stops = steps.filter(({ kind, state }) => kind === 'stop' && state === 'succeeded');
    const stopped = new Map(stops.flatMap(consumersOf).map((each) => [each.uuid, each]));
    const isStopped = (holder: Consumer): boolean => {
      const planned = stopped.get(holder.uuid);
      return planned !== undefined && isAsPlanned(holder, planned);
    };
    return { hosts: emptied, mustLeave: (holder, host) => emptied.has(host) && !isStopped(holder) };
  }
  const sources = new Map<string, Set<string>>();
  for (const { uuid, from, to } of goal === 'roll' ? [] : steps.flatMap(movesOf)) {
    // In a plan of an earlier release, a later wave may bring it back to a host that an earlier one took it from.
    entryOf(sources, uuid, () => new Set())
      .add(from.uuid)
      .delete(to.uuid);
  }
  return {
    hosts: new Set([...sources.values()].flatMap((own) => [...own])),
    mustLeave: (holder, host) => sources.get(standsFor(holder).uuid)?.has(host) ?? false,
  };
}

function describeLeft(left: readonly Leftover[]): string {
  const hosts = [...new Set(left.map(({ host }) => host.name))];
  return `${plural(left.length, 'consumer holds', 'consumers hold')} resources on ${firstFew(hosts)}.`;
}

function about(hosts: Outline['hosts'], state: string): string | undefined {
  if (hosts.length === 0) return undefined;
  return `${firstFew(hosts.map(({ name }) => name))} ${hosts.length === 1 ? 'is' : 'are'} ${state}.`;
}
