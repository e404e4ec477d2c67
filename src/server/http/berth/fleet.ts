import { hostDifferences } from '../../../core/fleet-file/changes.ts';
import { parseSelector, type Selector } from '../../../core/labels/selector.ts';
import { applyFleet } from '../../operations/fleet/apply-fleet.ts';
import { exportFleet } from '../../operations/fleet/export-fleet.ts';
import { operation } from './operation.ts';

export const fleetRoutes = [
  operation('exportFleet', ({ service, query }) => exportFleet(service, selectorFrom(query.select))),

  operation('applyFleet', async ({ service, author, query, body, dryRun }) => {
    const options = { dryRun, prune: query.prune ?? false, selector: selectorFrom(query.select) };
    const changes = await applyFleet(service, author, body, options);
    return { dry_run: dryRun, hosts: hostDifferences(changes) };
  }),
];

function selectorFrom(text: string | undefined): Selector | undefined {
  return text === undefined ? undefined : parseSelector(text, 'hosts');
}
