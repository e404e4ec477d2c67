// The clients of Berth's own routes, and the model that follows them from round to round.
import { takeJournal } from '../database.js';
import { send } from '../http.js';
import { during } from '../polling.js';
import { randomFor } from '../random.js';
import { CASES } from '../tally.js';
import { CHECKS } from '../verdicts.js';
import { Auditor } from './auditor.js';
import { Caller, KINDS } from './caller.js';
import { checkOutcomes, checkSteps } from './check-answers.js';
import { checkNothingLeft, checkTables } from './check-pause.js';
import { Executors, RENEWAL } from './executors.js';
import { Expectations } from './expectations.js';
import { DOCUMENTS } from './fleet.js';
import { Ledger } from './ledger.js';
import { Operator } from './operator.js';
import { Platform } from './platform.js';
import { replayCommit } from './replay.js';
import { Rival } from './rival.js';
import { readHolds, readHostStates, readPlansAfter, readStepCounts } from './tables.js';
import { Tenant } from './tenant.js';

const TENANTS = 8;
const OPERATORS = 3;
const OWN_KINDS = new Set([...Object.values(KINDS), RENEWAL]);

export class SchedulingWorkload {
  #context;
  #platform;
  #clients;
  #rival;
  #ledger = new Ledger();
  #lastPlan = 0;
  /** By plan: when its operator saw that it had ended. */
  #endedAt = new Map();
  /** The ids of the round's steps whose command succeeded. */
  #succeeded;

  constructor(context) {
    const { seed, history, deployment, waitForSteps } = context;
    const random = (name) => randomFor(`${seed}/${name}`);
    const caller = new Caller(history, deployment.replicas);
    const platform = new Platform(random('platform'), caller);
    const onEnd = (plan) => this.#endedAt.set(plan, history.now());
    this.#context = context;
    this.#platform = platform;
    this.#clients = [
      ...Array.from({ length: TENANTS }, (_, n) => new Tenant(random(`tenant ${n}`), caller, platform)),
      ...Array.from(
        { length: OPERATORS },
        (_, n) => new Operator(n, random(`operator ${n}`), caller, { onEnd, waitForSteps }),
      ),
      new Auditor(random('auditor'), caller, platform),
    ];
    this.#rival = new Rival(caller, platform);
    this.executors = new Executors(caller, platform, deployment.loggedErrors);
  }

  /** It empties the journal, since the model begins with these hosts. So it comes before any other write. */
  async setUp(main, atEnd) {
    const { cluster, replicas } = this.#context.deployment;
    await this.executors.start(main, atEnd);
    for (const [path, body] of Object.entries(DOCUMENTS)) {
      const answer = await send(replicas[0].url, { method: 'PUT', path, body });
      if (answer.status !== 200) throw new Error(`PUT ${path} got ${JSON.stringify(answer)}.`);
    }
    for (const { url } of replicas) await send(url, { path: '/resource_providers' });
    await takeJournal(cluster);
  }

  /** Runs the clients until `work` is done, and then the executors until no step is open. */
  async during(work) {
    const { deployment, waitForSteps } = this.#context;
    let steps;
    this.executors.open();
    this.#rival.isHurrying = false;
    await during([this.#rival], async () => {
      await during(this.#clients, () => work().then(() => (this.#rival.isHurrying = true)));
      await waitForSteps(
        'the open steps to end',
        async () => (steps = await readStepCounts(deployment.cluster)).open === 0,
        100,
      );
    });
    await this.executors.close();
    this.#succeeded = await this.#platform.settle(steps.last);
  }

  /** It may be called under load, but not while the database is away. */
  async checkHolds() {
    const { deployment, verdicts, tally } = this.#context;
    for (const { uuid, hasStep } of await readHolds(deployment.cluster)) {
      if (hasStep) tally.add(CASES.held);
      else verdicts.report(CHECKS.holds, `${uuid} was seen without an open step`);
    }
  }

  async check(round, commits, stored) {
    const { deployment, verdicts } = this.#context;
    // Listing plans makes Berth judge those that have ended, which it would otherwise do within a second.
    await send(deployment.replicas[0].url, { path: '/berth/v1/plans?limit=1' });
    const plans = await readPlansAfter(deployment.cluster, this.#lastPlan);
    this.#lastPlan = plans.at(-1)?.id ?? this.#lastPlan;
    const steps = new Map(plans.flatMap((plan) => plan.steps).map((step) => [step.id, step]));
    const writes = round.writes.filter(({ kind }) => OWN_KINDS.has(kind));
    checkOutcomes(this.#context, writes);
    checkSteps(this.#context, { writes, commits, steps, succeeded: this.#succeeded });
    this.#replay(commits, plans, steps);
    checkTables(verdicts, this.#ledger, stored, await readHostStates(deployment.cluster));
    checkNothingLeft(verdicts, this.#ledger, this.#platform.machines);
    this.#endedAt.clear();
  }

  #replay(commits, plans, steps) {
    const expectations = new Expectations(this.#context, this.#ledger);
    for (const plan of plans) if (plan.goal === 'grow') expectations.addGoal(plan);
    for (const commit of commits) {
      const { write, entries } = commit;
      expectations.expire(write.sentAt);
      const changes = replayCommit(this.#context, this.#ledger, steps, commit);
      if (write.effect?.audit) for (const change of changes) expectations.addAudited(write, change);
      const started = entries.find(({ kind }) => kind === 'plan.started')?.after.plan;
      if (started)
        expectations.addGoal(
          plans.find(({ id }) => id === started),
          this.#endedAt.get(started),
        );
      expectations.review();
    }
    expectations.expire(Infinity);
  }
}
