// Usage now, and over time.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { UsageHistory, UsageRow } from '../../../api/schemas.ts';
import { heldRow, usageBy } from '../../../core/fleet/capacity.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { labelGroup, MAX_ROWS, type Subject, tooManyFigures } from '../../../core/usage/grouping.ts';
import { boundsOf, type Period, timeIn } from '../../../core/usage/period.ts';
import { byGroupAndClass, needsOf, Report } from '../../../core/usage/report.ts';
import type { Span } from '../../../core/usage/segments.ts';
import { nearest } from '../../../support/nearest-word.ts';
import { pacer } from '../../../support/pacing.ts';
import type { Queryable } from '../../store/connection/session.ts';
import { readUseByLabel } from '../../store/usage/by-label.ts';
import { type Progress, readProgress } from '../../store/usage/progress.ts';
import { readVersionsIn } from '../../store/usage/provider-versions.ts';
import { scanSegments } from '../../store/usage/segments.ts';
import { readNowMs } from '../../store/usage/unseen-journal.ts';
import type { Service } from '../service.ts';

const CATCH_UP_SECONDS = 10;

/** Each holds a connection while it reads, and claims need those too. */
const reports = pLimit(2);

export async function usageNow({ database, mirror }: Service, subject: Subject): Promise<UsageRow[]> {
  const { by, key } = subject.grouping;
  const fleet = await mirror.current();
  checkClass(fleet, subject);
  if (by !== 'consumer-label') return usageBy(fleet, subject).toSorted(byGroupAndClass);
  const rows = await reports(() => database.snapshot((each) => readUseByLabel(each, key, subject, MAX_ROWS + 1)));
  if (rows.length > MAX_ROWS) throw tooManyFigures(`${MAX_ROWS} rows`);
  return rows
    .map(({ value, resourceClass, used }) => heldRow(labelGroup(key, value ?? undefined), resourceClass, used))
    .toSorted(byGroupAndClass);
}

type History = Omit<UsageHistory, 'group_by'>;

export async function usageOver(service: Service, subject: Subject, period: Period): Promise<History> {
  if (subject.grouping.by === 'aggregate')
    throw new Refusal(400, 'Usage over time cannot be grouped by aggregate. Label the hosts, and use label:KEY.');
  // Before catching up, so that the period takes in no moment which history has not reached.
  const nowMs = await readNowMs(service.database);
  await catchUp(service);
  const history = await reports(() => service.database.snapshot((each) => readHistory(each, subject, period, nowMs)));
  // A class that has been deleted may still have a history.
  if (history.usage.length === 0) checkClass(await service.mirror.current(), subject);
  return history;
}

function checkClass({ vocabulary: { resource_class: classes } }: Fleet, { resourceClass: name }: Subject): void {
  if (name === undefined || classes.has(name)) return;
  const guess = nearest(name, classes.keys());
  throw new Refusal(400, `There is no resource class ${name}.${guess ? ` Did you mean ${guess}?` : ''}`);
}

async function catchUp({ recorder }: Service): Promise<void> {
  const done = new AbortController();
  const tooLong = sleep(CATCH_UP_SECONDS * 1000, undefined, done).then(() => {
    const problem = 'Usage history is catching up with the journal, as after an upgrade. Ask again in a minute.';
    throw new Refusal(503, problem, 'berth.history_behind');
  });
  await Promise.race([recorder.current(), tooLong]).finally(() => done.abort());
}

async function readHistory(snapshot: Queryable, subject: Subject, period: Period, nowMs: number): Promise<History> {
  const progress = (await readProgress(snapshot))!;
  const toMs = period.toMs ?? Math.max(period.fromMs, nowMs);
  const firstMs = Math.min(Math.max(period.fromMs, progress.completeFromMs), toMs);
  const span = { firstMs, endedMs: Math.max(Math.min(toMs, nowMs), firstMs) };
  const time = (ms: number): string => timeIn(period.zone, ms);
  const head = {
    from: time(span.firstMs),
    to: time(span.endedMs),
    complete_from: time(progress.completeFromMs),
    notes: notesOn(span, period, progress, nowMs),
  };
  if (span.endedMs === span.firstMs) return { ...head, usage: [] };

  const [needs, bounds, pace] = [needsOf(subject), boundsOf(span, period), pacer()];
  const report = new Report(subject, bounds, needs.hasCapacity ? await readVersionsIn(snapshot, span) : []);
  for await (const page of scanSegments(snapshot, subject, needs, bounds)) await pace(report.add(page));
  return { ...head, usage: await pace(report.rows(period.step && bounds.map(time))) };
}

function notesOn(span: Span, { fromMs, toMs, zone }: Period, progress: Progress, nowMs: number): string[] {
  const { completeFromMs, backfill } = progress;
  return [
    fromMs < completeFromMs && `History is complete from ${timeIn(zone, completeFromMs)}. Nothing earlier is counted.`,
    (toMs ?? fromMs) > nowMs && 'The period is not over. It is counted up to now.',
    backfill &&
      span.firstMs < backfill.endedMs &&
      span.endedMs > backfill.firstMs &&
      `Usage before ${timeIn(zone, backfill.endedMs)} was not recorded by Berth: ${backfill.note}`,
  ].filter((note) => typeof note === 'string');
}
