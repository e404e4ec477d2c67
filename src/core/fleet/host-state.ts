// Who may change a host's state. A person's word replaces whatever was there. Automatic work lifts only its own.
import type { HostState } from '../../api/schemas.ts';
import type { Standing } from '../ledger/provider.ts';

const ACTIVE: Standing = { state: 'active', stateOrigin: null };
const SEVERITY: Record<HostState, number> = { active: 0, cordoned: 1, provisioning: 1, down: 2 };

export interface WantedState {
  readonly state: HostState;
  readonly by: string;
  readonly reason?: string | undefined;
}

/** A second cordon keeps the first one's author and reason, unless it has a reason of its own. */
export function setByPerson(host: Standing, { state, by, reason }: WantedState): Standing {
  if (state === 'active') return ACTIVE;
  const { stateOrigin: origin } = host;
  const isAlready = host.state === state && !origin?.owner && (reason === undefined || reason === origin?.reason);
  return { state, stateOrigin: isAlready ? origin : { by, reason: reason ?? null } };
}

/** A source's state lies over the one that people and plans have set, for as long as it is the more severe. */
export function setBySource(host: Standing, { state, by, reason }: WantedState): Standing {
  const covered = coveredIn(host);
  if (SEVERITY[state] <= SEVERITY[covered.state]) return covered;
  const { stateOrigin: origin } = host;
  if (host.state === state && origin?.reason === (reason ?? null)) return { state, stateOrigin: origin };
  const covers = covered.state === 'active' ? undefined : covered;
  return { state, stateOrigin: { by, reason: reason ?? null, owner: 'source', covers } };
}

/**
 * It goes under a source's state, so the host stays closed when the platform has it back. One that `lasts` is never lifted,
 * so it replaces another plan's, which may be.
 */
export function cordonedByPlan(host: Standing, plan: number, by: string, reason: string, lasts = false): Standing {
  const { state, stateOrigin: origin } = host;
  const covered = coveredIn(host);
  if (covered.state !== 'active' && !(lasts && covered.stateOrigin?.owner)) return { state, stateOrigin: origin };
  const cordon: Standing = { state: 'cordoned', stateOrigin: { by, reason, owner: `plan ${plan}` } };
  return origin?.owner === 'source' ? { state, stateOrigin: { ...origin, covers: cordon } } : cordon;
}

export function liftedByPlan(host: Standing, plan: number): Standing {
  const { state, stateOrigin: origin } = host;
  const covered = coveredIn(host);
  // A cordon with no origin was set before origins were kept, most likely by this plan.
  const isOwn = covered.state === 'cordoned' && (!covered.stateOrigin || covered.stateOrigin.owner === `plan ${plan}`);
  if (!isOwn) return { state, stateOrigin: origin };
  return origin?.owner === 'source' ? { state, stateOrigin: { ...origin, covers: undefined } } : ACTIVE;
}

/** Changes only a cordon that the plan itself has set. With no reason it lifts it. */
export function amendedByPlan(host: Standing, plan: number, reason: string | undefined): Standing {
  const covered = coveredIn(host).stateOrigin;
  if (covered?.owner !== `plan ${plan}`) return { state: host.state, stateOrigin: host.stateOrigin };
  const lifted = liftedByPlan(host, plan);
  return reason === undefined ? lifted : cordonedByPlan(lifted, plan, covered.by, reason);
}

export function sameStanding(a: Standing, b: Standing): boolean {
  return a.state === b.state && JSON.stringify(a.stateOrigin) === JSON.stringify(b.stateOrigin);
}

/** As the journal keeps it. */
export function stateRecord({ state, stateOrigin }: Standing): { state: HostState; reason: string | undefined } {
  return { state, reason: stateOrigin?.reason ?? undefined };
}

function coveredIn({ state, stateOrigin }: Standing): Standing {
  return stateOrigin?.owner === 'source' ? (stateOrigin.covers ?? ACTIVE) : { state, stateOrigin };
}
