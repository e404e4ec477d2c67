import { Refusal } from '../../../core/ledger/refusal.ts';
import { groupingFrom, isOfHosts } from '../../../core/usage/grouping.ts';
import { parsePeriod } from '../../../core/usage/period.ts';
import { backfillUsage } from '../../operations/usage/backfill.ts';
import { usageNow, usageOver } from '../../operations/usage/reports.ts';
import { markDryRun, operation } from './operation.ts';

export const usageRoutes = [
  operation('getUsage', async ({ service, guard, caller, query }) => {
    const { group_by, from, to, step, time_zone: zone } = query;
    const only = guard.rules.confine(caller, 'berth:usage', query.project_id);
    const subject = { grouping: groupingFrom(group_by), projectId: only, resourceClass: query.resource_class };
    if (only !== undefined && isOfHosts(subject.grouping)) {
      const problem = `One project's usage cannot be grouped by ${subject.grouping.by}.`;
      const mayAskForAll = guard.rules.confine(caller, 'berth:usage', undefined) === undefined;
      throw new Refusal(mayAskForAll ? 400 : 403, `${problem} Use class, project or consumer-label:KEY.`);
    }
    if (from !== undefined)
      return { group_by, ...(await usageOver(service, subject, parsePeriod({ from, to, step, zone }))) };
    if (to !== undefined || step !== undefined)
      throw new Refusal(400, "Usage over time needs 'from', where the period starts.", 'berth.bad_period');
    return { group_by, usage: await usageNow(service, subject) };
  }),

  operation('backfillUsage', async ({ service, body, dryRun }) =>
    markDryRun(dryRun, await backfillUsage(service, body, dryRun)),
  ),
];
