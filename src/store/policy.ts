// The policy and the templates: small documents that every replica keeps in memory.
import type { Fleet } from '../model/fleet.ts';
import type { Template } from '../model/host-spec.ts';
import { policyFrom, type PolicyDocument } from '../model/policy.ts';
import type { Queryable, Transaction } from './session.ts';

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
  const [row] = await source.query<{ rules: RulesRow }>(`SELECT ${RULES_JSON} AS rules`, []);
  return row!.rules;
}

export function savePolicy(transaction: Transaction, document: PolicyDocument): void {
  transaction.send(
    'INSERT INTO policy (document) VALUES ($1) ON CONFLICT (is_only) DO UPDATE SET document = excluded.document',
    [JSON.stringify(document)],
  );
}
