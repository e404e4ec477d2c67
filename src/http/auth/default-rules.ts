// Who may do what, unless --access-rules says otherwise. The placement: rules have Placement's names.

/** Rules that guard no route themselves. All but `monitor_api` are Placement's. */
export const BASE_RULES: Readonly<Record<string, string>> = {
  admin_api: 'role:admin',
  service_api: 'role:service',
  monitor_api: 'role:monitor',
  admin_or_service_api: 'role:admin or role:service',
  project_reader_api: 'role:reader and project_id:%(project_id)s',
  admin_or_project_reader_or_service_api: 'role:admin or role:service or rule:project_reader_api',
  // No default uses these, but files written for older Placements do.
  system_admin_api: 'role:admin and system_scope:all',
  system_reader_api: 'role:reader and system_scope:all',
  system_or_project_reader: 'rule:system_reader_api or rule:project_reader_api',
};

/** Placement's `enforce_new_defaults = false`: admin passes each of its base rules, as it did before they existed. */
export const LEGACY_BASE_RULES: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries(BASE_RULES).map(([name, text]) => [name, name === 'monitor_api' ? text : `role:admin or ${text}`]),
);

const ADMIN_OR_SERVICE = 'rule:admin_or_service_api';
const MONITOR_TOO = 'rule:admin_or_service_api or rule:monitor_api';

/** No berth: rule refers to a placement: rule, so opening the one kind leaves the other shut. */
export const ROUTE_RULES = {
  'berth:audits:create': ADMIN_OR_SERVICE,
  'berth:audits:list': ADMIN_OR_SERVICE,
  'berth:audits:repair': ADMIN_OR_SERVICE,
  'berth:audits:show': ADMIN_OR_SERVICE,
  'berth:audits:undo': ADMIN_OR_SERVICE,
  'berth:consumers:list': ADMIN_OR_SERVICE,
  'berth:consumers:show': ADMIN_OR_SERVICE,
  'berth:consumers:update': ADMIN_OR_SERVICE,
  'berth:events:list': ADMIN_OR_SERVICE,
  'berth:explain': ADMIN_OR_SERVICE,
  'berth:fleet:apply': ADMIN_OR_SERVICE,
  'berth:fleet:show': ADMIN_OR_SERVICE,
  'berth:headroom': MONITOR_TOO,
  'berth:heal': ADMIN_OR_SERVICE,
  'berth:hosts:delete': ADMIN_OR_SERVICE,
  'berth:hosts:list': MONITOR_TOO,
  'berth:hosts:show': MONITOR_TOO,
  'berth:hosts:update': ADMIN_OR_SERVICE,
  'berth:labels': ADMIN_OR_SERVICE,
  'berth:metrics': MONITOR_TOO,
  'berth:placements': ADMIN_OR_SERVICE,
  'berth:plans:cancel': ADMIN_OR_SERVICE,
  'berth:plans:create': ADMIN_OR_SERVICE,
  'berth:plans:list': ADMIN_OR_SERVICE,
  'berth:plans:show': ADMIN_OR_SERVICE,
  'berth:plans:start': ADMIN_OR_SERVICE,
  'berth:policy:show': ADMIN_OR_SERVICE,
  'berth:policy:update': ADMIN_OR_SERVICE,
  'berth:projects:show': ADMIN_OR_SERVICE,
  'berth:projects:update': ADMIN_OR_SERVICE,
  'berth:resilience': ADMIN_OR_SERVICE,
  'berth:steps:run': ADMIN_OR_SERVICE,
  'berth:templates:delete': ADMIN_OR_SERVICE,
  'berth:templates:list': ADMIN_OR_SERVICE,
  'berth:templates:show': ADMIN_OR_SERVICE,
  'berth:templates:update': ADMIN_OR_SERVICE,
  'berth:tokens:create': 'role:admin',
  'berth:tokens:list': 'role:admin',
  'berth:tokens:revoke': 'role:admin',
  'berth:usage': MONITOR_TOO,
  'berth:whoami': '@',
  'placement:allocation_candidates:list': ADMIN_OR_SERVICE,
  'placement:allocations:delete': ADMIN_OR_SERVICE,
  'placement:allocations:list': ADMIN_OR_SERVICE,
  'placement:allocations:manage': ADMIN_OR_SERVICE,
  'placement:allocations:update': ADMIN_OR_SERVICE,
  'placement:reshaper:reshape': 'rule:service_api',
  'placement:resource_classes:create': ADMIN_OR_SERVICE,
  'placement:resource_classes:delete': ADMIN_OR_SERVICE,
  'placement:resource_classes:list': ADMIN_OR_SERVICE,
  'placement:resource_classes:show': ADMIN_OR_SERVICE,
  'placement:resource_classes:update': ADMIN_OR_SERVICE,
  'placement:resource_providers:aggregates:list': ADMIN_OR_SERVICE,
  'placement:resource_providers:aggregates:update': ADMIN_OR_SERVICE,
  'placement:resource_providers:allocations:list': ADMIN_OR_SERVICE,
  'placement:resource_providers:create': ADMIN_OR_SERVICE,
  'placement:resource_providers:delete': ADMIN_OR_SERVICE,
  'placement:resource_providers:inventories:create': ADMIN_OR_SERVICE,
  'placement:resource_providers:inventories:delete': ADMIN_OR_SERVICE,
  'placement:resource_providers:inventories:list': ADMIN_OR_SERVICE,
  'placement:resource_providers:inventories:show': ADMIN_OR_SERVICE,
  'placement:resource_providers:inventories:update': ADMIN_OR_SERVICE,
  'placement:resource_providers:list': ADMIN_OR_SERVICE,
  'placement:resource_providers:show': ADMIN_OR_SERVICE,
  'placement:resource_providers:traits:delete': ADMIN_OR_SERVICE,
  'placement:resource_providers:traits:list': ADMIN_OR_SERVICE,
  'placement:resource_providers:traits:update': ADMIN_OR_SERVICE,
  'placement:resource_providers:update': ADMIN_OR_SERVICE,
  'placement:resource_providers:usages': MONITOR_TOO,
  'placement:traits:delete': ADMIN_OR_SERVICE,
  'placement:traits:list': ADMIN_OR_SERVICE,
  'placement:traits:show': ADMIN_OR_SERVICE,
  'placement:traits:update': ADMIN_OR_SERVICE,
  'placement:usages': 'rule:admin_or_project_reader_or_service_api or rule:monitor_api',
} satisfies Record<string, string>;

export type RuleName = keyof typeof ROUTE_RULES;
export const RULE_NAMES = Object.keys(ROUTE_RULES) as RuleName[];
