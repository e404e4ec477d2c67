// What a typed key or value means, given the schema of its place. Whatever fits no reading is passed on as typed,
// for the server to refuse.
import type { Scalar } from 'yaml';

export interface Shape {
  readonly $dynamicAnchor?: string;
  readonly $dynamicRef?: string;
  readonly type?: string | readonly string[];
  readonly enum?: readonly string[];
  readonly pattern?: string;
  readonly items?: Shape;
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly patternProperties?: Readonly<Record<string, Shape>>;
  readonly propertyNames?: Shape;
  readonly additionalProperties?: Shape | boolean;
}

export interface Member {
  readonly key: string;
  readonly shape: Shape;
  /** A field that the schema names, and not a key that the user chose. */
  readonly isField: boolean;
}

/** "64.000" is left as text: it may mean sixty-four thousand. */
const WHOLE_NUMBER = /^[+-]?\d+(\.0)?$/;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export function allows({ type }: Shape, wanted: string): boolean {
  return typeof type === 'string' ? type === wanted : (type?.includes(wanted) ?? false);
}

export function memberOf(shape: Shape, typed: string): Member {
  const { properties = {}, patternProperties = {}, propertyNames = {}, additionalProperties } = shape;
  const field = Object.hasOwn(properties, typed) ? typed : sameWord(typed, Object.keys(properties));
  if (field !== undefined) return { key: field, shape: properties[field] ?? {}, isField: true };
  for (const [pattern, member] of Object.entries(patternProperties)) {
    const key = caseMatching(pattern, typed);
    if (key !== undefined) return { key, shape: member, isField: false };
  }
  const member = typeof additionalProperties === 'object' ? additionalProperties : {};
  return { key: textFor(propertyNames, typed), shape: member, isField: false };
}

/** Where text is wanted, `01` and `1.10` stay as they were typed. */
export function scalarValue({ value, source: typed = '' }: Scalar, shape: Shape): unknown {
  if (value === null && !(allows(shape, 'string') && !allows(shape, 'null'))) return null;
  if (allows(shape, 'string')) return textFor(shape, typed);
  const word = typed.trim();
  if (allows(shape, 'integer') && WHOLE_NUMBER.test(word)) return Number(word);
  if (allows(shape, 'number') && NUMBER.test(word) && Number.isFinite(Number(word))) return Number(word);
  if (allows(shape, 'boolean') && /^(true|yes|on|false|no|off)$/i.test(word)) return /^(true|yes|on)$/i.test(word);
  return shape.type === undefined ? value : typed;
}

export function textFor({ enum: choices, pattern }: Shape, typed: string): string {
  return (choices && sameWord(typed, choices)) ?? (pattern && caseMatching(pattern, typed)) ?? typed;
}

/** "Max-Hosts" and "maxHosts" are max_hosts. */
function sameWord(typed: string, words: readonly string[]): string | undefined {
  const fold = (word: string): string => word.toLowerCase().replace(/[_ -]/g, '');
  return words.find((word) => fold(word) === fold(typed));
}

/** "vcpu" is VCPU, and "Resources_GPU" is resources_GPU. */
function caseMatching(pattern: string, typed: string): string | undefined {
  const expression = new RegExp(pattern, 'u');
  const lowered = typed.replace(/^[a-z]+(_of|_tree)?/i, (start) => start.toLowerCase());
  return [typed, typed.toUpperCase(), lowered].find((spelling) => expression.test(spelling));
}
