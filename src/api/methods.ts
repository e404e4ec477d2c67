// Generated from openapi/ by `npm run api`. Do not edit.
import type {
  Applied,
  Audit,
  AuditList,
  AuditRequest,
  Candidates,
  ClaimsByConsumer,
  Consumer,
  ConsumerAllocations,
  ConsumerList,
  ConsumerRenewal,
  EventPage,
  Explanation,
  Fleet,
  Headroom,
  HealRequest,
  HealResults,
  HostDetail,
  HostEdit,
  HostList,
  Identity,
  IssuedToken,
  LabelEdit,
  LabelRequest,
  Labelling,
  Lease,
  LeaseRequest,
  PlacementRequest,
  Placements,
  Plan,
  PlanList,
  PlanRequest,
  Policy,
  PolicyAnswer,
  Project,
  ProjectEdit,
  ProjectList,
  QuotaList,
  Renewal,
  Renewed,
  RepairRequest,
  Resilience,
  Retirement,
  SingleClaim,
  Source,
  SourceList,
  SourceView,
  Step,
  StepResult,
  Synced,
  Template,
  TemplateAnswer,
  TemplateList,
  Token,
  TokenList,
  TokenRequest,
  UndoRequest,
  Undone,
  Usage,
  UsageBackfill,
  UsageBackfilled,
  UsageHistory,
} from './schemas.ts';
import type { OperationId, Operations, Query } from './operations.ts';

/** The parameters of /allocation_candidates, or its query string. A list repeats its parameter. */
export type CandidatesQuery = string | Readonly<Record<string, string | number | readonly string[] | undefined>>;

export interface CallInput {
  readonly path?: Readonly<Record<string, string | number>>;
  readonly request?: CandidatesQuery;
  readonly body?: object;
}

/** A method for each operation. The last argument holds the named query parameters, beside the options. */
export abstract class Methods<CallOptions> {
  protected abstract call<Id extends OperationId>(
    id: Id,
    input: CallInput,
    options?: CallOptions,
  ): Promise<Operations[Id]['reply']>;

  /** List hosts. */
  listHosts(options?: Query<'listHosts'> & CallOptions): Promise<HostList> {
    return this.call('listHosts', {}, options);
  }

  /** Show the host that a provider belongs to. */
  getHost(host: string, options?: CallOptions): Promise<HostDetail> {
    return this.call('getHost', { path: { host } }, options);
  }

  /**
   * Change a host's state or labels. Its generation stays. A provider that is not a root is 400
   * `berth.not_a_host`.
   */
  changeHost(host: string, body: HostEdit, options?: CallOptions): Promise<HostDetail> {
    return this.call('changeHost', { path: { host }, body }, options);
  }

  /** Remove a whole tree. It is 409 `berth.host_in_use` while any consumer holds a part of it. */
  retireHost(host: string, options?: Query<'retireHost'> & CallOptions): Promise<Retirement> {
    return this.call('retireHost', { path: { host } }, options);
  }

  /** List consumers. */
  listConsumers(options?: Query<'listConsumers'> & CallOptions): Promise<ConsumerList> {
    return this.call('listConsumers', {}, options);
  }

  /**
   * Give claims that expire their whole `ttl_seconds` again. A claim that is not named in `gone` lives at
   * least that long. Nothing is added to the journal.
   */
  renewConsumers(body: ConsumerRenewal, options?: CallOptions): Promise<Renewed> {
    return this.call('renewConsumers', { body }, options);
  }

  /** Show a consumer. */
  getConsumer(uuid: string, options?: CallOptions): Promise<Consumer> {
    return this.call('getConsumer', { path: { uuid } }, options);
  }

  /**
   * Change a consumer's labels. Its generation stays, and its hold and its migrations take the same labels. A
   * hold keeps `berth/held-for` and `berth/held-type` as they are. `berth/migration-of` can be removed, but
   * not set.
   */
  labelConsumer(uuid: string, body: LabelEdit, options?: CallOptions): Promise<Consumer> {
    return this.call('labelConsumer', { path: { uuid }, body }, options);
  }

  /** List the projects that have limits. */
  listQuotas(options?: Query<'listQuotas'> & CallOptions): Promise<QuotaList> {
    return this.call('listQuotas', {}, options);
  }

  /**
   * List projects, with their use, limits and counts. A project is listed while it has a consumer, a limit or
   * a label. A caller who passes the rule only for its own project is shown only that one.
   */
  listProjects(options?: Query<'listProjects'> & CallOptions): Promise<ProjectList> {
    return this.call('listProjects', {}, options);
  }

  /** Show a project's labels and limits. Any id is a project, with no labels at first. */
  getProject(id: string, options?: CallOptions): Promise<Project> {
    return this.call('getProject', { path: { id } }, options);
  }

  /**
   * Change a project's labels or limits. For limits, the caller must also pass `berth:quotas:update`. A
   * lowered limit evicts nobody.
   */
  labelProject(id: string, body: ProjectEdit, options?: Query<'labelProject'> & CallOptions): Promise<Project> {
    return this.call('labelProject', { path: { id }, body }, options);
  }

  /**
   * Change all the hosts or consumers that a selector picks. All change, or none. More than 20,000 at once is
   * 400 `berth.too_many`.
   */
  label(body: LabelRequest, options?: CallOptions): Promise<Labelling> {
    return this.call('label', { body }, options);
  }

  /**
   * Show the fleet as one document. Applying it changes nothing. Hosts that were started from a template are
   * left out.
   */
  exportFleet(options?: Query<'exportFleet'> & CallOptions): Promise<Fleet> {
    return this.call('exportFleet', {}, options);
  }

  /**
   * Create and change hosts to match a document, all or none. What the document does not mention is left
   * alone. It is 409 `berth.provider_conflict` if a name or a UUID belongs to another provider, and
   * `berth.host_in_use` or `berth.inventory_in_use` if a consumer holds what would be removed.
   */
  applyFleet(body: Fleet, options?: Query<'applyFleet'> & CallOptions): Promise<Applied> {
    return this.call('applyFleet', { body }, options);
  }

  /** List templates by name. */
  listTemplates(options?: Query<'listTemplates'> & CallOptions): Promise<TemplateList> {
    return this.call('listTemplates', {}, options);
  }

  /** Show a template. */
  getTemplate(name: string, options?: CallOptions): Promise<TemplateAnswer> {
    return this.call('getTemplate', { path: { name } }, options);
  }

  /** Create or replace a template. Hosts that were started from it stay as they are. */
  saveTemplate(name: string, body: Template, options?: Query<'saveTemplate'> & CallOptions): Promise<TemplateAnswer> {
    return this.call('saveTemplate', { path: { name }, body }, options);
  }

  /** Delete a template. Hosts that were started from it stay. */
  deleteTemplate(name: string, options?: Query<'deleteTemplate'> & CallOptions): Promise<TemplateAnswer> {
    return this.call('deleteTemplate', { path: { name } }, options);
  }

  /** List sources by name, with when each was last synced. */
  listSources(options?: Query<'listSources'> & CallOptions): Promise<SourceList> {
    return this.call('listSources', {}, options);
  }

  /** Show a source and its rules. */
  getSource(name: string, options?: CallOptions): Promise<Source> {
    return this.call('getSource', { path: { name } }, options);
  }

  /**
   * Make the ledger match what a platform has, in one transaction. It records facts, so it may put a host over
   * capacity. It changes only what this source has added, and leaves people's labels and states. A consumer
   * that it gave allocations, and no longer lists, is removed as by a repair, unless it has changed since
   * `as_of` or a guard objects. A view that is older than the last changes nothing. It is 409
   * `berth.source_conflict` if a host belongs to another source.
   */
  syncSource(name: string, body: SourceView, options?: Query<'syncSource'> & CallOptions): Promise<Synced> {
    return this.call('syncSource', { path: { name }, body }, options);
  }

  /**
   * Delete a source and its rules. Its hosts and consumers stay as they are, and the next source that lists
   * them takes them over.
   */
  deleteSource(name: string, options?: Query<'deleteSource'> & CallOptions): Promise<Source> {
    return this.call('deleteSource', { path: { name } }, options);
  }

  /** Show the strategy, the rules and the script. */
  getPolicy(options?: CallOptions): Promise<PolicyAnswer> {
    return this.call('getPolicy', {}, options);
  }

  /**
   * Replace the policy. It needs the current `generation`, or is 409 `berth.policy_generation_conflict`. Rules
   * that nobody could keep together are 400 `berth.rules_contradict`, and a script that cannot run is 400
   * `berth.bad_script`. A dry run lists who would be in breach.
   */
  setPolicy(body: Policy, options?: Query<'setPolicy'> & CallOptions): Promise<PolicyAnswer> {
    return this.call('setPolicy', { body }, options);
  }

  /**
   * Choose hosts and claim on them, for all the consumers or none. Repeating a request gives the same
   * placement. It is 409 `berth.no_fit` if there is no room under the rules, `berth.script_refused` if the
   * script says no, and `berth.consumer_exists` if a UUID was placed otherwise.
   */
  place(body: PlacementRequest, options?: CallOptions): Promise<Placements> {
    return this.call('place', { body }, options);
  }

  /**
   * Turn a goal into steps and blockers. It changes nothing in the fleet until the plan is started. A dry run
   * stores no plan, and its ids are 0.
   */
  createPlan(body: PlanRequest, options?: Query<'createPlan'> & CallOptions): Promise<Plan> {
    return this.call('createPlan', { body }, options);
  }

  /** List plans, newest first. */
  listPlans(options?: Query<'listPlans'> & CallOptions): Promise<PlanList> {
    return this.call('listPlans', {}, options);
  }

  /** Show a plan with its steps and their attempts. */
  getPlan(id: number, options?: CallOptions): Promise<Plan> {
    return this.call('getPlan', { path: { id } }, options);
  }

  /**
   * Cordon the plan's hosts and hold its destinations. A step that no longer holds is planned again, or fails
   * with the reason. Starting twice does no harm. A dry run gives the plan in its present state, with the
   * blockers and the steps that a start would give it.
   */
  startPlan(id: number, options?: Query<'startPlan'> & CallOptions): Promise<Plan> {
    return this.call('startPlan', { path: { id } }, options);
  }

  /**
   * Cancel the steps that were never leased. A step that may be running keeps its hold until it has a result.
   * Drained hosts stay cordoned.
   */
  cancelPlan(id: number, options?: Query<'cancelPlan'> & CallOptions): Promise<Plan> {
    return this.call('cancelPlan', { path: { id } }, options);
  }

  /**
   * Take the next step that can run. One step at a time touches a host. A step whose lease has expired is
   * offered again with the same id.
   */
  leaseStep(body: LeaseRequest, options?: CallOptions): Promise<Lease> {
    return this.call('leaseStep', { body }, options);
  }

  /**
   * Offer no more of a running plan's steps. Steps that are running finish, holds stay, and what a roll has
   * stopped is still started again.
   */
  pausePlan(id: number, options?: CallOptions): Promise<Plan> {
    return this.call('pausePlan', { path: { id } }, options);
  }

  /** Go on with a paused plan. A roll tries the hosts that have failed again. */
  resumePlan(id: number, options?: Query<'resumePlan'> & CallOptions): Promise<Plan> {
    return this.call('resumePlan', { path: { id } }, options);
  }

  /**
   * Try a failed step again. In a roll its host is planned again and comes next, and a pause that its failure
   * caused ends. A plan that has ended runs again. It is 409 `berth.step_not_failed` for any other step.
   */
  retryStep(id: number, options?: CallOptions): Promise<Plan> {
    return this.call('retryStep', { path: { id } }, options);
  }

  /**
   * Extend a lease, and record an attempt. It is 409 `berth.lease_lost` once the lease has expired or the step
   * has ended.
   */
  renewLease(id: number, body: Renewal, options?: CallOptions): Promise<Step> {
    return this.call('renewLease', { path: { id }, body }, options);
  }

  /**
   * Say how a step ended. A late result is 409 `berth.lease_lost`. Repeating a result that was accepted does
   * no harm. If somebody else writes a consumer's allocations, as Nova does, a move succeeds only once the
   * ledger shows that it has left its source. The answer waits for that, for 10 seconds by default, so read
   * the step's `state` in it.
   */
  reportResult(id: number, body: StepResult, options?: Query<'reportResult'> & CallOptions): Promise<Step> {
    return this.call('reportResult', { path: { id }, body }, options);
  }

  /**
   * Say whether everything could be placed again after losing any one domain. It applies the rules, but not
   * the script.
   */
  getResilience(options?: Query<'getResilience'> & CallOptions): Promise<Resilience> {
    return this.call('getResilience', {}, options);
  }

  /**
   * Say how many more of a request fit, and what runs out first. It keeps the strict rules, but does not ask
   * the script.
   */
  getHeadroom(request: CandidatesQuery, options?: Query<'getHeadroom'> & CallOptions): Promise<Headroom> {
    return this.call('getHeadroom', { request }, options);
  }

  /**
   * Show capacity and use, now or over a period. With `from`, the answer is what was charged over time: holds
   * are left out, and a move counts once. A project's reader sees only that project.
   */
  getUsage(options?: Query<'getUsage'> & CallOptions): Promise<Usage | UsageHistory> {
    return this.call('getUsage', {}, options);
  }

  /**
   * Add usage from before Berth had any provider. It can be done once. The providers are taken to have been as
   * they are now.
   */
  backfillUsage(body: UsageBackfill, options?: Query<'backfillUsage'> & CallOptions): Promise<UsageBackfilled> {
    return this.call('backfillUsage', { body }, options);
  }

  /** Say what removed each host from a candidates query. */
  explain(request: CandidatesQuery, options?: CallOptions): Promise<Explanation> {
    return this.call('explain', { request }, options);
  }

  /**
   * Read the journal. Following `next` skips no event. A cursor is 410 `berth.cursor_expired` once events
   * after it are pruned.
   */
  listEvents(options?: Query<'listEvents'> & CallOptions): Promise<EventPage> {
    return this.call('listEvents', {}, options);
  }

  /** Audit the ledger. It changes no allocation. Without owners, orphans are not checked. */
  createAudit(body: AuditRequest, options?: CallOptions): Promise<Audit> {
    return this.call('createAudit', { body }, options);
  }

  /** List audits, newest first. */
  listAudits(options?: Query<'listAudits'> & CallOptions): Promise<AuditList> {
    return this.call('listAudits', {}, options);
  }

  /** Show an audit. */
  getAudit(id: number, options?: CallOptions): Promise<Audit> {
    return this.call('getAudit', { path: { id } }, options);
  }

  /**
   * Carry out an audit's actions. A consumer that changed after the audit read it is skipped. A repair that
   * meets one of the `guards` is 409 `berth.repair_stopped`. Its dry run is 200, lists those guards, and gives
   * no outcomes.
   */
  repairAudit(id: number, body: RepairRequest = {}, options?: Query<'repairAudit'> & CallOptions): Promise<Audit> {
    return this.call('repairAudit', { path: { id }, body }, options);
  }

  /**
   * Put back what a repair removed. It restores whatever fits, or leaves an inventory no fuller than before
   * the repair. The rest is `not_restored`, with the reason, and may be tried again.
   */
  undoRepair(id: number, body: UndoRequest = {}, options?: Query<'undoRepair'> & CallOptions): Promise<Undone> {
    return this.call('undoRepair', { path: { id }, body }, options);
  }

  /** Create the allocations of running owners that have none, and mend wrong ones. */
  heal(body: HealRequest, options?: Query<'heal'> & CallOptions): Promise<HealResults> {
    return this.call('heal', { body }, options);
  }

  /** Show the caller's roles and rights. */
  whoami(options?: CallOptions): Promise<Identity> {
    return this.call('whoami', {}, options);
  }

  /**
   * Make an API token. It is 409 `berth.token_exists` if the name is taken, and 409 `berth.tokens_not_in_use`
   * unless the server runs with `--auth tokens` or `--accept-api-tokens`.
   */
  createToken(body: TokenRequest, options?: CallOptions): Promise<IssuedToken> {
    return this.call('createToken', { body }, options);
  }

  /** List API tokens by name. */
  listTokens(options?: Query<'listTokens'> & CallOptions): Promise<TokenList> {
    return this.call('listTokens', {}, options);
  }

  /** Revoke an API token. Every replica refuses it from then on, and its name is free again. */
  revokeToken(name: string, options?: Query<'revokeToken'> & CallOptions): Promise<Token> {
    return this.call('revokeToken', { path: { name } }, options);
  }

  /** Replace the allocations of several consumers at once. */
  claimMany(body: ClaimsByConsumer, options?: CallOptions): Promise<void> {
    return this.call('claimMany', { body }, options);
  }

  /** Show a consumer's allocations. */
  getAllocations(consumer_uuid: string, options?: CallOptions): Promise<ConsumerAllocations> {
    return this.call('getAllocations', { path: { consumer_uuid } }, options);
  }

  /**
   * Replace a consumer's allocations. This is a claim. Its `allocations` can be those of a candidate, as they
   * are.
   */
  claim(consumer_uuid: string, body: SingleClaim, options?: CallOptions): Promise<void> {
    return this.call('claim', { path: { consumer_uuid }, body }, options);
  }

  /** Delete a consumer's allocations. */
  release(consumer_uuid: string, options?: CallOptions): Promise<void> {
    return this.call('release', { path: { consumer_uuid } }, options);
  }

  /** List the ways in which a request would fit. */
  listCandidates(request: CandidatesQuery, options?: CallOptions): Promise<Candidates> {
    return this.call('listCandidates', { request }, options);
  }
}
