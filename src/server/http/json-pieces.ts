// Reads a large JSON text without holding up other requests. JSON.parse cannot pause, and builds whatever it is given. So
// this finds where a large list's or map's members end, counts them against the limits, and parses a few at a time.
import { Refusal } from '../../core/ledger/refusal.ts';

export const MAX_DEPTH = 32;
const MAX_VALUES = 8_000_000;
/** Each takes many times the memory of the two bytes that ask for it. */
const MAX_CONTAINERS = 3_000_000;
const MAX_KEYS = 100_000;
const MAX_SCALAR_BYTES = 8 * 1024 * 1024;
const PIECE_BYTES = 128 * 1024;

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = Buffer.from('"\\,:[]{}');
// A byte order mark is ignored only at the very start, where the caller takes it off.
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

interface Member {
  readonly start: number;
  /** Of its first colon outside any text, list or map, or -1. */
  readonly colon: number;
  readonly end: number;
}

/** It throws a refusal past a limit, and JSON.parse's own error for a fault. */
export function* parseInPieces(
  bytes: Buffer,
  pieceBytes: number = PIECE_BYTES,
  depth: number = 0,
): Generator<void, unknown> {
  const own = bytes.length > pieceBytes ? trimmed(bytes) : bytes;
  if (own.length <= pieceBytes || (own[0] !== OPEN_LIST && own[0] !== OPEN_MAP)) return parse('', own, '');
  const [open, close] = own[0] === OPEN_LIST ? ['[', ']'] : ['{', '}'];
  const inside = own.subarray(1, -1);
  const container = new Container(open);
  let pieceStart = 0;
  const flush = (end: number): void => {
    if (end >= pieceStart)
      container.add(parse(open, inside.subarray(pieceStart, end), close), end === inside.length && pieceStart === 0);
    pieceStart = end + 1;
  };
  for (const member of membersOf(inside, depth)) {
    if (!member) yield;
    else if (member.end - member.start > pieceBytes && trimmed(inside.subarray(member.start, member.end)).length > 0) {
      flush(member.start - 1);
      const valueStart = open === '[' ? member.start : Math.max(member.start, member.colon + 1);
      const shell = parse(open, inside.subarray(member.start, valueStart), `0${close}`) as Record<string, unknown>;
      shell[Object.keys(shell)[0]!] = yield* parseInPieces(
        inside.subarray(valueStart, member.end),
        pieceBytes,
        depth + 1,
      );
      container.add(shell, false);
      pieceStart = member.end + 1;
    } else if (member.end - pieceStart > pieceBytes) flush(member.end);
  }
  flush(inside.length);
  if (own.at(-1) !== close.charCodeAt(0)) throw new SyntaxError(`it does not end with ${close}`);
  return container.value;
}

class Container {
  readonly value: unknown[] | object;
  #keys = 0;

  constructor(open: string) {
    this.value = open === '[' ? [] : {};
  }

  /** Only a piece that is all of the inside may have no member. */
  add(piece: unknown, mayBeEmpty: boolean): void {
    const members = Array.isArray(piece) ? piece : Object.keys(piece as object);
    if (members.length === 0 && !mayBeEmpty) throw new SyntaxError('a comma has no value before it, or none after it');
    if (Array.isArray(this.value)) for (const item of members) this.value.push(item);
    else if ((this.#keys += members.length) > MAX_KEYS) throw tooLarge(`a map with more than ${MAX_KEYS} keys`);
    // An assignment would take "__proto__" for the prototype.
    else Object.defineProperties(this.value, Object.getOwnPropertyDescriptors(piece));
  }
}

/** Undefined now and then, as a chance to pause. `depth` is that of the list or map whose inside this is. */
function* membersOf(inside: Buffer, depth: number): Generator<Member | undefined> {
  let [start, colon, nesting, values, containers, isInText] = [0, -1, 0, 0, 0, false];
  for (let at = 0, pauseAt = PIECE_BYTES; at < inside.length; at++) {
    if (at >= pauseAt) {
      pauseAt += PIECE_BYTES;
      yield undefined;
    }
    const byte = inside[at];
    if (isInText) {
      if (byte === BACKSLASH) at++;
      else if (byte === QUOTE) isInText = false;
    } else if (byte === QUOTE) isInText = true;
    else if (byte === OPEN_LIST || byte === OPEN_MAP) {
      if (depth + ++nesting >= MAX_DEPTH) throw tooDeep(inside.subarray(start, Math.max(start, colon)));
      if (++containers > MAX_CONTAINERS) throw tooLarge(`more than ${MAX_CONTAINERS} lists and maps`);
    } else if (byte === CLOSE_LIST || byte === CLOSE_MAP) nesting--;
    else if (byte === COLON && nesting === 0 && colon < 0) colon = at;
    else if (byte === COMMA) {
      if (++values > MAX_VALUES) throw tooLarge(`more than ${MAX_VALUES} values`);
      if (nesting !== 0) continue;
      yield { start, colon, end: at };
      [start, colon] = [at + 1, -1];
    }
  }
  yield { start, colon, end: inside.length };
}

function parse(before: string, bytes: Buffer, after: string): unknown {
  if (bytes.length > MAX_SCALAR_BYTES)
    throw tooLarge(`a text, a number or a gap of more than ${MAX_SCALAR_BYTES} bytes`);
  return JSON.parse(before + utf8.decode(bytes) + after);
}

/** It stops at a gap so long that parse will refuse it. */
function trimmed(bytes: Buffer): Buffer {
  let [start, end] = [0, bytes.length];
  while (start < Math.min(end, MAX_SCALAR_BYTES) && isSpace(bytes[start])) start++;
  while (end > Math.max(start, bytes.length - MAX_SCALAR_BYTES) && isSpace(bytes[end - 1])) end--;
  return bytes.subarray(start, end);
}

function isSpace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

function tooDeep(key: Buffer): Refusal {
  const name = key.toString('utf8', 0, 200).trim().slice(1, -1);
  return new Refusal(
    400,
    `JSON is nested more than ${MAX_DEPTH} levels deep in ${name ? `field '${name}'` : 'the body'}.`,
  );
}

function tooLarge(what: string): Refusal {
  return new Refusal(413, `The request body has ${what}, which is the limit.`);
}
