import type { FleetChanges } from '../fleet-file/changes.ts';
import type { Writer } from '../fleet-file/merge.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { GuestChange } from './guests.ts';
import type { Removals } from './removals.ts';
import type { Sync, View } from './view.ts';

/** All that a sync would change, by a look that locked nothing. */
export interface Preview {
  readonly sync: Sync;
  readonly view: View;
  /** With the view's hosts. */
  readonly fleet: Fleet;
  readonly writer: Writer;
  readonly hosts: FleetChanges;
  readonly guests: readonly GuestChange[];
  readonly removals: Removals;
}
