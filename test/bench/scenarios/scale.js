import { compare, measure } from '../comparison.js';
import { describeFleet } from '../fleet/plan.js';
import { fillDatabase } from '../fleet/through-sql.js';
import { untilUsageIsDerived, withBerth, withDatabase } from '../own-berth.js';
import { candidatesNone, candidatesOne } from '../workloads/candidates.js';
import { claimsSpread } from '../workloads/claims.js';
import { projectUsage } from '../workloads/project-usage.js';

export const scale = {
  name: 'scale',
  about: 'start-up time, memory and speed with --providers and --consumers',
  run: (options) =>
    withDatabase(options.databaseUrl, async (databaseUrl) => {
      const fleet = describeFleet(options.providers, options.consumers);
      // The first start migrates the empty database.
      await withBerth(databaseUrl, options.serveFlags, () => {});
      await fillDatabase(databaseUrl, fleet);
      return withBerth(databaseUrl, options.serveFlags, (berth) => measureAtScale({ ...berth, fleet }, options));
    }),
};

async function measureAtScale(target, options) {
  const memory = [{ when: 'after start', ...(await target.memory()) }];
  await untilUsageIsDerived(target.databaseUrl);
  memory.push({ when: 'after deriving usage', ...(await target.memory()) });
  const columns = await measure([target], [candidatesOne, candidatesNone, projectUsage, claimsSpread], options);
  memory.push({ when: 'after the workloads', ...(await target.memory()) });
  const { providers, consumers } = options;
  return [
    { title: 'scale: start-up', rows: [{ providers, consumers, startUpMs: target.startUpMs }] },
    { title: 'scale: memory', rows: memory },
    compare('scale: speed', columns),
  ];
}
