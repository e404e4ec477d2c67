// The routes for machines that watch Berth, and for people who read its description or open its dashboard.
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { paced } from '../../../support/pacing.ts';
import { summariseProjects } from '../../operations/labels/list-projects.ts';
import { takeReadings } from '../../operations/readings.ts';
import type { Service } from '../../operations/service.ts';
import { berthApi } from '../berth/api.ts';
import { dashboardRoutes } from '../dashboard.ts';
import { docsRoutes } from '../docs/routes.ts';
import { descriptionOf } from '../../../support/openapi.ts';
import { route, type Api } from '../route.ts';
import { fleetGauges } from './fleet-metrics.ts';
import { gauge, type Gauge, writeGauges } from './gauges.ts';
import { projectGauges, projectsToReport } from './project-metrics.ts';
import { workGauges } from './work-metrics.ts';

const PATIENCE_MS = 3000;

export const monitoringApi: Api = {
  description: descriptionOf('monitoring.yaml'),
  negotiate: berthApi.negotiate,
  answersHead: true,
  routes: [
    route('GET /healthz', null, () => Promise.resolve({ body: { status: 'ok' } })),

    route('GET /readyz', null, async ({ service }) => {
      await promptly(service.mirror.current());
      return { body: { status: 'ready' } };
    }),

    route('GET /metrics', 'berth:metrics', async ({ service, requestMetrics }) => {
      const ledger = await ledgerGauges(service);
      const up = gauge('berth_database_up', '1 if this scrape could read the ledger.', Number(ledger !== undefined));
      const chunks = [
        Buffer.from(`${await requestMetrics.text()}\n`),
        ...(await paced(writeGauges([up, ...(ledger ?? [])]))),
      ];
      return { chunks, headers: { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' } };
    }),

    ...docsRoutes,
    ...dashboardRoutes,
  ],
};

/** Undefined while the database is away, which is when the request metrics are wanted most. */
async function ledgerGauges(service: Service): Promise<Gauge[] | undefined> {
  try {
    const [fleet, readings] = await promptly(Promise.all([service.mirror.current(), takeReadings(service)]));
    const ids = await paced(projectsToReport(fleet));
    const projects = await promptly(summariseProjects(service.database, fleet, ids));
    return [...(await paced(fleetGauges(fleet))), ...projectGauges(projects), ...workGauges(readings)];
  } catch (error) {
    if (error instanceof Refusal && error.status === 503) return undefined;
    throw error;
  }
}

/** A prober wants a "no" before its own time runs out. */
async function promptly<Result>(work: Promise<Result>): Promise<Result> {
  const finished = new AbortController();
  const tooSlow = sleep(PATIENCE_MS, undefined, { signal: finished.signal }).then(() => {
    throw new Refusal(503, 'The fleet is still loading, or the database is slow to answer.', 'berth.not_ready');
  });
  try {
    return await Promise.race([work, tooSlow]);
  } finally {
    finished.abort();
  }
}
