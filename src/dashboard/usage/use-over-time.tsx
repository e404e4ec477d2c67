// A chart for each class, of the fleet or of one project.
import type { VNode } from 'preact';
import type { Query } from '../../api/operations.ts';
import type { UsageHistory } from '../../api/schemas.ts';
import { changeParams, useAddress } from '../address.ts';
import { byClass, classTitle } from '../format.ts';
import { Choice } from '../parts/form.tsx';
import { Panel } from '../parts/layout.tsx';
import { Empty, Loaded, Notes } from '../parts/states.tsx';
import { useFirstFew } from '../parts/table.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';
import { Chart } from './chart.tsx';
import { downloadCsv } from './csv.ts';

const PERIODS = [
  ['1', '24 hours'],
  ['7', '7 days'],
  ['30', '30 days'],
  ['90', '90 days'],
  ['365', 'Year'],
] as const;
const DEFAULT_DAYS = '30';
const MOST_DAYS_BY_HOUR = 7;
const FIRST_CHARTS = 6;

export function UseOverTime({ project }: { project?: string }): VNode {
  const { client } = useSession();
  const { params } = useAddress();
  const days = PERIODS.find(([each]) => each === params.days)?.[0] ?? DEFAULT_DAYS;
  const report = useLiveLoad(
    async () => (await client.getUsage({ ...lastDays(Number(days)), project_id: project })) as UsageHistory,
    [days, project],
  );
  return (
    <Panel
      title="Use over time"
      actions={<Choice label="Last" value={days} options={PERIODS} onChange={(to) => changeParams({ days: to })} />}
    >
      <Loaded from={report}>{(found) => <Charts report={found} project={project} />}</Loaded>
    </Panel>
  );
}

/** It starts with a whole hour or day, by the reader's own clock. */
function lastDays(days: number): Query<'getUsage'> {
  const step = days > MOST_DAYS_BY_HOUR ? 'day' : 'hour';
  const from = new Date();
  from.setDate(from.getDate() - days);
  from.setHours(step === 'day' ? 24 : from.getHours(), 0, 0, 0);
  return { from: from.toISOString(), step, time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone };
}

function Charts({ report: { usage, notes }, project }: { report: UsageHistory; project: string | undefined }): VNode {
  const [rows, more] = useFirstFew(
    byClass(Object.fromEntries(usage.map((row) => [row.resource_class, row]))),
    FIRST_CHARTS,
  );
  return (
    <>
      {rows.length === 0 ? (
        <Empty title="Nothing was held in this period" />
      ) : (
        <div class="charts padded">
          {rows.map(([name, row]) => (
            <figure key={name} aria-label={classTitle(name)}>
              <div class="row between">
                <h3>{classTitle(name)}</h3>
                <button
                  class="link"
                  aria-label={`CSV of ${classTitle(name)}`}
                  onClick={() => downloadCsv(row, project)}
                >
                  CSV
                </button>
              </div>
              <Chart row={row} />
            </figure>
          ))}
        </div>
      )}
      {more}
      <Notes notes={notes} />
    </>
  );
}
