// A rule in words.
import type { Rule } from '../../api/schemas.ts';

const GROUPINGS = new Map([
  ['@project', 'project'],
  ['@type', 'type'],
]);

export function describeRule(rule: Rule): string {
  const { select, per, strict = true } = rule;
  const group = per === undefined ? '' : ` and the same ${GROUPINGS.get(per) ?? `“${per}” label`}`;
  const demand = `Consumers with “${select}”${group} ${strict ? 'must' : 'should'} ${demandOf(rule)}`;
  return strict ? demand : `${demand} It is relaxed when no host keeps it.`;
}

function demandOf({ kind, tiers = [], overflow = true, across, max_per_place: most = 1 }: Rule): string {
  const place = across ?? 'host';
  switch (kind) {
    case 'locate': {
      const where = `run on hosts with ${tiers.map((tier) => `“${tier}”`).join(', or else ')}.`;
      return overflow || tiers.length < 2
        ? where
        : `${where} A later choice opens only when no earlier host is active.`;
    }
    case 'apart':
      return most === 1 ? `not share a ${place}.` : `be at most ${most} to a ${place}.`;
    case 'together':
      return `share one ${place}.`;
  }
}
