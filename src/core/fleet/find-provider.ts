import { distance } from 'fastest-levenshtein';
import { ALIAS_LABEL, labelIn } from '../../support/labels.ts';
import { excerpt, firstFew } from '../../support/text.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { Refusal } from '../ledger/refusal.ts';
import type { Fleet } from './fleet.ts';
import type { TreeProvider } from './tree.ts';
import { subtreeOf } from './tree.ts';

const SUGGESTIONS = 3;

export const AMBIGUOUS_NAME = 'berth.ambiguous_name';
export const PROVIDER_NOT_FOUND = 'berth.provider_not_found';

/** By UUID, by name or by a host's alias. An unknown one is refused with the nearest names. */
export function findProvider(fleet: Fleet, nameOrUuid: string): TreeProvider {
  const provider = lookUpProvider(fleet, nameOrUuid);
  if (!provider) throw providerNotFound(fleet, nameOrUuid);
  return provider;
}

export function lookUpProvider(fleet: Fleet, nameOrUuid: string): TreeProvider | undefined {
  return (
    fleet.providers.get(canonicalUuid(nameOrUuid) ?? '') ?? fleet.named(nameOrUuid) ?? withAlias(fleet, nameOrUuid)
  );
}

export function providerNotFound(fleet: Fleet, nameOrUuid: string): Refusal {
  const nearest = nearestNames(fleet, excerpt(nameOrUuid).toLowerCase());
  const advice = nearest.length > 0 ? `The nearest names are ${nearest.join(', ')}.` : 'There are no providers yet.';
  return new Refusal(404, `No provider has the name or UUID '${excerpt(nameOrUuid)}'. ${advice}`, PROVIDER_NOT_FOUND);
}

function withAlias({ trees }: Fleet, alias: string): TreeProvider | undefined {
  const roots = [...trees.values()]
    .map(({ root }) => root)
    .filter(({ labels }) => labelIn(labels, ALIAS_LABEL) === alias);
  if (roots.length <= 1) return roots[0];
  throw new Refusal(
    409,
    `'${excerpt(alias)}' could be any of ${firstFew(roots.map(({ name }) => name))}.`,
    AMBIGUOUS_NAME,
  );
}

function nearestNames(fleet: Fleet, text: string): string[] {
  const isUuid = canonicalUuid(text) !== undefined;
  const scored = [...fleet.providers.values()].map(({ name, uuid }) => {
    const lower = name.toLowerCase();
    // People type "node7" for "node7.example.org".
    return {
      name,
      score: isUuid ? distance(text, uuid) : Math.min(distance(text, lower), distance(text, firstLabel(lower))),
    };
  });
  return scored
    .toSorted((a, b) => a.score - b.score)
    .slice(0, SUGGESTIONS)
    .map(({ name }) => name);
}

export function firstLabel(name: string): string {
  return name.replace(/\..*/s, '');
}

export const subtreeUuids = (fleet: Fleet, provider: string): string[] =>
  subtreeOf(findProvider(fleet, provider)).map(({ uuid }) => uuid);
