import type { Template } from '../../../core/fleet/host-spec.ts';
import { type Queryable, queryOne, type Transaction } from '../connection/session.ts';

export async function readTemplate(source: Queryable, name: string): Promise<Template | undefined> {
  const [row] = await source.query<{ document: Template }>('SELECT document FROM templates WHERE name = $1', [name]);
  return row?.document;
}

export function putTemplate(transaction: Transaction, template: Template): void {
  transaction.send(
    'INSERT INTO templates (name, document) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET document = excluded.document',
    [template.name, JSON.stringify(template)],
  );
}

export function setPassedOver(transaction: Transaction, name: string, passedOver: Template['passed_over']): void {
  transaction.send('UPDATE templates SET passed_over = $2 WHERE name = $1', [
    name,
    passedOver && JSON.stringify(passedOver),
  ]);
}

export function deleteTemplate(transaction: Transaction, name: string): void {
  transaction.send('DELETE FROM templates WHERE name = $1', [name]);
}

export async function countTemplates(source: Queryable): Promise<number> {
  const row = await queryOne<{ count: number }>(source, 'SELECT count(*) FROM templates');
  return row.count;
}
