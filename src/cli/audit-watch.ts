// `berth audit --watch`: the same audit again and again, of which only the news is printed.
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { OWNER_FINDING_KINDS, type Audit, type AuditRequest, type Finding } from '../api/schemas.ts';
import { BerthError, NoAnswer } from '../client/client.ts';
import { judgedNobody } from '../frontend/audits.ts';
import { isExpected } from '../frontend/errors.ts';
import { Failure } from '../support/failure.ts';
import { auditRequestFrom, scopeFrom, type AuditFlags } from './audit-request.ts';
import { fileName, STANDARD_INPUT } from './files/text.ts';
import { printAudit, printNews } from './output/audit-report.ts';
import { printJsonLine, warn } from './output/print.ts';
import { connect, type RemoteOptions } from './remote.ts';

/** After trouble the next round comes this soon, however long the interval is. */
const RETRY_SECONDS = 30;
/** The API takes no longer reason. */
const MAX_REASON_CHARACTERS = 2000;

export interface WatchFlags extends AuditFlags, RemoteOptions {
  readonly every: number;
  readonly verbose?: boolean;
}

/** The kind of each finding that has been reported and is still there, by `keyOf`. */
type Known = ReadonlyMap<string, Finding['kind']>;

export async function watchAudit(flags: WatchFlags): Promise<never> {
  for (const path of flags.owners ?? []) checkRereadable(path);
  // An audit changes no allocation and is stored whole or not at all, so a round need not be finished.
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => process.stdout.write('', () => process.exit(0)));
  const retrySeconds = Math.min(flags.every, RETRY_SECONDS);
  let known: Known | undefined;
  for (let lastTrouble = ''; ;) {
    let [trouble, pauseSeconds] = ['', flags.every];
    try {
      const audit = await runRound(flags, known === undefined);
      known = report(audit, known, flags);
      if (audit.incomplete.length > 0) trouble = `Orphans are not being checked. ${audit.incomplete.join(' ')}`;
    } catch (error) {
      // Before the first audit, anything but an outage is most likely a mistake in the command.
      if (!isExpected(error) || (!known && !isOutage(error))) throw error;
      [trouble, pauseSeconds] = [`${error.message} Trying again every ${retrySeconds}s.`, retrySeconds];
    }
    if (trouble !== lastTrouble) warn(trouble || 'The audit works again.');
    lastTrouble = trouble;
    await sleep(pauseSeconds * 1000);
  }
}

function checkRereadable(path: string): void {
  let isStream = path === STANDARD_INPUT;
  try {
    isStream ||= statSync(path).isFIFO();
  } catch {
    // The first round says what is wrong with it.
  }
  if (isStream)
    throw new Failure(`--watch reads the owners each time, and ${fileName(path)} can be read only once. Give a file.`);
}

function isOutage(error: Error): boolean {
  return error instanceof NoAnswer || (error instanceof BerthError && error.status >= 500);
}

async function runRound(flags: WatchFlags, isFirst: boolean): Promise<Audit> {
  // A new client each time, since a Keystone token expires.
  const client = connect(flags);
  const request = await auditRequestFrom(client, flags, () => {}, Date.now()).catch((error: unknown): AuditRequest => {
    if (isFirst || !(error instanceof Failure)) throw error;
    // The checks that need no owners go on.
    return { ...scopeFrom(flags), incomplete: [error.message.slice(0, MAX_REASON_CHARACTERS).toWellFormed()] };
  });
  return client.createAudit({ ...request, standing: true });
}

function report(audit: Audit, known: Known | undefined, flags: WatchFlags): Known {
  const news = audit.findings.filter((finding) => !known?.has(keyOf(finding)));
  if (!known || news.length > 0) {
    if (flags.json) printJsonLine({ ...audit, findings: news });
    else if (known) printNews(audit, news, flags);
    else printAudit(audit, flags);
  }
  // What a round could not look for has not gone away, and must not be news when it is seen again.
  const unchecked: readonly string[] = judgedNobody(audit) ? OWNER_FINDING_KINDS : [];
  return new Map([
    ...[...(known ?? [])].filter(([, kind]) => unchecked.includes(kind)),
    ...audit.findings.map((finding) => [keyOf(finding), finding.kind] as const),
  ]);
}

/** Figures are left out: a host that is a little further over capacity is no news. */
function keyOf({ kind, consumer, provider, resource_class, rule, project_id }: Finding): string {
  return JSON.stringify([kind, consumer, provider, resource_class, rule, project_id]);
}
