// Adds usage from before the ledger had its first provider.
import type { UsageBackfill, UsageBackfilled } from '../../../api/schemas.ts';
import { hostsIn } from '../../../core/fleet/hosts.ts';
import { allocationsOf } from '../../../core/ledger/consumer.ts';
import { badField, Refusal } from '../../../core/ledger/refusal.ts';
import { type Charge, SeriesChanges } from '../../../core/usage/series.ts';
import type { Span } from '../../../core/usage/segments.ts';
import { highest, lowest, sortedBy } from '../../../support/collections.ts';
import { forEachPaced } from '../../../support/pacing.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { saveProgress } from '../../store/usage/progress.ts';
import { antedateVersions, readFirstMs } from '../../store/usage/provider-versions.ts';
import { saveChanges } from '../../store/usage/segments.ts';
import type { Service } from '../service.ts';
import { recordUsage } from './record.ts';

export async function backfillUsage(
  { database, mirror }: Service,
  { note, claims: given }: UsageBackfill,
  dryRun: boolean,
): Promise<UsageBackfilled> {
  const fleet = await mirror.current();
  const claims = given.map((claim, index) => checked(fleet, claim, index));
  const [firstMs, endedMs] = [lowest(claims.map((each) => each.firstMs)), highest(claims.map((each) => each.endedMs))];
  const changes = claims.flatMap((claim) => [
    { claim, sign: 1 as const, atMs: claim.firstMs },
    { claim, sign: -1 as const, atMs: claim.endedMs },
  ]);
  const series = new SeriesChanges();
  await forEachPaced([sortedBy(changes, ({ atMs }) => atMs)], ({ claim, sign, atMs }) => series.add(claim, sign, atMs));

  await database.derive(async (transaction) => {
    const progress = await recordUsage(transaction, hostsIn(fleet), new AbortController().signal);
    if (progress.backfill) throw new Refusal(409, 'Earlier usage has been added already.', 'berth.history_exists');
    const recordedMs = (await readFirstMs(transaction)) ?? Infinity;
    if (recordedMs < endedMs) {
      const problem = `History starts at ${new Date(recordedMs).toISOString()}, and every claim must have ended by then.`;
      throw new Refusal(409, problem, 'berth.history_exists');
    }
    if (dryRun) return;
    await saveChanges(transaction, series.take(), { isEarlier: true });
    antedateVersions(transaction, firstMs);
    const completeFromMs = Math.min(progress.completeFromMs, firstMs);
    saveProgress(transaction, { ...progress, completeFromMs, backfill: { note, firstMs, endedMs } });
  });
  return { claims: claims.length, from: new Date(firstMs).toISOString(), to: new Date(endedMs).toISOString() };
}

function checked(fleet: Fleet, claim: UsageBackfill['claims'][number], index: number): Charge & Span {
  const [firstMs, endedMs] = [Date.parse(claim.from), Date.parse(claim.to)];
  if (!(firstMs >= 0 && firstMs < endedMs)) throw badField(['claims', index, 'to'], "It must be later than 'from'.");
  const allocations = allocationsOf(claim.allocations);
  const stray = allocations.find((each) => !fleet.providers.get(each.provider)?.inventories.has(each.resourceClass));
  if (stray)
    throw badField(['claims', index, 'allocations'], `No provider ${stray.provider} has ${stray.resourceClass}.`);
  return { firstMs, endedMs, allocations, projectId: claim.project_id, labels: claim.labels ?? {} };
}
