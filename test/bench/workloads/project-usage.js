import { CONSUMER_RESOURCES, PROJECTS } from '../fleet/plan.js';
import { CLIENTS, measureWarmRate } from '../load.js';
import { checkEqual } from './checks.js';
import { smallClaimOn, vcpusUsedBy, withHoldings } from './holdings.js';

export const projectUsage = {
  name: 'project-usage',
  about: `${CLIENTS} clients read the totals of ${PROJECTS} projects`,
  async run(target, { seconds }) {
    const { api, fleet } = target;
    const figure = await measureWarmRate({ seconds }, async (turn) => {
      const project = fleet.project(turn);
      const expected = fleet.consumersInProject(turn) * CONSUMER_RESOURCES.VCPU;
      checkEqual(`VCPU used by ${project}`, await vcpusUsedBy(api, project), expected);
    });
    // Holdings are checked against their project's total, which proves that the total just read was not a stored one.
    await withHoldings(target, ({ claim }) => claim(smallClaimOn(fleet.flatHost(0))), fleet.project(0));
    return figure;
  },
};
