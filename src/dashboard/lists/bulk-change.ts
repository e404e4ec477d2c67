// Labelling and cordoning many at once: first as a dry run, then for real.
import type { Client } from '../../client/client.ts';
import type { LabelRequest } from '../../client/requests.ts';
import type { Named } from '../../client/views.ts';
import type { LabelChanges } from '../../core/labels/labels.ts';
import type { Selectable } from '../../core/labels/selector.ts';
import type { HostState } from '../../core/ledger/provider.ts';
import { termFor } from '../selectors.ts';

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

export async function previewChange(client: Client, target: Target, change: Change): Promise<Preview> {
  const request = requestFor(target, change);
  const { changed } = await client.label({ ...request, dry_run: true });
  return { changed, apply: async () => (await client.label(request)).changed.length };
}

/** Cordoning and uncordoning pass over a host that is down or still starting, which must not become active. */
function requestFor({ kind, select, search }: Target, change: Change): LabelRequest {
  if ('labels' in change) return { kind, select, search, ...change };
  return { kind, search, ...change, select: `${select},@state=${change.state === 'active' ? 'cordoned' : 'active'}` };
}
