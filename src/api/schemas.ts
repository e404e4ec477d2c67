// Generated from openapi/ by `npm run api`. Do not edit.

export type AllocationsByProvider = Readonly<
  Record<
    string,
    {
      readonly resources: Amounts;
      /** The provider's generation. Ignored in a request. */
      readonly generation?: number;
    }
  >
>;

/** By resource class. */
export type Amounts = Readonly<Record<string, number>>;

export interface Applied {
  readonly dry_run: boolean;
  readonly hosts: readonly Difference[];
}

export interface Attempt {
  readonly started_at: string;
  readonly duration_ms: number;
  readonly exit_status: number | null;
  /** Why there is no exit status. */
  readonly error: string | null;
  /** The end of what the command printed. */
  readonly output: string;
  /** In the result of a failed `start_host`, it has the host's template passed over for five minutes. */
  readonly no_capacity?: boolean;
}

export interface Audit {
  readonly id: number;
  readonly created_at: string;
  readonly actor: string;
  readonly repaired_at: string | null;
  readonly undone_at: string | null;
  /** True for the record of a mend. */
  readonly mend?: boolean;
  /** True for one of a series, which later ones replace. */
  readonly standing?: boolean;
  /** Set for the record of what a sync of this source removed. */
  readonly source?: string;
  readonly scope: {
    readonly resource_provider: string | null;
    readonly project_id: string | null;
    readonly consumer_type: string | null;
  };
  readonly owners_checked: boolean;
  readonly owners_as_of: string | null;
  readonly owners_sources?: readonly OwnersSource[];
  /** Of the owners' UUIDs in lower case, one a line, in the order given. */
  readonly owners_sha256?: string | null;
  /** It had `confirmed_gone` and no file among its sources, so only the cap limits its repair. */
  readonly owners_confirmed?: boolean;
  readonly min_age_seconds: number;
  readonly incomplete: readonly string[];
  readonly counts: {
    /** In the whole ledger. */
    readonly consumers: number;
    readonly in_scope: number;
    readonly too_young: number;
    /** Of a type outside known_types. */
    readonly other_type: number;
    /** Compared with the owners. With none, no orphan can be found. */
    readonly judged: number;
    readonly owners: number;
    /** Owners that have no consumer. */
    readonly unknown_owners?: number;
  };
  readonly findings_by_kind: Readonly<Record<string, number>>;
  readonly notes: readonly string[];
  readonly dry_run?: boolean;
  readonly findings: readonly Finding[];
  /** What would stop its repair. */
  readonly guards: readonly {
    /**
     * `incomplete`: the view of owners is. `cap`: more deletes and trims than 5% of all consumers, and 50.
     * `share_deleted`: more than 5 deletes, and over a quarter of the consumers judged. `unknown_owners`: most
     * owners have no consumer.
     */
    readonly guard: 'incomplete' | 'cap' | 'share_deleted' | 'unknown_owners';
    readonly detail: string;
  }[];
}

export interface AuditList {
  readonly audits: readonly AuditSummary[];
  readonly next: string | null;
}

export interface AuditRequest {
  readonly owners?: readonly (Owner | string)[];
  /** When the owners were listed. A time in the future counts as now. */
  readonly owners_as_of?: string;
  readonly owners_sources?: readonly OwnersSource[];
  /**
   * A consumer is judged only if its last change is at least this long before owners_as_of. The default is
   * `3600`.
   */
  readonly min_age_seconds?: number;
  /** False if the list may leave owners out. Nothing is then removed on its word. The default is `true`. */
  readonly owners_complete?: boolean;
  /** If given, no other consumer is removed as an orphan. */
  readonly confirmed_gone?: readonly {
    readonly uuid: string;
    /** An owner that must have its own allocation on its host before this one may go. */
    readonly held_for?: string;
  }[];
  /** If given, nothing on any other host is removed. */
  readonly known_hosts?: readonly string[];
  /** If given, consumers of other types are not judged. */
  readonly known_types?: readonly string[];
  /** Reasons to doubt the view. With any, owners are not compared and nothing can be repaired. */
  readonly incomplete?: readonly string[];
  /** Only this provider and its descendants. */
  readonly resource_provider?: string;
  readonly project_id?: string;
  readonly consumer_type?: string;
  /**
   * It is one of a series, and need not last. Of such audits the newest 20 are kept, and the last of each
   * coverage, and any whose repair has begun.
   */
  readonly standing?: boolean;
}

export interface AuditSummary {
  readonly id: number;
  readonly created_at: string;
  readonly actor: string;
  readonly repaired_at: string | null;
  readonly undone_at: string | null;
  /** True for the record of a mend. */
  readonly mend?: boolean;
  /** True for one of a series, which later ones replace. */
  readonly standing?: boolean;
  /** Set for the record of what a sync of this source removed. */
  readonly source?: string;
  readonly scope: {
    readonly resource_provider: string | null;
    readonly project_id: string | null;
    readonly consumer_type: string | null;
  };
  readonly owners_checked: boolean;
  readonly owners_as_of: string | null;
  readonly owners_sources?: readonly OwnersSource[];
  /** Of the owners' UUIDs in lower case, one a line, in the order given. */
  readonly owners_sha256?: string | null;
  /** It had `confirmed_gone` and no file among its sources, so only the cap limits its repair. */
  readonly owners_confirmed?: boolean;
  readonly min_age_seconds: number;
  readonly incomplete: readonly string[];
  readonly counts: {
    /** In the whole ledger. */
    readonly consumers: number;
    readonly in_scope: number;
    readonly too_young: number;
    /** Of a type outside known_types. */
    readonly other_type: number;
    /** Compared with the owners. With none, no orphan can be found. */
    readonly judged: number;
    readonly owners: number;
    /** Owners that have no consumer. */
    readonly unknown_owners?: number;
  };
  readonly findings_by_kind: Readonly<Record<string, number>>;
  readonly notes: readonly string[];
}

export type AuthMode = 'keystone' | 'tokens' | 'noauth2';
export const AUTH_MODES: readonly AuthMode[] = ['keystone', 'tokens', 'noauth2'];

export interface Blocker {
  readonly consumer: string;
  readonly labels: Labels;
  readonly host: Named;
  readonly cause:
    'no_fit' | 'gave_up' | 'script' | 'no_request' | 'never_move' | 'in_motion' | 'arrived' | 'host_down' | 'two_hosts';
  /** The rules that removed hosts. */
  readonly rules: readonly string[];
  readonly detail: string;
}

export interface Breach {
  readonly rule: string;
  /** The source that brought the rule. Absent for one of the policy's. */
  readonly source?: string;
  readonly strict: boolean;
  readonly consumer: string;
  /** Its `name` label, or else its UUID. */
  readonly consumer_name: string;
  readonly host: Named;
  readonly detail: string;
}

export interface Candidates {
  readonly allocation_requests: readonly {
    readonly allocations: AllocationsByProvider;
    readonly mappings: Mappings;
  }[];
  /** From 1.29, every provider of each tree that a candidate draws on. */
  readonly provider_summaries: Readonly<
    Record<
      string,
      {
        /** Before 1.27, only the classes that were asked for. */
        readonly resources: Readonly<
          Record<
            string,
            {
              readonly capacity: number;
              readonly used: number;
            }
          >
        >;
        readonly traits: readonly string[];
        readonly parent_provider_uuid: string | null;
        readonly root_provider_uuid: string;
      }
    >
  >;
}

export interface Child {
  readonly name: string;
  readonly uuid?: string;
  /** By class. Null removes the class. Fields that are not given stay. */
  readonly inventories?: Readonly<Record<string, Inventory | null>>;
  /** Each is added, or removed if it starts with `!`. Others stay. */
  readonly traits?: readonly string[];
  /** Each is added, or removed if it starts with `!`. Others stay. */
  readonly aggregates?: readonly string[];
  /** Of the same form. */
  readonly children?: readonly Child[];
}

export interface ChoiceExplanation {
  /** By locate rule, from 1. */
  readonly tiers: Readonly<Record<string, number>>;
  /** The rules, not strict, that the host does not keep. */
  readonly relaxed: readonly string[];
  /** Mostly the part of the class that runs out first, less 1 for each of `strands`. Higher is better. */
  readonly score: number;
  /** The scarce classes, such as GPUs, that it would leave with too little beside them. Absent if none. */
  readonly strands?: readonly string[];
  /** By class, the share that would be free (spread) or used (pack). */
  readonly parts: Readonly<Record<string, number>>;
  readonly strategy: 'spread' | 'pack';
  readonly chosen_by: 'ranking' | 'script';
  /** The next three hosts. */
  readonly runners_up: readonly {
    /** By locate rule, from 1. */
    readonly tiers: Readonly<Record<string, number>>;
    /** The rules, not strict, that the host does not keep. */
    readonly relaxed: readonly string[];
    /** Mostly the part of the class that runs out first, less 1 for each of `strands`. Higher is better. */
    readonly score: number;
    /** The scarce classes, such as GPUs, that it would leave with too little beside them. Absent if none. */
    readonly strands?: readonly string[];
    /** By class, the share that would be free (spread) or used (pack). */
    readonly parts: Readonly<Record<string, number>>;
    readonly host: Named;
  }[];
}

/** Everything that the consumer is to hold. Empty allocations end the consumer. */
export interface Claim {
  readonly allocations: AllocationsByProvider;
  readonly project_id: string;
  readonly user_id: string;
  /** Null for a new consumer. */
  readonly consumer_generation: number | null;
  readonly mappings?: Mappings;
  readonly consumer_type: string;
}

export type ClaimsByConsumer = Readonly<Record<string, Claim>>;

export interface Consumer {
  readonly uuid: string;
  readonly project_id: string;
  readonly user_id: string;
  readonly consumer_type: string | null;
  readonly generation: number;
  readonly created_at: string;
  readonly updated_at: string;
  /** This and `expires_at` are absent for one that does not expire. */
  readonly ttl_seconds?: number;
  readonly expires_at?: string;
  readonly labels: Labels;
  /** The source that last described it. */
  readonly source: string | null;
  /** Null unless Berth placed it or a source described it, and it holds the amounts that it asked for. */
  readonly request: Readonly<Record<string, unknown>> | null;
  /** The roots of its non-sharing providers. */
  readonly hosts: readonly Named[];
  /** By provider UUID. */
  readonly allocations: Readonly<
    Record<
      string,
      {
        readonly name: string;
        readonly resources: Amounts;
      }
    >
  >;
}

export interface ConsumerAllocations {
  readonly allocations: AllocationsByProvider;
  readonly project_id?: string;
  readonly user_id?: string;
  readonly consumer_generation?: number;
  /** `unknown` for an untyped consumer. */
  readonly consumer_type?: string;
}

export interface ConsumerEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'consumer.created' | 'consumer.updated' | 'consumer.deleted';
  readonly before: {
    readonly project_id: string;
    readonly user_id: string;
    readonly consumer_type: string | null;
    readonly generation: number;
    readonly allocations: Holdings;
    /** Left out when there are none. */
    readonly labels?: Labels;
  } | null;
  readonly after: {
    readonly project_id: string;
    readonly user_id: string;
    readonly consumer_type: string | null;
    readonly generation: number;
    readonly allocations: Holdings;
    /** Left out when there are none. */
    readonly labels?: Labels;
  } | null;
}

export interface ConsumerList {
  readonly consumers: readonly Consumer[];
  readonly next: string | null;
  readonly total?: number;
}

export interface ConsumerRenewal {
  readonly consumers: readonly string[];
}

export type Coverage = 'ledger' | 'owners';
export const COVERAGES: readonly Coverage[] = ['ledger', 'owners'];

export interface DefaultChild {
  readonly name: string;
  /** By class. Null removes the class. Fields that are not given stay. */
  readonly inventories?: Readonly<Record<string, Inventory | null>>;
  /** Each is added, or removed if it starts with `!`. Others stay. */
  readonly traits?: readonly string[];
  /** Each is added, or removed if it starts with `!`. Others stay. */
  readonly aggregates?: readonly string[];
  /** Of the same form. */
  readonly children?: readonly DefaultChild[];
}

export interface Difference {
  readonly uuid: string;
  readonly name: string;
  readonly outcome: 'created' | 'changed' | 'identical' | 'removed';
  /** One line a difference. */
  readonly changes: readonly string[];
}

export interface DomainVerdict {
  /** The host's name, or the label's value. */
  readonly name: string;
  /** Null for a host that is a domain of its own. */
  readonly label: string | null;
  readonly hosts: number;
  readonly consumers: number;
  readonly stranded_count: number;
  /** The first 100. */
  readonly stranded: readonly Blocker[];
}

export interface ErrorDetail {
  readonly status: number;
  readonly title: string;
  readonly detail: string;
  readonly request_id: string;
  readonly code: string;
  /** The keys and indexes that lead to the faulty part of the body. */
  readonly field?: readonly (string | number)[];
  /** For `berth.no_fit`. */
  readonly outcome?: 'impossible' | 'gave_up';
  /** The one that could not be placed. */
  readonly consumer?: string;
  /**
   * For `berth.no_fit`, and a limit per host. Whether it would fit with every consumer gone and every host in
   * service.
   */
  readonly fits_when_empty?: boolean;
  /** For a `replace` that does not fit. Whether another host would do. */
  readonly fits_elsewhere?: boolean;
  /** This and the next five are for `berth.over_quota`. */
  readonly project_id?: string;
  readonly resource_class?: string;
  readonly limit?: number;
  readonly used?: number;
  /** By how much the use would rise. */
  readonly requested?: number;
  /** For a limit per host. */
  readonly host?: Named;
  readonly explanation?: Explanation;
  readonly log?: readonly LogLine[];
}

export interface Errors {
  readonly errors: readonly ErrorDetail[];
}

export interface EventPage {
  /** The `after` for the following page, now or later. */
  readonly next: string;
  /** Whether the limit cut this page short. */
  readonly more: boolean;
  readonly events: readonly JournalEvent[];
}

export interface Explanation {
  readonly summary: string;
  readonly hosts: number;
  readonly fitting: number;
  /** In the order applied. A host is counted under the first that it fails. */
  readonly constraints: readonly {
    readonly constraint: string;
    readonly reason: string;
    readonly removed: number;
    readonly remaining: number;
  }[];
  readonly nearest: readonly Miss[];
  readonly notes: readonly string[];
}

/** Free is summed by inventory, and is never below zero. */
export interface Figures {
  readonly capacity: number;
  readonly used: number;
  readonly free: number;
  /** The part of `free` that is on hosts that are active and not disabled. */
  readonly available: number;
  /** The rest of `free`. */
  readonly out_of_service: number;
}

export interface Finding {
  readonly kind: FindingKind;
  readonly consumer: string | null;
  /** Its `name` label, if it had one. */
  readonly consumer_name?: string;
  readonly provider: string | null;
  readonly provider_name: string | null;
  readonly action: 'delete' | 'trim' | 'recount' | 'mend' | 'none';
  readonly detail: string;
  readonly next_step: string;
  /**
   * `owners_partial`: it has no action, because `owners_complete` was false. `no_room`: it was not restored,
   * but `force` would restore it.
   */
  readonly code?: 'owners_partial' | 'no_room';
  /** For a delete or a trim, what would be removed. For a mend, all that the consumer is to hold. */
  readonly allocations?: Holdings;
  readonly resource_class?: string;
  readonly rule?: string;
  readonly project_id?: string;
  readonly figures?: Readonly<Record<string, number>>;
  readonly outcome: 'repaired' | 'skipped' | 'restored' | 'not_restored' | 'would_repair' | 'would_restore' | null;
  /** Why it was skipped or not restored. */
  readonly reason: string | null;
}

export type FindingKind = OwnerFindingKind | LedgerFindingKind;

export interface Fleet {
  /** For every host of the document. A host's own entry is laid over them. */
  readonly defaults?: {
    readonly state?: HostState;
    readonly labels?: LabelChanges;
    /** By class. Null removes the class. Fields that are not given stay. */
    readonly inventories?: Readonly<Record<string, Inventory | null>>;
    /** Each is added, or removed if it starts with `!`. Others stay. */
    readonly traits?: readonly string[];
    /** Each is added, or removed if it starts with `!`. Others stay. */
    readonly aggregates?: readonly string[];
    readonly children?: readonly DefaultChild[];
  };
  readonly hosts: readonly HostEntry[];
}

/** Berth makes a `grow` plan itself, for a host that a placement starts. */
export type Goal = 'drain' | 'recover' | 'rebalance' | 'scale-in' | 'grow' | 'roll';
export const GOALS: readonly Goal[] = ['drain', 'recover', 'rebalance', 'scale-in', 'grow', 'roll'];

export interface Headroom {
  readonly count: number;
  /** Those with room for at least one. */
  readonly hosts: number;
  /** The class that ends it on the most hosts. */
  readonly runs_out_first: string | null;
  /** With `survive`, the host or `key=value` whose loss leaves the least room. */
  readonly worst_loss?: string;
  readonly limits: readonly {
    readonly resource_class: string;
    readonly hosts: number;
  }[];
  readonly summary: string;
}

export interface HealRequest {
  readonly owners: readonly (Owner | string)[];
  /** An owner whose allocation was released or changed after this time is skipped. */
  readonly owners_as_of: string;
  readonly owners_sources?: readonly OwnersSource[];
  /**
   * Also correct the host and the amounts of an allocation, for the classes that its owner lists. The default
   * is `false`.
   */
  readonly mend?: boolean;
  /** The default is `false`. */
  readonly dry_run?: boolean;
}

export interface HealResult {
  readonly consumer: string;
  readonly host: string | null;
  readonly outcome: 'created' | 'would_create' | 'mended' | 'would_mend' | 'skipped';
  /** What was wrong with the allocation that it had. */
  readonly detail?: string;
  readonly reason: string | null;
  readonly allocations: Holdings | null;
}

export interface HealResults {
  readonly dry_run: boolean;
  /** The audit that records a mend, and can undo it. */
  readonly audit_id: number | null;
  readonly results: readonly HealResult[];
}

/** Amounts by provider UUID. */
export type Holdings = Readonly<Record<string, Amounts>>;

export interface Host {
  readonly uuid: string;
  readonly name: string;
  readonly state: HostState;
  readonly state_reason: string | null;
  /** Null while it is active. */
  readonly state_set_by: string | null;
  /** `source`, or a plan as in `plan 3`, if that set the state and may lift it. Null for a person. */
  readonly state_owner: string | null;
  readonly labels: Labels;
  /** The source that last described it. */
  readonly source: string | null;
  /** The template that it was started from. */
  readonly template: string | null;
  /** Those of any of its providers. */
  readonly aggregates: readonly string[];
  readonly provider_count: number;
  /** By class, children included. */
  readonly resources: Readonly<Record<string, Figures>>;
}

export interface HostDetail {
  readonly uuid: string;
  readonly name: string;
  readonly state: HostState;
  readonly state_reason: string | null;
  /** Null while it is active. */
  readonly state_set_by: string | null;
  /** `source`, or a plan as in `plan 3`, if that set the state and may lift it. Null for a person. */
  readonly state_owner: string | null;
  readonly labels: Labels;
  /** The source that last described it. */
  readonly source: string | null;
  /** The template that it was started from. */
  readonly template: string | null;
  /** Those of any of its providers. */
  readonly aggregates: readonly string[];
  readonly provider_count: number;
  /** By class, children included. */
  readonly resources: Readonly<Record<string, Figures>>;
  /** Each is followed by its descendants. */
  readonly providers: readonly Provider[];
  readonly last_maintenance?: Maintenance;
}

export interface HostEdit {
  readonly state?: HostState;
  readonly state_reason?: string;
  readonly labels?: LabelChanges;
}

export interface HostEntry {
  readonly name: string;
  readonly uuid?: string;
  readonly state?: HostState;
  readonly state_reason?: string;
  readonly labels?: LabelChanges;
  /** By class. Null removes the class. Fields that are not given stay. */
  readonly inventories?: Readonly<Record<string, Inventory | null>>;
  /** Each is added, or removed if it starts with `!`. Others stay. */
  readonly traits?: readonly string[];
  /** Each is added, or removed if it starts with `!`. Others stay. */
  readonly aggregates?: readonly string[];
  readonly children?: readonly Child[];
}

export interface HostLabelsEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'host.labels';
  readonly before: Labels | null;
  readonly after: Labels | null;
}

export interface HostList {
  readonly hosts: readonly Host[];
  readonly next: string | null;
  readonly total?: number;
}

export type HostState = 'active' | 'cordoned' | 'down' | 'provisioning';
export const HOST_STATES: readonly HostState[] = ['active', 'cordoned', 'down', 'provisioning'];

export interface HostStateEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'host.state';
  readonly before: {
    readonly state: HostState;
    readonly reason?: string;
  } | null;
  readonly after: {
    readonly state: HostState;
    readonly reason?: string;
  } | null;
}

export interface HostStep {
  readonly id: number;
  readonly plan: number;
  /** Its plan's, or `rebalance` for a move that makes room. */
  readonly goal: Goal;
  readonly state: StepState;
  /** A step waits until the plan's earlier waves have ended. */
  readonly wave: number;
  /** Why it was planned again or failed, and which rules it relaxes. */
  readonly note: string | null;
  readonly executor: string | null;
  readonly lease_expires_at: string | null;
  /** True if it is running and its lease has run out, by the database's clock. Otherwise absent. */
  readonly lease_expired?: boolean;
  readonly finished_at: string | null;
  /** The last 50. */
  readonly attempts: readonly Attempt[];
  readonly dry_run?: boolean;
  readonly kind: 'start_host' | 'stop_host' | 'maintain_host';
  readonly host: StepHost;
  readonly consumers: readonly never[];
}

export interface Identity {
  readonly auth: AuthMode;
  /** For an API token, `token:` and its name. */
  readonly user_id: string;
  /** `fleet` is an API token that names no project. */
  readonly scope: 'project' | 'system' | 'domain' | 'unscoped' | 'fleet';
  readonly project_id: string | null;
  readonly roles: readonly string[];
  /** The access rules that the caller passes, at least for its own project. */
  readonly rules: readonly string[];
}

export interface InventoriesEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'provider.inventories';
  /** By class, with Placement's inventory fields. */
  readonly before: Readonly<Record<string, Readonly<Record<string, number>>>> | null;
  /** By class, with Placement's inventory fields. */
  readonly after: Readonly<Record<string, Readonly<Record<string, number>>>> | null;
}

/** A bare number is the total. */
export type Inventory =
  | number
  | {
      readonly total?: number;
      readonly reserved?: number;
      readonly min_unit?: number;
      readonly max_unit?: number;
      readonly step_size?: number;
      readonly allocation_ratio?: number;
    };

export interface IssuedToken {
  readonly name: string;
  readonly roles: readonly string[];
  readonly project_id: string | null;
  readonly created_at: string;
  readonly created_by: string;
  readonly expires_at: string | null;
  readonly expired: boolean;
  readonly dry_run?: boolean;
  /** What to send in X-Auth-Token or as a bearer token. */
  readonly secret: string;
}

/** `before` is what changed, as it was, and null for something new. `after` is null for something deleted. */
export type JournalEvent =
  | ConsumerEvent
  | ProviderEvent
  | InventoriesEvent
  | RecountEvent
  | NamesEvent
  | HostStateEvent
  | HostLabelsEvent
  | ProjectEvent
  | LimitsEvent
  | PolicyEvent
  | SourceEvent
  | TemplateEvent
  | PlanEvent
  | StepEvent
  | TokenEvent
  | ReloadEvent;
export const JOURNAL_EVENT_KINDS: readonly JournalEvent['kind'][] = [
  'consumer.created',
  'consumer.updated',
  'consumer.deleted',
  'provider.created',
  'provider.updated',
  'provider.deleted',
  'provider.inventories',
  'provider.recounted',
  'provider.traits',
  'provider.aggregates',
  'trait.created',
  'trait.deleted',
  'resource_class.created',
  'resource_class.renamed',
  'resource_class.deleted',
  'host.state',
  'host.labels',
  'project.labels',
  'project.limits',
  'policy.updated',
  'host.source',
  'source.rules',
  'source.deleted',
  'template.saved',
  'template.deleted',
  'plan.started',
  'plan.cancelled',
  'plan.paused',
  'plan.resumed',
  'step.succeeded',
  'step.failed',
  'token.created',
  'token.revoked',
  'fleet.reloaded',
];

/** Null removes a label. Keys that are not named stay. */
export type LabelChanges = Readonly<Record<string, string | null>>;

export interface LabelEdit {
  readonly labels: LabelChanges;
}

export interface LabelRequest {
  readonly kind: 'hosts' | 'consumers';
  readonly select: string;
  readonly search?: string;
  readonly over_capacity?: boolean;
  /** Of those that match, only these. Give the UUIDs that a dry run listed, and no other can change. */
  readonly only?: readonly string[];
  readonly labels?: LabelChanges;
  /**
   * Only for hosts, and not `provisioning`. The caller must also pass `berth:hosts:update`. A host that is
   * down or provisioning keeps its state, unless the selector names that state, as in `@state=down`.
   */
  readonly state?: HostState;
  readonly state_reason?: string;
  /** Only say what would change. */
  readonly dry_run?: boolean;
}

export interface Labelling {
  readonly dry_run: boolean;
  readonly matched: number;
  /** Those that differ afterwards, by name. A consumer's name is its UUID. */
  readonly changed: readonly {
    readonly uuid: string;
    readonly name: string;
    readonly labels: Labels;
  }[];
}

export type Labels = Readonly<Record<string, string>>;

export interface Lease {
  readonly step: Step | null;
  readonly lease: string | null;
  /** Steps of those kinds that are open or yet to come, unless their plan is paused. */
  readonly open: number;
}

export interface LeaseRequest {
  /** A name for people to read. */
  readonly executor: string;
  /** Only this plan's steps. */
  readonly plan?: number;
  /**
   * No step on a host of another source, and none that starts or stops a host but from this source's
   * templates.
   */
  readonly source?: string;
  /** The kinds that it carries out. The default is `move`, `stop`, `start_host` and `stop_host`. */
  readonly kinds?: readonly StepKind[];
  readonly lease_seconds?: number;
}

export type LedgerFindingKind = 'over_capacity' | 'unit_violation' | 'counter_drift' | 'rule_breach' | 'over_quota';
export const LEDGER_FINDING_KINDS: readonly LedgerFindingKind[] = [
  'over_capacity',
  'unit_violation',
  'counter_drift',
  'rule_breach',
  'over_quota',
];

export interface Leftover {
  readonly consumer: string;
  readonly labels: Labels;
  readonly host: Named;
  /** Null if it holds the resources itself. */
  readonly through: {
    readonly kind: 'hold' | 'migration';
    readonly uuid: string;
  } | null;
}

/** By resource class. Null removes a limit, or all of them. Classes that are not named stay. */
export type LimitChanges = Readonly<Record<string, number | null>> | null;

/** By resource class. */
export type Limits = Readonly<Record<string, number>>;

export interface LimitsEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'project.limits';
  readonly before: {
    readonly id: string;
    readonly limits: Limits;
    readonly limits_per_host: Limits;
  } | null;
  readonly after: {
    readonly id: string;
    readonly limits: Limits;
    readonly limits_per_host: Limits;
  } | null;
}

export interface LogLine {
  readonly consumer: string;
  readonly level: 'info' | 'warn' | 'error';
  readonly message: string;
}

/** The last result of a roll's `maintain_host` step on a host. */
export interface Maintenance {
  readonly at: string;
  /** Who made the plan. */
  readonly by: string;
  readonly executor: string | null;
  readonly plan: number;
  readonly step: number;
  readonly outcome: 'succeeded' | 'failed';
  readonly note: string | null;
}

/** The providers that serve each request group, by its suffix. Ignored in a request. */
export type Mappings = Readonly<Record<string, readonly string[]>>;

export interface Miss {
  readonly host: Named;
  readonly constraint: string;
  readonly reason: string;
  readonly shortages: readonly Shortage[];
}

export interface MoveStep {
  readonly id: number;
  readonly plan: number;
  /** Its plan's, or `rebalance` for a move that makes room. */
  readonly goal: Goal;
  readonly state: StepState;
  /** A step waits until the plan's earlier waves have ended. */
  readonly wave: number;
  /** Why it was planned again or failed, and which rules it relaxes. */
  readonly note: string | null;
  readonly executor: string | null;
  readonly lease_expires_at: string | null;
  /** True if it is running and its lease has run out, by the database's clock. Otherwise absent. */
  readonly lease_expired?: boolean;
  readonly finished_at: string | null;
  /** The last 50. */
  readonly attempts: readonly Attempt[];
  readonly dry_run?: boolean;
  readonly kind: 'move';
  readonly host: null;
  /** More than one only if they must stay together. */
  readonly consumers: readonly MovedConsumer[];
}

export interface MovedConsumer {
  readonly uuid: string;
  readonly project_id: string;
  readonly user_id: string;
  readonly consumer_type: string | null;
  readonly labels: Labels;
  readonly from: StepHost;
  readonly from_allocations: Holdings;
  readonly to: StepHost;
  readonly to_allocations: Holdings;
  /** It exists while the step is pending or running. */
  readonly hold: string;
}

export interface Named {
  readonly uuid: string;
  readonly name: string;
}

export interface NamesEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind:
    | 'provider.traits'
    | 'provider.aggregates'
    | 'trait.created'
    | 'trait.deleted'
    | 'resource_class.created'
    | 'resource_class.renamed'
    | 'resource_class.deleted';
  readonly before: readonly string[] | null;
  readonly after: readonly string[] | null;
}

/** Something that exists, and so may hold allocations under its UUID. */
export interface Owner {
  readonly uuid: string;
  /** A provider's UUID, name, or first DNS label. */
  readonly host?: string;
  /** Being built, moved or shelved: it may hold anything or nothing. */
  readonly in_transition?: boolean;
  /** If given, only its shares on these hosts may be trimmed. */
  readonly left_hosts?: readonly string[];
  readonly project_id?: string;
  readonly user_id?: string;
  readonly consumer_type?: string;
  readonly resources?: Amounts;
  /** Why heal must skip it. */
  readonly unknown_needs?: string;
  /** Its file ended in this part of it, with no line break. Nothing is trimmed or mended on a cut value. */
  readonly may_be_cut?: 'host' | 'resources' | 'state';
}

/** Only a comparison with owners can find these. They are reported first, in this order. */
export type OwnerFindingKind = 'orphan' | 'leftover' | 'missing_allocation' | 'wrong_host' | 'wrong_resources';
export const OWNER_FINDING_KINDS: readonly OwnerFindingKind[] = [
  'orphan',
  'leftover',
  'missing_allocation',
  'wrong_host',
  'wrong_resources',
];

export interface OwnersSource {
  readonly kind: 'file' | 'nova';
  readonly name: string;
  readonly owners: number;
  readonly listed_at?: string;
  /** Of the file's bytes. */
  readonly sha256?: string;
}

export interface Placed {
  readonly consumer: string;
  readonly host: {
    readonly uuid: string;
    readonly name: string;
    readonly state: HostState;
  };
  /** By provider UUID, as in Placement's routes. */
  readonly allocations: Readonly<
    Record<
      string,
      {
        readonly resources: Amounts;
      }
    >
  >;
  readonly explanation: ChoiceExplanation;
}

export interface PlacementRequest {
  /** The default is `false`. */
  readonly dry_run?: boolean;
  /** Start a host from a template if none fits. The default is `false`. */
  readonly allow_new_hosts?: boolean;
  /**
   * A consumer that exists gets its new request on the host that it has. Labels that are left out stay. The
   * default is `false`.
   */
  readonly replace?: boolean;
  /** A draft to try, for a dry run. */
  readonly policy?: Policy;
  readonly consumers: readonly WantedConsumer[];
}

export interface Placements {
  readonly dry_run: boolean;
  readonly policy_generation: number;
  readonly log: readonly LogLine[];
  readonly placements: readonly Placed[];
}

export interface Plan {
  readonly id: number;
  readonly goal: Goal;
  /** `done` and `incomplete` say whether the goal held, by the ledger, when the plan ended. */
  readonly state: 'proposed' | 'running' | 'paused' | 'done' | 'incomplete' | 'cancelled';
  readonly actor: string;
  readonly created_at: string;
  readonly started_at: string | null;
  readonly cancelled_at: string | null;
  /** Why it is paused. */
  readonly pause_reason?: string;
  readonly request: {
    /** Picks hosts. A drain needs it. */
    readonly select?: string;
    /** For drain and roll. Stop the consumers that cannot move. */
    readonly stop_blocked?: boolean;
    /** Move a consumer with no stored request as what it holds. */
    readonly assume_same_resources?: boolean;
    /** For all that empty hosts. False forbids moving others to make room. */
    readonly make_room?: boolean;
    /** For rebalance. The default is `100`. */
    readonly max_moves?: number;
    /** For rebalance. Neither even out load nor free hosts. */
    readonly rules_only?: boolean;
    /** For scale-in. The default is `600`. */
    readonly empty_for_seconds?: number;
    /** For roll. `label:KEY`: no batch spans two values. */
    readonly by?: string;
    /** For roll. The most hosts at once; 1 by default. */
    readonly batch?: number;
    /** For roll. It pauses when this many hosts have failed; 1 by default. */
    readonly max_failures?: number;
    /** For roll. False moves and cordons nothing. */
    readonly drain?: boolean;
    /** For roll. False leaves out the evening out at its end. */
    readonly rebalance?: boolean;
  };
  readonly progress: PlanProgress;
  /** Those to empty, stop or maintain. */
  readonly hosts: readonly Named[];
  /** For roll, in their order. */
  readonly domains?: readonly RollDomain[];
  readonly blockers: readonly Blocker[];
  /** For rebalance. The fullest host's load less the emptiest's. */
  readonly imbalance: {
    readonly before: number;
    readonly after: number;
  } | null;
  /** For drain, recover and rebalance. By class, the highest share in use on any host that it concerns. */
  readonly peaks?: Readonly<
    Record<
      string,
      {
        readonly before: number;
        readonly after: number;
      }
    >
  >;
  readonly notes: readonly string[];
  /**
   * The causes among the notes that a caller can act on. `no_request`: consumers stay for want of
   * `assume_same_resources`. `search_limit`: a narrower `select` may find more moves. `no_host_down`: a
   * recovery found no host that is marked down.
   */
  readonly note_codes?: readonly ('no_request' | 'search_limit' | 'no_host_down')[];
  /** Whether the plan has ended, and its goal holds in the ledger now. */
  readonly goal_holds: boolean;
  /** Why the goal of a plan that has ended does not hold now. */
  readonly unmet: string | null;
  /** For a plan that has ended, the first 1,000 who are now on a host that they were to leave. */
  readonly left: readonly Leftover[];
  readonly left_count: number;
  readonly steps: readonly Step[];
  readonly dry_run?: boolean;
}

export interface PlanEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'plan.started' | 'plan.cancelled' | 'plan.paused' | 'plan.resumed';
  readonly before: {
    readonly plan: number;
    readonly goal: Goal;
  } | null;
  readonly after: {
    readonly plan: number;
    readonly goal: Goal;
  } | null;
}

export interface PlanList {
  readonly plans: readonly PlanSummary[];
  readonly next: string | null;
}

/**
 * `moved`, `stopped`, `remaining` and `blocked` count consumers, or hosts to start or stop. The others count
 * steps. Once a plan has ended, `remaining` is who was left then, apart from its blockers.
 */
export interface PlanProgress {
  readonly steps: number;
  readonly succeeded: number;
  readonly remaining: number;
  readonly failed: number;
  readonly cancelled: number;
  readonly moved: number;
  readonly stopped: number;
  readonly blocked: number;
}

export interface PlanRequest {
  readonly goal: 'drain' | 'recover' | 'rebalance' | 'scale-in' | 'roll';
  /** As in the query. */
  readonly dry_run?: boolean;
  /** Picks hosts. A drain needs it. */
  readonly select?: string;
  /** For drain and roll. Stop the consumers that cannot move. */
  readonly stop_blocked?: boolean;
  /** Move a consumer with no stored request as what it holds. */
  readonly assume_same_resources?: boolean;
  /** For all that empty hosts. False forbids moving others to make room. */
  readonly make_room?: boolean;
  /** For rebalance. The default is `100`. */
  readonly max_moves?: number;
  /** For rebalance. Neither even out load nor free hosts. */
  readonly rules_only?: boolean;
  /** For scale-in. The default is `600`. */
  readonly empty_for_seconds?: number;
  /** For roll. `label:KEY`: no batch spans two values. */
  readonly by?: string;
  /** For roll. The most hosts at once; 1 by default. */
  readonly batch?: number;
  /** For roll. It pauses when this many hosts have failed; 1 by default. */
  readonly max_failures?: number;
  /** For roll. False moves and cordons nothing. */
  readonly drain?: boolean;
  /** For roll. False leaves out the evening out at its end. */
  readonly rebalance?: boolean;
}

export interface PlanSummary {
  readonly id: number;
  readonly goal: Goal;
  /** `done` and `incomplete` say whether the goal held, by the ledger, when the plan ended. */
  readonly state: 'proposed' | 'running' | 'paused' | 'done' | 'incomplete' | 'cancelled';
  readonly actor: string;
  readonly created_at: string;
  readonly started_at: string | null;
  readonly cancelled_at: string | null;
  /** Why it is paused. */
  readonly pause_reason?: string;
  readonly request: {
    /** Picks hosts. A drain needs it. */
    readonly select?: string;
    /** For drain and roll. Stop the consumers that cannot move. */
    readonly stop_blocked?: boolean;
    /** Move a consumer with no stored request as what it holds. */
    readonly assume_same_resources?: boolean;
    /** For all that empty hosts. False forbids moving others to make room. */
    readonly make_room?: boolean;
    /** For rebalance. The default is `100`. */
    readonly max_moves?: number;
    /** For rebalance. Neither even out load nor free hosts. */
    readonly rules_only?: boolean;
    /** For scale-in. The default is `600`. */
    readonly empty_for_seconds?: number;
    /** For roll. `label:KEY`: no batch spans two values. */
    readonly by?: string;
    /** For roll. The most hosts at once; 1 by default. */
    readonly batch?: number;
    /** For roll. It pauses when this many hosts have failed; 1 by default. */
    readonly max_failures?: number;
    /** For roll. False moves and cordons nothing. */
    readonly drain?: boolean;
    /** For roll. False leaves out the evening out at its end. */
    readonly rebalance?: boolean;
  };
  readonly progress: PlanProgress;
}

export interface Policy {
  /** It is 0 before the first write. A dry run may leave it out. */
  readonly generation?: number;
  /** The default is `spread`. */
  readonly strategy?: 'spread' | 'pack';
  /** By resource class. A class that is not named weighs 1. */
  readonly weights?: Readonly<Record<string, number>>;
  readonly rules?: readonly Rule[];
  /** JavaScript that defines instance_placement. */
  readonly script?: string | null;
}

export interface PolicyAnswer {
  /** It is 0 before the first write. A dry run may leave it out. */
  readonly generation: number;
  /** The default is `spread`. */
  readonly strategy: 'spread' | 'pack';
  /** By resource class. A class that is not named weighs 1. */
  readonly weights: Readonly<Record<string, number>>;
  readonly rules: readonly Rule[];
  /** JavaScript that defines instance_placement. */
  readonly script: string | null;
  readonly dry_run?: boolean;
  /** Labels and tiers that no host has. */
  readonly notes?: readonly string[];
  readonly breach_count?: number;
  /** The first 10,000, strict rules first. */
  readonly breaches?: readonly Breach[];
}

export interface PolicyEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'policy.updated';
  readonly before: Policy | null;
  readonly after: Policy | null;
}

export interface Project {
  readonly id: string;
  readonly dry_run?: boolean;
  readonly labels: Labels;
  /** This and the next two are absent for a project with no limit. */
  readonly limits?: Limits;
  readonly limits_per_host?: Limits;
  /** What counts towards `limits`. A move counts once. */
  readonly used?: Limits;
}

export interface ProjectEdit {
  readonly labels?: LabelChanges;
  readonly limits?: LimitChanges;
  readonly limits_per_host?: LimitChanges;
}

export interface ProjectEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'project.labels';
  readonly before: {
    readonly id: string;
    readonly labels: Labels;
  } | null;
  readonly after: {
    readonly id: string;
    readonly labels: Labels;
  } | null;
}

export interface ProjectList {
  readonly projects: readonly ProjectSummary[];
  readonly next: string | null;
}

export interface ProjectSummary {
  readonly id: string;
  readonly labels: Labels;
  /** The holds of plans are left out. */
  readonly consumers: number;
  /** Those without a type are `unknown`. */
  readonly consumers_by_type: Readonly<Record<string, number>>;
  /** What its consumers hold. If it has a limit, this is what counts towards it, so a move counts once. */
  readonly used: Limits;
  readonly limits: Limits;
  readonly limits_per_host: Limits;
}

export interface Provider {
  readonly uuid: string;
  readonly name: string;
  readonly parent_uuid: string | null;
  readonly generation: number;
  /** By class. */
  readonly inventories: Readonly<
    Record<
      string,
      {
        readonly total: number;
        readonly reserved: number;
        readonly min_unit: number;
        readonly max_unit: number;
        readonly step_size: number;
        readonly allocation_ratio: number;
        readonly capacity: number;
        readonly used: number;
        readonly free: number;
        readonly available: number;
        readonly out_of_service: number;
      }
    >
  >;
  readonly traits: readonly string[];
  readonly aggregates: readonly string[];
}

export interface ProviderEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'provider.created' | 'provider.updated' | 'provider.deleted';
  readonly before: {
    readonly name: string;
    readonly parent_provider_uuid: string | null;
    /** This and the next are of one that is deleted. */
    readonly labels?: Labels;
    readonly inventories?: Readonly<Record<string, Readonly<Record<string, number>>>>;
  } | null;
  readonly after: {
    readonly name: string;
    readonly parent_provider_uuid: string | null;
    /** This and the next are of one that is deleted. */
    readonly labels?: Labels;
    readonly inventories?: Readonly<Record<string, Readonly<Record<string, number>>>>;
  } | null;
}

export interface QuotaList {
  readonly projects: readonly Project[];
  readonly next: string | null;
}

export interface RecountEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'provider.recounted';
  /** The use of a class. */
  readonly before: Readonly<Record<string, number>> | null;
  /** The use of a class. */
  readonly after: Readonly<Record<string, number>> | null;
}

export interface ReloadEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'fleet.reloaded';
  /** For an import, its source and its counts. */
  readonly before: Readonly<Record<string, string | number>> | null;
  /** For an import, its source and its counts. */
  readonly after: Readonly<Record<string, string | number>> | null;
}

export interface Renewal {
  readonly lease: string;
  readonly lease_seconds?: number;
  readonly attempt?: Attempt;
}

export interface Renewed {
  /** One that exists and does not expire is neither renewed nor gone. */
  readonly renewed: number;
  readonly gone: readonly string[];
}

export interface RepairRequest {
  /** The cap on deletes and trims. It replaces the guards `cap`, `share_deleted` and `unknown_owners`. */
  readonly max_deletions?: number;
}

/** An /allocation_candidates query as JSON. Keys with one suffix form a group. */
export interface Request {
  readonly group_policy?: 'none' | 'isolate';
  readonly root_required?: string | readonly (string | readonly string[])[];
  /** Sets of suffixes, such as `[["_A", "_B"]]`. */
  readonly same_subtree?: string | readonly (string | readonly string[])[];
  /** Ignored. */
  readonly limit?: number;
  readonly [key: `resources${string}`]: Amounts | undefined;
  readonly [key: `required${string}`]: string | readonly (string | readonly string[])[] | undefined;
  readonly [key: `member_of${string}`]: string | readonly (string | readonly string[])[] | undefined;
  readonly [key: `in_tree${string}`]: string | undefined;
  readonly [key: `count${string}`]: number | undefined;
}

export interface Resilience {
  readonly by: string;
  readonly resilient: boolean;
  readonly notes: readonly string[];
  readonly domains: readonly DomainVerdict[];
}

export interface Retirement {
  readonly dry_run: boolean;
  readonly providers: readonly Named[];
}

export interface RollDomain {
  /** The label's value, or the name of a host that lacks it. Without `by` it is `all`. */
  readonly name: string;
  readonly hosts: readonly {
    readonly uuid: string;
    readonly name: string;
    readonly stage: 'waiting' | 'draining' | 'maintaining' | 'done' | 'failed' | 'skipped';
  }[];
}

export interface Rule {
  readonly name: string;
  readonly kind: 'locate' | 'apart' | 'together';
  /** Picks the consumers that it binds. */
  readonly select: string;
  /** The default is `true`. */
  readonly strict?: boolean;
  /** For locate. Selectors of hosts, the preferred first. */
  readonly tiers?: readonly string[];
  /**
   * For locate. If false, a later tier opens only when no host of the earlier ones is active. The default is
   * `true`.
   */
  readonly overflow?: boolean;
  /** For apart and together. One group for each value of this consumer's label. */
  readonly per?: string;
  /** For apart and together. Hosts with one value of this label count as one. */
  readonly across?: string;
  /** For apart. How many may share a host. The default is `1`. */
  readonly max_per_place?: number;
}

export interface Shortage {
  readonly resource_class: string;
  readonly needed: number;
  readonly free: number;
  /** Null when the figures are sums over several groups. */
  readonly provider: Named | null;
  /** Set when there is room, but not in this amount. */
  readonly unit_rules: string | null;
}

export interface SingleClaim {
  readonly allocations: AllocationsByProvider;
  readonly project_id: string;
  readonly user_id: string;
  /** Null for a new consumer. */
  readonly consumer_generation: number | null;
  readonly mappings?: Mappings;
  readonly consumer_type: string;
}

export interface Source {
  readonly name: string;
  readonly dry_run?: boolean;
  readonly as_of: string;
  /** When it was last synced, with or without a change. */
  readonly synced_at: string;
  readonly synced_by: string;
  /** How many its last view listed. */
  readonly hosts: number;
  readonly consumers: number;
  readonly rules: readonly Rule[];
}

export interface SourceConsumer {
  readonly uuid: string;
  /** It becomes the label `name`. */
  readonly name?: string;
  readonly project_id?: string;
  readonly user_id?: string;
  /** The default is `BERTH`. */
  readonly consumer_type?: string;
  /** A name or a UUID. */
  readonly host?: string;
  /** What it uses on `host`. Leave it out if the platform writes its own allocations. */
  readonly resources?: Readonly<Record<string, number>>;
  readonly labels?: Labels;
  /** What a move must find for it. If it names no resources, they are those that the consumer holds. */
  readonly request?: Request;
}

export interface SourceEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'host.source' | 'source.rules' | 'source.deleted';
  readonly before: {
    readonly source: string | null;
    readonly rules?: readonly Rule[];
  } | null;
  readonly after: {
    readonly source: string | null;
    readonly rules?: readonly Rule[];
  } | null;
}

export interface SourceList {
  readonly sources: readonly Source[];
  readonly next: string | null;
  /** By the database's clock, which is the one for `as_of`. */
  readonly now: string;
}

export interface SourceView {
  /** When the reading of the platform began. A time in the future counts as now. */
  readonly as_of: string;
  /** Why the view may leave something out. With any reason, nothing is removed. */
  readonly incomplete?: readonly string[];
  /** As in a fleet file. Without `inventories`, it keeps those it has, and is created only if it has children. */
  readonly hosts: readonly HostEntry[];
  readonly consumers: readonly SourceConsumer[];
  /** Guests that exist, but of which only the name could be read. Their consumers stay as they are. */
  readonly unread?: readonly {
    /** If it is given, the name need not be right. */
    readonly uuid?: string;
    readonly name: string;
    readonly project_id: string;
  }[];
  /** They bind as the policy's do, and are no part of it. */
  readonly rules?: readonly Rule[];
  /**
   * Each needs its `name`, and gets the label `berth/source`. One that is no longer listed is deleted or,
   * while it has hosts, gets a `max_hosts` of 0.
   */
  readonly templates?: readonly Template[];
}

export type Step = MoveStep | StopStep | HostStep;

export interface StepEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'step.succeeded' | 'step.failed';
  readonly before: {
    readonly step: number;
    readonly plan: number;
    readonly kind: string;
    readonly note: string | null;
  } | null;
  readonly after: {
    readonly step: number;
    readonly plan: number;
    readonly kind: string;
    readonly note: string | null;
  } | null;
}

export interface StepHost {
  readonly uuid: string;
  readonly name: string;
  /** As it was when the step was planned. */
  readonly state: HostState;
  readonly labels: Labels;
  readonly template: string | null;
}

export type StepKind = 'move' | 'stop' | 'start_host' | 'stop_host' | 'maintain_host' | 'start';
export const STEP_KINDS: readonly StepKind[] = ['move', 'stop', 'start_host', 'stop_host', 'maintain_host', 'start'];

export interface StepResult {
  readonly outcome: 'succeeded' | 'failed';
  readonly lease?: string;
  /** An admin's word, in place of a lease. */
  readonly force?: boolean;
  readonly attempt?: Attempt;
  readonly note?: string;
}

/**
 * `waiting` is started but not yet held. `pending` is held, and free for an executor to lease. A roll's
 * steps stay `proposed` until their batch's turn.
 */
export type StepState = 'proposed' | 'waiting' | 'pending' | 'running' | 'succeeded' | 'failed' | 'cancelled';
export const STEP_STATES: readonly StepState[] = [
  'proposed',
  'waiting',
  'pending',
  'running',
  'succeeded',
  'failed',
  'cancelled',
];

export interface StopStep {
  readonly id: number;
  readonly plan: number;
  /** Its plan's, or `rebalance` for a move that makes room. */
  readonly goal: Goal;
  readonly state: StepState;
  /** A step waits until the plan's earlier waves have ended. */
  readonly wave: number;
  /** Why it was planned again or failed, and which rules it relaxes. */
  readonly note: string | null;
  readonly executor: string | null;
  readonly lease_expires_at: string | null;
  /** True if it is running and its lease has run out, by the database's clock. Otherwise absent. */
  readonly lease_expired?: boolean;
  readonly finished_at: string | null;
  /** The last 50. */
  readonly attempts: readonly Attempt[];
  readonly dry_run?: boolean;
  readonly kind: 'stop' | 'start';
  readonly host: null;
  readonly consumers: readonly StoppedConsumer[];
}

export interface StoppedConsumer {
  readonly uuid: string;
  readonly project_id: string;
  readonly user_id: string;
  readonly consumer_type: string | null;
  readonly labels: Labels;
  readonly from: StepHost;
  readonly from_allocations: Holdings;
  readonly to: null;
  readonly to_allocations: null;
  readonly hold: null;
}

export interface SyncGuard {
  /**
   * `cap` and `share_deleted` are the audit's, and count the source's own hosts or consumers. `host_missing`:
   * a host vanished together with its consumers.
   */
  readonly guard: 'older' | 'incomplete' | 'cap' | 'share_deleted' | 'host_missing';
  readonly detail: string;
}

export interface Synced {
  readonly name: string;
  readonly dry_run: boolean;
  /** Those that are identical are left out. */
  readonly hosts: readonly Difference[];
  /** Those that are identical are left out. */
  readonly consumers: readonly Difference[];
  /** One line for each that is new, changed or gone. */
  readonly rules: readonly string[];
  /** Likewise. */
  readonly templates: readonly string[];
  /** Why nothing was removed. */
  readonly guards: readonly SyncGuard[];
  /** The audit whose undo puts back the consumers that were removed. */
  readonly audit_id: number | null;
  /** What was left as it is, and why. At most 1,000. */
  readonly notes: readonly string[];
}

export interface Template {
  /** If given, the same as in the path. */
  readonly name?: string;
  /** How many may exist at once. */
  readonly max_hosts: number;
  /** The cheapest is started. The default is `1`. */
  readonly cost?: number;
  /** The default is `900`. */
  readonly start_timeout_seconds?: number;
  readonly labels?: Labels;
  /** By class. */
  readonly inventories?: Readonly<
    Record<
      string,
      | number
      | {
          readonly total: number;
          readonly reserved?: number;
          readonly min_unit?: number;
          readonly max_unit?: number;
          readonly step_size?: number;
          readonly allocation_ratio?: number;
        }
    >
  >;
  readonly traits?: readonly string[];
  readonly aggregates?: readonly string[];
  readonly children?: readonly TemplateChild[];
  /** How many hosts started from it exist now. Ignored in a request. */
  readonly hosts?: number;
  /** Set while it starts no host, since its platform had no capacity. Saving the template ends that. */
  readonly passed_over?: {
    readonly until: string;
    readonly reason: string;
  };
}

export interface TemplateAnswer {
  /** If given, the same as in the path. */
  readonly name: string;
  /** How many may exist at once. */
  readonly max_hosts: number;
  /** The cheapest is started. The default is `1`. */
  readonly cost: number;
  /** The default is `900`. */
  readonly start_timeout_seconds: number;
  readonly labels?: Labels;
  /** By class. */
  readonly inventories?: Readonly<
    Record<
      string,
      | number
      | {
          readonly total: number;
          readonly reserved?: number;
          readonly min_unit?: number;
          readonly max_unit?: number;
          readonly step_size?: number;
          readonly allocation_ratio?: number;
        }
    >
  >;
  readonly traits?: readonly string[];
  readonly aggregates?: readonly string[];
  readonly children?: readonly TemplateChild[];
  /** How many hosts started from it exist now. Ignored in a request. */
  readonly hosts: number;
  /** Set while it starts no host, since its platform had no capacity. Saving the template ends that. */
  readonly passed_over?: {
    readonly until: string;
    readonly reason: string;
  };
  readonly dry_run?: boolean;
}

export interface TemplateChild {
  /** It must hold `{host}`. Ranges are written out when the template is saved. */
  readonly name: string;
  /** By class. */
  readonly inventories?: Readonly<
    Record<
      string,
      | number
      | {
          readonly total: number;
          readonly reserved?: number;
          readonly min_unit?: number;
          readonly max_unit?: number;
          readonly step_size?: number;
          readonly allocation_ratio?: number;
        }
    >
  >;
  readonly traits?: readonly string[];
  readonly aggregates?: readonly string[];
  /** Of the same form. */
  readonly children?: readonly TemplateChild[];
}

export interface TemplateEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'template.saved' | 'template.deleted';
  readonly before: Template | null;
  readonly after: Template | null;
}

export interface TemplateList {
  readonly templates: readonly TemplateAnswer[];
  readonly next: string | null;
}

export interface Token {
  readonly name: string;
  readonly roles: readonly string[];
  readonly project_id: string | null;
  readonly created_at: string;
  readonly created_by: string;
  readonly expires_at: string | null;
  readonly expired: boolean;
  readonly dry_run?: boolean;
}

export interface TokenEvent {
  readonly id: number;
  readonly at: string;
  readonly actor: string;
  readonly request_id: string | null;
  /** Set when a plan's step, a sync or an expiry made the change. */
  readonly cause: string | null;
  readonly consumer: string | null;
  readonly providers: readonly {
    readonly uuid: string;
    /** Its name now, or its last. Null only if the journal no longer has its deletion. */
    readonly name: string | null;
    /** True once it is deleted, and absent until then. */
    readonly deleted?: boolean;
  }[];
  readonly kind: 'token.created' | 'token.revoked';
  readonly before: {
    readonly name: string;
    readonly roles: readonly string[];
    readonly project_id: string | null;
    readonly expires_at: string | null;
  } | null;
  readonly after: {
    readonly name: string;
    readonly roles: readonly string[];
    readonly project_id: string | null;
    readonly expires_at: string | null;
  } | null;
}

export interface TokenList {
  readonly tokens: readonly Token[];
  readonly next: string | null;
}

export interface TokenRequest {
  readonly name: string;
  /** Case does not matter. */
  readonly roles: readonly string[];
  readonly project_id?: string;
  /** Without it the token never expires. */
  readonly expires_in_seconds?: number;
}

export interface UndoRequest {
  /** Restore past capacity too. The default is `false`. */
  readonly force?: boolean;
}

export interface Undone {
  readonly id: number;
  readonly created_at: string;
  readonly actor: string;
  readonly repaired_at: string | null;
  readonly undone_at: string | null;
  /** True for the record of a mend. */
  readonly mend?: boolean;
  /** True for one of a series, which later ones replace. */
  readonly standing?: boolean;
  /** Set for the record of what a sync of this source removed. */
  readonly source?: string;
  readonly scope: {
    readonly resource_provider: string | null;
    readonly project_id: string | null;
    readonly consumer_type: string | null;
  };
  readonly owners_checked: boolean;
  readonly owners_as_of: string | null;
  readonly owners_sources?: readonly OwnersSource[];
  /** Of the owners' UUIDs in lower case, one a line, in the order given. */
  readonly owners_sha256?: string | null;
  /** It had `confirmed_gone` and no file among its sources, so only the cap limits its repair. */
  readonly owners_confirmed?: boolean;
  readonly min_age_seconds: number;
  readonly incomplete: readonly string[];
  readonly counts: {
    /** In the whole ledger. */
    readonly consumers: number;
    readonly in_scope: number;
    readonly too_young: number;
    /** Of a type outside known_types. */
    readonly other_type: number;
    /** Compared with the owners. With none, no orphan can be found. */
    readonly judged: number;
    readonly owners: number;
    /** Owners that have no consumer. */
    readonly unknown_owners?: number;
  };
  readonly findings_by_kind: Readonly<Record<string, number>>;
  readonly notes: readonly string[];
  readonly dry_run?: boolean;
  readonly findings: readonly Finding[];
  /** What would stop its repair. */
  readonly guards: readonly {
    /**
     * `incomplete`: the view of owners is. `cap`: more deletes and trims than 5% of all consumers, and 50.
     * `share_deleted`: more than 5 deletes, and over a quarter of the consumers judged. `unknown_owners`: most
     * owners have no consumer.
     */
    readonly guard: 'incomplete' | 'cap' | 'share_deleted' | 'unknown_owners';
    readonly detail: string;
  }[];
  /** The breaches of rules that the undo brings about. The first 10,000, strict rules first. */
  readonly breaches: readonly Breach[];
}

export interface Usage {
  readonly group_by: string;
  readonly usage: readonly UsageRow[];
}

export interface UsageBackfill {
  /** Where the figures come from. Every report that takes them in repeats it. */
  readonly note: string;
  readonly claims: readonly {
    readonly from: string;
    readonly to: string;
    readonly project_id: string;
    readonly labels?: Labels;
    readonly allocations: Holdings;
  }[];
}

export interface UsageBackfilled {
  readonly claims: number;
  readonly from: string;
  readonly to: string;
  readonly dry_run?: boolean;
}

export interface UsageHistory {
  readonly group_by: string;
  /** As asked, or `complete_from` if that is later. */
  readonly from: string;
  /** As asked, or now if that is earlier. */
  readonly to: string;
  /** Nothing is known of the time before. */
  readonly complete_from: string;
  readonly notes: readonly string[];
  readonly usage: readonly UsageHistoryRow[];
}

export interface UsageHistoryRow {
  /**
   * The class, the host's name, the project, the aggregate or the label's value. Those without the label are
   * `(no KEY)`. A value that is empty, or starts with `(` or `"`, is quoted as in JSON.
   */
  readonly group: string;
  readonly resource_class: string;
  /** The amount times the hours for which it was held. */
  readonly unit_hours: number;
  readonly mean: number;
  /** The most that was held at one moment. */
  readonly peak: number;
  /** Its mean. Null for a project or a label of consumers. */
  readonly capacity: number | null;
  /** Only with `step`. */
  readonly series?: readonly UsagePoint[];
}

export interface UsagePoint {
  readonly from: string;
  readonly to: string;
  /** The amount times the hours for which it was held. */
  readonly unit_hours: number;
  readonly mean: number;
  /** The most that was held at one moment. */
  readonly peak: number;
  /** Its mean. Null for a project or a label of consumers. */
  readonly capacity: number | null;
}

export interface UsageRow {
  /**
   * The class, the host's name, the project, the aggregate or the label's value. Those without the label are
   * `(no KEY)`. A value that is empty, or starts with `(` or `"`, is quoted as in JSON.
   */
  readonly group: string;
  readonly resource_class: string;
  /** Null for a project or a label of consumers. */
  readonly capacity: number | null;
  readonly used: number;
  readonly free: number | null;
  /** The part of `free` that is on hosts that are active and not disabled. */
  readonly available: number | null;
  /** The rest of `free`. */
  readonly out_of_service: number | null;
}

export interface WantedConsumer {
  readonly uuid: string;
  readonly project_id: string;
  readonly user_id: string;
  /** The default is `BERTH`. */
  readonly consumer_type?: string;
  /** It is released unless it is renewed within this time. */
  readonly ttl_seconds?: number;
  readonly labels?: Labels;
  readonly request: Request;
}
