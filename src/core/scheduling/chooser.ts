// The whole choice: the rules and the strategy, then the operator's script, and new hosts only as a last resort.
import type { ChoiceExplanation, LogLine } from '../../api/schemas.ts';
import type { Pace } from '../../support/pacing.ts';
import { named } from '../fleet/hosts.ts';
import type { FleetDraft } from './fleet-draft.ts';
import type { HostRequest } from './host-request.ts';
import { LEVEL, Ranking, type Option } from './ranking.ts';
import type { ScriptOutcome } from './script-contract.ts';
import { firstPassBudget, put, solve, type Choice, type SolverSettings, type Stuck } from './solver.ts';

export const RUNNERS_UP = 3;

/** Asks the script about one consumer. */
export type Consult = (
  draft: FleetDraft,
  hostRequest: HostRequest,
  options: readonly Option[],
) => Promise<ScriptOutcome>;

export interface Chooser extends SolverSettings {
  readonly pace: Pace;
  readonly consult?: Consult | undefined;
}

export type Verdict = { readonly log: readonly LogLine[] } & (
  | { readonly kind: 'chosen'; readonly choices: readonly Choice[] }
  | { readonly kind: 'stuck'; readonly stuck: Stuck }
  | { readonly kind: 'refused'; readonly hostRequest: HostRequest; readonly message: string }
);

/** Leaves the choices on the draft if all are made, and otherwise leaves the draft as it was. */
export async function choose(
  draft: FleetDraft,
  hostRequests: readonly HostRequest[],
  chooser: Chooser,
): Promise<Verdict> {
  const mark = draft.mark();
  const solution = await chooser.pace(solveThriftily(draft, hostRequests, chooser));
  if ('outcome' in solution) return { kind: 'stuck', stuck: solution, log: [] };
  const { consult } = chooser;
  if (!consult) return { kind: 'chosen', choices: solution, log: [] };
  draft.rollBack(mark);
  let verdict: Verdict | undefined;
  try {
    return (verdict = await chooseByScript(draft, solution, chooser, consult));
  } finally {
    if (verdict?.kind !== 'chosen') draft.rollBack(mark);
  }
}

export function explanationOf(
  { policy }: FleetDraft,
  { ranking, option, shortlist, byScript }: Choice,
): ChoiceExplanation {
  const others = shortlist.filter(({ host }) => host.root.uuid !== option.host.root.uuid).slice(0, RUNNERS_UP);
  return {
    strategy: policy.document.strategy,
    chosen_by: byScript ? 'script' : 'ranking',
    ...ranking.standingOf(option.host),
    runners_up: others.map(({ host }) => ({ host: named(host), ...ranking.standingOf(host) })),
  };
}

/** A group that fits on the hosts there are, in any arrangement, starts none. */
function* solveThriftily(
  draft: FleetDraft,
  hostRequests: readonly HostRequest[],
  settings: SolverSettings,
): Generator<void, Choice[] | Stuck> {
  const solution = yield* solve(draft, hostRequests, { ...settings, growth: undefined });
  return 'outcome' in solution && settings.growth ? yield* solve(draft, hostRequests, settings) : solution;
}

/**
 * The script runs once for each consumer, so its choices are never taken back. The solver's are the defaults for as
 * long as it agrees with them; after that, the rest are solved again when a default is needed.
 */
async function chooseByScript(
  draft: FleetDraft,
  solution: readonly Choice[],
  chooser: Chooser,
  consult: Consult,
): Promise<Verdict> {
  const hostRequests = solution.map(({ ranking }) => ranking.hostRequest);
  const [choices, log]: [Choice[], LogLine[]] = [[], []];
  let defaults: readonly Choice[] = solution;
  for (const [index, hostRequest] of hostRequests.entries()) {
    // The script gets its hosts in the same order as it did for the preview.
    const ranking = new Ranking(
      draft,
      { ...hostRequest, preferred: undefined },
      firstPassBudget(draft, [hostRequest]),
      chooser.growth,
    );
    const shortlist = await chooser.pace(candidatesOf(ranking));
    if (shortlist.length === 0)
      return { kind: 'stuck', stuck: { outcome: 'gave_up', before: choices, hostRequest }, log };
    const { target, refusal, log: lines } = await consult(draft, hostRequest, shortlist);
    log.push(...lines.map((line) => ({ consumer: hostRequest.subject.uuid, ...line })));
    if (refusal !== undefined) return { kind: 'refused', hostRequest, message: refusal, log };

    const option = shortlist.find(({ host }) => host.root.name === target);
    if (option && option.host.root.uuid !== defaults[0]?.option.host.root.uuid) {
      defaults = [
        {
          ranking,
          option,
          shortlist: shortlist.slice(0, chooser.shortlistSize),
          allocations: (await chooser.pace(ranking.waysOn(option.host)()))!,
        },
      ];
    } else if (defaults.length === 0) {
      const mark = draft.mark();
      const rest = await chooser.pace(solveThriftily(draft, hostRequests.slice(index), chooser));
      draft.rollBack(mark);
      if ('outcome' in rest) {
        return { kind: 'stuck', stuck: { ...rest, outcome: 'gave_up', before: [...choices, ...rest.before] }, log };
      }
      defaults = rest;
    }
    choices.push({ ...defaults[0]!, byScript: option !== undefined });
    put(draft, defaults[0]!);
    defaults = defaults.slice(1);
  }
  return { kind: 'chosen', choices, log };
}

/** Hosts that are starting, or could be, are shown only when there is no better sort. */
function* candidatesOf(ranking: Ranking): Generator<void, Option[]> {
  const options = yield* ranking.best(Infinity);
  return options.filter(({ level }) => level <= Math.max(options[0]?.level ?? level, LEVEL.active));
}
