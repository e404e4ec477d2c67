import type { Queryable } from '../connection/session.ts';

export interface LabelUse {
  readonly value: string | null;
  readonly resourceClass: string;
  readonly used: number;
}

/** What consumers hold now, by the value of one of their labels. */
export function readUseByLabel(
  snapshot: Queryable,
  key: string,
  {
    projectId,
    resourceClass,
  }: { readonly projectId?: string | undefined; readonly resourceClass?: string | undefined },
  limit: number,
): Promise<LabelUse[]> {
  return snapshot.query(
    `SELECT labels ->> $1::text AS value, resource_class AS "resourceClass", sum(amount) AS used
     FROM consumers JOIN allocations ON consumer_uuid = uuid
     WHERE ($2::text IS NULL OR project_id = $2) AND ($3::text IS NULL OR resource_class = $3)
     GROUP BY 1, 2 LIMIT $4`,
    [key, projectId, resourceClass, limit],
  );
}
