// The whole choice: the rules and the strategy, then the operator's script, and new hosts only as a last resort.
import { named } from '../model/hosts.ts';
import type { Pace } from '../support/pacing.ts';
import type { ChoiceExplanation, ConsumerLogLine } from './answers.ts';
import type { Board } from './board.ts';
import { LEVEL, Ranking, type Option } from './ranking.ts';
import type { ScriptOutcome } from './script/contract.ts';
import { firstPassBudget, put, solve, type Choice, type SolverSettings, type Stuck } from './solver.ts';
import type { Wish } from './wish.ts';

export const RUNNERS_UP = 3;

/** Asks the script about one consumer. */
export type Consult = (board: Board, wish: Wish, options: readonly Option[]) => Promise<ScriptOutcome>;

export interface Chooser extends SolverSettings {
  readonly pace: Pace;
  readonly consult?: Consult | undefined;
}

export type Verdict = { readonly log: readonly ConsumerLogLine[] } & (
  | { readonly kind: 'chosen'; readonly choices: readonly Choice[] }
  | { readonly kind: 'stuck'; readonly stuck: Stuck }
  | { readonly kind: 'refused'; readonly wish: Wish; readonly message: string }
);

/** Leaves the choices on the board if all are made, and otherwise leaves the board as it was. */
export async function choose(board: Board, wishes: readonly Wish[], chooser: Chooser): Promise<Verdict> {
  const mark = board.mark();
  const solution = await chooser.pace(solveThriftily(board, wishes, chooser));
  if ('outcome' in solution) return { kind: 'stuck', stuck: solution, log: [] };
  if (!chooser.consult) return { kind: 'chosen', choices: solution, log: [] };
  board.rollBack(mark);
  let verdict: Verdict | undefined;
  try {
    return (verdict = await chooseByScript(board, solution, chooser));
  } finally {
    if (verdict?.kind !== 'chosen') board.rollBack(mark);
  }
}

export function explanationOf({ policy }: Board, { ranking, option, shortlist, byScript }: Choice): ChoiceExplanation {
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
  board: Board,
  wishes: readonly Wish[],
  settings: SolverSettings,
): Generator<void, Choice[] | Stuck> {
  const solution = yield* solve(board, wishes, { ...settings, growth: undefined });
  return 'outcome' in solution && settings.growth ? yield* solve(board, wishes, settings) : solution;
}

/**
 * The script runs once for each consumer, so its choices are never taken back. The solver's are the defaults for as
 * long as it agrees with them; after that, the rest are solved again when a default is needed.
 */
async function chooseByScript(board: Board, solution: readonly Choice[], chooser: Chooser): Promise<Verdict> {
  const wishes = solution.map(({ ranking }) => ranking.wish);
  const [choices, log]: [Choice[], ConsumerLogLine[]] = [[], []];
  let defaults: readonly Choice[] = solution;
  for (const [index, wish] of wishes.entries()) {
    // The script gets its hosts in the same order as it did for the preview.
    const ranking = new Ranking(
      board,
      { ...wish, preferred: undefined },
      firstPassBudget(board, [wish]),
      chooser.growth,
    );
    const shortlist = await chooser.pace(candidatesOf(ranking));
    if (shortlist.length === 0) return { kind: 'stuck', stuck: { outcome: 'gave_up', before: choices, wish }, log };
    const { target, refusal, log: lines } = await chooser.consult!(board, wish, shortlist);
    log.push(...lines.map((line) => ({ consumer: wish.subject.uuid, ...line })));
    if (refusal !== undefined) return { kind: 'refused', wish, message: refusal, log };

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
      const mark = board.mark();
      const rest = await chooser.pace(solveThriftily(board, wishes.slice(index), chooser));
      board.rollBack(mark);
      if ('outcome' in rest) {
        return { kind: 'stuck', stuck: { ...rest, outcome: 'gave_up', before: [...choices, ...rest.before] }, log };
      }
      defaults = rest;
    }
    choices.push({ ...defaults[0]!, byScript: option !== undefined });
    put(board, defaults[0]!);
    defaults = defaults.slice(1);
  }
  return { kind: 'chosen', choices, log };
}

/** Hosts that are starting, or could be, are shown only when there is no better sort. */
function* candidatesOf(ranking: Ranking): Generator<void, Option[]> {
  const options = yield* ranking.best(Infinity);
  return options.filter(({ level }) => level <= Math.max(options[0]!.level, LEVEL.active));
}
