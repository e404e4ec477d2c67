// How a placement, or its refusal, is printed.
import type { ChoiceExplanation, LogLine, Placed, Placements } from '../../api/schemas.ts';
import type { BerthError } from '../../client/client.ts';
import { printFunnel } from '../commands/explain.ts';
import { printJson, printTable, say, type Cell, type Format } from './print.ts';

export function printPlacements(answer: Placements, format: Format): void {
  if (format.json) {
    printJson(answer);
    return;
  }
  const { dry_run: dryRun, placements, log } = answer;
  for (const [index, placed] of placements.entries()) {
    if (index > 0) say('');
    printChoice(placed, dryRun);
  }
  printLog(log, placements.length > 1);
  if (dryRun) say('', 'This was a dry run: nothing is claimed.');
}

/** The refusal's own sentence follows on standard error. */
export function printRefusal({ explanation, details: { log = [] } }: BerthError, isGroup: boolean): void {
  if (explanation) printFunnel(explanation);
  printLog(log, isGroup);
}

function printChoice({ consumer, host, explanation }: Placed, dryRun: boolean): void {
  const { strategy, chosen_by: chosenBy, runners_up: runnersUp } = explanation;
  const by = chosenBy === 'script' ? 'the script' : `ranking (${strategy})`;
  say(`${dryRun ? 'Would place' : 'Placed'} ${consumer} on ${host.name}, chosen by ${by}.`);
  if (host.state === 'provisioning') say(`${host.name} is a new host, which an executor has yet to start.`);
  printTable({
    columns: ['choice', 'host', 'tier', 'relaxed', 'score', 'parts'],
    rows: [
      ['chosen', host.name, ...cellsOf(explanation)],
      ...runnersUp.map((each) => ['runner-up', each.host.name, ...cellsOf(each)]),
    ],
  });
}

function cellsOf({
  tiers,
  relaxed,
  score,
  parts,
  strands = [],
}: Omit<ChoiceExplanation['runners_up'][number], 'host'>): Cell[] {
  const listed = (items: readonly string[]): Cell => items.join(', ') || null;
  return [
    listed(Object.entries(tiers).map(([rule, tier]) => `${tier} of ${rule}`)),
    listed(relaxed),
    score.toFixed(3),
    listed([
      ...Object.entries(parts).map(([name, part]) => `${name} ${part.toFixed(3)}`),
      ...strands.map((name) => `strands ${name}`),
    ]),
  ];
}

function printLog(log: readonly LogLine[], isGroup: boolean): void {
  const lines = log.map(({ consumer, level, message }) => `  ${isGroup ? `${consumer} ` : ''}${level}: ${message}`);
  if (lines.length > 0) say('', "The script's log:", ...lines);
}
