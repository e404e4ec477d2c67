import type { Applied } from '../../../client/views.ts';
import { describeChanges, type HostChange } from '../../../core/fleet-file/changes.ts';
import type { FleetDocument } from '../../../core/fleet-file/document.ts';
import type { Tree } from '../../../core/fleet/tree.ts';
import { parseSelector, type Selector } from '../../../core/labels/selector.ts';
import { applyFleet } from '../../operations/fleet/apply-fleet.ts';
import { exportFleet } from '../../operations/fleet/export-fleet.ts';
import type { Query } from '../query.ts';
import { route } from '../route.ts';

type HostReport = Applied['hosts'][number];

export const fleetRoutes = [
  route('GET /berth/v1/fleet', 'berth:fleet:show', async ({ service, query }) => ({
    body: await exportFleet(service, selectorIn(query())),
  })),

  route('PUT /berth/v1/fleet', 'berth:fleet:apply', async (call) => {
    const query = call.query();
    const { dryRun } = call;
    const options = { dryRun, prune: query.last('prune') === 'true', selector: selectorIn(query) };
    const { hosts, removed } = await applyFleet(call.service, call.author, call.body<FleetDocument>(), options);
    const body: Applied = { dry_run: dryRun, hosts: [...hosts.map(changeReport), ...removed.map(removalReport)] };
    return { body };
  }),
];

function selectorIn(query: Query): Selector | undefined {
  const text = query.last('select');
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
