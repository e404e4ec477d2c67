// The words for what went wrong with a script.
import { LOOKUPS, MEMORY_MIB, RUNNING_MS, TEXT_CHARACTERS, WALL_MS } from './limits.ts';

export const SCRIPT_FILE = 'script.js';
const SCRIPT_FRAME = /[ (]script\.js:(\d+)/;
const PLAIN_LOOP_AHEAD = /^(?:(?!\b(?:for|while)\b)[^}])*\b(?:while ?\(|for ?\(;)[^().]*\)/;

const RAN_TOO_LONG = `The script ran past its time limit of ${RUNNING_MS} ms`;

export const STUCK = `${RAN_TOO_LONG}, inside a call that cannot be interrupted, so the line is unknown.`;
export const TOO_SLOW = `The script and its lookups ran past their time limit of ${WALL_MS} ms.`;

/**
 * QuickJS notes a position only at steps that can throw. A loop whose condition calls nothing and reads no property starts
 * with none, and may show as the statement before it. So the line moves on if the block's next loop is such a one.
 */
export function outOfTime(stack: string, source: string): string {
  const line = lineOf(stack);
  if (line === undefined) return `${RAN_TOO_LONG}.`;
  const rest = source.split('\n').slice(line - 1);
  const upToLoop = PLAIN_LOOP_AHEAD.exec(rest.join('\n'))?.[0] ?? '';
  return `${RAN_TOO_LONG} near line ${line + upToLoop.split('\n').length - 1}.`;
}

export function outOfMemory(stack: string): string {
  return `The script ran past its memory limit of ${MEMORY_MIB} MiB${where(stack, 'near')}.`;
}

export function tooManyLookups(stack: string): string {
  return `The script ran past its limit of ${LOOKUPS} lookups${where(stack, 'on')}.`;
}

export function notACandidate(given: string, stack: string): string {
  return `The script called set_target(${given})${where(stack, 'on')}, but that is not the server_name of a candidate.`;
}

export function crashed(error: string, stack: string): string {
  return `The script failed${where(stack, 'on')}: ${bounded(error)}`;
}

export function bounded(text: string): string {
  return (text.length > TEXT_CHARACTERS ? `${text.slice(0, TEXT_CHARACTERS)}...` : text).toWellFormed();
}

function where(stack: string, preposition: 'on' | 'near'): string {
  const line = lineOf(stack);
  return line === undefined ? '' : ` ${preposition} line ${line}`;
}

function lineOf(stack: string): number | undefined {
  const frame = SCRIPT_FRAME.exec(stack);
  return frame ? Number(frame[1]) : undefined;
}
