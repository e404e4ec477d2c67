import type * as api from '../../../api/schemas.ts';
import { describeChanges, type HostChange } from '../../../core/fleet-file/changes.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { parseSelector, type Selector } from '../../../core/labels/selector.ts';
import { applyFleet } from '../../operations/fleet/apply-fleet.ts';
import { exportFleet } from '../../operations/fleet/export-fleet.ts';
import { operation } from './operation.ts';

type HostReport = api.Applied['hosts'][number];

export const fleetRoutes = [
  operation('exportFleet', ({ service, query }) => exportFleet(service, selectorFrom(query.select))),

  operation('applyFleet', async ({ service, author, query, body, dryRun }) => {
    const options = { dryRun, prune: query.prune ?? false, selector: selectorFrom(query.select) };
    const { hosts, removed } = await applyFleet(service, author, body, options);
    return { dry_run: dryRun, hosts: [...hosts.map(changeReport), ...removed.map(removalReport)] };
  }),
];

function selectorFrom(text: string | undefined): Selector | undefined {
  return text === undefined ? undefined : parseSelector(text, 'hosts');
}

function changeReport(host: HostChange): HostReport {
  const named = { uuid: host.uuid, name: host.declared[0].name };
  if (!host.tree) return { ...named, outcome: 'created', changes: [] };
  return { ...named, outcome: host.providers.length > 0 ? 'changed' : 'identical', changes: describeChanges(host) };
}

function removalReport({ root: { uuid, name } }: Tree): HostReport {
  return { uuid, name, outcome: 'removed', changes: [] };
}
