// Whether a caller may do something. Rules are compiled once, so a request pays for a few comparisons.
import {
  BASE_RULES,
  LEGACY_BASE_RULES,
  ROUTE_RULES,
  RULE_NAMES,
  type RuleName,
} from '../../../core/access/default-rules.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import type { Caller, Scope } from './caller.ts';
import { asksForSystemScope, compileCheck, describeCheck, type Test } from './checks.ts';
import { resolveRules } from './resolve-rules.ts';
import type { Overrides } from './rule-file.ts';
import type { Check } from './rule-syntax.ts';

export { RULE_NAMES, type RuleName };

/**
 * The rules whose routes keep to the `project_id` in their query. Any other request counts as being about the
 * caller's own project, as in Placement, so a parameter that a route ignores can never sway its rule.
 */
const FILTERED_BY_PROJECT: readonly RuleName[] = ['placement:usages', 'berth:consumers:list'];

interface Rule {
  readonly scopes: readonly Scope[];
  readonly filtersByProject: boolean;
  readonly test: Test;
  readonly needs: string;
}

export class AccessRules {
  /** Overrides that decide nothing, for a warning. */
  readonly unused: readonly string[];
  readonly #rules: ReadonlyMap<RuleName, Rule>;

  constructor(overrides: Overrides, legacyDefaults: boolean) {
    const defaults = { ...(legacyDefaults ? LEGACY_BASE_RULES : BASE_RULES), ...ROUTE_RULES };
    const { checks, unused } = resolveRules(defaults, overrides);
    this.unused = unused;
    this.#rules = new Map(RULE_NAMES.map((name) => [name, compileRule(name, checks.get(name)!)]));
  }

  /** `projectId` is the one in the request's query, if any. */
  authorize(caller: Caller, name: RuleName, projectId: string | undefined): void {
    const rule = this.#rules.get(name)!;
    if (!passes(rule, caller, projectId)) throw denial(name, rule, caller);
  }

  /**
   * For a route that shows each caller as much as it may see, once `authorize` has let it in. Gives the project that the
   * answer must keep to: the one asked for, else the caller's own, or none if the caller may see all.
   */
  confine(caller: Caller, name: RuleName, asked: string | undefined): string | undefined {
    const rule = this.#rules.get(name)!;
    if (rule.test(caller, asked)) return asked;
    if (asked === undefined && caller.projectId !== null) return caller.projectId;
    throw denial(name, rule, caller);
  }

  /** The rules that the caller passes, at least for its own project. */
  passedBy(caller: Caller): RuleName[] {
    return RULE_NAMES.filter((name) => passes(this.#rules.get(name)!, caller, caller.projectId ?? undefined));
  }
}

function passes({ scopes, filtersByProject, test }: Rule, caller: Caller, projectId: string | undefined): boolean {
  return scopes.includes(caller.scope) && test(caller, filtersByProject ? projectId : caller.projectId);
}

function denial(name: RuleName, { scopes, needs }: Rule, caller: Caller): Refusal {
  const scope = scopes.includes(caller.scope) ? '' : 'a project-scoped token, and ';
  return new Refusal(
    403,
    `Access was denied to this resource. Policy does not allow ${name} to be performed. It needs ${scope}${needs}.`,
  );
}

function compileRule(name: RuleName, given: Check): Rule {
  // Whoever can make a token can give it any role, so a file may narrow these rules but never widen them.
  const check: Check = name.startsWith('berth:tokens:')
    ? { kind: 'and', operands: [{ kind: 'role', value: 'admin' }, given] }
    : given;
  return {
    scopes: scopesFor(name, check),
    filtersByProject: FILTERED_BY_PROJECT.includes(name),
    test: compileCheck(check),
    needs: describeCheck(check),
  };
}

function scopesFor(name: RuleName, check: Check): Scope[] {
  // A caller whose scope is the trouble must still be able to find that out.
  if (name === 'berth:whoami') return ['project', 'fleet', 'system', 'domain', 'unscoped'];
  return asksForSystemScope(check) ? ['project', 'fleet', 'system'] : ['project', 'fleet'];
}
