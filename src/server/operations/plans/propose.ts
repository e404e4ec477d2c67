// Turning a goal into a plan. It stores the plan, and changes nothing else.
import type { PlanRequest } from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { hostsOf, named } from '../../../core/fleet/hosts.ts';
import { isDown, takesWork, type Tree } from '../../../core/fleet/tree.ts';
import { selectsHost } from '../../../core/labels/selection.ts';
import { parseSelector } from '../../../core/labels/selector.ts';
import { isInService } from '../../../core/ledger/provider.ts';
import { badField, inField, Refusal } from '../../../core/ledger/refusal.ts';
import { stepHost, type Proposal } from '../../../core/plans/actions.ts';
import { planDrain } from '../../../core/plans/drain.ts';
import type { Plan } from '../../../core/plans/plan.ts';
import { planRebalance } from '../../../core/plans/rebalance.ts';
import { planRoll } from '../../../core/plans/roll.ts';
import { isHostStep } from '../../../core/plans/step.ts';
import { FleetDraft } from '../../../core/scheduling/fleet-draft.ts';
import { chunksOf, filtering, visiting } from '../../../support/collections.ts';
import { paced, pacer } from '../../../support/pacing.ts';
import { excerpt, plural } from '../../../support/text.ts';
import { readLastGained } from '../../store/journal/events.ts';
import { readIdleHosts } from '../../store/plans/idle-hosts.ts';
import { insertPlan } from '../../store/plans/plans.ts';
import { insertSteps, readOpenSteps } from '../../store/plans/steps.ts';
import { chooserFor } from '../scheduling/chooser-for.ts';
import type { Author, Service } from '../service.ts';
import { inTurn, readPlanInputs, readHolders, checkedLabelKeyIn } from './plan-inputs.ts';
import { getPlan, unstoredPlan } from './read.ts';
import { rollTermsOf } from './roll-turn.ts';

const STEPS_A_STATEMENT = 500;
const DEFAULT_MAX_MOVES = 100;
const DEFAULT_EMPTY_FOR_SECONDS = 600;

type Planner = (service: Service, fleet: Fleet, picked: readonly Tree[], request: PlanRequest) => Promise<Proposal>;

const GOALS: Record<PlanRequest['goal'], { options: readonly string[]; plan: Planner }> = {
  drain: { options: ['stop_blocked', 'assume_same_resources', 'make_room'], plan: empty },
  recover: { options: ['assume_same_resources', 'make_room'], plan: recover },
  rebalance: { options: ['assume_same_resources', 'max_moves', 'rules_only'], plan: rebalance },
  roll: {
    options: [
      'by',
      'batch',
      'max_failures',
      'drain',
      'rebalance',
      'stop_blocked',
      'assume_same_resources',
      'make_room',
    ],
    plan: roll,
  },
  'scale-in': { options: ['empty_for_seconds'], plan: scaleIn },
};

export async function proposePlan(
  service: Service,
  author: Author,
  given: PlanRequest,
  dryRun: boolean,
): Promise<Plan> {
  const { goal, ...request } = given;
  const foreign = Object.entries(request).find(
    ([key, value]) => value !== false && !['select', ...GOALS[goal].options].includes(key),
  );
  if (foreign) throw badField([foreign[0]], `a plan to ${goal} does not take it.`);
  if (goal === 'drain' && request.select === undefined)
    throw badField(['select'], 'a drain needs a selector of hosts.');
  const { steps, outline } = await inTurn(async () => {
    const fleet = await service.mirror.currentWithGroups();
    return GOALS[goal].plan(service, fleet, await paced(pickHosts(fleet, request.select)), given);
  });
  if (dryRun) return unstoredPlan({ goal, actor: author.actor, request }, { steps, outline });
  const id = await service.database.transaction(async (transaction) => {
    const plan = await insertPlan(transaction, { goal, actor: author.actor, request, outline, isStarted: false });
    await pacer()(
      visiting(chunksOf(steps, STEPS_A_STATEMENT), (some) => insertSteps(transaction, plan, 'proposed', some)),
    );
    return plan;
  });
  return getPlan(service, id);
}

function* pickHosts({ trees }: Fleet, select: string | undefined): Generator<void, Tree[]> {
  if (select === undefined) return [...trees.values()];
  const selector = inField(['select'], () => parseSelector(select, 'hosts'));
  const picked = yield* filtering([...trees.values()], (tree) => selectsHost(selector, tree));
  if (picked.length > 0) return picked;
  const advice = selector.some(({ patterns }) => patterns)
    ? ''
    : ` For a host of that name, write @name=${excerpt(select)}.`;
  throw new Refusal(400, `The selector '${excerpt(select)}' picks no host.${advice}`, 'berth.no_hosts_selected');
}

/** A host may be removed between the picking and the draft, while its consumers are read. */
function stillOn({ table }: FleetDraft, hosts: readonly Tree[]): Tree[] {
  return hosts.filter(({ root }) => table.find(root.uuid));
}

async function empty(service: Service, fleet: Fleet, hosts: readonly Tree[], request: PlanRequest): Promise<Proposal> {
  const { consumers, inMotion } = await readPlanInputs(service, hosts);
  const spread = await paced(filtering(consumers, ({ allocations }) => hostsOf(fleet, allocations).length > 1));
  const lastGained = await readLastGained(
    service.database,
    spread.map(({ uuid }) => uuid),
  );
  const draft = new FleetDraft(fleet);
  const terms = {
    assumeSameResources: request.assume_same_resources ?? false,
    isRecovery: request.goal === 'recover',
    reason: 'evacuation',
    stopBlocked: request.stop_blocked ?? false,
    readNeighbours:
      request.make_room === false
        ? undefined
        : (others: readonly Tree[]) => service.database.snapshot((snapshot) => readHolders(snapshot, others)),
  } as const;
  const chooser = chooserFor(service.scripts, draft, service.database, { pace: pacer() });
  return planDrain(draft, { hosts: stillOn(draft, hosts), consumers, inMotion, lastGained, ...terms }, chooser);
}

async function recover(
  service: Service,
  fleet: Fleet,
  picked: readonly Tree[],
  request: PlanRequest,
): Promise<Proposal> {
  const down = picked.filter(isDown);
  const { steps, outline } = await empty(service, fleet, down, request);
  if (down.length > 0) return { steps, outline };
  const note = `No ${request.select === undefined ? '' : 'such '}host is marked down, and Berth never guesses.`;
  return { steps, outline: { ...outline, notes: [note], note_codes: ['no_host_down'] } };
}

async function rebalance(
  service: Service,
  fleet: Fleet,
  picked: readonly Tree[],
  request: PlanRequest,
): Promise<Proposal> {
  const hosts = picked.filter(takesWork);
  const { consumers, inMotion } = await readPlanInputs(service, hosts);
  const draft = new FleetDraft(fleet);
  const terms = {
    hosts: stillOn(draft, hosts),
    consumers,
    inMotion,
    isRecovery: false,
    reason: 'rebalance' as const,
    assumeSameResources: request.assume_same_resources ?? false,
    maxMoves: request.max_moves ?? DEFAULT_MAX_MOVES,
    rulesOnly: request.rules_only ?? false,
  };
  return planRebalance(draft, terms, chooserFor(service.scripts, draft, service.database, { pace: pacer() }));
}

async function roll(service: Service, fleet: Fleet, hosts: readonly Tree[], request: PlanRequest): Promise<Proposal> {
  const terms = rollTermsOf(request);
  if (request.by !== undefined) checkedLabelKeyIn(request.by, fleet);
  if (!terms.drains && terms.stopBlocked) throw badField(['stop_blocked'], 'a roll that drains nothing stops nothing.');
  const inputs = await readPlanInputs(service, terms.drains ? [...fleet.trees.values()] : []);
  const draft = new FleetDraft(fleet);
  return planRoll(
    draft,
    { ...terms, ...inputs, hosts: stillOn(draft, hosts) },
    chooserFor(service.scripts, draft, service.database, { pace: pacer() }),
  );
}

async function scaleIn(
  { database }: Service,
  _fleet: Fleet,
  picked: readonly Tree[],
  request: PlanRequest,
): Promise<Proposal> {
  // A machine that its platform has stopped still has disks to pay for, and its host counts towards max_hosts.
  const started = picked.filter(
    ({ root }) => root.template !== null && (isInService(root) || root.stateOrigin?.owner === 'source'),
  );
  const [idle, open] = await database.snapshot((snapshot) =>
    Promise.all([
      readIdleHosts(snapshot, started, request.empty_for_seconds ?? DEFAULT_EMPTY_FOR_SECONDS),
      readOpenSteps(snapshot),
    ]),
  );
  const busy = new Set(open.filter(isHostStep).map(({ host }) => host.uuid));
  const hosts = started.filter(({ root }) => idle.has(root.uuid) && !busy.has(root.uuid));
  const kept = started.length - hosts.length;
  const notes =
    kept > 0
      ? [
          `${plural(kept, 'host from a template is', 'hosts from templates are')} in use, or not yet empty for long enough.`,
        ]
      : [];
  return {
    steps: hosts.map((host) => ({
      action: { kind: 'stop_host', host: stepHost(host) },
      wave: 0,
      note: null,
    })),
    outline: { hosts: hosts.map(named), blockers: [], imbalance: null, notes },
  };
}
