// Turns a placement request into claims or a refusal, and stored consumers into its answer.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { ChoiceExplanation, LogLine, Placed } from '../../api/schemas.ts';
import { zip } from '../../support/collections.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { named } from '../fleet/hosts.ts';
import { sameLabels } from '../labels/labels.ts';
import type { Subject } from '../labels/selection.ts';
import type { Claim } from '../ledger/claims.ts';
import { holdingsOf, type Consumer, type RequestDocument } from '../ledger/consumer.ts';
import { type Holder, Quota, overQuota } from '../ledger/quota.ts';
import { Refusal } from '../ledger/refusal.ts';
import { placementOf, amountsAsked } from '../ledger/stored-request.ts';
import { choose, explanationOf, type Chooser } from './chooser.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { isStarting } from './growth.ts';
import { hostRequestFor } from './host-request.ts';
import { noFit } from './no-fit.ts';
import { resizeOn } from './resize.ts';
import type { Choice } from './solver.ts';

/** Consumers times hosts. It takes about twenty seconds. */
const MAX_SCRIPTED_PAIRS = 2_000_000;

export interface ConsumerSpec extends Subject {
  readonly userId: string;
  /** As documentOf writes it. */
  readonly request: RequestDocument;
  readonly ttlSeconds?: number | undefined;
  /** For a resize, the consumer as it is. */
  readonly replaces?: Consumer | undefined;
}

/** A consumer that Berth has chosen a host for, now or before. */
export type Settled = Pick<Consumer, 'uuid' | 'allocations' | 'placement'>;

export interface Decision {
  readonly choices: readonly Choice[];
  readonly claims: readonly (Claim & Settled)[];
  readonly log: readonly LogLine[];
}

/** Its choices stay on the draft and in `quotas`, for those that come after it to see. */
export async function decidePlacement(
  draft: FleetDraft,
  specs: readonly ConsumerSpec[],
  chooser: Chooser,
  quotas: readonly Quota[],
): Promise<Decision | Refusal> {
  const { length: hosts } = draft.table.hosts;
  if (chooser.consult && specs.length > 1 && specs.length * hosts > MAX_SCRIPTED_PAIRS) {
    const most = Math.max(1, Math.floor(MAX_SCRIPTED_PAIRS / hosts));
    const detail = `The script is shown all ${hosts} hosts for each consumer, so a request may have at most ${most} consumers.`;
    return new Refusal(400, detail, 'berth.search_too_large');
  }
  // Which host it will be does not matter to the limits on a whole project.
  const changes = quotas.length > 0 ? specs.map((spec) => ({ before: spec.replaces, after: unplaced(spec) })) : [];
  const excess = quotas.map((quota) => quota.excessOf(changes)).find(Boolean);
  if (excess) return overQuota(excess);
  const mark = draft.mark();
  const decision = await chooseFor(draft, specs, chooser);
  if (decision instanceof Refusal) draft.rollBack(mark);
  else for (const quota of quotas) quota.apply(changes);
  return decision;
}

function unplaced(spec: ConsumerSpec): Holder {
  const amounts = Object.entries(amountsAsked(spec.request));
  return { ...spec, allocations: amounts.map(([resourceClass, amount]) => ({ provider: '', resourceClass, amount })) };
}

async function chooseFor(
  draft: FleetDraft,
  specs: readonly ConsumerSpec[],
  chooser: Chooser,
): Promise<Decision | Refusal> {
  try {
    const hostRequests = specs.map((each) =>
      each.replaces ? resizeOn(draft, each, each.replaces) : hostRequestFor(each, each.request),
    );
    const verdict = await choose(draft, hostRequests, chooser);
    const { log } = verdict;
    if (verdict.kind === 'refused') {
      return new Refusal(409, verdict.message, 'berth.script_refused', {
        consumer: verdict.hostRequest.subject.uuid,
        log,
      });
    }
    if (verdict.kind === 'stuck') return await chooser.pace(noFit(draft, verdict.stuck, hostRequests, chooser));
    const mayFallApart = specs.length > 1 && verdict.choices.some(({ option }) => isStarting(option.host));
    const group = mayFallApart ? randomUUID() : undefined;
    const claims = zip(specs, verdict.choices).map(
      ([{ uuid, projectId, userId, type, labels, request, replaces }, choice]) => {
        const explanation = explanationOf(draft, choice);
        const placement = { request, labels, explanation, group: replaces ? replaces.placement?.group : group };
        const [{ allocations }, expectedGeneration] = [choice, replaces?.generation ?? null];
        return { uuid, projectId, userId, type, labels, allocations, placement, expectedGeneration };
      },
    );
    return { choices: verdict.choices, claims, log };
  } catch (error) {
    if (error instanceof Refusal && error.status < 500) return error;
    throw error;
  }
}

/** Those that do not exist yet, or are to be resized. It refuses if one exists, and this is not a repeat of the request that made it. */
export function newAmong(
  fleet: Fleet,
  specs: readonly ConsumerSpec[],
  existing: ReadonlyMap<string, Consumer>,
): ConsumerSpec[] | Refusal {
  for (const spec of specs) {
    const consumer = existing.get(spec.uuid);
    const difference = consumer && !spec.replaces && differenceFrom(fleet, consumer, spec);
    if (!difference) continue;
    const { uuid } = spec;
    return new Refusal(409, `Consumer ${uuid} exists already, ${difference}.`, 'berth.consumer_exists', {
      consumer: uuid,
    });
  }
  return specs.filter(({ uuid, replaces }) => replaces ?? !existing.has(uuid));
}

export function placedView(draft: FleetDraft, { uuid, allocations, placement }: Settled): Placed {
  const holdings = Object.entries(holdingsOf(allocations));
  const host = draft.homesOf(holdings.map(([provider]) => provider))[0]!;
  return {
    consumer: uuid,
    host: { ...named(host), state: host.root.state },
    allocations: Object.fromEntries(holdings.map(([provider, resources]) => [provider, { resources }])),
    explanation: placement!.explanation as ChoiceExplanation,
  };
}

export function differenceFrom(fleet: Fleet, consumer: Consumer, spec: ConsumerSpec): string | undefined {
  const { projectId, userId, type } = consumer;
  const placement = placementOf(fleet, consumer);
  if (consumer.source && !placement?.explanation) return `as a guest of the source ${consumer.source.name}`;
  if (!placement) return "with allocations that were claimed or resized through Placement's routes";
  if (!isDeepStrictEqual(placement.request, spec.request))
    return `with the request ${JSON.stringify(placement.request)}`;
  if (!sameLabels(placement.labels, spec.labels)) return 'and was placed with other labels';
  const isSameOwner = projectId === spec.projectId && userId === spec.userId && type === spec.type;
  return isSameOwner ? undefined : `with the project ${projectId}, the user ${userId} and the type ${type}`;
}
