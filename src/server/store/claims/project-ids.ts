// Berth keeps no list of projects. One is known for as long as it has a consumer, a limit or a label.
import type { Queryable } from '../connection/session.ts';

export interface ProjectFilter {
  readonly only: string | undefined;
  readonly after: string | undefined;
}

/** In order. It skips through the consumers' index from one project to the next, so a project's size costs nothing. */
export async function readProjectIds(
  source: Queryable,
  { only, after = '' }: ProjectFilter,
  limit: number,
): Promise<string[]> {
  const rows = await source.query<{ id: string }>(
    `WITH RECURSIVE holders (id) AS (
       SELECT min(project_id) FROM consumers WHERE project_id > $1 AND project_id >= $2
       UNION ALL
       SELECT (SELECT min(project_id) FROM consumers WHERE project_id > holders.id) FROM holders WHERE id IS NOT NULL)
     SELECT id FROM (
       (SELECT id FROM holders WHERE id IS NOT NULL LIMIT $3)
       UNION (SELECT project_id FROM quotas WHERE project_id > $1 AND project_id >= $2 ORDER BY 1 LIMIT $3)
       UNION (SELECT id FROM projects WHERE id > $1 AND id >= $2 ORDER BY 1 LIMIT $3)) AS known
     ORDER BY id LIMIT $3`,
    [after, only ?? '', only === undefined ? limit : 1],
  );
  return rows.map(({ id }) => id).filter((id) => (only ?? id) === id);
}
