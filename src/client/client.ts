// Berth's HTTP API, typed. The CLI and the dashboard share it.
import type { ApiToken, Identity, IssuedToken, TokenRequest } from '../core/access/api-token.ts';
import type { Audit, AuditSummary, Undone } from '../core/audit/findings.ts';
import type { HealAnswer } from '../core/audit/heal.ts';
import type { AuditRequest, HealRequest } from '../core/audit/request.ts';
import type { Explanation } from '../core/candidates/explain.ts';
import type { Grouping, UsageRow } from '../core/fleet/capacity.ts';
import type { LabelChanges } from '../core/labels/labels.ts';
import type { HostState } from '../core/ledger/provider.ts';
import type {
  Lease,
  LeaseRequest,
  Plan,
  PlanRequest,
  PlanSummary,
  Renewal,
  Step,
  StepResult,
} from '../core/plans/plan.ts';
import type { Headroom, Resilience } from '../core/plans/what-if.ts';
import type { PlacementRequest, Placements, PolicyAnswer } from '../core/scheduling/answers.ts';
import type { ApplyOptions, ConsumerSelection, LabelRequest, PageQuery, Selection, WriteOptions } from './requests.ts';
import { Transport } from './transport.ts';
import type {
  Applied,
  ConsumerView,
  EventView,
  HostDetail,
  HostView,
  Labelling,
  Named,
  Page,
  ProjectView,
  TemplateView,
} from './views.ts';

export class Client extends Transport {
  hosts(selection: Selection = {}): Promise<HostView[]> {
    return this.all('hosts', selection);
  }

  hostPage(query: Selection & PageQuery): Promise<Page & { hosts: HostView[] }> {
    return this.own('GET', 'hosts', query);
  }

  host(name: string): Promise<HostDetail> {
    return this.own('GET', `hosts/${encodeURIComponent(name)}`);
  }

  retireHost(name: string, dryRun: boolean): Promise<{ dry_run: boolean; providers: Named[] }> {
    return this.own('DELETE', `hosts/${encodeURIComponent(name)}`, { dry_run: dryRun });
  }

  changeHost(name: string, change: { state?: HostState; labels?: LabelChanges }): Promise<HostDetail> {
    return this.own('PATCH', `hosts/${encodeURIComponent(name)}`, {}, change);
  }

  consumers(selection: ConsumerSelection, onPage?: (count: number) => void): Promise<ConsumerView[]> {
    return this.all('consumers', selection, onPage);
  }

  consumerPage(query: ConsumerSelection & PageQuery): Promise<Page & { consumers: ConsumerView[] }> {
    return this.own('GET', 'consumers', query);
  }

  consumer(uuid: string): Promise<ConsumerView> {
    return this.own('GET', `consumers/${encodeURIComponent(uuid)}`);
  }

  project(id: string): Promise<ProjectView> {
    return this.own('GET', `projects/${encodeURIComponent(id)}`);
  }

  labelProject(id: string, labels: LabelChanges, options: WriteOptions = {}): Promise<ProjectView> {
    return this.own('PATCH', `projects/${encodeURIComponent(id)}`, options, { labels });
  }

  label(request: LabelRequest): Promise<Labelling> {
    return this.own('POST', 'labels', {}, request);
  }

  exportFleet(select?: string): Promise<object> {
    return this.own('GET', 'fleet', { select });
  }

  applyFleet(document: object, options: ApplyOptions): Promise<Applied> {
    return this.own('PUT', 'fleet', options, document);
  }

  templates(): Promise<TemplateView[]> {
    return this.all('templates', {});
  }

  template(name: string): Promise<TemplateView> {
    return this.own('GET', `templates/${encodeURIComponent(name)}`);
  }

  saveTemplate(name: string, document: object, options: WriteOptions = {}): Promise<TemplateView> {
    return this.own('PUT', `templates/${encodeURIComponent(name)}`, options, document);
  }

  deleteTemplate(name: string, options: WriteOptions = {}): Promise<TemplateView> {
    return this.own('DELETE', `templates/${encodeURIComponent(name)}`, options);
  }

  policy(): Promise<PolicyAnswer> {
    return this.own('GET', 'policy');
  }

  setPolicy(document: object, dryRun: boolean): Promise<PolicyAnswer> {
    return this.own('PUT', 'policy', { dry_run: dryRun }, document);
  }

  place(request: PlacementRequest): Promise<Placements> {
    return this.own('POST', 'placements', {}, request);
  }

  createPlan(request: PlanRequest): Promise<Plan> {
    return this.own('POST', 'plans', {}, request);
  }

  plans(): Promise<PlanSummary[]> {
    return this.all('plans', {});
  }

  async latestPlans(limit: number): Promise<PlanSummary[]> {
    return (await this.own<{ plans: PlanSummary[] }>('GET', 'plans', { limit })).plans;
  }

  plan(id: number): Promise<Plan> {
    return this.own('GET', `plans/${id}`);
  }

  startPlan(id: number, options: WriteOptions = {}): Promise<Plan> {
    return this.own('POST', `plans/${id}/start`, options);
  }

  cancelPlan(id: number, options: WriteOptions = {}): Promise<Plan> {
    return this.own('POST', `plans/${id}/cancel`, options);
  }

  leaseStep(request: LeaseRequest): Promise<Lease> {
    return this.own('POST', 'steps/lease', {}, request);
  }

  renewLease(step: number, renewal: Renewal): Promise<Step> {
    return this.own('POST', `steps/${step}/renew`, {}, renewal);
  }

  reportResult(step: number, result: StepResult, options: WriteOptions = {}): Promise<Step> {
    return this.own('POST', `steps/${step}/result`, options, result);
  }

  resilience(by: string, assumeSameResources: boolean): Promise<Resilience> {
    return this.own('GET', 'resilience', { by, assume_same_resources: assumeSameResources });
  }

  /** `query` is an /allocation_candidates query string. */
  headroom(query: string): Promise<Headroom> {
    return this.send('GET', `/berth/v1/headroom?${query}`);
  }

  async usage(grouping: Grouping): Promise<UsageRow[]> {
    return (await this.own<{ usage: UsageRow[] }>('GET', 'usage', { group_by: grouping })).usage;
  }

  /** `query` is an /allocation_candidates query string. */
  explain(query: string): Promise<Explanation> {
    return this.send('GET', `/berth/v1/explain?${query}`);
  }

  async latestEvents(about: { provider?: string; consumer?: string }, limit: number): Promise<EventView[]> {
    return (await this.own<{ events: EventView[] }>('GET', 'events', { ...about, latest: true, limit })).events;
  }

  audit(request: AuditRequest): Promise<Audit> {
    return this.own('POST', 'audits', {}, request);
  }

  audits(): Promise<AuditSummary[]> {
    return this.all('audits', {});
  }

  auditById(id: number): Promise<Audit> {
    return this.own('GET', `audits/${id}`);
  }

  repair(id: number, maxDeletions: number | undefined, dryRun?: boolean): Promise<Audit> {
    return this.own('POST', `audits/${id}/repair`, { dry_run: dryRun }, { max_deletions: maxDeletions });
  }

  undo(id: number, force?: boolean, dryRun?: boolean): Promise<Undone> {
    return this.own('POST', `audits/${id}/undo`, { dry_run: dryRun }, { force });
  }

  heal(request: HealRequest): Promise<HealAnswer> {
    return this.own('POST', 'heal', {}, request);
  }

  whoami(): Promise<Identity> {
    return this.own('GET', 'whoami');
  }

  createToken(request: TokenRequest): Promise<IssuedToken> {
    return this.own('POST', 'tokens', {}, request);
  }

  tokens(): Promise<ApiToken[]> {
    return this.all('tokens', {});
  }

  revokeToken(name: string, options: WriteOptions = {}): Promise<ApiToken> {
    return this.own('DELETE', `tokens/${encodeURIComponent(name)}`, options);
  }
}
