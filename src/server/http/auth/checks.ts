// What a check means: as a function, and in words for a 403.
import { unique } from '../../../support/collections.ts';
import type { Caller } from './caller.ts';
import type { Check } from './rule-syntax.ts';

/** `projectId` is the project that the request is about. */
export type Test = (caller: Caller, projectId: string | null | undefined) => boolean;

export function compileCheck(check: Check): Test {
  switch (check.kind) {
    case 'always':
      return () => true;
    case 'never':
      return () => false;
    case 'system_scope':
      return ({ scope }) => scope === 'system';
    case 'own_project':
      return (caller, projectId) => caller.projectId !== null && caller.projectId === projectId;
    case 'project':
      return ({ projectId }) => projectId === check.value;
    case 'role':
      return ({ roles }) => roles.includes(check.value);
    case 'not': {
      const test = compileCheck(check.operand);
      return (caller, projectId) => !test(caller, projectId);
    }
    default: {
      const tests = check.operands.map(compileCheck);
      return check.kind === 'and'
        ? (caller, projectId) => tests.every((test) => test(caller, projectId))
        : (caller, projectId) => tests.some((test) => test(caller, projectId));
    }
  }
}

/** Whether it asks for system scope anywhere. Under `not` it shuts that scope out instead. */
export function asksForSystemScope(check: Check): boolean {
  return check.kind === 'system_scope' || ('operands' in check && check.operands.some(asksForSystemScope));
}

const PHRASES = {
  always: 'any token',
  never: 'a right that nobody has',
  system_scope: 'system scope',
  own_project: 'a token for that project',
};

/** "the role admin or service, or (the role reader and a token for that project)". */
export function describeCheck(check: Check): string {
  if ('value' in check) return check.kind === 'role' ? `the role ${check.value}` : `a token for project ${check.value}`;
  if ('operand' in check) return `not ${describeOperand(check.operand)}`;
  if (!('operands' in check)) return PHRASES[check.kind];
  const operands = flatten(check, check.kind);
  const roles = unique(operands.flatMap((operand) => (operand.kind === 'role' ? operand.value : [])));
  const others = operands.filter(({ kind }) => kind !== 'role').map(describeOperand);
  const parts = roles.length > 0 ? [`the role ${roles.join(` ${check.kind} `)}`, ...others] : others;
  return unique(parts).join(check.kind === 'or' ? ', or ' : ' and ');
}

function describeOperand(check: Check): string {
  return 'operands' in check ? `(${describeCheck(check)})` : describeCheck(check);
}

function flatten(check: Check, kind: 'and' | 'or'): Check[] {
  return check.kind === kind && 'operands' in check ? check.operands.flatMap((each) => flatten(each, kind)) : [check];
}
