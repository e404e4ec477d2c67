// The server gives a cause and a code. What to type next is the command line's to say.
import type { Blocker, Finding, Plan } from '../../api/schemas.ts';
import { BERTH } from './print.ts';

const BY_ERROR_CODE: Readonly<Record<string, string>> = {
  'berth.no_answer': `Start a server with "${BERTH} serve", or point to one with --url or BERTH_URL.`,
  'berth.unauthorized': 'Give a token with BERTH_TOKEN or --token. For Keystone, source an openrc file instead.',
  'berth.foreign_host': 'For other names, start Berth with another --auth, or with --allow-remote-noauth.',
  'berth.plan_not_started': `"${BERTH} plan start ID" starts it.`,
  'berth.tokens_not_in_use':
    'Start Berth with --accept-api-tokens. Or, to make one ahead of a switch, give --database-url or --data-dir.',
};

const BY_NOTE_CODE: Readonly<Record<NonNullable<Plan['note_codes']>[number], string>> = {
  no_request: '--assume-same-resources takes those with no stored request to need what they hold.',
  search_limit: 'Narrow the search with --select.',
  no_host_down: `Mark a host with "${BERTH} host down NAME".`,
};

const BY_CAUSE: Partial<Record<Blocker['cause'], string>> = {
  no_request: BY_NOTE_CODE.no_request,
  host_down: `"${BERTH} plan recover" moves those on hosts that are down.`,
};

export function errorAdvice(code: string): string | undefined {
  return BY_ERROR_CODE[code];
}

export function noteAdvice({ note_codes: codes = [] }: Plan): string[] {
  return codes.flatMap((code) => BY_NOTE_CODE[code] ?? []);
}

export function blockerAdvice(blockers: readonly Blocker[]): string[] {
  return [...new Set(blockers.flatMap(({ cause }) => BY_CAUSE[cause] ?? []))];
}

export function findingAdvice({ kind, code }: Finding): string | undefined {
  if (code === 'owners_partial') return 'Audit with --nova, or pass --owners-complete.';
  if (kind === 'missing_allocation') return `See "${BERTH} heal".`;
  return kind === 'rule_breach' ? `See "${BERTH} plan rebalance --rules-only".` : undefined;
}
