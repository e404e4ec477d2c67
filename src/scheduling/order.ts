// A placement request on its way: what is still to be chosen, and what the answer will be.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Claim, Ledger } from '../model/claims.ts';
import { holdingsOf, type Consumer, type RequestDocument } from '../model/consumer.ts';
import type { Fleet } from '../model/fleet.ts';
import { named } from '../model/hosts.ts';
import { sameLabels } from '../model/labels.ts';
import { Refusal } from '../model/refusal.ts';
import type { Subject } from '../model/selection.ts';
import { placementOf } from '../model/stored-request.ts';
import { isActive } from '../model/tree.ts';
import type { ChoiceExplanation, ConsumerLogLine, Placed } from './answers.ts';
import type { Board } from './board.ts';
import { choose, explanationOf, type Chooser } from './chooser.ts';
import { explainStuck, noFit } from './no-fit.ts';
import type { Choice } from './solver.ts';
import { wishFor } from './wish.ts';

/** Consumers times hosts. It takes about twenty seconds. */
const MAX_SCRIPTED_PAIRS = 2_000_000;

export interface Applicant extends Subject {
  readonly userId: string;
  /** As documentOf writes it. */
  readonly request: RequestDocument;
}

/** A consumer that Berth has chosen a host for, now or before. */
export type Settled = Pick<Consumer, 'uuid' | 'allocations' | 'placement'>;

export interface Draft {
  readonly choices: readonly Choice[];
  readonly claims: readonly (Claim & Settled)[];
  readonly log: readonly ConsumerLogLine[];
}

/** A draft stays on the board, for those that come after it to see. */
export async function draftFor(
  board: Board,
  applicants: readonly Applicant[],
  chooser: Chooser,
): Promise<Draft | Refusal> {
  const { length: hosts } = board.table.hosts;
  if (chooser.consult && applicants.length > 1 && applicants.length * hosts > MAX_SCRIPTED_PAIRS) {
    const most = Math.max(1, Math.floor(MAX_SCRIPTED_PAIRS / hosts));
    const detail = `The script is shown all ${hosts} hosts for each consumer, so a request may have at most ${most} consumers.`;
    return new Refusal(400, detail, 'berth.search_too_large');
  }
  try {
    const verdict = await choose(
      board,
      applicants.map((each) => wishFor(each, each.request)),
      chooser,
    );
    const { log } = verdict;
    if (verdict.kind === 'refused') {
      return new Refusal(409, verdict.message, 'berth.script_refused', { consumer: verdict.wish.subject.uuid, log });
    }
    if (verdict.kind === 'stuck') {
      return noFit(verdict.stuck, await chooser.pace(explainStuck(board, verdict.stuck, chooser)), applicants.length);
    }
    const mayFallApart = applicants.length > 1 && !verdict.choices.every(({ option }) => isActive(option.host));
    const group = mayFallApart ? randomUUID() : undefined;
    const claims = verdict.choices.map((choice, index) => {
      const { request, ...identity } = applicants[index]!;
      const placement = { request, labels: identity.labels, explanation: explanationOf(board, choice), group };
      return { ...identity, allocations: choice.allocations, placement, expectedGeneration: null };
    });
    return { choices: verdict.choices, claims, log };
  } catch (error) {
    if (error instanceof Refusal && error.status < 500) return error;
    throw error;
  }
}

/** Those that do not exist yet. It refuses if one exists, and this is not a repeat of the request that made it. */
export function newAmong(
  fleet: Fleet,
  applicants: readonly Applicant[],
  existing: Ledger['consumers'],
): Applicant[] | Refusal {
  for (const applicant of applicants) {
    const consumer = existing.get(applicant.uuid);
    const difference = consumer && differenceFrom(fleet, consumer, applicant);
    if (!difference) continue;
    const { uuid } = applicant;
    return new Refusal(409, `Consumer ${uuid} exists already, ${difference}.`, 'berth.consumer_exists', {
      consumer: uuid,
    });
  }
  return applicants.filter(({ uuid }) => !existing.has(uuid));
}

export function placedView(board: Board, { uuid, allocations, placement }: Settled): Placed {
  const holdings = Object.entries(holdingsOf(allocations));
  const host = board.homesOf(holdings.map(([provider]) => provider))[0]!;
  return {
    consumer: uuid,
    host: { ...named(host), state: host.root.state },
    allocations: Object.fromEntries(holdings.map(([provider, resources]) => [provider, { resources }])),
    explanation: placement!.explanation as ChoiceExplanation,
  };
}

function differenceFrom(fleet: Fleet, consumer: Consumer, applicant: Applicant): string | undefined {
  const { projectId, userId, type } = consumer;
  const placement = placementOf(fleet, consumer);
  if (!placement) return "with allocations that were claimed or resized through Placement's routes";
  if (!isDeepStrictEqual(placement.request, applicant.request))
    return `with the request ${JSON.stringify(placement.request)}`;
  if (!sameLabels(placement.labels, applicant.labels)) return 'and was placed with other labels';
  const isSameOwner = projectId === applicant.projectId && userId === applicant.userId && type === applicant.type;
  return isSameOwner ? undefined : `with the project ${projectId}, the user ${userId} and the type ${type}`;
}
