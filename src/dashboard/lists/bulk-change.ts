// Labelling and cordoning many at once: first as a dry run, then for exactly those that it listed.
import type { HostState, LabelChanges, LabelRequest, Named } from '../../api/schemas.ts';
import type { BerthClient } from '../../client/client.ts';
import { nameOf, termFor } from '../../support/labels.ts';

const EVERYTHING = '@name=*';

export type Selectable = LabelRequest['kind'];
export type Filter = Partial<Pick<LabelRequest, 'select' | 'search' | 'over_capacity'>>;

/** Some rows; or all that match a filter, but for some. */
export type Target = { readonly kind: Selectable; readonly size: number } & (
  { readonly rows: readonly Named[] } | { readonly filter: Filter; readonly except: readonly Named[] }
);

export type Change = { readonly labels: LabelChanges } | { readonly state: HostState };

export interface Preview {
  readonly changed: readonly Named[];
  /** Makes the change, and gives how many it changed. That is fewer if somebody else has changed one meanwhile. */
  readonly apply: () => Promise<number>;
}

export function targetOf(kind: Selectable, rows: readonly Named[]): Target {
  return { kind, size: rows.length, rows };
}

/** For a plan, which takes only a selector. Undefined if none can say what a filter matches. */
export function selectorFor(target: Target): string | undefined {
  if ('rows' in target) return termFor('@name', ...target.rows.map(({ name }) => name));
  const { select = EVERYTHING, search, over_capacity: isOver } = target.filter;
  const leftOut = target.except.map(({ name }) => termFor('@name', name).replace('=', '!='));
  return search || isOver ? undefined : [select, ...leftOut].join(',');
}

export async function previewChange(client: BerthClient, target: Target, change: Change): Promise<Preview> {
  const request = requestFor(target, change);
  const leftOut = new Set('except' in target ? uuidsOf(target.except) : []);
  const changed = (await client.label({ ...request, dry_run: true })).changed
    .filter(({ uuid }) => !leftOut.has(uuid))
    .map((each) => (target.kind === 'consumers' ? { ...each, name: nameOf(each) } : each));
  return { changed, apply: async () => (await client.label({ ...request, only: uuidsOf(changed) })).changed.length };
}

/** Cordoning and uncordoning pass over a host that is down or still starting, which must not become active. */
function requestFor(target: Target, change: Change): LabelRequest {
  const scope: Filter & Pick<LabelRequest, 'only'> = 'rows' in target ? { only: uuidsOf(target.rows) } : target.filter;
  const from = 'state' in change ? `,@state=${change.state === 'active' ? 'cordoned' : 'active'}` : '';
  return { kind: target.kind, ...scope, ...change, select: (scope.select ?? EVERYTHING) + from };
}

function uuidsOf(rows: readonly Named[]): string[] {
  return rows.map(({ uuid }) => uuid);
}
