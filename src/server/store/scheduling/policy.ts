// The policy, the sources' rules and the templates: small documents that every replica keeps in memory.
import type { Fleet } from '../../../core/fleet/fleet.ts';
import type { Template } from '../../../core/fleet/host-spec.ts';
import type { Amounts } from '../../../core/ledger/consumer.ts';
import { policyFrom, type PolicyDocument, type SourceRule } from '../../../core/policy/policy.ts';
import { type Queryable, queryOne, type Transaction } from '../connection/session.ts';

export interface RulesRow {
  /** Of every project that has any limit. */
  readonly limitsPerHost: [project: string, limits: Amounts][] | null;
  readonly policy: PolicyDocument | null;
  readonly sourceRules: SourceRule[];
  readonly templates: readonly [Template, Template['passed_over'] | null][];
}

export const RULES_JSON = `json_build_object(
  'policy', (SELECT document FROM policy WHERE is_only),
  'sourceRules', to_json(ARRAY(
    SELECT rule::jsonb || jsonb_build_object('source', name)
    FROM sources, json_array_elements(rules) WITH ORDINALITY AS own (rule, position) ORDER BY name, position)),
  'templates', to_json(ARRAY(SELECT json_build_array(document, passed_over) FROM templates ORDER BY name)),
  'limitsPerHost', (SELECT json_agg(json_build_array(project_id, limits_per_host)) FROM quotas))`;

export function adoptRules(fleet: Fleet, rules: RulesRow): void {
  const { policy, sourceRules, templates, limitsPerHost } = rules;
  fleet.limited = new Set(limitsPerHost?.map(([project]) => project));
  fleet.hostUse.limits = hostLimitsIn(rules);
  fleet.adopt(policyFrom(policy ?? undefined, sourceRules));
  fleet.templates = templates.map(([template, passed]) => (passed ? { ...template, passed_over: passed } : template));
}

export function hostLimitsIn({ limitsPerHost }: RulesRow): Map<string, Amounts> {
  return new Map(limitsPerHost?.filter(([, limits]) => Object.keys(limits).length > 0));
}

export async function readRules(source: Queryable): Promise<RulesRow> {
  const row = await queryOne<{ rules: RulesRow }>(source, `SELECT ${RULES_JSON} AS rules`, []);
  return row.rules;
}

export function savePolicy(transaction: Transaction, document: PolicyDocument): void {
  transaction.send(
    'INSERT INTO policy (document) VALUES ($1) ON CONFLICT (is_only) DO UPDATE SET document = excluded.document',
    [JSON.stringify(document)],
  );
}
