// Who may do what. The placement: rules have Placement's names and defaults.
import { Refusal } from '../../model/refusal.ts';
import type { Caller } from './caller.ts';

interface Rule {
  readonly roles: readonly string[];
  /** A role that is enough when the request is about the caller's own project. */
  readonly ownProjectRole?: string;
}

const ADMIN_OR_SERVICE: Rule = { roles: ['admin', 'service'] };

const RULES = {
  'berth:audits:create': ADMIN_OR_SERVICE,
  'berth:audits:list': ADMIN_OR_SERVICE,
  'berth:audits:repair': ADMIN_OR_SERVICE,
  'berth:audits:show': ADMIN_OR_SERVICE,
  'berth:audits:undo': ADMIN_OR_SERVICE,
  'berth:consumers:list': ADMIN_OR_SERVICE,
  'berth:consumers:show': ADMIN_OR_SERVICE,
  'berth:events:list': ADMIN_OR_SERVICE,
  'berth:explain': ADMIN_OR_SERVICE,
  'berth:heal': ADMIN_OR_SERVICE,
  'berth:hosts:delete': ADMIN_OR_SERVICE,
  'berth:hosts:list': ADMIN_OR_SERVICE,
  'berth:hosts:show': ADMIN_OR_SERVICE,
  'berth:usage': ADMIN_OR_SERVICE,
  'placement:allocation_candidates:list': ADMIN_OR_SERVICE,
  'placement:allocations:delete': ADMIN_OR_SERVICE,
  'placement:allocations:list': ADMIN_OR_SERVICE,
  'placement:allocations:manage': ADMIN_OR_SERVICE,
  'placement:allocations:update': ADMIN_OR_SERVICE,
  'placement:reshaper:reshape': { roles: ['service'] },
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
  'placement:resource_providers:usages': ADMIN_OR_SERVICE,
  'placement:traits:delete': ADMIN_OR_SERVICE,
  'placement:traits:list': ADMIN_OR_SERVICE,
  'placement:traits:show': ADMIN_OR_SERVICE,
  'placement:traits:update': ADMIN_OR_SERVICE,
  'placement:usages': { ...ADMIN_OR_SERVICE, ownProjectRole: 'reader' },
} satisfies Record<string, Rule>;

export type RuleName = keyof typeof RULES;
export const RULE_NAMES = Object.keys(RULES) as RuleName[];

/** `projectId` is the project that the request is about, if any. */
export function authorize(caller: Caller, name: RuleName, projectId: string | undefined): void {
  const { roles, ownProjectRole }: Rule = RULES[name];
  const enough = ownProjectRole && caller.projectId === projectId ? [...roles, ownProjectRole] : roles;
  if (caller.projectId !== null && enough.some((role) => caller.roles.includes(role))) return;
  const wanted = roles.join(' or ') + (ownProjectRole ? `, or ${ownProjectRole} in that project` : '');
  throw new Refusal(
    403,
    `Access was denied to this resource. Policy does not allow ${name} to be performed. It needs a project-scoped token with the role ${wanted}.`,
  );
}
