// The whole choice: the rules and the strategy, then the operator's script, and new hosts only as a last resort.
import type { ChoiceExplanation, LogLine } from '../../api/schemas.ts';
import { sortedBy } from '../../support/collections.ts';
import type { Pace } from '../../support/pacing.ts';
import { named } from '../fleet/hosts.ts';
import { solveWithGrowth } from './cheapest-hosts.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { isStarting } from './growth.ts';
import type { HostRequest } from './host-request.ts';
import { Ranking, type Option, LEVEL } from './ranking.ts';
import { RANKINGS_PER_SCRIPT, ScriptCandidates, type Offer } from './script-candidates.ts';
import type { ScriptOutcome } from './script-contract.ts';
import {
  firstPassBudget,
  put,
  solve,
  type Choice,
  type SolverSettings,
  type Stuck,
  choiceOf,
  hostsStartedBy,
} from './solver.ts';

export const RUNNERS_UP = 3;

/** Asks the script about one consumer. */
export type Consult = (draft: FleetDraft, hostRequest: HostRequest, offer: Offer) => Promise<ScriptOutcome>;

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
  const solution = yield* solveWhole(draft, hostRequests, { ...settings, growth: undefined });
  const { growth } = settings;
  return 'outcome' in solution && growth
    ? yield* solveWithGrowth(draft, hostRequests, { ...settings, growth })
    : solution;
}

/** The first of a group goes where it fits best alone. If that splits a group that should stay together, it looks further. */
function* solveWhole(
  draft: FleetDraft,
  hostRequests: readonly HostRequest[],
  settings: SolverSettings,
): Generator<void, Choice[] | Stuck> {
  const mark = draft.mark();
  const first = yield* solve(draft, hostRequests, settings);
  const splits = ({ ranking, option }: Choice): boolean =>
    ranking.constraints.some(({ rule, roomOn }) => rule.kind === 'together' && roomOn(option.host) <= 0);
  if (hostRequests.length < 2 || 'outcome' in first || !first.some(splits)) return first;
  draft.rollBack(mark);
  const bound = hostRequests.map((each) => ({ ...each, staysTogether: true }));
  const whole = yield* solve(draft, bound, { ...settings, backtrackingSteps: settings.backtrackingSteps / 8 });
  if (!('outcome' in whole)) return whole;
  for (const choice of first) put(draft, choice);
  return first;
}

/**
 * The script decides once for each consumer, so its choices are never taken back. The solver's are the defaults for as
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
      firstPassBudget(draft, [hostRequest]).times(RANKINGS_PER_SCRIPT),
      chooser.growth,
    );
    const answer = await askByLevel(draft, ranking, hostRequests.slice(index), chooser, consult);
    if (!answer) return { kind: 'stuck', stuck: { outcome: 'gave_up', before: choices, hostRequest }, log };
    const { shortlist, target, refusal, log: lines } = answer;
    log.push(...lines.map((line) => ({ consumer: hostRequest.subject.uuid, ...line })));
    if (refusal !== undefined) return { kind: 'refused', hostRequest, message: refusal, log };

    const isDefault = ({ host }: Option): boolean => host.root.uuid === defaults[0]?.option.host.root.uuid;
    const picked = shortlist.find(({ host }) => host.root.name === target);
    // The default may be among the hosts that the script has refused.
    const option = picked ?? (answer.hasRefused ? (shortlist.find(isDefault) ?? shortlist[0]) : undefined);
    if (option && !isDefault(option)) {
      const allocations = (await chooser.pace(ranking.waysOn(option.host)()))!;
      defaults = [choiceOf(ranking, option, shortlist.slice(0, chooser.shortlistSize), allocations)];
    } else if (defaults.length === 0) {
      const mark = draft.mark();
      const rest = await chooser.pace(solveThriftily(draft, hostRequests.slice(index), chooser));
      draft.rollBack(mark);
      if ('outcome' in rest) {
        return { kind: 'stuck', stuck: { ...rest, outcome: 'gave_up', before: [...choices, ...rest.before] }, log };
      }
      defaults = rest;
    }
    choices.push({ ...defaults[0]!, byScript: picked !== undefined });
    put(draft, defaults[0]!);
    defaults = defaults.slice(1);
  }
  return { kind: 'chosen', choices, log };
}

/**
 * The script is shown the active hosts, those that are starting only if it refuses them, and then those that could be
 * started. Undefined if there are none at all.
 */
async function askByLevel(
  draft: FleetDraft,
  ranking: Ranking,
  left: readonly HostRequest[],
  chooser: Chooser,
  consult: Consult,
): Promise<(ScriptOutcome & { shortlist: readonly Option[]; hasRefused: boolean }) | undefined> {
  const candidates = new ScriptCandidates(ranking, chooser.pace);
  let answer;
  for (const level of [LEVEL.active, LEVEL.starting, LEVEL.new]) {
    const { options, more } = await candidates.offerAt(level);
    if (options.length === 0) continue;
    const shortlist = level === LEVEL.new ? await chooser.pace(cheapestFirst(draft, options, left, chooser)) : options;
    const outcome = await consult(draft, ranking.hostRequest, { options: shortlist, more });
    const log: ScriptOutcome['log'] = [...(answer?.log ?? []), ...outcome.log];
    answer = { ...outcome, log, shortlist, hasRefused: answer !== undefined };
    if (outcome.refusal === undefined) break;
  }
  return answer;
}

/** The new hosts that suit all who are left, if no active host takes any of them, come before those that suit the next one. */
function* cheapestFirst(
  draft: FleetDraft,
  options: readonly Option[],
  left: readonly HostRequest[],
  settings: SolverSettings,
): Generator<void, Option[]> {
  const mark = draft.mark();
  const solution = yield* solveThriftily(
    draft,
    left.map((each) => ({ ...each, only: isStarting })),
    settings,
  );
  draft.rollBack(mark);
  const templates = 'outcome' in solution ? [] : hostsStartedBy(solution).map(({ root }) => root.template);
  return sortedBy(options, ({ host }) => Number(!templates.includes(host.root.template)));
}
