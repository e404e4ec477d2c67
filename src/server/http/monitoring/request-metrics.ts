// What this replica has served since it started.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { NoRoom } from '../../../core/ledger/refusals.ts';
import { entryOf } from '../../../support/collections.ts';
import type { Route } from '../route.ts';

const BUCKETS_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
const CLAIM_RULES: ReadonlySet<Route['rule']> = new Set([
  'placement:allocations:update',
  'placement:allocations:manage',
] as const);
const CLAIM_OUTCOMES = ['accepted', 'no_room', 'conflict', 'invalid', 'failed'] as const;
const PLACEMENT_OUTCOMES = [
  'placed',
  'no_fit',
  'over_quota',
  'script_refused',
  'conflict',
  'invalid',
  'failed',
] as const;

type Labels = Record<'method' | 'route', string>;

export class RequestMetrics {
  readonly #registry = new Registry();
  readonly #labels = new Map<Route | undefined, Labels>();
  readonly #requests = new Counter({
    name: 'berth_http_requests_total',
    help: 'Requests answered.',
    labelNames: ['method', 'route', 'status'],
    registers: [this.#registry],
  });
  readonly #durations = new Histogram({
    name: 'berth_http_request_duration_seconds',
    help: 'Time from the arrival of a request to its answer.',
    labelNames: ['method', 'route'],
    buckets: BUCKETS_SECONDS,
    registers: [this.#registry],
  });
  readonly #claims = new Counter({
    name: 'berth_claims_total',
    help: 'Requests that write allocations, by outcome.',
    labelNames: ['outcome'],
    registers: [this.#registry],
  });
  readonly #placements = new Counter({
    name: 'berth_placements_total',
    help: 'Requests to place consumers, by outcome. Dry runs are left out.',
    labelNames: ['outcome'],
    registers: [this.#registry],
  });
  readonly #memory = new Gauge({
    name: 'process_resident_memory_bytes',
    help: 'Resident memory.',
    registers: [this.#registry],
  });

  constructor() {
    for (const outcome of CLAIM_OUTCOMES) this.#claims.inc({ outcome }, 0);
    for (const outcome of PLACEMENT_OUTCOMES) this.#placements.inc({ outcome }, 0);
  }

  /** Requests that match no route share one series, so a caller cannot make new ones. */
  count(route: Route | undefined, status: number, refusal: Refusal | undefined, seconds: number): void {
    const labels = entryOf(this.#labels, route, () => ({
      method: route?.method ?? 'other',
      route: route?.path ?? 'other',
    }));
    this.#requests.inc({ method: labels.method, route: labels.route, status });
    this.#durations.observe(labels, seconds);
    if (route && CLAIM_RULES.has(route.rule)) this.#claims.inc({ outcome: outcomeOf(refusal) });
  }

  /** The route's handler calls this, since only the body tells a placement from its dry run. */
  async countPlacement<Answer>(placing: Promise<Answer>): Promise<Answer> {
    try {
      const answer = await placing;
      this.#placements.inc({ outcome: 'placed' });
      return answer;
    } catch (error) {
      this.#placements.inc({ outcome: error instanceof Refusal ? placementOutcomeOf(error) : 'failed' });
      throw error;
    }
  }

  text(): Promise<string> {
    this.#memory.set(process.memoryUsage.rss());
    return this.#registry.metrics();
  }
}

function outcomeOf(refusal: Refusal | undefined): (typeof CLAIM_OUTCOMES)[number] {
  if (!refusal) return 'accepted';
  return refusal instanceof NoRoom ? 'no_room' : outcomeByStatus(refusal);
}

function placementOutcomeOf(refusal: Refusal): (typeof PLACEMENT_OUTCOMES)[number] {
  return PLACEMENT_OUTCOMES.find((outcome) => refusal.code === `berth.${outcome}`) ?? outcomeByStatus(refusal);
}

function outcomeByStatus({ status }: Refusal): 'conflict' | 'invalid' | 'failed' {
  if (status === 409) return 'conflict';
  return status < 500 ? 'invalid' : 'failed';
}
