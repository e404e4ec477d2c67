// The period of a report, and its steps. Days and hours are those of a time zone's calendar.
import { DateTime, Info } from 'luxon';
import { excerpt } from '../../support/text.ts';
import { isTime } from '../../support/time.ts';
import { Refusal } from '../ledger/refusal.ts';
import type { Span } from './segments.ts';

const MAX_STEPS = 10_000;

export interface Period {
  readonly fromMs: number;
  /** Without it the period ends now. */
  readonly toMs: number | undefined;
  readonly zone: string;
  readonly step: 'hour' | 'day' | undefined;
}

interface Given extends Pick<Period, 'step'> {
  readonly from: string;
  readonly to: string | undefined;
  readonly zone: string;
}

export function parsePeriod({ from, to, zone, step }: Given): Period {
  if (!Info.isValidIANAZone(zone))
    throw badPeriod(`There is no time zone '${excerpt(zone)}'. Use a name such as UTC or Europe/Berlin.`);
  const fromMs = momentOf('from', from, zone);
  const toMs = to === undefined ? undefined : momentOf('to', to, zone);
  if (toMs !== undefined && toMs <= fromMs)
    throw badPeriod("'to' must be later than 'from'. A period ends where 'to' starts, so for one day give the next.");
  return { fromMs, toMs, zone, step };
}

function momentOf(name: string, text: string, zone: string): number {
  if (isTime(text)) return Date.parse(text);
  const date = DateTime.fromFormat(text, 'yyyy-MM-dd', { zone });
  if (date.isValid) return date.toMillis();
  throw badPeriod(
    `'${name}' is '${excerpt(text)}'. Use a date such as 2026-11-01, or a time with its offset such as 2026-11-01T09:00:00Z.`,
  );
}

/** The starts of the steps, and then the end of the last. The first and the last step are cut to the span. */
export function boundsOf({ firstMs, endedMs }: Span, { zone, step }: Period): number[] {
  if (!step) return [firstMs, endedMs];
  const bounds = [firstMs];
  for (let at = DateTime.fromMillis(firstMs, { zone }); ;) {
    at = at.endOf(step).plus(1);
    if (at.toMillis() >= endedMs) break;
    if (bounds.push(at.toMillis()) > MAX_STEPS)
      throw badPeriod(`The period has more than ${MAX_STEPS} steps. Ask for a shorter one, or for longer steps.`);
  }
  return [...bounds, endedMs];
}

/** With the zone's offset, so that a day shows its own date. */
export function timeIn(zone: string, ms: number): string {
  return DateTime.fromMillis(ms, { zone }).toISO({ suppressMilliseconds: true })!;
}

function badPeriod(problem: string): Refusal {
  return new Refusal(400, problem, 'berth.bad_period');
}
