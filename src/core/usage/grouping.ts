// What usage is summed by, now or over time.
import { Refusal } from '../ledger/refusal.ts';

export const MAX_ROWS = 100_000;

export type Grouping =
  | { readonly by: 'class' | 'project' | 'host' | 'aggregate'; readonly key?: undefined }
  | { readonly by: 'label' | 'consumer-label'; readonly key: string };

/** What a report is about. */
export interface Subject {
  readonly grouping: Grouping;
  readonly projectId: string | undefined;
  readonly resourceClass: string | undefined;
}

/** The API's description has checked the text. */
export function groupingFrom(text: string): Grouping {
  const [by, key] = text.split(/:(.*)/s);
  return { by, key } as Grouping;
}

export function isOfHosts({ by }: Grouping): boolean {
  return by === 'host' || by === 'label' || by === 'aggregate';
}

/** Any text can be a label's value, so one that could pass for another group is quoted. */
export function labelGroup(key: string, value: string | undefined): string {
  if (value === undefined) return `(no ${key})`;
  return /^($|[("])/.test(value) ? JSON.stringify(value) : value;
}

export function tooManyFigures(what: string): Refusal {
  return new Refusal(
    400,
    `The answer would have more than ${what}. Ask for one class or one project, a shorter period or a coarser grouping.`,
    'berth.usage_too_large',
  );
}
