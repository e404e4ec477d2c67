import type { VNode } from 'preact';
import type { Figures, Host } from '../../api/schemas.ts';
import type { BerthClient } from '../../client/client.ts';
import { describeState } from '../../frontend/hosts.ts';
import { collect, groupBy } from '../../support/collections.ts';
import type { Params } from '../address.ts';
import { byClass, count, number } from '../format.ts';
import { levelOf } from '../fullness.ts';
import { History } from '../parts/history.tsx';
import { Page } from '../parts/layout.tsx';
import { Gauge } from '../parts/meter.tsx';
import { Loaded, NoHostsYet } from '../parts/states.tsx';
import { ProjectPage } from '../projects/project-page.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';
import { UseOverTime } from '../usage/use-over-time.tsx';
import { HeatMap } from './heat-map.tsx';
import { OpenFindings } from './open-findings.tsx';
import { LargestProjects } from './projects.tsx';

/** Berth tells a project's reader of that project only, so there is no fleet to show. */
export function Overview({ params }: { params: Params }): VNode {
  const { identity, may } = useSession();
  const own = may('berth:projects:list') && !may('berth:hosts:list') && identity.project_id;
  return own ? <ProjectPage id={own} /> : <Fleet params={params} />;
}

function Fleet({ params }: { params: Params }): VNode {
  const { client, may } = useSession();
  const showsHosts = may('berth:hosts:list');
  const totals = useLiveLoad(() => readTotals(client), []);
  const hosts = useLiveLoad(() => (showsHosts ? collect(client.hosts()) : Promise.resolve(undefined)), []);
  return (
    <Page title="Overview" about={hosts.data ? describeFleet(hosts.data) : 'The whole fleet'}>
      <Loaded from={totals}>
        {(figures) =>
          hosts.data?.length === 0 ? (
            <div class="panel">
              <NoHostsYet />
            </div>
          ) : (
            <>
              <Gauges totals={figures} />
              {showsHosts && <HeatMap hosts={hosts} classes={Object.keys(figures)} params={params} />}
              <UseOverTime />
              <div class="columns">
                <LargestProjects totals={figures} />
                {may('berth:audits:list') && may('berth:audits:show') && <OpenFindings />}
                <History title="Recent events" limit={5} />
              </div>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

/** Room that is out of service counts as neither capacity nor free, so a fleet that can take nothing more is full. */
async function readTotals(client: BerthClient): Promise<Record<string, Figures>> {
  const { usage: rows } = await client.getUsage();
  return Object.fromEntries(
    rows.map((row) => {
      const [available, closed] = [row.available ?? 0, row.out_of_service ?? 0];
      const capacity = (row.capacity ?? 0) - closed;
      return [row.resource_class, { capacity, used: row.used, free: available, available, out_of_service: closed }];
    }),
  );
}

function Gauges({ totals }: { totals: Readonly<Record<string, Figures>> }): VNode {
  return (
    <div class="figures">
      {byClass(totals).map(([name, figures]) => (
        // One host that is over does not put the fleet over.
        <Gauge key={name} resourceClass={name} figures={figures} level={figures.free > 0 ? 'room' : levelOf(figures)} />
      ))}
    </div>
  );
}

function describeFleet(hosts: readonly Host[]): string {
  const unusual = [...groupBy(hosts, describeState)].filter(([state]) => state !== 'active');
  return [count(hosts.length, 'host'), ...unusual.map(([state, own]) => `${number(own.length)} ${state}`)].join(' · ');
}
