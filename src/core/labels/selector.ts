// The one grammar that picks hosts or consumers: "room in (a,b), @name=rack1-*, !retiring".
import { entryOf } from '../../support/collections.ts';
import { LABEL_KEY } from '../../support/labels.ts';
import { excerpt } from '../../support/text.ts';
import { Refusal } from '../ledger/refusal.ts';

const BUILT_IN_KEYS = {
  hosts: ['@name', '@state', '@trait', '@aggregate', '@host'],
  consumers: ['@name', '@project', '@type', '@host'],
} as const;
export type Selectable = keyof typeof BUILT_IN_KEYS;

/** A value, split at each `*` that stands for any text. */
export type Pattern = readonly string[];

export interface Term {
  readonly key: string;
  /** Undefined asks only whether the key is there. */
  readonly patterns: readonly Pattern[] | undefined;
  readonly negated: boolean;
}

/** Everything that it picks meets all the terms. */
export type Selector = readonly Term[];

interface SortedPatterns {
  readonly plain: ReadonlySet<string>;
  readonly wild: readonly Pattern[];
}

const sortedPatterns = new WeakMap<readonly Pattern[], SortedPatterns>();

const MAX_CHARACTERS = 262_144;
const MAX_TERMS = 64;
const MAX_WILDCARDS = 256;
const QUOTED = /\s*"((?:[^"\\]|\\.)*)"\s*/suy;
const FORMS = 'Join terms with commas: key=value, key!=value, key in (a,b), key or !key.';

export function parseSelector(text: string, kind: Selectable): Selector {
  const reader = new Reader(text);
  if (text.length > MAX_CHARACTERS) throw reader.fault(`it is longer than ${MAX_CHARACTERS} characters.`);
  // An unset shell variable must not pick the whole fleet.
  if (text.trim() === '') throw reader.fault('it is empty. To pick everything, use @name=*.');
  const terms: Term[] = [];
  do terms.push(readTerm(reader, kind));
  while (reader.take(/\s*,/y) && terms.length <= MAX_TERMS);
  if (terms.length > MAX_TERMS) throw reader.fault(`it has more than ${MAX_TERMS} terms.`);
  if (!reader.take(/\s*$/y)) throw reader.unexpected();
  if (sizeOf(terms) - terms.length > MAX_WILDCARDS) throw reader.fault(`it has more than ${MAX_WILDCARDS} wildcards.`);
  return terms;
}

/** Its terms and wildcards, which is about what it costs to try. */
export function sizeOf(selector: Selector): number {
  return selector
    .flatMap(({ patterns = [] }) => patterns)
    .reduce((sum, { length }) => sum + length - 1, selector.length);
}

/** `valuesOf` gives none for an absent key, and may give several, as for @trait. */
export function selects(selector: Selector, valuesOf: (key: string) => readonly string[]): boolean {
  return selector.every(({ key, patterns, negated }) => {
    const found = valuesOf(key).some((value) => !patterns || fitsAny(value, patterns));
    return found !== negated;
  });
}

/** Parts plain values from those with a wildcard, so that a list of thousands of names costs one look-up. */
export function sortOut(patterns: readonly Pattern[]): SortedPatterns {
  return entryOf(sortedPatterns, patterns, () => ({
    plain: new Set(patterns.filter(({ length }) => length === 1).flat()),
    wild: patterns.filter(({ length }) => length > 1),
  }));
}

function fitsAny(value: string, patterns: readonly Pattern[]): boolean {
  const { plain, wild } = sortOut(patterns);
  return plain.has(value) || wild.some((pieces) => fitsPattern(value, pieces));
}

/** Takes each piece at its first place, which is enough for `*` and never backtracks. */
function fitsPattern(value: string, pieces: Pattern): boolean {
  const [head = ''] = pieces;
  if (!value.startsWith(head)) return false;
  let position = head.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = value.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return value.slice(position).endsWith(pieces.at(-1) ?? '');
}

function readTerm(reader: Reader, kind: Selectable): Term {
  const absent = reader.take(/\s*!/y) !== undefined;
  const key = reader.take(/\s*([^\s,=!()"]+)/uy)?.[1];
  if (key === undefined) throw reader.unexpected();
  const builtIns: readonly string[] = BUILT_IN_KEYS[kind];
  if (key.startsWith('@') ? !builtIns.includes(key) : !LABEL_KEY.test(key)) {
    throw reader.fault(
      `'${excerpt(key)}' is neither a label's key nor one of ${builtIns.join(', ')}, which ${kind} have.`,
    );
  }
  if (absent) return { key, patterns: undefined, negated: true };

  const pattern = (bare: RegExp): Pattern[] => spellingsOf(readPattern(reader, bare), key, kind);
  const operator = reader.take(/\s*(!=|==?)/y)?.[1];
  if (operator) return { key, patterns: pattern(/[^,"]*/y), negated: operator === '!=' };
  if (!reader.take(/\s+in\s*\(/iy)) return { key, patterns: undefined, negated: false };
  const patterns: Pattern[] = [];
  do patterns.push(...pattern(/\s*[^\s,")][^,")]*/y));
  while (reader.take(/,/y));
  if (!reader.take(/\)/y)) throw reader.unexpected();
  return { key, patterns, negated: false };
}

/** UUIDs are kept in lower case, and a consumer's name as it was given. */
function spellingsOf(pattern: Pattern, key: string, kind: Selectable): Pattern[] {
  const lower = pattern.map((piece) => piece.toLowerCase());
  if (key === '@aggregate') return [lower];
  const mayBeUuid = key === '@name' && kind === 'consumers' && /^[0-9a-f-]*[A-F][0-9a-fA-F-]*$/.test(pattern.join(''));
  return mayBeUuid ? [pattern, lower] : [pattern];
}

function readPattern(reader: Reader, bare: RegExp): Pattern {
  const quoted = reader.take(QUOTED)?.[1];
  if (quoted !== undefined) return unquote(quoted);
  const value = reader.take(bare)?.[0].trim();
  if (value === undefined) throw reader.unexpected();
  if (value.includes('=') && /\s/.test(value)) {
    throw reader.fault(`'${excerpt(value)}' looks like two terms. Put a comma between them, or quote the value.`);
  }
  return value.split('*');
}

/** A backslash makes the next character plain, even a `*`. */
function unquote(quoted: string): Pattern {
  const pieces = [''];
  for (const [token, escaped] of quoted.matchAll(/\\(.)|\*|[^\\*]+/gsu)) {
    if (token === '*') pieces.push('');
    else pieces[pieces.length - 1] += escaped ?? token;
  }
  return pieces;
}

class Reader {
  readonly #text: string;
  #position = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** Moves past a sticky pattern, if it comes next. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#position;
    const found = pattern.exec(this.#text) ?? undefined;
    if (found) this.#position = pattern.lastIndex;
    return found;
  }

  unexpected(): Refusal {
    const rest = this.#text.slice(this.#position).trim();
    return this.fault(`${rest ? `'${excerpt(rest)}' is unexpected` : 'it ends too soon'}. ${FORMS}`);
  }

  fault(problem: string): Refusal {
    return new Refusal(400, `The selector '${excerpt(this.#text)}' is not valid: ${problem}`, 'berth.bad_selector');
  }
}
