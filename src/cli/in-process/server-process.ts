// The life of `berth serve`: prepare the database, listen, and stop cleanly on a signal.
import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import type { Logger } from 'winston';
import { Admission } from '../../server/http/admission.ts';
import { createApp } from '../../server/http/app.ts';
import { RequestMetrics } from '../../server/http/monitoring/request-metrics.ts';
import { listen } from '../../server/http/server.ts';
import { keepExpiring } from '../../server/operations/claims/expiry.ts';
import { addStandardNames } from '../../server/operations/providers/names.ts';
import { createService, type ServiceSettings } from '../../server/operations/service.ts';
import { keepUp } from '../../server/operations/upkeep.ts';
import type { Retention } from '../../server/operations/usage/recorder.ts';
import type { DatabaseLocation } from '../../server/store/connection/connect.ts';
import type { Database } from '../../server/store/connection/database.ts';
import { migrate } from '../../server/store/connection/migrations.ts';
import { Failure } from '../../support/failure.ts';
import type { AccessOptions } from './access-options.ts';
import { addressToBind, databaseWarnings } from './exposure.ts';
import { createLog } from './log.ts';
import { prepareAccess, type ServerAccess } from './server-access.ts';
import type { StopSignals } from './stop-signals.ts';
import { withDatabase } from './with-database.ts';

export interface ServeOptions extends DatabaseLocation, ServiceSettings, Retention, AccessOptions {
  readonly port: number;
  readonly host: string;
  readonly prefix: string;
  readonly maxInFlight: number;
  readonly standardTraits: string[];
  readonly standardClasses: string[];
  readonly logLevel: string;
}

export async function serve(options: ServeOptions, signals: StopSignals): Promise<void> {
  const log = createLog(options.logLevel);
  const address = await addressToBind(options, log);
  const access = await prepareAccess(options, log);
  if (options.databaseUrl === undefined) {
    log.warn(
      `Using the embedded database in ${resolve(options.dataDir)}. It suits trials: it serves one process, ` +
        'one query at a time, and a power cut can lose recent writes. For production, pass --database-url.',
    );
  }
  await withDatabase(options, (database) => serveFrom(database, address, access, options, log, signals));
  log.info('Stopped.');
}

async function serveFrom(
  database: Database,
  address: string,
  { tls, guardFor }: ServerAccess,
  options: ServeOptions,
  log: Logger,
  signals: StopSignals,
): Promise<void> {
  const { prefix, databaseUrl } = options;
  for (const name of await migrate(database)) log.info(`Applied migration ${name}.`);
  if (databaseUrl !== undefined)
    for (const line of databaseWarnings(databaseUrl, await database.transport())) log.warn(line);
  await addStandardNames(database, 'resource_class', options.standardClasses);
  await addStandardNames(database, 'trait', options.standardTraits);
  const service = createService(database, options);
  const fleet = await service.mirror.current().then(({ providers }) => ({ providers: providers.size }));

  const guard = await guardFor(database);
  const site = {
    service,
    prefix,
    guard,
    admission: new Admission(options.maxInFlight),
    requestMetrics: new RequestMetrics(),
  };
  const app = createApp(site, options, log);
  const listener = await listen(app, { address, port: options.port, tls }, log).catch((error: Error) => {
    throw new Failure(`Cannot listen: ${error.message}. Choose another --port or --host.`);
  });
  const stopping = new AbortController();
  const upkeep = Promise.all([
    keepUp(service, log, stopping.signal),
    service.recorder.keepRecording(options, log, stopping.signal),
    keepExpiring(service, log, stopping.signal),
  ]);
  const signal = signals.next();
  const url = `${tls ? 'https' : 'http'}://${isIPv6(address) ? `[${address}]` : address}:${listener.port}${prefix}`;
  log.info(`Listening on ${url}`, { ...fleet, auth: guard.mode });

  log.info(`Received ${await signal}. Finishing the requests in flight.`);
  site.admission.endWaits();
  await listener.drain();
  stopping.abort();
  await service.scripts.close();
  await service.breaches.close();
  await upkeep;
}
