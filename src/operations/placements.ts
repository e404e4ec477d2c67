// How a placement reaches the database: choose (scheduling/chooser.ts), lock (under-rules.ts), claim, commit.
import { applyClaims, verdictOf } from '../model/claims.ts';
import { entryOf } from '../model/collections.ts';
import { Refusal } from '../model/refusal.ts';
import type { Placements } from '../scheduling/answers.ts';
import type { Board } from '../scheduling/board.ts';
import { draftFor, newAmong, placedView, type Applicant, type Draft } from '../scheduling/order.ts';
import { saveLedger, scopeOf, type AuthoredChanges, type LockedLedger, type Scope } from '../store/ledger.ts';
import type { Queryable, Transaction } from '../store/session.ts';
import { pacer } from '../support/pacing.ts';
import { Batcher, type BatchLimits } from './batcher.ts';
import { lockChosenHosts } from './chosen-hosts.ts';
import { chooserFor } from './chooser-for.ts';
import { addNewHosts, keepNewHosts } from './new-hosts.ts';
import type { Author, Service } from './service.ts';
import { tooBusy, underRules } from './under-rules.ts';

const BATCHES: BatchLimits = { maxSize: 64, patienceMs: 100, maxRunning: 4 };
const SCRIPTED_BATCHES: BatchLimits = { maxSize: 8, patienceMs: 1000, maxRunning: 2 };
/** A round is lost only to somebody who took the room, so losing this many means that memory is wrong. */
const MAX_LOST_ROUNDS = 50;

export interface Order {
  readonly author: Author;
  readonly applicants: readonly Applicant[];
  readonly allowNewHosts: boolean;
}

/** An order that has no answer yet. */
interface Open extends Order {
  /** The applicants that are not known to exist. */
  readonly wanted: readonly Applicant[];
  readonly lostRounds: number;
}

interface Drafts {
  readonly board: Board;
  readonly drafts: readonly (Draft | Refusal)[];
}

type Answer = Placements | Refusal;
type Means = Pick<Service, 'database' | 'mirror' | 'scripts'>;

/** Placements that arrive together are chosen in turn on one board, and share one transaction. */
export class PlacementDesk {
  readonly #means: Means;
  readonly #lanes = new Map<string | undefined, Batcher<Order, Placements>>();

  constructor(means: Means) {
    this.#means = means;
  }

  /** Under a script each project has a lane of its own, so that one whose runs are slow keeps no other waiting. */
  async place(order: Order): Promise<Placements> {
    const key = this.#means.mirror.lastSeen?.policy.document.script ? order.applicants[0]!.projectId : undefined;
    const limits = key === undefined ? BATCHES : SCRIPTED_BATCHES;
    const lane = entryOf(
      this.#lanes,
      key,
      () => new Batcher<Order, Placements>((orders) => placeAll(this.#means, orders), limits),
    );
    try {
      return await lane.add(order, order.applicants.length);
    } finally {
      if (this.#lanes.get(key)?.isIdle) this.#lanes.delete(key);
    }
  }
}

async function placeAll(means: Means, orders: readonly Order[]): Promise<Answer[]> {
  const states: (Open | Answer)[] = orders.map((order) => ({ ...order, wanted: order.applicants, lostRounds: 0 }));
  for (let open; (open = states.filter((state) => 'wanted' in state)).length > 0;) {
    const round = open;
    const outcomes = await underRules(means, {
      subjects: round.flatMap(({ wanted }) => wanted),
      mayStartHosts: round.some(({ allowNewHosts }) => allowNewHosts),
      choose: (board, source) => draftAll(means, board, source, round),
      commit: (transaction, drafts) => commit(transaction, round, drafts),
    });
    for (const [index, order] of round.entries()) states[states.indexOf(order)] = outcomes[index]!;
  }
  return states as Answer[];
}

async function draftAll({ scripts }: Means, board: Board, source: Queryable, orders: readonly Open[]): Promise<Drafts> {
  const drafts = [];
  const pace = pacer();
  for (const { wanted, allowNewHosts } of orders) {
    drafts.push(
      await draftFor(board, wanted, chooserFor(scripts, board, source, { reason: 'new', allowNewHosts, pace })),
    );
  }
  return { board, drafts };
}

/** Each draft counted on those before it. Once one is not carried out, those after it are chosen again. */
async function commit(
  transaction: Transaction,
  orders: readonly Open[],
  { board, drafts }: Drafts,
): Promise<(Open | Answer)[]> {
  const choices = drafts.flatMap((draft) => (draft instanceof Refusal ? [] : draft.choices));
  const newHosts = await addNewHosts(transaction, choices);
  const scopes = orders.map((order, index) => scopeFor(order, drafts[index]!));
  const { ledger, changeUnder } = await lockChosenHosts(transaction, board, choices, scopes);
  const accepted: AuthoredChanges[] = [];
  let isSpoilt = false;
  const outcomes = orders.map((order, index): Open | Answer => {
    const draft = drafts[index]!;
    const wanted = newAmong(board.fleet, order.applicants, ledger.consumers);
    const isAsDrafted =
      !(wanted instanceof Refusal) &&
      wanted.length === order.wanted.length &&
      wanted.every((each, at) => each === order.wanted[at]);
    if (isSpoilt || !isAsDrafted) {
      isSpoilt ||= !(draft instanceof Refusal);
      if (wanted instanceof Refusal) return wanted;
      return wanted.length === 0 ? answerFor(board, ledger, order, []) : { ...order, wanted };
    }
    if (draft instanceof Refusal) return draft;
    const changes = changeUnder(draft.choices) ?? verdictOf(() => applyClaims(ledger, draft.claims));
    if (changes instanceof Refusal) {
      isSpoilt = true;
      if (order.lostRounds < MAX_LOST_ROUNDS) return { ...order, lostRounds: order.lostRounds + 1 };
      return tooBusy(
        `${MAX_LOST_ROUNDS} choices in turn were overtaken. The last: ${changes.message} An audit shows whether memory and the database agree`,
      );
    }
    accepted.push({ author: order.author, changes });
    return answerFor(board, ledger, order, draft.log);
  });
  await keepNewHosts(transaction, board, newHosts, accepted);
  saveLedger(transaction, ledger, accepted);
  return outcomes;
}

function scopeFor({ applicants }: Order, draft: Draft | Refusal): Scope {
  return { ...scopeOf(draft instanceof Refusal ? [] : draft.claims), consumers: applicants.map(({ uuid }) => uuid) };
}

function answerFor(board: Board, ledger: LockedLedger, { applicants }: Order, log: Placements['log']): Placements {
  const placements = applicants.map(({ uuid }) => placedView(board, ledger.consumers.get(uuid)!));
  return { dry_run: false, policy_generation: board.policy.document.generation, placements, log };
}
