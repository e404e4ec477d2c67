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
  Coverage,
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

/** By operationId. `query` is as a handler gets it, with the defaults filled in. */
export interface Operations {
  listHosts: {
    path: {};
    query: {
      /** Only those that it picks. */
      readonly select?: string;
      readonly search?: string;
      /** With `start`, a `search` finds only the UUIDs that start with it, and needs four characters for that. */
      readonly uuid_match: 'anywhere' | 'start';
      readonly over_capacity?: boolean;
      /**
       * `name`, `state`, or a resource class, by its share in use. Hosts without the class come last. `fullest`
       * takes each host's fullest class, and counts a host that is over capacity as fuller than any that is not.
       */
      readonly sort: string;
      readonly order: 'asc' | 'desc';
      /** Give `total` too. */
      readonly count?: boolean;
      readonly limit: number;
      /** The `next` of the last page. */
      readonly marker?: string;
    };
    body: undefined;
    reply: HostList;
  };
  getHost: {
    path: { readonly host: string };
    query: {};
    body: undefined;
    reply: HostDetail;
  };
  changeHost: {
    path: { readonly host: string };
    query: {};
    body: HostEdit;
    reply: HostDetail;
  };
  retireHost: {
    path: { readonly host: string };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: undefined;
    reply: Retirement;
  };
  listConsumers: {
    path: {};
    query: {
      /** Only holders of this provider or its descendants. */
      readonly provider?: string;
      /** Only this project. */
      readonly project_id?: string;
      /** Only this type. */
      readonly consumer_type?: string;
      /** Only those that it picks. */
      readonly select?: string;
      readonly search?: string;
      /** With `start`, a `search` finds only the UUIDs that start with it, and needs four characters for that. */
      readonly uuid_match: 'anywhere' | 'start';
      readonly sort: 'uuid' | 'project_id' | 'consumer_type' | 'created_at';
      readonly order: 'asc' | 'desc';
      /** Give `total` too. */
      readonly count?: boolean;
      readonly limit: number;
      /** The `next` of the last page. */
      readonly marker?: string;
    };
    body: undefined;
    reply: ConsumerList;
  };
  renewConsumers: {
    path: {};
    query: {};
    body: ConsumerRenewal;
    reply: Renewed;
  };
  getConsumer: {
    path: { readonly uuid: string };
    query: {};
    body: undefined;
    reply: Consumer;
  };
  labelConsumer: {
    path: { readonly uuid: string };
    query: {};
    body: LabelEdit;
    reply: Consumer;
  };
  listQuotas: {
    path: {};
    query: {
      readonly limit: number;
      /** The `next` of the last page. */
      readonly marker?: string;
    };
    body: undefined;
    reply: QuotaList;
  };
  listProjects: {
    path: {};
    query: {
      /** Only this one. */
      readonly project_id?: string;
      readonly limit: number;
      /** The `next` of the last page. */
      readonly marker?: string;
    };
    body: undefined;
    reply: ProjectList;
  };
  getProject: {
    path: { readonly id: string };
    query: {};
    body: undefined;
    reply: Project;
  };
  labelProject: {
    path: { readonly id: string };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: ProjectEdit;
    reply: Project;
  };
  label: {
    path: {};
    query: {};
    body: LabelRequest;
    reply: Labelling;
  };
  exportFleet: {
    path: {};
    query: {
      readonly select?: string;
    };
    body: undefined;
    reply: Fleet;
  };
  applyFleet: {
    path: {};
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
      /** Remove the hosts that the document lacks, except those started from a template. */
      readonly prune?: boolean;
      /** Only the hosts that it picks, as they are or as they would be. */
      readonly select?: string;
    };
    body: Fleet;
    reply: Applied;
  };
  listTemplates: {
    path: {};
    query: {
      readonly limit: number;
      /** The `next` of the last page. */
      readonly marker?: string;
    };
    body: undefined;
    reply: TemplateList;
  };
  getTemplate: {
    path: { readonly name: string };
    query: {};
    body: undefined;
    reply: TemplateAnswer;
  };
  saveTemplate: {
    path: { readonly name: string };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: Template;
    reply: TemplateAnswer;
  };
  deleteTemplate: {
    path: { readonly name: string };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: undefined;
    reply: TemplateAnswer;
  };
  listSources: {
    path: {};
    query: {
      readonly limit: number;
      /** The `next` of the last page. */
      readonly marker?: string;
    };
    body: undefined;
    reply: SourceList;
  };
  getSource: {
    path: { readonly name: string };
    query: {};
    body: undefined;
    reply: Source;
  };
  syncSource: {
    path: { readonly name: string };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
      /** The caller's word that the view is whole. It replaces every guard but `incomplete` and `older`. */
      readonly max_deletions?: number;
    };
    body: SourceView;
    reply: Synced;
  };
  deleteSource: {
    path: { readonly name: string };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: undefined;
    reply: Source;
  };
  getPolicy: {
    path: {};
    query: {};
    body: undefined;
    reply: PolicyAnswer;
  };
  setPolicy: {
    path: {};
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: Policy;
    reply: PolicyAnswer;
  };
  place: {
    path: {};
    query: {};
    body: PlacementRequest;
    reply: Placements;
  };
  createPlan: {
    path: {};
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: PlanRequest;
    reply: Plan;
  };
  listPlans: {
    path: {};
    query: {
      readonly limit: number;
      /** The `next` of the last page. */
      readonly marker?: string;
    };
    body: undefined;
    reply: PlanList;
  };
  getPlan: {
    path: { readonly id: number };
    query: {};
    body: undefined;
    reply: Plan;
  };
  startPlan: {
    path: { readonly id: number };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: undefined;
    reply: Plan;
  };
  cancelPlan: {
    path: { readonly id: number };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: undefined;
    reply: Plan;
  };
  leaseStep: {
    path: {};
    query: {};
    body: LeaseRequest;
    reply: Lease;
  };
  pausePlan: {
    path: { readonly id: number };
    query: {};
    body: undefined;
    reply: Plan;
  };
  resumePlan: {
    path: { readonly id: number };
    query: {
      /** Go on without them. They stay cordoned. */
      readonly skip?: boolean;
    };
    body: undefined;
    reply: Plan;
  };
  retryStep: {
    path: { readonly id: number };
    query: {};
    body: undefined;
    reply: Plan;
  };
  renewLease: {
    path: { readonly id: number };
    query: {};
    body: Renewal;
    reply: Step;
  };
  reportResult: {
    path: { readonly id: number };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: StepResult;
    reply: Step;
  };
  getResilience: {
    path: {};
    query: {
      /** `host` or `label:KEY`. A host without the label is a domain of its own. */
      readonly by: string;
      /** Take a consumer with no stored request for what it holds. */
      readonly assume_same_resources?: boolean;
    };
    body: undefined;
    reply: Resilience;
  };
  getHeadroom: {
    path: {};
    query: {
      /** `key=value`, a label by which rules find the newcomers. Repeatable. */
      readonly label?: readonly string[];
      /** The newcomers' project, for the rules. */
      readonly project_id?: string;
      /**
       * `host` or `label:KEY`. Count only as many as would still be placed again, with everybody else, after the
       * loss of any one such domain.
       */
      readonly survive?: string;
    };
    body: undefined;
    reply: Headroom;
  };
  getUsage: {
    path: {};
    query: {
      readonly group_by: string;
      /** Where the period starts, as a date such as `2026-11-01` or a time with its offset. */
      readonly from?: string;
      /** Where it ends. That moment is not part of it. The default is now. */
      readonly to?: string;
      /** Give each row a series, with a point for each hour or day. */
      readonly step?: 'hour' | 'day';
      /** The IANA time zone of dates and steps. */
      readonly time_zone: string;
      /** Only this project. It cannot be grouped by hosts, their labels or aggregates. */
      readonly project_id?: string;
      /** Only this class. */
      readonly resource_class?: string;
    };
    body: undefined;
    reply: Usage | UsageHistory;
  };
  backfillUsage: {
    path: {};
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: UsageBackfill;
    reply: UsageBackfilled;
  };
  explain: {
    path: {};
    query: {};
    body: undefined;
    reply: Explanation;
  };
  listEvents: {
    path: {};
    query: {
      /** The `next` of the last page. Without it the page starts at the oldest event. */
      readonly after?: string;
      /** Give the newest events instead. */
      readonly latest?: boolean;
      /** With `latest`, only events whose `id` is lower. It pages back through a history. */
      readonly before?: number;
      /** Only this provider and its descendants. A deleted one is found too, by name until another has that. */
      readonly provider?: string;
      /** Only this consumer, by its UUID or its name. */
      readonly consumer?: string;
      /** Only this kind, such as `consumer.deleted`, or all of a subject, such as `consumer`. Repeatable. */
      readonly kind?: readonly string[];
      /** Only events from this time on. */
      readonly since?: string;
      /** If there is no event yet, answer when there is one, or after this many seconds. */
      readonly wait?: number;
      readonly limit: number;
    };
    body: undefined;
    reply: EventPage;
  };
  createAudit: {
    path: {};
    query: {};
    body: AuditRequest;
    reply: Audit;
  };
  listAudits: {
    path: {};
    query: {
      readonly limit: number;
      /** The `next` of the last page. */
      readonly marker?: string;
      /** Only audits of the whole `ledger`, or only those of them that judged consumers against `owners`. */
      readonly covers?: Coverage;
    };
    body: undefined;
    reply: AuditList;
  };
  getAudit: {
    path: { readonly id: number };
    query: {};
    body: undefined;
    reply: Audit;
  };
  repairAudit: {
    path: { readonly id: number };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: RepairRequest;
    reply: Audit;
  };
  undoRepair: {
    path: { readonly id: number };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: UndoRequest;
    reply: Undone;
  };
  heal: {
    path: {};
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: HealRequest;
    reply: HealResults;
  };
  whoami: {
    path: {};
    query: {};
    body: undefined;
    reply: Identity;
  };
  createToken: {
    path: {};
    query: {};
    body: TokenRequest;
    reply: IssuedToken;
  };
  listTokens: {
    path: {};
    query: {
      readonly limit: number;
      /** The `next` of the last page. */
      readonly marker?: string;
    };
    body: undefined;
    reply: TokenList;
  };
  revokeToken: {
    path: { readonly name: string };
    query: {
      /** Only say what would change. */
      readonly dry_run?: boolean;
    };
    body: undefined;
    reply: Token;
  };
  claimMany: {
    path: {};
    query: {};
    body: ClaimsByConsumer;
    reply: void;
  };
  getAllocations: {
    path: { readonly consumer_uuid: string };
    query: {};
    body: undefined;
    reply: ConsumerAllocations;
  };
  claim: {
    path: { readonly consumer_uuid: string };
    query: {};
    body: SingleClaim;
    reply: void;
  };
  release: {
    path: { readonly consumer_uuid: string };
    query: {};
    body: undefined;
    reply: void;
  };
  listCandidates: {
    path: {};
    query: {};
    body: undefined;
    reply: Candidates;
  };
}

export type OperationId = keyof Operations;
/** As a caller gives it. */
export type Query<Id extends OperationId> = Partial<Operations[Id]['query']>;

export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly status: number;
  /** Whether it can be sent again after a lost answer, or the field of the body that makes it so. */
  readonly repeatable: boolean | string;
  /** The access rule of a route under /berth/v1. */
  readonly rule?: string;
}

export const ROUTES = {
  listHosts: { method: 'GET', path: '/berth/v1/hosts', status: 200, repeatable: true, rule: 'berth:hosts:list' },
  getHost: { method: 'GET', path: '/berth/v1/hosts/{host}', status: 200, repeatable: true, rule: 'berth:hosts:show' },
  changeHost: {
    method: 'PATCH',
    path: '/berth/v1/hosts/{host}',
    status: 200,
    repeatable: true,
    rule: 'berth:hosts:update',
  },
  retireHost: {
    method: 'DELETE',
    path: '/berth/v1/hosts/{host}',
    status: 200,
    repeatable: false,
    rule: 'berth:hosts:delete',
  },
  listConsumers: {
    method: 'GET',
    path: '/berth/v1/consumers',
    status: 200,
    repeatable: true,
    rule: 'berth:consumers:list',
  },
  renewConsumers: {
    method: 'POST',
    path: '/berth/v1/consumers/renew',
    status: 200,
    repeatable: true,
    rule: 'berth:placements',
  },
  getConsumer: {
    method: 'GET',
    path: '/berth/v1/consumers/{uuid}',
    status: 200,
    repeatable: true,
    rule: 'berth:consumers:show',
  },
  labelConsumer: {
    method: 'PATCH',
    path: '/berth/v1/consumers/{uuid}',
    status: 200,
    repeatable: true,
    rule: 'berth:consumers:update',
  },
  listQuotas: { method: 'GET', path: '/berth/v1/quotas', status: 200, repeatable: true, rule: 'berth:quotas:list' },
  listProjects: {
    method: 'GET',
    path: '/berth/v1/projects',
    status: 200,
    repeatable: true,
    rule: 'berth:projects:list',
  },
  getProject: {
    method: 'GET',
    path: '/berth/v1/projects/{id}',
    status: 200,
    repeatable: true,
    rule: 'berth:projects:show',
  },
  labelProject: {
    method: 'PATCH',
    path: '/berth/v1/projects/{id}',
    status: 200,
    repeatable: true,
    rule: 'berth:projects:update',
  },
  label: { method: 'POST', path: '/berth/v1/labels', status: 200, repeatable: false, rule: 'berth:labels' },
  exportFleet: { method: 'GET', path: '/berth/v1/fleet', status: 200, repeatable: true, rule: 'berth:fleet:show' },
  applyFleet: { method: 'PUT', path: '/berth/v1/fleet', status: 200, repeatable: false, rule: 'berth:fleet:apply' },
  listTemplates: {
    method: 'GET',
    path: '/berth/v1/templates',
    status: 200,
    repeatable: true,
    rule: 'berth:templates:list',
  },
  getTemplate: {
    method: 'GET',
    path: '/berth/v1/templates/{name}',
    status: 200,
    repeatable: true,
    rule: 'berth:templates:show',
  },
  saveTemplate: {
    method: 'PUT',
    path: '/berth/v1/templates/{name}',
    status: 200,
    repeatable: true,
    rule: 'berth:templates:update',
  },
  deleteTemplate: {
    method: 'DELETE',
    path: '/berth/v1/templates/{name}',
    status: 200,
    repeatable: false,
    rule: 'berth:templates:delete',
  },
  listSources: { method: 'GET', path: '/berth/v1/sources', status: 200, repeatable: true, rule: 'berth:sources:list' },
  getSource: {
    method: 'GET',
    path: '/berth/v1/sources/{name}',
    status: 200,
    repeatable: true,
    rule: 'berth:sources:show',
  },
  syncSource: {
    method: 'PUT',
    path: '/berth/v1/sources/{name}',
    status: 200,
    repeatable: false,
    rule: 'berth:sources:update',
  },
  deleteSource: {
    method: 'DELETE',
    path: '/berth/v1/sources/{name}',
    status: 200,
    repeatable: false,
    rule: 'berth:sources:delete',
  },
  getPolicy: { method: 'GET', path: '/berth/v1/policy', status: 200, repeatable: true, rule: 'berth:policy:show' },
  setPolicy: { method: 'PUT', path: '/berth/v1/policy', status: 200, repeatable: false, rule: 'berth:policy:update' },
  place: { method: 'POST', path: '/berth/v1/placements', status: 200, repeatable: true, rule: 'berth:placements' },
  createPlan: { method: 'POST', path: '/berth/v1/plans', status: 201, repeatable: false, rule: 'berth:plans:create' },
  listPlans: { method: 'GET', path: '/berth/v1/plans', status: 200, repeatable: true, rule: 'berth:plans:list' },
  getPlan: { method: 'GET', path: '/berth/v1/plans/{id}', status: 200, repeatable: true, rule: 'berth:plans:show' },
  startPlan: {
    method: 'POST',
    path: '/berth/v1/plans/{id}/start',
    status: 200,
    repeatable: true,
    rule: 'berth:plans:start',
  },
  cancelPlan: {
    method: 'POST',
    path: '/berth/v1/plans/{id}/cancel',
    status: 200,
    repeatable: true,
    rule: 'berth:plans:cancel',
  },
  leaseStep: { method: 'POST', path: '/berth/v1/steps/lease', status: 200, repeatable: false, rule: 'berth:steps:run' },
  pausePlan: {
    method: 'POST',
    path: '/berth/v1/plans/{id}/pause',
    status: 200,
    repeatable: true,
    rule: 'berth:plans:cancel',
  },
  resumePlan: {
    method: 'POST',
    path: '/berth/v1/plans/{id}/resume',
    status: 200,
    repeatable: true,
    rule: 'berth:plans:start',
  },
  retryStep: {
    method: 'POST',
    path: '/berth/v1/steps/{id}/retry',
    status: 200,
    repeatable: false,
    rule: 'berth:plans:start',
  },
  renewLease: {
    method: 'POST',
    path: '/berth/v1/steps/{id}/renew',
    status: 200,
    repeatable: true,
    rule: 'berth:steps:run',
  },
  reportResult: {
    method: 'POST',
    path: '/berth/v1/steps/{id}/result',
    status: 200,
    repeatable: 'lease',
    rule: 'berth:steps:run',
  },
  getResilience: {
    method: 'GET',
    path: '/berth/v1/resilience',
    status: 200,
    repeatable: true,
    rule: 'berth:resilience',
  },
  getHeadroom: { method: 'GET', path: '/berth/v1/headroom', status: 200, repeatable: true, rule: 'berth:headroom' },
  getUsage: { method: 'GET', path: '/berth/v1/usage', status: 200, repeatable: true, rule: 'berth:usage' },
  backfillUsage: {
    method: 'POST',
    path: '/berth/v1/usage/backfill',
    status: 200,
    repeatable: false,
    rule: 'berth:usage:backfill',
  },
  explain: { method: 'GET', path: '/berth/v1/explain', status: 200, repeatable: true, rule: 'berth:explain' },
  listEvents: { method: 'GET', path: '/berth/v1/events', status: 200, repeatable: true, rule: 'berth:events:list' },
  createAudit: {
    method: 'POST',
    path: '/berth/v1/audits',
    status: 201,
    repeatable: false,
    rule: 'berth:audits:create',
  },
  listAudits: { method: 'GET', path: '/berth/v1/audits', status: 200, repeatable: true, rule: 'berth:audits:list' },
  getAudit: { method: 'GET', path: '/berth/v1/audits/{id}', status: 200, repeatable: true, rule: 'berth:audits:show' },
  repairAudit: {
    method: 'POST',
    path: '/berth/v1/audits/{id}/repair',
    status: 200,
    repeatable: false,
    rule: 'berth:audits:repair',
  },
  undoRepair: {
    method: 'POST',
    path: '/berth/v1/audits/{id}/undo',
    status: 200,
    repeatable: false,
    rule: 'berth:audits:undo',
  },
  heal: { method: 'POST', path: '/berth/v1/heal', status: 200, repeatable: false, rule: 'berth:heal' },
  whoami: { method: 'GET', path: '/berth/v1/whoami', status: 200, repeatable: true, rule: 'berth:whoami' },
  createToken: {
    method: 'POST',
    path: '/berth/v1/tokens',
    status: 201,
    repeatable: false,
    rule: 'berth:tokens:create',
  },
  listTokens: { method: 'GET', path: '/berth/v1/tokens', status: 200, repeatable: true, rule: 'berth:tokens:list' },
  revokeToken: {
    method: 'DELETE',
    path: '/berth/v1/tokens/{name}',
    status: 200,
    repeatable: false,
    rule: 'berth:tokens:revoke',
  },
  claimMany: { method: 'POST', path: '/allocations', status: 204, repeatable: false },
  getAllocations: { method: 'GET', path: '/allocations/{consumer_uuid}', status: 200, repeatable: true },
  claim: { method: 'PUT', path: '/allocations/{consumer_uuid}', status: 204, repeatable: false },
  release: { method: 'DELETE', path: '/allocations/{consumer_uuid}', status: 204, repeatable: false },
  listCandidates: { method: 'GET', path: '/allocation_candidates', status: 200, repeatable: true },
} as const satisfies Record<OperationId, Route>;

export type BerthOperationId = {
  [Id in OperationId]: (typeof ROUTES)[Id] extends { rule: string } ? Id : never;
}[OperationId];
export type AccessRule = (typeof ROUTES)[BerthOperationId]['rule'];
