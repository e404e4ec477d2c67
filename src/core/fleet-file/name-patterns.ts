// Names that stand for many: "rack[1-3]-[01-40]", "{host}-gpu[0,1]".
import { excerpt } from '../../support/text.ts';
import { Refusal } from '../ledger/refusal.ts';

export const HOST_MARK = '{host}';
export const MAX_PROVIDERS = 50_000;
const MAX_NAME_CHARACTERS = 200;

const TOKEN = /\\[\\[\]{}]|\{host\}|\[[^[\]]*\]|[^\\[\]{}]+|./gsu;
const SPECIAL = /[\\[\]{}]/g;

interface Run {
  readonly count: number;
  readonly at: (index: number) => string;
}

/** The pattern that stands for just this name. */
export function escapeName(name: string): string {
  return name.replace(SPECIAL, '\\$&');
}

/** The last range varies fastest. `hostName` is undefined for a host's own name. */
export function expandName(pattern: string, hostName?: string): string[] {
  const parts = (pattern.match(TOKEN) ?? []).map((token) => runsOf(token, hostName));
  const count = parts.reduce((product, runs) => product * runs.reduce((sum, run) => sum + run.count, 0), 1);
  if (count > MAX_PROVIDERS) throw fault(`'${excerpt(pattern)}' stands for more than ${MAX_PROVIDERS} names.`);
  return parts.reduce(
    (starts, runs) => {
      const texts = runs.flatMap((run) => Array.from({ length: run.count }, (_, index) => run.at(index)));
      return starts.flatMap((start) => texts.map((text) => withinLength(start + text)));
    },
    [''],
  );
}

function runsOf(token: string, hostName: string | undefined): Run[] {
  if (token === HOST_MARK) {
    if (hostName === undefined) throw fault(`only a child's name can hold ${HOST_MARK}.`);
    return [literal(hostName)];
  }
  if (token.length === 1 && escapeName(token) !== token) {
    throw fault(
      `'${token}' is not part of a range such as [01-40], or of ${HOST_MARK}. If it is meant, write \\${token}.`,
    );
  }
  if (token.startsWith('\\')) return [literal(token.slice(1))];
  if (!token.startsWith('[')) return [literal(token)];
  return token
    .slice(1, -1)
    .split(',')
    .map((item) => runOf(item.trim()));
}

function runOf(item: string): Run {
  if (/^[\p{L}\p{N}_]+$/u.test(item)) return literal(item);
  const [, from = '', to = ''] = /^(\d{1,15}|[a-zA-Z]) *- *(\d{1,15}|[a-zA-Z])$/.exec(item) ?? [];
  const isBoth = (kind: RegExp): boolean => kind.test(from) && kind.test(to);
  if (isBoth(/\d/)) return numbers(from, to);
  if (isBoth(/[a-z]/) || isBoth(/[A-Z]/)) {
    return ascending(item, from.charCodeAt(0), to.charCodeAt(0), String.fromCharCode);
  }
  throw fault(
    `'${excerpt(item)}' in brackets is not a word, or a range such as 01-40 or a-f. For a bracket, write \\[.`,
  );
}

function numbers(from: string, to: string): Run {
  const write = (value: number): string => String(value).padStart(from.length, '0');
  const run = ascending(`${from}-${to}`, Number(from), Number(to), write);
  if (write(Number(to)) !== to) throw fault(`the ends of ${from}-${to} are padded to different widths.`);
  return run;
}

function ascending(item: string, first: number, last: number, write: (value: number) => string): Run {
  if (first > last) throw fault(`the range ${item} runs backwards.`);
  return { count: last - first + 1, at: (index) => write(first + index) };
}

function literal(text: string): Run {
  return { count: 1, at: () => text };
}

/** Counted in code points, as Placement's routes count. */
function withinLength(name: string): string {
  if (name.length <= MAX_NAME_CHARACTERS || Array.from(name).length <= MAX_NAME_CHARACTERS) return name;
  throw fault(`'${excerpt(name)}' is longer than ${MAX_NAME_CHARACTERS} characters.`);
}

function fault(problem: string): Refusal {
  return new Refusal(400, problem);
}
