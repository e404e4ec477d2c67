import type { Difference, Synced } from '../../api/schemas.ts';
import { groupBy } from '../../support/collections.ts';
import { plural } from '../../support/text.ts';
import { BERTH, DRY_RUN_NOTE, say } from './print.ts';

const SHOWN_OF_A_KIND = 20;

export interface SyncReport extends Synced {
  /** What the connector left out. */
  readonly skipped: readonly string[];
  /** What was changed on the platform. */
  readonly platform: readonly string[];
}

export function hasChanges({ hosts, consumers, rules, templates, platform }: SyncReport): boolean {
  return hosts.length + consumers.length + rules.length + templates.length + platform.length > 0;
}

export function printSync(report: SyncReport): void {
  const { name, hosts, consumers, rules, templates, platform, audit_id: audit, dry_run: dryRun } = report;
  const tally = [
    ...tallyOf(hosts, 'host'),
    ...tallyOf(consumers, 'consumer'),
    ...(rules.length > 0 ? [`${plural(rules.length, 'rule')} changed`] : []),
    ...(templates.length > 0 ? [`${plural(templates.length, 'template')} changed`] : []),
  ];
  say(
    ...linesOf(hosts, 'host'),
    ...linesOf(consumers, 'consumer'),
    ...rules,
    ...templates,
    ...platform,
    `${name}: ${tally.join(', ') || 'nothing differs'}.${dryRun ? ` ${DRY_RUN_NOTE}` : ''}`,
    ...(audit === null ? [] : [`To put back what was removed: ${BERTH} audit undo ${audit}`]),
  );
}

export function warningsOf({ notes, skipped, guards }: SyncReport): string[] {
  const mayOverride = guards.some(({ guard }) => guard !== 'older' && guard !== 'incomplete');
  const all = [...skipped, ...notes];
  return [
    ...all.slice(0, SHOWN_OF_A_KIND),
    ...(all.length > SHOWN_OF_A_KIND ? [`... and ${all.length - SHOWN_OF_A_KIND} more. --json lists them all.`] : []),
    ...guards.map(({ detail }) => `Nothing was removed. ${detail}`),
    ...(mayOverride ? ['Check the platform. If they are really gone, sync with --max-deletions COUNT.'] : []),
  ];
}

function tallyOf(differences: readonly Difference[], noun: string): string[] {
  return [...groupBy(differences, ({ outcome }) => outcome)].map(
    ([outcome, { length }]) => `${plural(length, noun)} ${outcome}`,
  );
}

/** Every removal is shown. */
function linesOf(differences: readonly Difference[], noun: string): string[] {
  return [...groupBy(differences, ({ outcome }) => outcome)].flatMap(([outcome, alike]) => {
    const shown = outcome === 'removed' ? alike : alike.slice(0, SHOWN_OF_A_KIND);
    const lines = shown.map(
      ({ name, changes }) => `${outcome}  ${noun} ${name}${changes.length > 0 ? `: ${changes.join('; ')}` : ''}`,
    );
    return shown.length < alike.length
      ? [...lines, `... and ${alike.length - shown.length} more. --json lists them all.`]
      : lines;
  });
}
