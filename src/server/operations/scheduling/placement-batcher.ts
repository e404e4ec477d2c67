// How a placement reaches the database: choose (core/scheduling/chooser.ts), lock (under-rules.ts), claim, commit.
import type { Placements } from '../../../api/schemas.ts';
import { applyClaims, verdictOf } from '../../../core/ledger/claims.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import {
  decidePlacement,
  newAmong,
  placedView,
  type ConsumerSpec,
  type Decision,
} from '../../../core/scheduling/decide-placement.ts';
import type { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { entryOf, zip } from '../../../support/collections.ts';
import { pacer } from '../../../support/pacing.ts';
import { type Expiry, saveExpiries } from '../../store/claims/expiries.ts';
import { saveLedger, scopeOf, type LockedLedger, type Scope } from '../../store/claims/ledger.ts';
import type { Queryable, Transaction } from '../../store/connection/session.ts';
import type { AuthoredChanges } from '../../store/journal/journal.ts';
import type { OwnWrite } from '../../store/journal/own-writes.ts';
import { Batcher, type BatchLimits } from '../batcher.ts';
import type { Replica } from '../replica.ts';
import { chooserFor } from './chooser-for.ts';
import { lockChosenHosts } from './chosen-hosts.ts';
import { addNewHosts, keepNewHosts } from './new-hosts.ts';
import { type Order, type Resolved, quotasFor, resolveOrder, withHolds } from './order.ts';
import { tooBusy, underRules } from './under-rules.ts';

const BATCHES: BatchLimits = { maxSize: 64, patienceMs: 100, maxRunning: 4 };
const SCRIPTED_BATCHES: BatchLimits = { maxSize: 16, patienceMs: 1000, maxRunning: 2 };
/** A round is lost only to somebody who took the room, so losing this many means that memory is wrong. */
const MAX_LOST_ROUNDS = 50;

/** An order that has no answer yet. */
interface Open extends Order {
  /** Those that are not known to exist. */
  readonly wanted: readonly ConsumerSpec[];
  readonly lostRounds: number;
  /** For `replace`: the order as it came, and the consumers as this round has read them. */
  readonly asked: Order;
  readonly stored?: Resolved['stored'];
}

interface Decisions {
  readonly draft: FleetDraft;
  readonly decisions: readonly (Decision | Refusal)[];
}

type Answer = Placements | Refusal;

/** Placements that arrive together are chosen in turn on one draft, and share one transaction. */
export class PlacementBatcher {
  readonly #replica: Replica;
  readonly #lanes = new Map<string | undefined, Batcher<Order, Placements>>();

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  /** Under a script each project has a lane of its own, so that one whose runs are slow keeps no other waiting. */
  async place(order: Order): Promise<Placements> {
    const key = this.#replica.mirror.lastSeen?.policy.document.script ? order.specs[0]?.projectId : undefined;
    const limits = key === undefined ? BATCHES : SCRIPTED_BATCHES;
    const lane = entryOf(
      this.#lanes,
      key,
      () => new Batcher<Order, Placements>((orders, underWay) => placeAll(this.#replica, orders, underWay), limits),
    );
    try {
      return await lane.add(order, order.specs.length);
    } finally {
      if (this.#lanes.get(key)?.isIdle) this.#lanes.delete(key);
    }
  }
}

async function placeAll(replica: Replica, orders: readonly Order[], underWay: () => void): Promise<Answer[]> {
  const states: (Open | Answer)[] = orders.map((order) => ({
    asked: order,
    wanted: order.specs,
    lostRounds: 0,
    ...order,
  }));
  for (;;) {
    for (const [index, state] of states.entries())
      if ('wanted' in state && state.replace) states[index] = await readAgain(replica, state);
    const round = states.filter((state) => 'wanted' in state);
    if (round.length === 0) return states as Answer[];
    const { outcomes, write } = await underRules(replica, {
      subjects: round.flatMap(({ wanted }) => wanted),
      mayStartHosts: round.some(({ allowNewHosts }) => allowNewHosts),
      choose: (draft, source) => decideAll(replica, draft, source, round),
      commit: (transaction, decisions) => {
        underWay();
        return commit(transaction, round, decisions);
      },
    });
    replica.mirror.remember(write);
    for (const [order, outcome] of zip(round, outcomes)) states[states.indexOf(order)] = outcome;
  }
}

async function readAgain({ database, mirror }: Replica, order: Open): Promise<Open | Refusal> {
  const fleet = await mirror.current();
  const resolved = await resolveOrder(database, fleet, order.asked);
  if (resolved instanceof Refusal) return resolved;
  const wanted = newAmong(fleet, resolved.specs, resolved.stored);
  return wanted instanceof Refusal ? wanted : { ...order, ...resolved, wanted };
}

async function decideAll(
  { scripts }: Replica,
  draft: FleetDraft,
  source: Queryable,
  orders: readonly Open[],
): Promise<Decisions> {
  const decisions = [];
  const pace = pacer();
  const quotas = await quotasFor(
    source,
    draft.fleet,
    orders.flatMap(({ wanted }) => wanted),
  );
  for (const { wanted, allowNewHosts } of orders) {
    decisions.push(
      await decidePlacement(
        draft,
        wanted,
        chooserFor(scripts, draft, source, { isExplained: true, allowNewHosts, pace }),
        quotas,
      ),
    );
  }
  return { draft, decisions };
}

/** Each decision counted on those before it. Once one is not carried out, those after it are chosen again. */
async function commit(
  transaction: Transaction,
  orders: readonly Open[],
  { draft, decisions }: Decisions,
): Promise<{ outcomes: (Open | Answer)[]; write: OwnWrite }> {
  const choices = decisions.flatMap((decision) => (decision instanceof Refusal ? [] : decision.choices));
  const newHosts = await addNewHosts(transaction, choices);
  const decided = zip(orders, decisions);
  const scopes = decided.map(([order, decision]) => scopeFor(order, decision));
  const { ledger, changeUnder } = await lockChosenHosts(transaction, draft, choices, scopes);
  const accepted: AuthoredChanges[] = [];
  const expiries: Expiry[] = [];
  const answer = (order: Open, log: Placements['log']): Placements => {
    for (const { uuid, ttlSeconds } of order.specs)
      if (ttlSeconds !== undefined && !ledger.consumers.get(uuid)?.source)
        expiries.push({ uuid, ttl_seconds: ttlSeconds });
    return answerFor(draft, ledger, order, log);
  };
  let isOutdated = false;
  const outcomes = decided.map(([order, decision]): Open | Answer => {
    const { stored } = order;
    const hasChanged = (uuid: string): boolean =>
      ledger.consumers.get(uuid) !== ledger.read.consumers.get(uuid) ||
      ledger.read.consumers.get(uuid)?.revision !== stored?.get(uuid)?.revision;
    if (stored && withHolds(order.specs.map(({ uuid }) => uuid)).some(hasChanged)) {
      isOutdated ||= !(decision instanceof Refusal);
      return again(order, 'Somebody else keeps writing its consumers.');
    }
    const wanted = newAmong(draft.fleet, order.specs, ledger.consumers);
    const isAsDecided =
      !(wanted instanceof Refusal) &&
      wanted.length === order.wanted.length &&
      wanted.every((each, at) => each === order.wanted[at]);
    if (isOutdated || !isAsDecided) {
      isOutdated ||= !(decision instanceof Refusal);
      if (wanted instanceof Refusal) return wanted;
      return wanted.length === 0 ? answer(order, []) : { ...order, wanted };
    }
    if (decision instanceof Refusal) return decision;
    const changes = changeUnder(decision.choices) ?? verdictOf(() => applyClaims(ledger, decision.claims));
    if (changes instanceof Refusal) {
      isOutdated = true;
      // A quota that has just been filled by others is as full for the next round.
      return changes.code === 'berth.over_quota' && !changes.details.host && order.lostRounds > 0
        ? changes
        : again(order, changes.message);
    }
    accepted.push({ author: order.author, changes });
    return answer(order, decision.log);
  });
  await keepNewHosts(transaction, draft, newHosts, accepted);
  const write = saveLedger(transaction, ledger, accepted);
  saveExpiries(transaction, [...new Map(expiries.map((each) => [each.uuid, each])).values()]);
  return { outcomes, write };
}

function again(order: Open, why: string): Open | Refusal {
  if (order.lostRounds < MAX_LOST_ROUNDS) return { ...order, lostRounds: order.lostRounds + 1 };
  return tooBusy(
    `${MAX_LOST_ROUNDS} choices in turn were overtaken. The last: ${why} An audit shows whether memory and the database agree`,
  );
}

function scopeFor({ specs, replace }: Order, decision: Decision | Refusal): Scope {
  const uuids = specs.map(({ uuid }) => uuid);
  return {
    ...scopeOf(decision instanceof Refusal ? [] : decision.claims),
    consumers: replace ? withHolds(uuids) : uuids,
  };
}

function answerFor(draft: FleetDraft, ledger: LockedLedger, { specs }: Order, log: Placements['log']): Placements {
  const placements = specs.map(({ uuid }) => placedView(draft, ledger.consumers.get(uuid)!));
  return { dry_run: false, policy_generation: draft.policy.document.generation, placements, log };
}
