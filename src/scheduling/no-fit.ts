// Why a consumer found no host: what each state, rule and constraint removed.
import { Budget } from '../candidates/budget.ts';
import { explain, type Explanation } from '../candidates/explain.ts';
import { DISABLED_GATE, is, STATE_GATES, type Gate } from '../candidates/stages.ts';
import { Refusal } from '../model/refusal.ts';
import { plural } from '../model/text.ts';
import type { NoFitDetails } from './answers.ts';
import type { Board } from './board.ts';
import { bondsOf } from './bonds.ts';
import { isStarting, type Growth } from './growth.ts';
import { Ranking } from './ranking.ts';
import { put, type Stuck } from './solver.ts';
import type { Wish } from './wish.ts';

/** `first` are gates of the caller's own, which come before all others. */
export function* explainStuck(
  board: Board,
  { before, wish }: Stuck,
  { growth, first = [] }: { growth?: Growth | undefined; first?: readonly Gate[] },
): Generator<void, Explanation> {
  const mark = board.mark();
  for (const choice of before) put(board, choice);
  board.count(wish.shares ?? [], -1);
  const states = STATE_GATES.map((gate) =>
    growth ? ({ ...gate, admits: (host) => gate.admits(host) || isStarting(host) } satisfies Gate) : gate,
  );
  const gates = [...first, ...states, DISABLED_GATE, ...bondsOf(board, wish.subject).flatMap((bond) => bond.gates)];
  if (wish.only) gates.push({ constraint: 'the plan', reason: is('ruled out by the plan'), admits: wish.only });
  const explanation = yield* explain(board.fleet, wish.request, {
    hosts: board.table.hosts,
    gates,
    overlay: board.overlay,
  });
  const notes = growth ? templateNotes(board, wish, growth) : [];
  board.rollBack(mark);
  return { ...explanation, notes: [...explanation.notes, ...notes] };
}

export function noFit({ outcome, before, wish }: Stuck, explanation: Explanation, groupSize: number): Refusal {
  const { uuid } = wish.subject;
  const headline =
    outcome === 'gave_up'
      ? `Berth gave up the search before it could tell whether the ${plural(groupSize, 'consumer fits', 'consumers fit')}. `
      : groupSize > 1
        ? `It is impossible to place all ${groupSize} consumers. `
        : '';
  const lead = before.length > 0 ? `With the ${before.length} before it placed, no` : 'No';
  const details: NoFitDetails = { outcome, consumer: uuid, explanation };
  const sentences = [
    `${headline}${lead} host can take consumer ${uuid}.`,
    `${explanation.summary}.`,
    ...explanation.notes,
  ];
  return new Refusal(409, sentences.join(' '), 'berth.no_fit', details);
}

function templateNotes(board: Board, wish: Wish, growth: Growth): string[] {
  const ranking = new Ranking(board, wish, new Budget(), growth);
  const notes = growth.offers(board).map(({ template, host, fault }) => {
    const gate = ranking.gateAgainst(host);
    return `Template ${template.name} ${fault ?? `gives a host that ${gate?.reason[0] ?? 'does not fit the request'}`}.`;
  });
  return notes.length > 0 ? notes : ['There is no template to start a host from.'];
}
