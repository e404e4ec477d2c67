// The policy and the templates: small documents that every replica keeps in memory.
import type { Fleet } from '../../../core/fleet/fleet.ts';
import type { Template } from '../../../core/fleet/host-spec.ts';
import { policyFrom, type PolicyDocument } from '../../../core/policy/policy.ts';
import { type Queryable, queryOne, type Transaction } from '../connection/session.ts';

export interface RulesRow {
  readonly policy: PolicyDocument | null;
  readonly templates: Template[];
}

export const RULES_JSON = `json_build_object(
  'policy', (SELECT document FROM policy WHERE is_only),
  'templates', to_json(ARRAY(SELECT document FROM templates ORDER BY name)))`;

export function adoptRules(fleet: Fleet, { policy, templates }: RulesRow): void {
  fleet.policy = policyFrom(policy ?? undefined);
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
