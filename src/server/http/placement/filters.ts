// The values of resources, required, member_of and in_tree, which provider lists and candidates share.
import { allOf, type Filter } from '../../../core/fleet/filters.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { excerpt, interned } from '../../../support/text.ts';
import { canonicalUuid } from '../../../support/uuid.ts';
import { SINCE } from './microversions.ts';

const ANY_TRAIT_FORM = 'in:HW_CPU_X86_VMX,CUSTOM_MAGIC';

const invalid = (problem: string, got: string): Refusal =>
  new Refusal(400, `Invalid query string parameters: ${problem} Got: ${excerpt(got)}`);

export function parseResources(value: string | undefined): Map<string, number> {
  const badForm = (got: string): Refusal =>
    new Refusal(
      400,
      'Badly formed resources parameter. Expected resources query string parameter in form: ' +
        `?resources=VCPU:2,MEMORY_MB:1024. Got: ${excerpt(got)}.`,
    );
  if (value?.trim() === '') throw badForm('empty string');
  const resources = new Map<string, number>();
  for (const item of value?.split(',') ?? []) {
    const [name = '', amount, ...surplus] = item.split(':');
    if (amount === undefined || surplus.length > 0) throw badForm(item);
    const badAmount = (problem: string): Refusal =>
      new Refusal(400, `Requested resource ${excerpt(name)} ${problem}. Got: ${excerpt(amount)}.`);
    if (!/^[+-]?\d+$/.test(amount.trim())) throw badAmount('expected positive integer amount');
    if (Number(amount) < 1) throw badAmount('requires amount >= 1');
    resources.set(interned(name), Number(amount));
  }
  return resources;
}

/** Before 1.39 only the last of several values counts. */
export function parseTraits(values: readonly string[], version: number): Filter {
  return allOf((version >= SINCE.anyTraits ? values : values.slice(-1)).map((value) => parseTraitList(value, version)));
}

function parseTraitList(value: string, version: number): Filter {
  const isAnyOf = value.startsWith('in:');
  if (isAnyOf && version < SINCE.anyTraits) {
    throw invalid(`The format '${ANY_TRAIT_FORM}' only supported since microversion 1.39.`, value);
  }
  const names = value
    .slice(isAnyOf ? 'in:'.length : 0)
    .split(',')
    .map((name) => interned(name.trim()));
  const forbidden = names.filter((name) => name.startsWith('!')).map((name) => interned(name.slice(1)));
  const mayForbid = version >= SINCE.forbiddenTraits;
  if (isAnyOf && forbidden.length > 0)
    throw invalid(`The format '${ANY_TRAIT_FORM}' does not support forbidden traits.`, value);
  if (names.includes('') || forbidden.includes('') || (forbidden.length > 0 && !mayForbid)) {
    const form = isAnyOf ? ANY_TRAIT_FORM : `HW_CPU_X86_VMX,${mayForbid ? '!' : ''}CUSTOM_MAGIC`;
    throw invalid(`Expected 'required' parameter value of the form: ${form}.`, value);
  }
  const required = isAnyOf ? [names] : names.filter((name) => !name.startsWith('!')).map((name) => [name]);
  return { required, forbidden };
}

export function parseAggregates(values: readonly string[], version: number): Filter {
  if (values.length > 1 && version < SINCE.repeatedMemberOf) {
    throw new Refusal(400, 'Multiple member_of parameters are not supported before microversion 1.24.');
  }
  return allOf(values.map((value) => parseAggregateList(value, version)));
}

function parseAggregateList(value: string, version: number): Filter {
  const [, not, anyOf, list = ''] = /^(!?)(in:)?(.*)$/s.exec(value) ?? [];
  if (not && version < SINCE.forbiddenAggregates) {
    throw new Refusal(
      400,
      'Forbidden member_of parameters are not supported in the specified microversion. They need 1.32.',
    );
  }
  if (!anyOf && list.includes(',')) {
    throw new Refusal(
      400,
      "Multiple values for 'member_of' must be prefixed with the 'in:' or '!in:' keyword using the valid microversion. " +
        `Got: ${excerpt(value)}`,
    );
  }
  const uuids = list.split(',').map((text) => {
    const uuid = canonicalUuid(text);
    if (!uuid) throw invalid("Expected 'member_of' parameter to contain valid UUID(s).", text);
    return interned(uuid);
  });
  return not ? { required: [], forbidden: uuids } : { required: [uuids], forbidden: [] };
}

export function parseInTree(value: string | undefined): string | undefined {
  if (value === undefined) return undefined;
  const uuid = canonicalUuid(value.trim());
  if (!uuid) throw invalid("Expected 'in_tree' parameter to be a format of uuid.", value);
  return uuid;
}
