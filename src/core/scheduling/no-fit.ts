// Why a consumer found no host: what each state, rule and constraint removed.
import type { Explanation } from '../../api/schemas.ts';
import { plural } from '../../support/text.ts';
import { Budget } from '../candidates/budget.ts';
import { explain } from '../candidates/explain.ts';
import { DISABLED_GATE, is, STATE_GATES, type Gate } from '../candidates/stages.ts';
import { Refusal } from '../ledger/refusal.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { isStarting, type Growth } from './growth.ts';
import type { HostRequest } from './host-request.ts';
import { Ranking } from './ranking.ts';
import { constraintsOf } from './rule-constraints.ts';
import { put, type Stuck } from './solver.ts';

/** `first` are gates of the caller's own, which come before all others. */
export function* explainStuck(
  draft: FleetDraft,
  { before, hostRequest }: Stuck,
  { growth, first = [] }: { growth?: Growth | undefined; first?: readonly Gate[] },
): Generator<void, Explanation> {
  const mark = draft.mark();
  for (const choice of before) put(draft, choice);
  draft.count(hostRequest.shares ?? [], -1);
  const states = STATE_GATES.map((gate) =>
    growth ? ({ ...gate, admits: (host) => gate.admits(host) || isStarting(host) } satisfies Gate) : gate,
  );
  const gates = [
    ...first,
    ...states,
    DISABLED_GATE,
    ...constraintsOf(draft, hostRequest.subject).flatMap((constraint) => constraint.gates),
  ];
  if (hostRequest.only)
    gates.push({ constraint: 'the plan', reason: is('ruled out by the plan'), admits: hostRequest.only });
  const explanation = yield* explain(draft.fleet, hostRequest.request, {
    hosts: draft.table.hosts,
    gates,
    overlay: draft.overlay,
  });
  const notes = growth ? templateNotes(draft, hostRequest, growth) : [];
  draft.rollBack(mark);
  return { ...explanation, notes: [...explanation.notes, ...notes] };
}

export function noFit({ outcome, before, hostRequest }: Stuck, explanation: Explanation, groupSize: number): Refusal {
  const { uuid } = hostRequest.subject;
  const headline =
    outcome === 'gave_up'
      ? `Berth gave up the search before it could tell whether the ${plural(groupSize, 'consumer fits', 'consumers fit')}. `
      : groupSize > 1
        ? `It is impossible to place all ${groupSize} consumers. `
        : '';
  const lead = before.length > 0 ? `With the ${before.length} before it placed, no` : 'No';
  const details = { outcome, consumer: uuid, explanation };
  const sentences = [
    `${headline}${lead} host can take consumer ${uuid}.`,
    `${explanation.summary}.`,
    ...explanation.notes,
  ];
  return new Refusal(409, sentences.join(' '), 'berth.no_fit', details);
}

function templateNotes(draft: FleetDraft, hostRequest: HostRequest, growth: Growth): string[] {
  const ranking = new Ranking(draft, hostRequest, new Budget(), growth);
  const notes = growth.offers(draft).map(({ template, host, fault }) => {
    const gate = ranking.gateAgainst(host);
    return `Template ${template.name} ${fault ?? `gives a host that ${gate?.reason[0] ?? 'does not fit the request'}`}.`;
  });
  return notes.length > 0 ? notes : ['There is no template to start a host from.'];
}
