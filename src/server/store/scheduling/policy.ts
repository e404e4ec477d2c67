// The policy, the sources' rules and the templates: small documents that every replica keeps in memory.
import type { Fleet } from '../../../core/fleet/fleet.ts';
import type { Template } from '../../../core/fleet/host-spec.ts';
import { policyFrom, type PolicyDocument, type SourceRule } from '../../../core/policy/policy.ts';
import { type Queryable, queryOne, type Transaction } from '../connection/session.ts';

export interface RulesRow {
  readonly policy: PolicyDocument | null;
  readonly sourceRules: SourceRule[];
  readonly templates: Template[];
}

export const RULES_JSON = `json_build_object(
  'policy', (SELECT document FROM policy WHERE is_only),
  'sourceRules', to_json(ARRAY(
    SELECT rule::jsonb || jsonb_build_object('source', name)
    FROM sources, json_array_elements(rules) WITH ORDINALITY AS own (rule, position) ORDER BY name, position)),
  'templates', to_json(ARRAY(SELECT document FROM templates ORDER BY name)))`;

export function adoptRules(fleet: Fleet, { policy, sourceRules, templates }: RulesRow): void {
  fleet.policy = policyFrom(policy ?? undefined, sourceRules);
  fleet.templates = templates;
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
