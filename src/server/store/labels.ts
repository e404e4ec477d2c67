import { NO_LABELS, type Labels } from '../../core/labels/labels.ts';
import type { Consumer } from '../../core/ledger/consumer.ts';
import type { Provider } from '../../core/ledger/provider.ts';
import { type Queryable, queryOne, type Transaction } from './connection/session.ts';

/** Generations stay: Placement's clients see neither field, and would only meet conflicts. */
export function saveStatesAndLabels(transaction: Transaction, roots: readonly Provider[]): void {
  if (roots.length === 0) return;
  transaction.send(
    `UPDATE providers SET state = changed.state, state_origin = changed.state_origin, labels = changed.labels,
       source = changed.source
     FROM json_populate_recordset(NULL::providers, $1) AS changed WHERE providers.uuid = changed.uuid`,
    [
      JSON.stringify(
        roots.map(({ uuid, state, stateOrigin, labels, source }) => ({
          uuid,
          state,
          state_origin: stateOrigin,
          labels,
          source,
        })),
      ),
    ],
  );
}

/** All that Placement's clients do not see, so the generations stay. */
export function saveDescriptions(transaction: Transaction, consumers: readonly Consumer[]): void {
  if (consumers.length === 0) return;
  transaction.send(
    `UPDATE consumers SET labels = changed.labels, placement = changed.placement, source = changed.source,
       revision = DEFAULT, updated_at = now()
     FROM json_populate_recordset(NULL::consumers, $1) AS changed WHERE consumers.uuid = changed.uuid`,
    [JSON.stringify(consumers.map(({ uuid, labels, placement, source }) => ({ uuid, labels, placement, source })))],
  );
}

export async function readProjectLabels(source: Queryable, id: string): Promise<Labels> {
  return (await readLabelsOfProjects(source, [id])).get(id) ?? NO_LABELS;
}

export async function readLabelsOfProjects(source: Queryable, ids: readonly string[]): Promise<Map<string, Labels>> {
  const rows = await source.query<{ id: string; labels: Labels }>(
    'SELECT id, labels FROM projects WHERE id = ANY ($1::text[])',
    [ids],
  );
  return new Map(rows.map(({ id, labels }) => [id, labels]));
}

/** Makes a row if there is none to lock, so saveProjectLabels must follow. */
export async function lockProjectLabels(transaction: Transaction, id: string): Promise<Labels> {
  const project = await queryOne<{ labels: Labels }>(
    transaction,
    `INSERT INTO projects VALUES ($1, '{}') ON CONFLICT (id) DO UPDATE SET labels = projects.labels RETURNING labels`,
    [id],
  );
  return project.labels;
}

export function saveProjectLabels(transaction: Transaction, id: string, labels: Labels): void {
  if (Object.keys(labels).length === 0) transaction.send('DELETE FROM projects WHERE id = $1', [id]);
  else transaction.send('UPDATE projects SET labels = $2 WHERE id = $1', [id, JSON.stringify(labels)]);
}
