// A made-up month for the demo fleet: its servers arrive one by one, and batch jobs come and go.
import type { UsageBackfill } from '../api/schemas.ts';
import { DEMO_SERVERS } from './demo-fleet.ts';

const HOUR_MS = 3_600_000;
const DAYS = 31;

export function demoHistory(endMs: number): UsageBackfill {
  const ago = (hours: number): string => new Date(endMs - Math.round(hours * HOUR_MS)).toISOString();
  const servers = DEMO_SERVERS.filter(({ holdings }) => Object.keys(holdings).length > 0);
  const claims = servers.flatMap(({ project, holdings: allocations }, index) => {
    const claim = { project_id: project, allocations };
    const hasGpu = Object.values(allocations).some((amounts) => 'PGPU' in amounts);
    if (project !== 'ci' && !hasGpu)
      return { ...claim, from: ago(24 * (index % 3 === 0 ? 1 + ((index * 7) % 29) : DAYS)), to: ago(0) };
    // A run on most days, of a length that varies.
    return Array.from({ length: DAYS }, (_, day) => day)
      .filter((day) => day % 7 < 5 || (day + index) % 4 === 0)
      .map((day) => ({ ...claim, from: ago(24 * day + 6 + ((day * 5 + index * 3) % 17)), to: ago(24 * day) }));
  });
  return { note: 'It is made up, by berth demo.', claims };
}
