// Labelling and cordoning many at once: first as a dry run, then for real.
import type { HostState, LabelChanges, LabelRequest, Named } from '../../api/schemas.ts';
import type { BerthClient } from '../../client/client.ts';
import { termFor } from '../../support/labels.ts';

export type Selectable = LabelRequest['kind'];

export interface Target {
  readonly kind: Selectable;
  readonly select: string;
  readonly search?: string | undefined;
  readonly size: number;
}

export type Change = { readonly labels: LabelChanges } | { readonly state: HostState };

export interface Preview {
  readonly changed: readonly Named[];
  /** Makes the change, and gives how many it changed. */
  readonly apply: () => Promise<number>;
}

export function targetOf(kind: Selectable, ticked: readonly Named[]): Target {
  return { kind, size: ticked.length, select: termFor('@name', ...ticked.map(({ name }) => name)) };
}

export async function previewChange(client: BerthClient, target: Target, change: Change): Promise<Preview> {
  const request = requestFor(target, change);
  const { changed } = await client.label({ ...request, dry_run: true });
  return { changed, apply: async () => (await client.label(request)).changed.length };
}

/** Cordoning and uncordoning pass over a host that is down or still starting, which must not become active. */
function requestFor({ kind, select, search }: Target, change: Change): LabelRequest {
  if ('labels' in change) return { kind, select, search, ...change };
  return { kind, search, ...change, select: `${select},@state=${change.state === 'active' ? 'cordoned' : 'active'}` };
}
