// How plans are printed.
import type { Blocker, Plan, PlanSummary, Step } from '../../api/schemas.ts';
import { blockerLines, describeExit, leftoverLine } from '../../frontend/describe-step.ts';
import { unique, groupBy, highest } from '../../support/collections.ts';
import { describeLabels, nameOf } from '../../support/labels.ts';
import { firstFew, plural } from '../../support/text.ts';
import { blockerAdvice, noteAdvice } from './advice.ts';
import {
  BERTH,
  DRY_RUN_NOTE,
  printJson,
  printList,
  printTable,
  say,
  shortTime,
  type Cell,
  type Format,
} from './print.ts';

export const EXIT_GOAL_UNMET = 3;
const BAR_WIDTH = 20;
const STOPPABLE = new Set<Blocker['cause']>(['no_fit', 'gave_up', 'script', 'no_request', 'never_move']);

export function printPlan(plan: Plan, format: Format & { readonly dryRun?: boolean }): void {
  if (format.json) {
    printJson(plan);
    return;
  }
  const { steps, blockers, imbalance, peaks = {}, notes } = plan;
  say(headline(plan));
  if (imbalance) say(`Imbalance: ${percent(imbalance.before)} before, ${percent(imbalance.after)} after.`);
  const changes = Object.entries(peaks).map(
    ([name, { before, after }]) => `${name} ${percent(before)} to ${percent(after)}`,
  );
  if (changes.length > 0) say(`Fullest host, before and after: ${changes.join(', ')}.`);
  if (notes.length > 0) say(...notes);
  if (plan.domains && plan.state !== 'proposed') say('', ...domainLines(plan));
  if (steps.length > 0) {
    say('');
    printTable({
      columns: ['step', 'wave', 'state', 'kind', 'subject', 'from', 'to', 'labels'],
      rows: steps.flatMap(rowsOf),
    });
  }
  for (const lines of steps.map(historyOf)) if (lines.length > 0) say('', ...lines);
  if (blockers.length > 0) say('', 'Blocked:', ...blockers.flatMap(blockerLines));
  const ending = [...goalLines(plan), ...(format.dryRun ? [DRY_RUN_NOTE] : adviceFor(plan))];
  if (ending.length > 0) say('', ...ending);
}

export function headline(plan: Plan): string {
  const { id, goal, state, hosts } = plan;
  const where = hosts.length > 0 ? ` ${firstFew(hosts.map(({ name }) => name))}` : '';
  return `Plan ${id} (${goal}${where}) is ${state}: ${describeProgress(plan)}.`;
}

/** How the ledger stands now. There are none before the plan has ended. */
export function goalLines({ goal_holds: holds, unmet, left, left_count: count }: Plan): string[] {
  if (holds) return ['Its goal holds now.'];
  if (unmet === null) return [];
  const more = count > left.length ? [`  and ${count - left.length} more`] : [];
  return [`Its goal does not hold now. ${unmet}`, ...left.map(leftoverLine), ...more];
}

export function printPlanList(plans: readonly PlanSummary[], format: Format): void {
  const columns = [
    'plan',
    'created',
    'by',
    'goal',
    'select',
    'state',
    'steps',
    'moved',
    'remaining',
    'failed',
    'blocked',
  ];
  const rows = plans.map(({ id, created_at, actor, goal, request, state, progress }) => {
    const { steps, moved, remaining, failed, blocked } = progress;
    return [id, shortTime(created_at), actor, goal, request.select, state, steps, moved, remaining, failed, blocked];
  });
  printList(format, { json: { plans }, table: { columns, rows }, empty: 'There are no plans yet.' });
}

export function pauseLines({ id, goal, steps, pause_reason: reason }: Plan): string[] {
  const hasFailed = goal === 'roll' && steps.some(({ kind, state }) => kind !== 'move' && state === 'failed');
  const next = `Next: ${BERTH} plan resume ${id}`;
  return [
    `Plan ${id} is paused. ${reason}`,
    hasFailed ? `${next}, which tries the failed hosts again, or goes on without them with --skip` : next,
  ];
}

/** A bar for each domain of a roll, and the hosts that are neither done nor waiting. */
export function domainLines({ domains = [] }: Plan): string[] {
  const width = highest(domains.map(({ name }) => name.length));
  return domains.map(({ name, hosts }) => {
    const stages = groupBy(hosts, ({ stage }) => stage);
    const done = stages.get('done')?.length ?? 0;
    const bar = '#'.repeat(Math.floor((BAR_WIDTH * done) / hosts.length)).padEnd(BAR_WIDTH, '.');
    const busy = [...stages].flatMap(([stage, own]) =>
      stage === 'done' || stage === 'waiting' ? [] : `${stage} ${firstFew(own.map((host) => host.name))}`,
    );
    return `${name.padEnd(width)}  [${bar}] ${done}/${hosts.length}  ${busy.join('; ')}`.trimEnd();
  });
}

function percent(share: number): string {
  return `${Math.round(share * 1000) / 10}%`;
}

export function describeProgress({ state, progress }: Plan): string {
  const { steps, succeeded, moved, stopped, remaining, blocked, failed, cancelled } = progress;
  if (state === 'proposed') return `${plural(steps, 'step')}, ${blocked} blocked`;
  const losses = [...(failed > 0 ? [`${failed} failed`] : []), ...(cancelled > 0 ? [`${cancelled} cancelled`] : [])];
  const ofSteps = [`${succeeded} of ${plural(steps, 'step')} succeeded`, ...losses].join(', ');
  return `${moved} moved, ${stopped > 0 ? `${stopped} stopped, ` : ''}${remaining} remaining, ${blocked} blocked (${ofSteps})`;
}

function rowsOf({ id, wave, state, kind, host, consumers }: Step): Cell[][] {
  const subjects = host
    ? [[host.name, null, null, describeLabels(host.labels)]]
    : consumers.map(({ uuid, from, to, labels }) => [
        nameOf({ uuid, labels }),
        from.name,
        to?.name,
        describeLabels(labels),
      ]);
  return subjects.map((subject) => [id, wave, state, kind, ...subject]);
}

/** The margin keeps a command's output from passing for Berth's own. */
function historyOf({ id, note, executor, lease_expires_at: expiry, attempts }: Step): string[] {
  const lines = [
    ...(note ? [`  ${note}`] : []),
    ...(expiry ? [`  Leased to ${executor} until ${shortTime(expiry)}.`] : []),
    ...attempts.flatMap((attempt) => [
      `  ${shortTime(attempt.started_at)}, ${(attempt.duration_ms / 1000).toFixed(1)}s: ${describeExit(attempt)}`,
      ...(attempt.output.trim() ? attempt.output.trimEnd().split(/\r?\n/) : []).map((line) => `    | ${line}`),
    ]),
  ];
  return lines.length > 0 ? [`Step ${id}:`, ...lines] : [];
}

function adviceFor(plan: Plan): string[] {
  const { id, goal, state, steps, blockers, hosts, cancelled_at: cancelledAt } = plan;
  if (state === 'running' && cancelledAt) {
    const running = firstFew(steps.filter((step) => step.finished_at === null).map((step) => String(step.id)));
    return [
      `It is cancelled. Steps that may be running (${running}) need a result, from an executor or "${BERTH} plan resolve".`,
    ];
  }
  if (state === 'paused') return pauseLines(plan);
  if (state === 'running' && goal === 'roll') {
    const mover = plan.request.drain === false ? '' : ' --platform nova|incus|proxmox';
    return [`Next: ${BERTH} run --plan ${id}${mover} --maintain COMMAND`];
  }
  if (state === 'running')
    return [
      `Next: ${BERTH} run --plan ${id} --exec COMMAND`,
      `  or: ${BERTH} run --plan ${id} --platform nova|incus|proxmox`,
    ];
  if (goal === 'roll' && state === 'incomplete')
    return [`"${BERTH} plan retry STEP" takes the host of a failed or skipped step again.`];
  if (plan.left_count > 0) return [`A new "${BERTH} plan ${goal}" tries them again.`];
  if (state !== 'proposed') return [];
  const advice = unique([...noteAdvice(plan), ...blockerAdvice(blockers)]);
  if ((goal === 'drain' || goal === 'roll') && blockers.some(({ cause }) => STOPPABLE.has(cause)))
    advice.push('--stop-blocked stops the consumers that cannot move.');
  // Starting a drain cordons its hosts, which is of use even if they are empty.
  if (steps.length > 0 || (goal === 'drain' && hosts.length > 0))
    advice.push(`Nothing has changed yet. Next: ${BERTH} plan start ${id}`);
  else if (blockers.length === 0) advice.push('There is nothing to do.');
  return advice;
}
