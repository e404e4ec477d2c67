// What a plan or a what-if starts from. It is a moment old by the time it is used; starting a plan checks each step.
import pLimit from 'p-limit';
import { Fleet } from '../../../core/fleet/fleet.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import type { Consumer } from '../../../core/ledger/consumer.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { motionsOf, type MoveTerms } from '../../../core/moves/movers.ts';
import { heldMoves } from '../../../core/plans/actions.ts';
import { LABEL_KEY, labelIn } from '../../../support/labels.ts';
import { excerpt } from '../../../support/text.ts';
import { scanHolders, scanMigrations } from '../../store/claims/consumer-scans.ts';
import type { Queryable } from '../../store/connection/session.ts';
import { readOpenSteps } from '../../store/plans/steps.ts';
import { tooBusy } from '../scheduling/under-rules.ts';
import type { Service } from '../service.ts';

const MAX_CONSUMERS = 500_000;
const MAX_WAITING = 32;

const running = pLimit(2);

/** Each holds its consumers in memory, so only a few run at once. */
export function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  if (running.pendingCount >= MAX_WAITING) throw tooBusy(`${MAX_WAITING} plans and what-if questions are waiting`);
  return running(work);
}

/** All who hold anything on some hosts, and the consumers that are being moved anywhere. */
export function readPlanInputs(
  { database }: Service,
  hosts: readonly Tree[],
): Promise<{ consumers: Consumer[]; inMotion: MoveTerms['inMotion'] }> {
  return database.snapshot(async (snapshot) => {
    const consumers = await readHolders(snapshot, hosts);
    const migrations: Consumer[] = [];
    for await (const page of scanMigrations(snapshot)) migrations.push(...page);
    const held = heldMoves(await readOpenSteps(snapshot)).map(({ uuid }) => uuid);
    return { consumers, inMotion: motionsOf(held, migrations) };
  });
}

export async function readHolders(snapshot: Queryable, hosts: readonly Tree[]): Promise<Consumer[]> {
  const consumers: Consumer[] = [];
  for await (const page of scanHolders(
    snapshot,
    hosts.flatMap(({ providers }) => providers.map(({ uuid }) => uuid)),
  )) {
    if (consumers.push(...page) <= MAX_CONSUMERS) continue;
    throw new Refusal(
      400,
      `More than ${MAX_CONSUMERS} consumers are concerned, which is the limit.`,
      'berth.search_too_large',
    );
  }
  return consumers;
}

/** `by` is "host", which gives undefined, or "label:KEY". */
export function labelKeyIn(by: string): string | undefined {
  return by === 'host' ? undefined : by.slice('label:'.length);
}

/** A mistyped key would quietly make each host a domain. */
export function checkedLabelKeyIn(by: string, { trees }: Fleet): string | undefined {
  const [key, hosts] = [labelKeyIn(by), [...trees.values()]];
  if (
    key === undefined ||
    (LABEL_KEY.test(key) && (hosts.length === 0 || hosts.some(({ root }) => labelIn(root.labels, key) !== undefined)))
  )
    return key;
  throw new Refusal(400, `No host has the label '${excerpt(key)}'.`, 'berth.no_hosts_selected');
}
